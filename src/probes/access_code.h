/* What the probes at global and generic accesses share. */
#pragma once

#include "probes/prober.h"

/* Returns the pair that holds the address: a, or the kernel's own. */
uint8_t emit_address(struct prober *prober, const struct sass_access *access);

/* Pair b = the address's directory entry. Returns the register with the address's low half. */
uint8_t emit_directory_entry(struct prober *prober, uint8_t guard,
                             const struct sass_access *access);

/* Returns a guard that holds where `guard` and the access's own condition do. */
uint8_t emit_condition(struct prober *prober, uint8_t guard, const struct sass_access *access);

/* `lanes` = the enum memory_space that the address leads to, or SPACE_COUNT without the guard. */
void emit_space(struct prober *prober, uint8_t guard, const struct sass_access *access);

/* Returns a guard for the threads that reach `space`. Only generic accesses are asked where. */
uint8_t emit_guard_of_space(struct prober *prober, uint8_t guard, const struct sass_access *access,
                            enum memory_space space);

/*
 * Adds the number of distinct keys to the slot, of the threads whose guard holds. The key is in b,
 * and SPECIAL_LOWER_LANES must be on its way to `lanes`.
 */
void emit_count_distinct(struct prober *prober, uint8_t guard, uint8_t key, uint32_t slot);
