/* The code of the instructions pass's probes, which stand in line in a clone. */
#pragma once

#include "probes/instructions_plan.h"

bool instructions_write(struct rewriter *rewriter, struct error *error);
void instructions_emit(struct prober *prober, const struct probe *probe,
                       const struct sass_instruction *instruction);
