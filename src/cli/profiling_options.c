#include "cli/profiling_options.h"

#include "base/clock.h"
#include "base/files.h"
#include "run/output_name.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static bool read_seconds(const char *option, const char *text, uint64_t *ns, struct error *error) {
    char *end;
    double seconds = text ? strtod(text, &end) : 0;
    if (text && (end == text || *end || !(seconds >= 0 && seconds < 1e9)))
        return FAIL(error, "--%s needs a number of seconds, not '%.200s'", option, text);
    *ns = (uint64_t)(seconds * NS_PER_SECOND);
    return true;
}

bool profiling_options_set_times(struct profiling_options *options, const char *delay,
                                 const char *duration, struct error *error) {
    struct window_plan *plan = &options->target.window;
    if (!read_seconds("delay", delay, &plan->delay_ns, error) ||
        !read_seconds("duration", duration, &plan->duration_ns, error))
        return false;
    return !duration || plan->duration_ns || FAIL(error, "--duration must be more than 0");
}

static bool read_signal(const char *name, int *signal, struct error *error) {
    static const char *const names[] = {"USR1", "USR2", NULL};
    static const int signals[] = {SIGUSR1, SIGUSR2};
    if (!name)
        return true;
    if (starts_with(name, "SIG"))
        name += strlen("SIG");
    int choice = options_choose("signal", name, names, error);
    if (choice < 0)
        return false;
    *signal = signals[choice];
    return true;
}

bool profiling_options_read(struct profiling_options *options, const struct command *command,
                            const struct arguments *arguments, struct error *error) {
    static const char *const on_off[] = {"on", "off", NULL};
    const char *const *values = arguments->values;
    const char *from_start = values[PROFILING_FROM_START], *output = values[PROFILING_OUTPUT];
    struct target *target = &options->target;
    if (!arguments->operand_count)
        return FAIL(error, NO_PROGRAM_FORMAT, command->name);
    if (values[PROFILING_PYTORCH] && values[PROFILING_NO_API])
        return FAIL(error,
                    "--pytorch finds operators by their CUDA calls, which --no-api leaves out");
    if (values[PROFILING_SOURCE] && values[PROFILING_NO_SOURCE])
        return FAIL(error, "--source and --no-source exclude each other");
    if (values[PROFILING_SOURCE] || values[PROFILING_NO_SOURCE])
        target->source = values[PROFILING_SOURCE] ? SOURCE_TEXT : SOURCE_NOTHING;
    int choice = from_start ? options_choose("profile-from-start", from_start, on_off, error) : 0;
    target->argv = arguments->operands;
    target->start_paused = choice == 1;
    target->names_operators = values[PROFILING_PYTORCH];
    target->omits_calls = values[PROFILING_NO_API];
    options->overwrites = values[PROFILING_FORCE];
    return choice >= 0 && read_signal(values[PROFILING_SIGNAL], &target->window.signal, error) &&
           profiling_options_set_times(options, values[PROFILING_DELAY], values[PROFILING_DURATION],
                                       error) &&
           backend_read(&options->backend, values[PROFILING_BACKEND], values[PROFILING_CUPTI],
                        error) &&
           (!output || (options->report_path = output_name_expand(output, error)));
}

bool profiling_options_add_metrics(struct profiling_options *options, const char *names,
                                   struct error *error) {
    char *earlier = options->hardware_metrics;
    options->hardware_metrics = earlier ? text_format("%s,%s", earlier, names) : strdup(names);
    free(earlier);
    return options->hardware_metrics || FAIL_NO_MEMORY(error);
}

void profiling_options_free(struct profiling_options *options) {
    free(options->target.rules);
    free(options->report_path);
    free(options->hardware_metrics);
}
