/* The banks pass: the passes that each access takes through shared memory or L1. */
#pragma once

#include "probes/plan.h"

bool banks_plan(struct probe_plan *plan, struct error *error);
void banks_emit(struct prober *prober, const struct probe *probe,
                const struct sass_instruction *instruction);
