/* Walks the large tables of an open report. */
#pragma once

#include "base/map.h"
#include "store/report.h"

enum launch_walk {
    LAUNCHES_IN_ORDER,
    LAUNCHES_UNSORTED, /* as they are stored, which is much quicker */
    /* Quicker still, as each leaves some fields 0. */
    LAUNCHES_FOR_TOTALS,  /* without stream, correlation and context */
    LAUNCHES_FOR_THREADS, /* without shape, reason, time_source, graph and readings */
};

/* A visitor ends the walk by returning false, after filling the error. */
typedef bool launch_visitor(void *context, const struct report_launch *launch, struct error *error);
typedef bool event_visitor(void *context, const struct report_event *event, struct error *error);

bool report_walk_launches(const struct report *report, enum launch_walk kind, launch_visitor *visit,
                          void *context, struct error *error);
/* Later walks pass over all other launches. It takes the map, whose keys are their ids. */
void report_keep_launches(struct report *report, struct map ids);

bool report_walk_events(const struct report *report, enum event_table table, event_visitor *visit,
                        void *context, struct error *error);
/* Quicker, for totals: it leaves out operators, and a call's correlation and result. */
bool report_skim_events(const struct report *report, enum event_table table, event_visitor *visit,
                        void *context, struct error *error);
bool report_has_operators(const struct report *report, bool *found, struct error *error);
/* When cuprobe held a process. Each has only that, and a plausible span. */
bool report_walk_pauses(const struct report *report, event_visitor *visit, void *context,
                        struct error *error);
/* Where Python's threads were between calls. Each has a span, a process, a thread and a stack. */
bool report_walk_host_samples(const struct report *report, event_visitor *visit, void *context,
                              struct error *error);
