/* All of ncu's metrics that cuprobe knows. */
#pragma once

#include "peers/layouts/metric_list.h"

/* Fills an empty list. A counter is there with one suffix. False when memory runs out. */
bool ncu_metrics_list(metric_list *catalogue);

/* One that cuprobe does not know is FROM_HARDWARE. */
struct peer_metric ncu_metric_named(const metric_list *catalogue, const char *name);
