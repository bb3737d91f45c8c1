/* A report's events, as the peers list them and sum them up. */
#pragma once

#include "analysis/profile.h"
#include "base/map.h"

/* Without their `time_source` and `counts_source`. */
typedef VEC(struct report_launch) launch_list;
/* In order of their starts. */
typedef VEC(struct report_event) event_list;

/* Free each list whether or not these fail. */
bool launches_load(const struct report *report, launch_list *launches, struct error *error);
bool events_load(const struct profile *profile, enum event_table table, bool takes_pauses_out,
                 event_list *events, struct error *error);

/* What ran on a GPU. One of the two is NULL. */
struct gpu_event {
    const struct report_launch *launch;
    const struct report_event *transfer;
    int64_t start_ns, time_ns, context, stream, correlation;
    const struct report_device *device;
};
typedef VEC(struct gpu_event) gpu_events;

/* Those with a time, in order of their starts. False when memory runs out. */
bool gpu_events_merge(const launch_list *launches, const event_list *transfers, gpu_events *merged);

struct tally {
    char *name;
    int variety; /* tells equal names apart */
    size_t count;
    double total, least, most;
};

/* Zeroed, there are none. */
struct tallies {
    VEC(struct tally) rows;
    struct map positions;
    double total;
    bool lacks_memory;
};

/* Skips an UNKNOWN value. */
void tallies_add(struct tallies *tallies, const char *name, int variety, int64_t value);
/* Puts the greatest total first. */
void tallies_finish(struct tallies *tallies);
void tallies_free(struct tallies *tallies);

static inline double tally_percent(const struct tallies *tallies, const struct tally *row) {
    return tallies->total ? 100 * row->total / tallies->total : 0;
}
