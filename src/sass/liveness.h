/* Finds predicates whose values no later instruction reads, for probes that cannot save one. */
#pragma once

#include "sass/flow.h"

/*
 * For each instruction, a mask of the predicates that are free just before it. For the caller to
 * free; NULL if memory runs out.
 */
uint8_t *sass_free_predicates(const struct sass_program *program);

/* Masks of the predicates that it may read, and of those that it is sure to set. */
struct predicate_effects {
    uint8_t reads, sets;
};
struct operand_reader;
struct predicate_effects sass_predicate_effects(struct operand_reader *reader,
                                                const struct sass_instruction *instruction);
