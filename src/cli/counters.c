#include "cli/counters.h"

#include "base/clock.h"
#include "base/files.h"
#include "cli/diagnosis.h"
#include "gpu/trial.h"
#include "ingest/measured_run.h"
#include "metrics/hardware.h"
#include "run/signals.h"

#include <string.h>

/* For tests. */
#define PATIENCE_VARIABLE "CUPROBE_COUNTERS_SECONDS"

enum {
    DEFAULT_PATIENCE_SECONDS = 60
};

static bool has(const struct hardware_metrics *metrics, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (!strcmp(metrics->items[i].name, name))
            return true;
    return false;
}

static void add(struct hardware_metrics *metrics, const char *name, size_t length) {
    snprintf(metrics->items[metrics->count++].name, MAX_TYPED_NAME, "%.*s", (int)length, name);
}

bool counters_name(struct counters *counters, const char *list, struct error *error) {
    for (size_t length;; list += length + 1) {
        length = strspn(list, METRIC_LETTERS);
        if (!length || length >= MAX_TYPED_NAME || (list[length] && list[length] != ','))
            return FAIL(error, "--metrics needs names with commas between, not '%.200s'", list);
        if (counters->metrics.count == MAX_METRICS - LEVEL_COUNT)
            return FAIL(error, "--metrics takes at most %d names", MAX_METRICS - LEVEL_COUNT);
        add(&counters->metrics, list, length);
        counters->named++;
        if (!list[length])
            return true;
    }
}

void counters_add_usual(struct counters *counters) {
    for (int level = 0; level < LEVEL_COUNT; level++)
        add(&counters->metrics, level_metric(level), strlen(level_metric(level)));
}

static bool can_read(const struct target *target, struct error *why_not) {
    struct gpu_trial trial;
    if (!target->cupti)
        return FAIL(why_not, "they need CUPTI, and this run uses events");
    trial_of_gpu(0, target->cupti, true, &trial);
    *why_not = trial.launch.state != TRIAL_PASSED ? trial.launch.why
               : trial.counters.why.message[0]    ? trial.counters.why
                                                  : trial.trace.why;
    return trial.counters.state == TRIAL_PASSED;
}

static struct error complaint_about(const struct hardware_metric *metric) {
    struct error text;
    if (metric->nearest[0])
        error_format(&text, "this GPU has no metric %s; did you mean %s?", metric->name,
                     metric->nearest);
    else
        error_format(&text, "this GPU has no metric %s; `cuprobe metrics` lists them",
                     metric->name);
    return text;
}

static void announce(struct counters *counters, struct profiling *profiling) {
    struct recording *recording = &profiling->recording;
    char *end = counters->list;
    for (size_t i = 0; i < counters->metrics.count; i++) {
        const struct hardware_metric *metric = &counters->metrics.items[i];
        end += sprintf(end, "%s%s", i ? "," : "", metric->name);
        (void)VEC_PUSH(&recording->hardware_metrics,
                       store_add_hardware_metric(recording->store, metric->name, metric->unit));
    }
    if (counters->metrics.count && recording->counting == COUNTING_IN_ONE_RUN)
        profiling->target.metrics = counters->list;
}

bool counters_prepare(struct counters *counters, struct profiling *profiling) {
    struct hardware_metrics *metrics = &counters->metrics;
    struct error error;
    if (!metrics->count)
        return true;
    if (!can_read(&profiling->target, &error) ||
        !metrics_check(profiling->target.cupti, NULL, metrics, &error)) {
        if (signals_interruption())
            return profiling_refuse(profiling, EXIT_FAILURE, error.message);
        metrics->count = 0;
        say("going on without hardware counters: %s", error.message);
        recording_warn(&profiling->recording, "hardware counters could not be read: %s",
                       error.message);
        if (profiling->target.cupti)
            diagnose_run(&(struct examination){FOR_FAILED_COUNTERS, NULL, profiling->target.cupti},
                         profiling->target.argv);
        return true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < metrics->count; i++) {
        const struct hardware_metric *metric = &metrics->items[i];
        if (metric->exists && !has(metrics, kept, metric->name))
            metrics->items[kept++] = *metric;
        else if (!metric->exists && i < counters->named && !profiling->options->front_end)
            return profiling_refuse(profiling, EXIT_MISUSE, complaint_about(metric).message);
        else if (!metric->exists)
            say("%s", complaint_about(metric).message);
    }
    metrics->count = kept;
    announce(counters, profiling);
    return true;
}

/* The program may compute for as long as it did before, with no launch to show for it. */
static uint64_t patience_ns(const struct run *timed) {
    const char *text = getenv(PATIENCE_VARIABLE);
    uint16_t seconds = text ? strtoul(text, NULL, 10) : 0;
    return timed->end_ns - timed->start_ns +
           (seconds ? seconds : DEFAULT_PATIENCE_SECONDS) * NS_PER_SECOND;
}

void counters_read(const struct counters *counters, struct profiling *profiling,
                   struct replay_streams *streams) {
    struct recording *recording = &profiling->recording;
    struct run run = {.silence_limit_ns = patience_ns(&profiling->timed)};
    struct error error;
    if (!counters->metrics.count || !recording->timed.count)
        return;
    if (profiling->timed.signal || signals_interruption()) {
        recording_warn(recording, "hardware counters were not read: a signal ended the first run");
        return;
    }
    say("running the program again, with its output hidden, to read hardware counters");
    replay_streams_begin(streams, &run);
    bool ran = recording_measure(recording, &run, &profiling->target, counters->list, &error);
    replay_streams_end(streams);
    if (!ran)
        recording_warn(recording, "the run for hardware counters did not start: %s", error.message);
    else if (!run.timed_out)
        profiling_compare_endings(profiling, "the run for hardware counters", &run, streams);
}
