/*
 * The cuts of clock_plan.h. They read the clock into R1, which most kernels can do without,
 * or under SPARE_REGISTERS into a register above the kernel's.
 */
#pragma once

#include "probes/clock_plan.h"

bool clock_write(struct rewriter *rewriter, struct error *error);
