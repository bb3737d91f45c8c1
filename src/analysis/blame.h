/* Gives every moment between a GPU's work one cause and one line. docs/reports.md has the rules. */
#pragma once

#include "analysis/gpu_work.h"
#include "analysis/idle.h"

/* Once the idle's host time is complete. False when memory runs out. */
bool blame_gaps(struct idle *idle, const struct report *report, const struct report_device *device,
                const struct gpu_work *work);
