#include "cli/roofline.h"

#include "cli/choosing.h"
#include "cli/commands.h"
#include "cli/counters.h"
#include "cli/profiling.h"
#include "cli/roofs.h"
#include "ingest/counted_run.h"
#include "locate/paths.h"
#include "metrics/table.h"
#include "run/signals.h"
#include "spool/rules.h"

#include <inttypes.h>
#include <string.h>

enum {
    OPTION_EVERY_LAUNCH = PROFILING_OPTION_COUNT,
    OPTION_COLLECT,
    OPTION_COUNT_FROM,
    OPTION_VERIFY,
    OPTION_REPLAY,
    OPTION_COUNTED_LOG,
    OPTION_COUNTERS,
    OPTION_METRICS,
    OPTION_NO_ROOFS,
    FIRST_CHOOSING_OPTION, /* this and all later ones are rules for the agent */
};

static const struct option_spec specs[] = {
    PROFILING_OPTIONS,
    [OPTION_EVERY_LAUNCH] = {"every-launch", 0, NULL, "count each launch, so that none inherits"},
    [OPTION_COLLECT] = {"collect", 0, "PASS,...",
                        "only these: work,instructions,banks,clock,cache"},
    [OPTION_COUNT_FROM] = COUNT_FROM_OPTION,
    [OPTION_VERIFY] = {"verify", 0, NULL, "check that counting copies write what originals do"},
    [OPTION_REPLAY] = {"replay", 0, "kernel|application",
                       "application: time one run and count a second"},
    [OPTION_COUNTED_LOG] = {"counted-log", 0, "FILE",
                            "run twice, and append the second's output here"},
    [OPTION_COUNTERS] = {"counters", 0, NULL, "also measure DRAM, L2 and L1 traffic, if permitted"},
    [OPTION_METRICS] = {"metrics", 0, "NAME,...", "the same, with these hardware metrics too"},
    [OPTION_NO_ROOFS] = {"no-roofs", 0, NULL, "leave out the GPU's roofs"},
    [FIRST_CHOOSING_OPTION] = {"kernel", 'k', "NAME",
                               "count only this kernel, or regex:EXPRESSION"},
    {"range", 0, "NAME", "count only while this NVTX range is open"},
    {"library", 0, "NAME", "count only this library's kernels"},
    {"device", 0, "N,...", "count only on these GPUs"},
    {"exclude-kernel", 0, "NAME", "do not count this kernel"},
    {"exclude-range", 0, "NAME", "do not count while this NVTX range is open"},
    {"exclude-library", 0, "NAME", "never rewrite this library's kernels"},
    {"launch-skip", 's', "N", "pass over the first N launches that match"},
    {"launch-count", 'c', "N", "count at most N launches that match"},
    {"kernel-name-base", 0, "function|demangled|mangled", "match only this spelling"},
};

static const char *reason_to_skip_counting(const struct profiling *profiling) {
    if (profiling->timed.signal || signals_interruption())
        return "the first run was interrupted by a signal";
    if (!profiling->recording.launches)
        return "the first run launched no kernel";
    if (!profiling->recording.timed.count)
        return "the first run launched kernels only through graphs that cannot be replayed";
    return admission_refusal(&profiling->admission, &profiling->recording);
}

/* False if there was no counted run. */
static bool count(struct profiling *profiling, struct replay_streams *streams) {
    struct recording *recording = &profiling->recording;
    const char *reason = reason_to_skip_counting(profiling);
    if (reason) {
        say("no second run to count FLOPs and bytes: %s", reason);
        recording_leave_uncounted(recording, reason);
        return false;
    }
    say("running the program again, with its output hidden, to count FLOPs and bytes");
    struct run counted = {.slow_kernels = recording->slow_kernels};
    struct error error;
    replay_streams_begin(streams, &counted);
    bool ran = recording_count(recording, &counted, &profiling->target, &error);
    replay_streams_end(streams);
    if (ran) {
        profiling_compare_endings(profiling, "the counted run", &counted, streams);
        recording_pair(recording);
        choosing_warn(recording, &profiling->target);
    } else {
        recording_warn(recording, "the counted run did not start: %s", error.message);
        recording_leave_uncounted(recording, "the counted run did not start");
    }
    return ran;
}

/* False if nothing was counted. */
static bool sum_up_one_run(struct profiling *profiling) {
    struct recording *recording = &profiling->recording;
    bool counted = recording->launches && !profiling->timed.signal && !signals_interruption() &&
                   !admission_refusal(&profiling->admission, recording);
    if (counted)
        choosing_warn(recording, &profiling->target);
    if (profiling->target.verifies)
        say("--verify: %" PRIu64 " of %" PRIu64 " replays wrote just what the originals wrote",
            recording->verified, recording->verified + recording->unverified);
    return counted;
}

/* `streams` is open only if there is to be a later run. */
static void run_all(struct profiling *profiling, const struct counters *counters,
                    struct replay_streams *streams, bool wants_roofs) {
    const char *passes = profiling->target.passes;
    /* The model of the caches needs L2's size. Of several GPUs, the program may use only one. */
    bool models_caches = profiling->devices.count == 1 &&
                         profiling->recording.counting != COUNTING_IN_TWO_RUNS &&
                         (!passes || strstr(passes, metric_pass_names[METRIC_PASS_CACHE]));
    if (wants_roofs && (models_caches || window_may_end_early(&profiling->target.window)))
        roofs_fill_cache(&profiling->devices);
    roofs_inform(&profiling->target, &profiling->devices);
    if (!profiling_time(profiling))
        return;
    counters_read(counters, profiling, streams);
    bool counted = profiling->recording.counting == COUNTING_IN_TWO_RUNS
                       ? count(profiling, streams)
                       : sum_up_one_run(profiling);
    if (wants_roofs)
        roofs_add_to(&profiling->recording, counted && !profiling->timed.is_running);
}

static void run(struct profiling *profiling, const struct counters *counters) {
    struct replay_streams streams;
    struct error error;
    const char *log = profiling->options->counted_log;
    bool repeats = profiling->recording.counting == COUNTING_IN_TWO_RUNS;
    if (log && path_is_same(log, profiling->report_path)) {
        profiling_refuse(profiling, EXIT_MISUSE, "--counted-log and --output name the same file");
    } else if (repeats && !replay_streams_open(&streams, log, &error)) {
        profiling_refuse(profiling, EXIT_FAILURE, error.message);
    } else {
        run_all(profiling, counters, &streams, !profiling->options->omits_roofs);
        if (repeats)
            replay_streams_close(&streams);
    }
}

static bool list_counters(struct counters *counters, const struct profiling_options *options,
                          struct error *error) {
    if (options->hardware_metrics && !counters_name(counters, options->hardware_metrics, error))
        return false;
    if (options->hardware_metrics || options->reads_counters)
        counters_add_usual(counters);
    return true;
}

int roofline_run(const struct profiling_options *options) {
    struct profiling profiling = {.mode = "roofline", .options = options};
    struct error error;
    struct counters counters = {0};
    profiling.recording.counting = options->runs_twice ? COUNTING_IN_TWO_RUNS : COUNTING_IN_ONE_RUN;
    if (!list_counters(&counters, options, &error) || !choosing_check(&options->target, &error))
        profiling_refuse(&profiling, EXIT_MISUSE, error.message);
    else if (profiling_prepare(&profiling) && counters_prepare(&counters, &profiling) &&
             profiling_admit(&profiling))
        run(&profiling, &counters);
    return profiling_finish(&profiling);
}

/* The options that may be given more than once. */
static bool read_lists(struct profiling_options *options, const struct arguments *arguments,
                       struct error *error) {
    bool done = true;
    for (size_t i = 0; done && i < arguments->given_count; i++) {
        const struct given_option *given = &arguments->given[i];
        if (given->index == OPTION_METRICS)
            done = profiling_options_add_metrics(options, given->value, error);
        else if (given->index >= FIRST_CHOOSING_OPTION)
            done = rules_add(&options->target.rules, specs[given->index].name, given->value, error);
    }
    return done;
}

static bool check_passes(const char *list, struct error *error) {
    const char *names[METRIC_PASS_HARDWARE + 1] = {0};
    memcpy(names, metric_pass_names, METRIC_PASS_HARDWARE * sizeof *names);
    char *copy = strdup(list), *rest = copy;
    bool is_sound = copy || FAIL_NO_MEMORY(error);
    for (char *name; is_sound && (name = strsep(&rest, ","));)
        is_sound = options_choose("collect", name, names, error) >= 0;
    free(copy);
    return is_sound;
}

static bool read_options(struct profiling_options *options, const struct arguments *arguments,
                         struct error *error) {
    static const char *const kinds[] = {"kernel", "application", NULL};
    const char *const *values = arguments->values;
    const char *replay = values[OPTION_REPLAY];
    int twice = replay ? options_choose("replay", replay, kinds, error)
                       : values[OPTION_COUNTED_LOG] != NULL;
    if (twice < 0)
        return false;
    if (!twice && values[OPTION_COUNTED_LOG])
        return FAIL(error, "--counted-log needs a second run, and --replay kernel has none");
    if (twice && values[OPTION_VERIFY])
        return FAIL(error, "--verify needs --replay kernel: two runs cannot be compared in memory");
    if (twice &&
        (values[PROFILING_DELAY] || values[PROFILING_DURATION] || values[PROFILING_SIGNAL]))
        return FAIL(error, "--delay, --duration and --signal would choose other launches in a "
                           "second run; use --profile-from-start off");
    if (values[OPTION_COLLECT] && !check_passes(values[OPTION_COLLECT], error))
        return false;
    options->target.passes = values[OPTION_COLLECT];
    if (!admission_read_count_from(&options->target, values[OPTION_COUNT_FROM], error))
        return false;
    options->runs_twice = twice;
    options->counted_log = values[OPTION_COUNTED_LOG];
    options->reads_counters = values[OPTION_COUNTERS];
    options->omits_roofs = values[OPTION_NO_ROOFS];
    options->target.every_launch = values[OPTION_EVERY_LAUNCH];
    options->target.verifies = values[OPTION_VERIFY];
    return read_lists(options, arguments, error) &&
           profiling_options_read(options, &roofline_command, arguments, error);
}

static int run_roofline(const struct arguments *arguments) {
    struct profiling_options options = {0};
    struct error error;
    int status = read_options(&options, arguments, &error) ? roofline_run(&options)
                                                           : say_failure(&error, EXIT_MISUSE);
    profiling_options_free(&options);
    return status;
}

const struct command roofline_command = {
    .name = "roofline",
    .operands = "[--] PROGRAM...",
    .summary = "Also give each kernel's FLOPs, bytes, bound and share of the roof\n"
               "A new kind of launch is replayed to be counted; later ones inherit its counts.",
    .examples = "  cuprobe roofline ./matmul\n"
                "  cuprobe roofline --profile-from-start off -o step.cuprobe -- python3 train.py\n",
    .options = specs,
    .option_count = COUNT_OF(specs),
    .runs_program = true,
    .run = run_roofline,
};
