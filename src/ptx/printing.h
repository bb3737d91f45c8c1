/* Writes the module of a kernel's counting copy: its routines with their probes, and no more. */
#pragma once

#include "ptx/placing.h"

struct ptx_copy_request {
    const struct ptx_routines *routines;
    const struct probe_plan *plan;
    struct probe_memory memory;
    /* For each of the routines' variables: the original's address, or 0 for one of the copy's own.
     */
    const uint64_t *variable_addresses;
    unsigned most_registers; /* or 0 */
    /* For each routine: what the program's pointers to it hold, or 0. May be NULL. */
    const uint64_t *function_addresses;
    bool is_muted; /* it leaves out the calls of printf */
};

/* PTX text, for the caller to free. */
char *ptx_print_copy(const struct ptx_copy_request *request, struct error *error);
