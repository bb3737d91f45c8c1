/* What the program's pointers to a PTX copy's functions hold: their addresses in the original. */
#pragma once

#include "agent/code/kernels.h"

/* Fills an address for each routine, or 0 if no pointer to it can exist. The context is idle. */
bool function_addresses_find(const struct known_kernel *kernel, const struct ptx_routines *routines,
                             cu_stream hidden, uint64_t *addresses, struct error *error);
