/* The cache pass: logs a sample of the sectors that requests touch, for count/cache_model.h. */
#pragma once

#include "probes/plan.h"

bool touches_plan(struct probe_plan *plan, struct error *error);
void touches_emit(struct prober *prober, const struct probe *probe,
                  const struct sass_instruction *instruction);
