/* CUPTI's records of kernels, copies and memsets. */
#pragma once

#include "cuda/driver.h"

bool cupti_watch_activity(struct error *error);
/* Again, after host_disable_kinds. */
bool cupti_enable_timing(struct error *error);
bool cupti_hide_stream(cu_context context, cu_stream stream, struct error *error);

/* Now and then, so that CUPTI's times can be placed though its clock drifts. */
void cupti_read_clocks(void);
