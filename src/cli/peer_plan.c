#include "cli/peer_plan.h"

#include "console/say.h"
#include "metrics/hardware.h"

#include <string.h>

static bool is_listed(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *at = list; at && (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
            return true;
    return false;
}

static size_t count_listed(const char *list) {
    size_t count = list != NULL;
    for (; list && (list = strchr(list, ',')); list++)
        count++;
    return count;
}

/* Adds to `*left_out` those for which there is no room. */
static bool add_hardware(const metric_list *metrics, bool implied,
                         struct profiling_options *options, size_t *left_out, struct error *error) {
    VEC_EACH (metric, metrics) {
        const char *name = metric_hardware_name(metric);
        if (!name || metric->is_implied != implied || is_listed(options->hardware_metrics, name))
            continue;
        if (count_listed(options->hardware_metrics) == MAX_METRICS - LEVEL_COUNT)
            ++*left_out;
        else if (!profiling_options_add_metrics(options, name, error))
            return false;
    }
    return true;
}

static void add_passes(struct peer_plan *plan, needs wanted) {
    for (enum metric_pass pass = 0; pass < METRIC_PASS_HARDWARE; pass++) {
        size_t length = strlen(plan->passes);
        if (wanted & 1U << pass && !is_listed(plan->passes, metric_pass_names[pass]))
            snprintf(plan->passes + length, sizeof plan->passes - length, "%s%s", length ? "," : "",
                     metric_pass_names[pass]);
    }
}

bool peer_plan_add(struct peer_plan *plan, const metric_list *metrics, bool may_read_counters,
                   struct profiling_options *options, struct error *error) {
    needs wanted = metrics_needs(metrics);
    size_t left_out = 0;
    add_passes(plan, wanted | NEEDS(WORK));
    options->target.passes = plan->passes;
    options->target.every_launch |= wanted != 0;
    options->omits_roofs &= !(wanted & NEEDS_ROOFS);
    if (may_read_counters && !(add_hardware(metrics, false, options, &left_out, error) &&
                               add_hardware(metrics, true, options, &left_out, error)))
        return false;
    if (left_out)
        say("the hardware is asked for at most %d metrics, which leaves out %zu",
            MAX_METRICS - LEVEL_COUNT, left_out);
    return true;
}

bool peer_plan_has_replays(const struct profiling_options *options) {
    return options->target.every_launch || options->hardware_metrics;
}
