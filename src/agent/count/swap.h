/* Counts a launch of the second of two runs, by having the driver launch its copy instead. */
#pragma once

#include "agent/count/station.h"

/* Puts the copy into `launch` and holds its station until swap_end, or notes why not in `step`. */
struct station *swap_begin(struct step *step, struct hook_launch *launch);
/* `launch_id` is 0 if the driver refused the launch. */
void swap_end(struct station *station, cu_stream stream, uint32_t launch_id);
