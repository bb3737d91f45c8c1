/* From a kernel in a cubin to a cubin with its counting copy, and from the copy's run to counts. */
#pragma once

#include "elf/kernel.h"
#include "sass/rewrite.h"

/* Clear `plan` afterwards, whatever the result. The error says why the kernel is refused. */
bool copy_plan(const struct cubin *cubin, const struct cubin_kernel *kernel, struct sass_plan *plan,
               struct error *error);

/*
 * Whether the calls that leave a kernel's code are likely to do more than fail an assertion. Beside
 * an assertion, printf is taken to explain it, and leaves a gap in the counts if it does run.
 */
bool copy_calls_have_effects(const struct cubin *cubin, const struct cubin_kernel *kernel);

/* Whether the kernel may take the address of a variable. */
bool copy_reaches_variable(const struct cubin *cubin, const struct cubin_kernel *kernel,
                           const struct sass_plan *plan, size_t symbol);

/* Adds to `arguments_read` what a launch may have read without a probe to show it. */
void copy_add_unseen_arguments(const struct sass_plan *plan, const struct cubin_kernel *kernel,
                               const struct counts *counts, uint8_t *arguments_read);

struct copy_request {
    const struct cubin *cubin;
    const struct cubin_kernel *kernel;
    const struct sass_plan *plan;
    struct probe_memory memory;
    enum register_mode mode;
    const uint64_t *variable_addresses; /* see struct cubin_patch */
    bool keeps_other_kernels;
};

/* The new cubin, for the caller to free. */
uint8_t *copy_build(const struct copy_request *request, size_t *size, struct error *error);

struct mark_totals {
    uint64_t read, written; /* sectors */
};

/* What a copy's run leaves. */
struct copy_result {
    struct mark_totals inside, outside;
    uint64_t lost_transfers; /* that did not fit into the log */
    uint64_t cells[];        /* the plan's slots */
};

/*
 * Fails unless exactly `threads` ran the copy. `map_is_whole`: the sector map had room for every
 * allocation. `arguments_read` is as in sass_tally.
 */
bool copy_counts(const struct sass_plan *plan, const struct copy_result *result, uint64_t threads,
                 bool map_is_whole, struct counts *counts, uint8_t *arguments_read,
                 struct error *error);
