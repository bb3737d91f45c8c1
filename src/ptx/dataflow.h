/*
 * Follows values in PTX back to where they come from. Compilers give nearly every value a register
 * of its own, so the order of instructions can be ignored, which errs on the safe side.
 */
#pragma once

#include "elf/kernel.h"
#include "ptx/routines.h"
#include "sass/steering.h"

struct ptx_dataflow {
    struct sass_steering steering; /* in any launch */
    /* A product leads to a sum, and neither has a rounding of its own. Whether they are fused is
     * the compiler's choice, so a copy's results may differ in their last bits. */
    bool may_fuse;
    bool shares_function_pointers; /* it stores one, or calls one that it did not make */
};

/* `layout` places the kernel's parameters. Clear the steering afterwards, whatever the result. */
bool ptx_dataflow_find(const struct ptx_routines *routines, const struct cubin_kernel *layout,
                       struct ptx_dataflow *dataflow, struct error *error);
