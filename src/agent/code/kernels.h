/* From the handle in a launch to the kernel that it stands for. */
#pragma once

#include "agent/code/choice.h"
#include "agent/code/images.h"
#include "agent/hooks/hooks.h"
#include "elf/kernel.h"
#include "ptx/routines.h"

/* Never freed, and only `unaided_ns` changes once it is returned. */
struct known_kernel {
    uint64_t handle_key; /* of the context and the handle that it was launched by */
    uint32_t id;         /* in the spool */
    char *name;
    cu_function handle;
    cu_function function; /* a real function, where the launch may have named a cu_kernel */
    cu_module module;
    struct image_match match;
    struct cubin_kernel layout; /* empty when only tracing */
    char *unknown_because;      /* NULL if the code was found */
    uint64_t unload_count;
    struct kernel_choice choice;
    bool may_wait; /* for another kernel or the host. False in runs that never wait for the GPU */
    _Atomic uint64_t unaided_ns; /* the longest that a copy took, with nobody to wait for */
};

/* The kernel, if its handle has been seen and is still good. */
struct known_kernel *kernels_recall(const struct hook_launch *launch);

/* Asks the driver, which may load the kernel's module. NULL only if memory runs out. */
struct known_kernel *kernels_identify(const struct hook_launch *launch);

/* For a kernel in a graph, of which only the name is known: tells the spool what it may be. */
void kernels_announce(const char *name);

/* For one whose code was found, in its context. Clear `routines` afterwards, whatever the result.
 */
bool kernel_read_ptx(const struct known_kernel *kernel, struct ptx_routines *routines,
                     struct error *error);

/* Then running it again, or alone, would hang. */
bool kernel_waits_for_ranks(const struct known_kernel *kernel);
#define REFUSAL_RANKS "it waits for other ranks"
