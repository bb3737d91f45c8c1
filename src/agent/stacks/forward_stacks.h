/* The stacks of PyTorch's forward operators, by the sequence numbers that their backward nodes
 * have.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each thread counts for itself. `is_nested`: in a backward pass, as for a checkpoint. */
void forward_stacks_keep(uint64_t sequence, bool is_nested, uint32_t stack);
/* 0 if it is unknown, or if threads disagree. */
uint32_t forward_stacks_find(uint64_t sequence, bool is_nested);

void forward_stacks_forget(void);
