#include "cli/commands.h"
#include "cli/destination.h"
#include "output/diff_formats.h"

#include <math.h>
#include <string.h>

/* As diff(1) has them. */
enum {
    EXIT_REGRESSED = 1,
    EXIT_TROUBLE = 2,
};

enum {
    OPTION_THRESHOLD,
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_FORCE,
    OPTION_OPEN,
    OPTION_ALL,
};

static const struct option_spec options[] = {
    [OPTION_THRESHOLD] = {"threshold", 0, "PERCENT",
                          "exit with 1 if B is slower by more than this"},
    [OPTION_FORMAT] = {"format", 0, "text|json|html", "by default, OUT's ending"},
    [OPTION_OUTPUT] = {"output", 'o', "OUT", "write to OUT instead of stdout"},
    [OPTION_FORCE] = {"force", 'f', NULL, "overwrite OUT"},
    [OPTION_OPEN] = {"open", 0, NULL, "write html, and show it in the browser"},
    [OPTION_ALL] = {"all", 0, NULL, "show every row of the text"},
};

static const double DEFAULT_THRESHOLD = 0.05;

static const char *const format_names[] = {"text", "json", "html", NULL};
static diff_format *const formats[] = {output_diff_text, output_diff_json, output_diff_html};

struct diff_request {
    struct destination destination;
    diff_format *format;
    bool all_rows, is_check;
    struct diff diff;
};

static bool read_threshold(const char *text, double *threshold, struct error *error) {
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(percent) || percent < 0)
        return FAIL(error, "--threshold takes a percentage, such as 5, not '%s'", text);
    *threshold = percent / 100;
    return true;
}

static bool read_request(const struct arguments *arguments, struct diff_request *request,
                         struct error *error) {
    const char *const *values = arguments->values;
    if (arguments->operand_count != SIDE_COUNT)
        return FAIL(error, "diff needs two reports, not %d", arguments->operand_count);
    struct destination destination =
        destination_of(values[OPTION_OUTPUT], values[OPTION_FORCE], values[OPTION_OPEN]);
    int format = destination_format(destination, values[OPTION_FORMAT], format_names, error);
    if (format < 0)
        return false;
    *request = (struct diff_request){destination,
                                     formats[format],
                                     values[OPTION_ALL],
                                     values[OPTION_THRESHOLD],
                                     {.paths = {arguments->operands[0], arguments->operands[1]},
                                      .threshold = DEFAULT_THRESHOLD}};
    return !request->is_check ||
           read_threshold(values[OPTION_THRESHOLD], &request->diff.threshold, error);
}

static bool write_diff(const void *context, FILE *out, struct error *error) {
    const struct diff_request *request = context;
    return request->format(&request->diff, request->all_rows, out, error);
}

/* A check must not pass merely because a run recorded nothing. */
static bool can_check(const struct diff *diff, struct error *error) {
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!diff->profiles[side]->timed)
            return FAIL(error, "%s has no timed launch to check", diff->paths[side]);
    return true;
}

static int run_diff(const struct arguments *arguments) {
    struct diff_request request;
    struct error error;
    if (!read_request(arguments, &request, &error))
        return say_failure(&error, EXIT_MISUSE);
    struct diff *diff = &request.diff;
    const char *paths[] = {diff->paths[SIDE_BEFORE], diff->paths[SIDE_AFTER], NULL};
    struct profile *before = profile_open(paths[SIDE_BEFORE], &error);
    struct profile *after = before ? profile_open(paths[SIDE_AFTER], &error) : NULL;
    diff->profiles[SIDE_BEFORE] = before;
    diff->profiles[SIDE_AFTER] = after;
    bool done = after && (!request.is_check || can_check(diff, &error)) &&
                diff_make(diff, &error) &&
                destination_write(request.destination, paths, write_diff, &request, &error);
    diff_free(diff);
    profile_close(before);
    profile_close(after);
    if (!done)
        return say_failure(&error, EXIT_TROUBLE);
    return request.is_check && diff->regressed ? EXIT_REGRESSED : EXIT_SUCCESS;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "A B",
    .summary = "Compare the kernels, idle time and call sites of two reports\n"
               "A is the run before a change, and B the run after. It needs no GPU.",
    .examples = "  cuprobe diff before.cuprobe after.cuprobe\n"
                "  cuprobe diff main.cuprobe branch.cuprobe --threshold 5\n",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run_diff,
};
