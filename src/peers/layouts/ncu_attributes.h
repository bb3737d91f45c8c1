/* What ncu tells of every launch's GPU, unasked, and what else its raw page has. */
#pragma once

#include "peers/layouts/metric_list.h"

#define DEVICE_ATTRIBUTE "device__attribute_"

/* Adds to the catalogue. False when memory runs out. */
bool ncu_attributes_list(metric_list *metrics);
