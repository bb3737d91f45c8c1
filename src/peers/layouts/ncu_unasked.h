/* The rows and columns that ncu shows beside the metrics that were named. */
#pragma once

#include "peers/layouts/metric_list.h"

/* Each is false when memory runs out. */

/* Gives each metric that is named, or in a section's header, its .avg, .max, .min and .sum. */
bool ncu_add_roll_ups(const metric_list *catalogue, metric_list *metrics);
/* What the raw page tells of every launch. */
bool ncu_add_unasked(const metric_list *catalogue, metric_list *metrics);
