/* A kernel of a cubin, read, surveyed and planned for a pass, as the agent does it. */
#pragma once

#include "count/survey.h"
#include "probes/plan.h"

struct planned {
    struct cubin_kernel kernel;
    struct survey survey;
    struct probe_plan plan;
};

/* Clear `planned` afterwards, whatever the result. It must not move. */
bool planned_make(const struct cubin *cubin, size_t symbol, enum metric_pass pass,
                  struct planned *planned, struct error *error);
void planned_clear(struct planned *planned);
