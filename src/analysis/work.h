/* What a set of launches did: the value of every metric, and how certain that is. */
#pragma once

#include "store/report.h"

#include <math.h>

/* Launches with equal counts, which may be NULL. */
struct batch {
    const struct counts *counts;
    int64_t launches, timed, time_ns; /* timed: how many of them make up time_ns */
    int64_t varying;                  /* those for which the counts are an estimate */
};

/* Zeroed, it holds no launch and every metric is unknown. */
struct work {
    struct work_sum {
        /* Exact to 2^64, and cannot overflow. Of a ratio, both are of the launches with both. */
        long double total, divisor;
        double timed_total; /* of the launches that have a time too */
        double absent_ns;   /* the part of `timed_ns` whose launches lack the metric */
        /* Some launch has the metric; some counted launch lacks it; it is a lower bound in some. */
        bool present, absent, partial;
    } of[METRIC_COUNT];
    double timed_ns;                          /* of the counted launches */
    int64_t counted, varying, uncounted;      /* launches */
    struct batch with_counts, without_counts; /* only their times are kept */
    uint64_t gaps;                            /* enum counts_gap */
};

/* The launches whose counts say all that they did, and those that have lower bounds. */
struct coverage {
    int64_t whole, whole_ns, partial, partial_ns;
};

/* Its counts are those of a like launch. */
bool launch_is_varying(const struct report_launch *launch);

/* By more than cold caches, a lower clock and the launch itself can explain. */
bool launch_outlasts_copy(double launch_ns, double copy_ns);

void batch_add(struct batch *batch, const struct report_launch *launch);

void coverage_add(struct coverage *coverage, const struct batch *batch);
void coverage_join(struct coverage *coverage, const struct coverage *other);

void work_add(struct work *work, const struct batch *batch);
struct work work_of_batch(const struct batch *batch);
struct work work_of_launch(const struct report_launch *launch);

/* The metrics whose values for a launch depend on its time, in the table's order. */
struct timed_metrics {
    size_t count;
    enum metric_id ids[METRIC_COUNT];
};
struct timed_metrics timed_metrics(void);
/* A quicker work_of_launch, from the work of one with the same counts. Both must have a time. */
void work_retime(struct work *work, const struct report_launch *launch,
                 const struct timed_metrics *timed);

/* Most of the time is in launches without counts, and far longer ones than those that have any. */
bool work_is_unrepresentative(const struct work *work);
/* The same of any launches that are known in some way, against the rest. */
bool batch_is_unrepresentative(const struct batch *with, const struct batch *without);

/* Of a total: even for the counted launches, it is only a lower bound. */
bool work_is_partial(const struct work *work, enum metric_id metric);
/* That, or it leaves out launches that were not counted. */
bool work_is_lower_bound(const struct work *work, enum metric_id metric);

/* A total of the counted launches, which may be a lower bound; NaN if none has it. */
double work_total(const struct work *work, enum metric_id metric);

/* These are NaN where they are unknown, or would come from a launch's lower bound. */
double work_value(const struct work *work, enum metric_id metric); /* a total, ratio or rate */
/* Each second. */
static inline double work_rate(const struct work *work, enum metric_id total) {
    const struct work_sum *sum = &work->of[total];
    double time_ns = work->timed_ns - sum->absent_ns;
    return sum->present && !sum->partial && time_ns > 0 ? sum->timed_total / time_ns * 1e9 : NAN;
}
/* Operations for each of these bytes, in the launches that have a time. */
double work_ops_per_byte(const struct work *work, enum metric_id bytes);
