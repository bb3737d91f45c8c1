/* Frees R1 for a probe, in a kernel that uses it for nothing but the address of its spills. */
#pragma once

#include "sass/program.h"

/* False unless that is so. Otherwise R1 keeps the value that instruction `*last_set` gives it. */
bool sass_stack_pointer_is_fixed(const struct sass_program *program, size_t *last_set);

/* The same instruction, with a uniform register in R1's place if it is a spill. */
struct sass_word sass_without_stack_pointer(const struct sass_arch *arch, struct sass_word word,
                                            uint8_t uniform);
