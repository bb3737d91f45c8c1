/* Turns the slots that a launch filled into its counts. */
#pragma once

#include "sass/plan.h"

/*
 * `cells` has each slot's total. Fills all but the unique bytes, and sets `arguments_read[i]` where
 * argument byte i was read.
 */
bool sass_tally(const struct sass_plan *plan, const uint64_t *cells, struct counts *counts,
                uint8_t *arguments_read, struct error *error);

/* What data can steer in launches with the arguments of this one. */
struct sass_steering sass_tally_steering(const struct sass_plan *plan, const uint64_t *cells);

/* For a launch some of whose transfers did not fit into the log. */
void sass_tally_lost_transfers(const struct sass_plan *plan, struct counts *counts);

/* `offset` is in bytes from the start of the original's code. Unique bytes are not split up. */
typedef void sass_instruction_visitor(void *context, uint32_t offset, const struct counts *counts);

/* Visits, by rising offset, each instruction that added to a counter. None if sass_tally fails. */
void sass_tally_instructions(const struct sass_plan *plan, const uint64_t *cells,
                             sass_instruction_visitor *visit, void *context);
