/* The hardware metrics of ncu that cuprobe can give without the hardware. */
#pragma once

#include "peers/layouts/metric_list.h"

#define GLOBAL_ATOMICS "ATOM ATOMG RED REDG"

/* By the part of the name before any suffix; or NULL. */
const struct counter *ncu_counter_of(const char *name);
/* Fills the metric, if the name is that of a counter with a suffix that it can take. */
bool ncu_counter_find(const char *name, struct peer_metric *metric);

/* Adds each counter to the catalogue, with its usual suffix. False when memory runs out. */
bool ncu_counters_list(metric_list *catalogue);

struct suffix {
    char text[48];
    enum roll_up roll_up;
    enum counter_form form;
    bool is_implied; /* by a name without any */
};

/* Those of a kind of counter, from 0. False past the last. */
bool ncu_suffix_at(enum counter_kind kind, size_t position, struct suffix *suffix);
