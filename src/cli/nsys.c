#include "base/files.h"
#include "cli/commands.h"
#include "cli/nsys_export.h"
#include "cli/nsys_stats.h"
#include "cli/trace.h"
#include "peers/layouts/nsys_sqlite.h"
#include "peers/nsys_flags.h"
#include "peers/outputs.h"

#include <string.h>

struct job {
    bool overwrites, prints_stats, exports;
};

static void print_whole_path(const char *path) {
    char *whole = realpath(path, NULL);
    printf("\t%s\n", whole ? whole : path);
    free(whole);
}

static bool export_run(const struct job *job, const char *report, const char *path,
                       struct error *error) {
    FILE *export = nsys_export_make(report, error);
    if (!export)
        return false;
    bool done =
        nsys_export_save(export, report, path, job->overwrites, error) &&
        (!job->prints_stats || nsys_print_usual_stats(nsys_sqlite_path(export).text, error));
    fclose(export);
    return done;
}

static bool show_run(void *context, const char *path, struct error *error) {
    const struct job *job = context;
    struct profile *profile = profile_open(path, error);
    if (!profile)
        return false;
    peer_say_warnings(profile, NULL);
    profile_close(profile);
    char *export = path_with_ending(path, NSYS_ENDING, SQLITE_ENDING);
    bool done =
        export ? !job->exports || export_run(job, path, export, error) : FAIL_NO_MEMORY(error);
    if (done) {
        puts("Generated:");
        print_whole_path(path);
        if (job->exports)
            print_whole_path(export);
        done = peer_close_log(stdout, error);
        say("the report is in cuprobe's format, which Nsight's window cannot open: see it with "
            "`cuprobe nsys stats` or `cuprobe report --open`");
    }
    free(export);
    return done;
}

static bool list_untraced(void *untraced, const char *api, struct error *error) {
    struct error *list = untraced;
    (void)error;
    if (!starts_with(api, "cuda") && strcmp(api, "nvtx") != 0)
        error_format(list, "%s%s%.40s", list->message, *list->message ? "," : "", api);
    return true;
}

static bool warn_of_trace(const struct peer_line *line, struct error *error) {
    struct error untraced = {""};
    if (!peer_each_item(line, PROFILE_TRACE, list_untraced, &untraced, error))
        return false;
    if (*untraced.message)
        say("--trace %s has no effect: only cuda and nvtx are traced", untraced.message);
    return true;
}

static bool set_variables(const struct peer_line *line, struct error *error) {
    bool done = true;
    VEC_EACH (given, &line->given) {
        char *pairs = done && given->row == PROFILE_ENVIRONMENT ? strdup(given->value) : NULL,
             *rest = pairs;
        for (char *value; done && (value = strsep(&rest, ","));) {
            const char *name = strsep(&value, "=");
            done = (value && !setenv(name, value, 1)) ||
                   FAIL(error, "--env-var needs NAME=VALUE, not '%.200s'", name);
        }
        free(pairs);
    }
    return done;
}

static bool read_export(void *job, const char *format, struct error *error) {
    (void)error;
    if (!strcasecmp(format, "sqlite"))
        ((struct job *)job)->exports = true;
    else if (strcmp(format, "none") != 0)
        say("--export %.200s has no effect: only sqlite is written", format);
    return true;
}

static bool read_job(const struct peer_line *line, struct job *job, struct error *error) {
    bool done = peer_switch(line, NSYS_FORCE, &job->overwrites, error) &&
                peer_switch(line, PROFILE_STATS, &job->prints_stats, error);
    job->exports = job->prints_stats;
    return done && peer_each_item(line, PROFILE_EXPORT, read_export, job, error);
}

/* How many ranges to capture, as SETTING_CAPTURES has it. */
static bool read_capture_end(const struct peer_line *line, const char **captures,
                             struct error *error) {
    const char *end = peer_value(line, PROFILE_CAPTURE_END);
    bool stops = true;
    if (!peer_switch(line, PROFILE_STOP_ON_RANGE_END, &stops, error))
        return false;
    if (!end)
        end = stops ? "stop-shutdown" : "none";
    const char *count = strchr(end, ':');
    if (starts_with(end, "repeat"))
        *captures = count ? count + 1 : NULL;
    else if (starts_with(end, "stop"))
        *captures = "1";
    else if (!strcmp(end, "none"))
        *captures = CAPTURE_TO_THE_END;
    else
        return FAIL(error, "--capture-range-end cannot be '%.200s'; choose stop, repeat or none",
                    end);
    if (strstr(end, "shutdown"))
        say("the program runs on when the capture has ended");
    if (starts_with(end, "repeat"))
        say("all the captured ranges go into one report");
    return true;
}

static bool read_capture(const struct peer_line *line, struct target *target, struct error *error) {
    static const char *const kinds[] = {"none", "cudaProfilerApi", "nvtx", NULL};
    int kind = peer_choice(line, PROFILE_CAPTURE_RANGE, kinds, error);
    if (kind <= 0)
        return !kind;
    target->start_paused = true;
    if (!strcmp(kinds[kind], "nvtx") &&
        !(target->capture_range = peer_value(line, PROFILE_NVTX_CAPTURE)))
        return FAIL(error, "--capture-range nvtx needs --nvtx-capture with the range's name");
    return read_capture_end(line, &target->captures, error);
}

static bool read_options(const struct peer_line *line, struct profiling_options *options,
                         struct error *error) {
    const char *output = peer_value(line, NSYS_OUTPUT),
               *pytorch = peer_value(line, PROFILE_PYTORCH);
    const char *duration = peer_value(line, PROFILE_DURATION);
    if (!read_capture(line, &options->target, error) || !warn_of_trace(line, error) ||
        !set_variables(line, error))
        return false;
    if (duration && !strcmp(duration, "0"))
        duration = NULL;
    if (duration)
        say("the program is not killed when --duration is over");
    options->target.names_operators = pytorch && strcmp(pytorch, "none") != 0;
    options->report_path = peer_file_name(output ? output : "report%n", 'n', NSYS_ENDING, error);
    return options->report_path && peer_program(line, &options->target.argv, error) &&
           profiling_options_set_times(options, peer_value(line, PROFILE_DELAY), duration, error);
}

static int run_profile(const struct peer_line *line) {
    struct job job = {0};
    struct profiling_options options = {.front_end = &(struct front_end){NULL, show_run, &job}};
    struct error error;
    bool is_read = read_job(line, &job, &error) && read_options(line, &options, &error);
    options.overwrites = job.overwrites;
    int status = is_read ? trace_run(&options) : say_failure(&error, EXIT_MISUSE);
    profiling_options_free(&options);
    return status;
}

static int refuse_command(const struct peer_line *line) {
    (void)line;
    say("nsys needs a command: profile, stats, analyze or export");
    return EXIT_MISUSE;
}

static int list_sessions(void) {
    printf("%16s %12s %42s %6s %s\n", "ID", "TIME", "STATE", "LAUNCH", "NAME");
    return EXIT_SUCCESS;
}

static int tell_status(void) {
    puts("cuprobe traces CUDA and NVTX, and needs no privilege for that. It does not sample the "
         "CPU.\n`cuprobe doctor` checks this machine.");
    return EXIT_SUCCESS;
}

static int refuse_session(void) {
    say("cuprobe has no sessions. To start and end a recording from outside, use `cuprobe trace "
        "--signal USR1`");
    return EXIT_MISUSE;
}

static const struct {
    const char *name;
    const struct peer *peer;
    peer_runner *run;
} commands[] = {
    {"profile", &nsys_profile_peer, run_profile},
    {"stats", &nsys_stats_peer, nsys_stats_run},
    {"export", &nsys_export_peer, nsys_export_run},
    {"analyze", &nsys_stats_peer, nsys_analyze_run},
};

/* Their flags change nothing. */
static const struct {
    const char *name;
    int (*answer)(void);
} answers[] = {
    {"sessions", list_sessions},  {"status", tell_status},  {"launch", refuse_session},
    {"start", refuse_session},    {"stop", refuse_session}, {"cancel", refuse_session},
    {"shutdown", refuse_session},
};

static int run_nsys(const struct arguments *arguments) {
    char **words = arguments->operands;
    if (is_word(*words, "nvprof"))
        return nvprof_command.run(&(struct arguments){.operands = words + 1});
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (is_word(*words, commands[i].name))
            return peer_main(&nsys_command, commands[i].peer, words + 1, commands[i].run);
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (is_word(*words, answers[i].name))
            return answers[i].answer();
    return peer_main(&nsys_command, &nsys_profile_peer, words, refuse_command);
}

static void each_flag(option_visitor *visit, void *context) {
    visit(context, &(struct option_spec){.help = "profile"});
    peer_each_flag(&nsys_profile_peer, visit, context);
    visit(context, &(struct option_spec){.help = "stats and analyze"});
    peer_each_flag(&nsys_stats_peer, visit, context);
    visit(context, &(struct option_spec){.help = "export"});
    peer_each_flag(&nsys_export_peer, visit, context);
}

const struct command nsys_command = {
    .name = "nsys",
    .operands = "profile|stats|analyze|export ...",
    .summary = "Take the command line of Nsight Systems, for CUDA and NVTX",
    .examples = "  cuprobe nsys profile --stats=true -o train python3 train.py\n"
                "  cuprobe nsys stats -r cuda_gpu_kern_sum -f csv train.nsys-rep\n"
                "  cuprobe nsys export -t sqlite train.nsys-rep\n",
    .runs_program = true,
    .passes_options_on = true,
    .run = run_nsys,
    .each_peer_flag = each_flag,
};
