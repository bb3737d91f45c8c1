#include "peers/layouts/ncu_unasked.h"

#include "base/files.h"
#include "peers/layouts/ncu_metrics.h"

#include <string.h>

static bool add_new(metric_list *metrics, struct peer_metric metric) {
    metric.is_implied = true;
    return metrics_find(metrics, metric.name) || VEC_PUSH(metrics, metric);
}

static bool add_roll_ups(const metric_list *catalogue, struct peer_metric named,
                         metric_list *metrics) {
    static const char roll_ups[ROLL_UP_COUNT][sizeof ".sum"] = {".avg", ".max", ".min", ".sum"};
    char *part = strchrnul(named.name, '.');
    size_t length = sizeof *roll_ups - 1;
    bool has_one = false, done = true;
    for (size_t i = 0; i < ROLL_UP_COUNT; i++)
        has_one |= starts_with(part, roll_ups[i]) && (!part[length] || part[length] == '.');
    if (!has_one || starts_with(named.name, OWN_METRIC))
        return true;
    for (size_t i = 0; done && i < ROLL_UP_COUNT; i++) {
        memcpy(part, roll_ups[i], length);
        done =
            add_new(metrics,
                    named.source == FROM_NOWHERE ? named : ncu_metric_named(catalogue, named.name));
    }
    return done;
}

bool ncu_add_roll_ups(const metric_list *catalogue, metric_list *metrics) {
    bool done = true;
    for (size_t i = 0, named = metrics->count; done && i < named; i++)
        done = metrics->items[i].place != IN_HEADER ||
               add_roll_ups(catalogue, metrics->items[i], metrics);
    return done;
}

/* A guess: instructions are counted in a pass of their own, and a throughput takes several. */
static bool takes_ncu_several_passes(const metric_list *metrics) {
    bool counts_instructions = false, reads_hardware = false;
    VEC_EACH (metric, metrics) {
        if (strstr(metric->name, "throughput."))
            return true;
        if (strstr(metric->name, "__sass_"))
            counts_instructions = true;
        else if (strchr(metric->name, '.') && !starts_with(metric->name, OWN_METRIC))
            reads_hardware = true;
    }
    return counts_instructions && reads_hardware;
}

/* What ncu says of its own passes. */
static bool add_profiler_columns(const metric_list *catalogue, metric_list *metrics) {
    static const struct peer_metric session = {"profiler__perfworks_session_reuse", FROM_NOWHERE,
                                               ""};
    static const struct peer_metric memory[] = {
        {"profiler__replayer_bytes_mem_accessible.sum", FROM_NOWHERE, "byte"},
        {"profiler__replayer_bytes_mem_backed_up.sum", FROM_NOWHERE, "byte"}};
    bool reads_counters = false, repeats = takes_ncu_several_passes(metrics), done = true;
    VEC_EACH (metric, metrics)
        reads_counters |= strchr(metric->name, '.') != NULL;
    for (size_t i = 0; done && repeats && i < COUNT_OF(memory); i++)
        done = add_roll_ups(catalogue, memory[i], metrics);
    done = done &&
           (!repeats || add_new(metrics, ncu_metric_named(catalogue, "gpu__time_duration.sum")));
    return done && (!reads_counters || add_new(metrics, session));
}

static bool is_always_shown(const struct peer_metric *metric) {
    if (metric->source == FROM_COUNTER)
        return starts_with(metric->name, "launch__");
    return metric->source > QUANTITY_TIME;
}

bool ncu_add_unasked(const metric_list *catalogue, metric_list *metrics) {
    bool done = add_profiler_columns(catalogue, metrics);
    VEC_EACH (metric, catalogue)
        done = done && (!is_always_shown(metric) || add_new(metrics, *metric));
    return done;
}
