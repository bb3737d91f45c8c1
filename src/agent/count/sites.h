/* Tells the spool how a launch's counts divide among its kernel's instructions. Not thread-safe. */
#pragma once

#include "agent/code/kernels.h"
#include "elf/lines.h"
#include "probes/plan.h"

struct copy_sites {
    uint32_t kernel; /* its id in the spool */
    struct cubin_lines lines;
    const struct ptx_routines *ptx; /* if the sites are its statements; or NULL */
    struct map told_sites, told_values;
    unsigned divisions[METRIC_PASS_COUNT]; /* how many were told */
};

/* While the kernel's module is loaded. */
void copy_sites_open(struct copy_sites *sites, const struct known_kernel *kernel);
void copy_sites_open_ptx(struct copy_sites *sites, const struct known_kernel *kernel,
                         const struct ptx_routines *ptx);
void copy_sites_close(struct copy_sites *sites);

/* Completes the `outcome` of a pass that had these totals. */
void copy_sites_tell(struct copy_sites *sites, const struct probe_plan *plan,
                     const uint64_t *totals, struct spool_counts *outcome);
