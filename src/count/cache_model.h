/*
 * Traffic below L1 and L2, from a sample of the lines that a launch touched. The sample goes
 * through caches that are smaller by as much (Waldspurger and others, 2015). L1 is small, so it
 * needs a larger share of the lines, and for that only some SMs are watched.
 */
#pragma once

#include "metrics/counts.h"
#include "probes/layout.h"

/* In sectors, as the work pass counted them. */
struct traffic {
    uint64_t read, written; /* by all requests, and of those: */
    uint64_t read_by_transfers;
    uint64_t unique; /* read, plus written */
    bool is_known;
};

struct traffic traffic_of(const struct counts *work);

struct cache_model {
    struct traffic traffic;
    uint64_t l1_bytes, l2_bytes;
    /* One line in so many is sampled: on every `watch_step`th SM, and on all. */
    double l1_rate, l2_rate;
    unsigned watch_step;
};

struct cache_model cache_model_plan(struct traffic traffic, unsigned busy_sms, uint64_t l1_bytes,
                                    uint64_t l2_bytes);
void cache_model_set_limits(const struct cache_model *model, struct touch_log *log);

/* Sorts the log. False if memory runs out. */
bool cache_model_run(const struct cache_model *model, struct touch_log *log, struct counts *counts);
