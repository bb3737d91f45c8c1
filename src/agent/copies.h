/* A kernel's counting copy, loaded as a second module that works on the original's variables. */
#pragma once

#include "agent/kernels.h"
#include "agent/lines.h"
#include "count/allocations.h"
#include "count/copy.h"

/* A __constant__ variable, which the copy cannot share and is given before each launch. */
struct constant_link {
    cu_address original, copy;
    size_t size;
};

struct loaded_copy {
    bool tried;
    cu_module module;
    cu_function function; /* NULL if it could not be made */
    VEC(struct constant_link) constants;
};

/* Whether accesses are thought to lie in the allocations that a kernel's arguments point into. */
enum reach {
    REACH_UNSEEN,
    WITHIN_REACH,
    BEYOND_REACH,
};

struct kernel_copy {
    const struct known_kernel *kernel;
    struct sass_plan plan;
    struct copy_lines lines;
    struct loaded_copy by_mode[2]; /* enum register_mode */
    struct allocations variables;  /* of its module, that it may write */
    enum reach reads, writes;
    bool calls_with_effects, wrote_unsaved_memory; /* either rules out a replay */
    bool refused;
    struct error refusal;
};

/* Plans the copy, or refuses it. Makes no driver call. NULL only if memory runs out. */
struct kernel_copy *kernel_copy_new(const struct known_kernel *kernel);
/* `unload`: its context lives on. */
void kernel_copy_free(struct kernel_copy *copy, bool unload);

/* May make the driver wait for the whole context. A failure's cause is left in `refusal`. */
void kernel_copy_load(struct kernel_copy *copy, enum register_mode mode,
                      struct probe_memory memory);

/* Gives the copy the original's attributes, and says whether it can stand in for this launch. */
bool kernel_copy_fits(const struct kernel_copy *copy, enum register_mode mode,
                      const struct hook_launch *launch, struct error *error);

bool kernel_copy_send_constants(const struct loaded_copy *loaded, cu_stream stream,
                                struct error *error);
