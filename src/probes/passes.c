#include "probes/passes.h"

#include "probes/banks.h"
#include "probes/clock_code.h"
#include "probes/inlay.h"
#include "probes/instructions.h"
#include "probes/lifetimes.h"
#include "probes/touches.h"
#include "probes/trampolines.h"
#include "probes/work_code.h"

// clang-format off
const struct pass rewriting_passes[REWRITING_PASS_COUNT] = {
    {METRIC_PASS_WORK, work_plan, trampolines_write, work_emit, work_solve},
    {METRIC_PASS_INSTRUCTIONS, instructions_plan, inlay_write, instructions_emit},
    {METRIC_PASS_OCCUPANCY, lifetimes_plan, lifetimes_write, .keeps_pace = true},
    {METRIC_PASS_BANKS, banks_plan, trampolines_write, banks_emit},
    {METRIC_PASS_CLOCK, clock_plan, clock_write, .keeps_pace = true},
    {METRIC_PASS_CACHE, touches_plan, trampolines_write, touches_emit},
};
// clang-format on
