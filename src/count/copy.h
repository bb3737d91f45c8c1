/* From a kernel in a cubin to a cubin with its counting copy, and from the copy's run to counts. */
#pragma once

#include "elf/kernel.h"
#include "metrics/counts.h"
#include "probes/rewriter.h"

struct copy_request {
    const struct cubin *cubin;
    const struct cubin_kernel *kernel;
    const struct probe_plan *plan;
    struct probe_memory memory;
    enum register_mode mode;
    const uint64_t *variable_addresses; /* see struct cubin_patch */
    bool keeps_other_kernels;
    bool is_muted; /* it makes no call to other code */
};

/* The new cubin, for the caller to free. */
uint8_t *copy_build(const struct copy_request *request, size_t *size, struct error *error);

struct mark_totals {
    uint64_t read, written; /* sectors */
};

/* What a copy's run leaves. */
struct copy_result {
    struct mark_totals inside, outside;
    uint64_t lost_transfers;         /* that did not fit into the log */
    uint64_t clock_cycles, clock_ns; /* of one span, just after the occupancy pass */
    uint64_t cells[];                /* the plan's slots */
};

/* As tally_solve, but it fails unless exactly `threads` ran a copy that counts them. */
uint64_t *copy_totals(const struct probe_plan *plan, const struct copy_result *result,
                      uint64_t threads, struct error *error);

/* For the work pass. `map_is_whole`: the sector map had room for every allocation. */
void copy_add_marks(const struct probe_plan *plan, const struct copy_result *result,
                    bool map_is_whole, bool is_cooperative, struct counts *counts);
