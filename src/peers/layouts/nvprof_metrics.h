/*
 * nvprof's metrics and events. A unit says how the value is written: "%", "B/s", NVPROF_REAL,
 * NVPROF_LEVEL, or "" for a whole number.
 */
#pragma once

#include "peers/layouts/metric_list.h"

#define NVPROF_REAL "real"
#define NVPROF_LEVEL "level" /* from 0 to 10 */

/* Each fills an empty list. False when memory runs out. */
bool nvprof_metrics_list(metric_list *catalogue);
bool nvprof_events_list(metric_list *catalogue);
