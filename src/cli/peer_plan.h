/* The run that a peer's metrics need. */
#pragma once

#include "cli/profiling_options.h"
#include "peers/layouts/metric_list.h"

/* Starts zeroed, and must last as long as the options. */
struct peer_plan {
    char passes[METRIC_PASS_COUNT * 16];
};

/* Adds the passes, the roofs and the hardware's counters that these metrics need. */
bool peer_plan_add(struct peer_plan *plan, const metric_list *metrics, bool may_read_counters,
                   struct profiling_options *options, struct error *error);

bool peer_plan_has_replays(const struct profiling_options *options);
