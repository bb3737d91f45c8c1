/* The cubins that the driver has loaded, and the code hash of each of their kernels. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "cuda/driver.h"
#include "elf/cubin.h"
#include "ptx/module.h"
#include "spool/rules.h"

#include <stdatomic.h>

struct image_kernel {
    uint64_t code_hash;
    size_t symbol;
};

/* Never freed, but only `live` means anything once the module is gone. */
struct image {
    atomic_bool live;
    uint32_t id;
    cu_context context;
    cu_module module;   /* NULL until known */
    struct cubin cubin; /* our own copy; its bytes are NULL when only tracing */
    bool stands_in;     /* for another module, so it must outlive its own */
    bool is_for_debugging;
    rule_set excluded_by; /* the rules against the library that loaded it */
    struct map kernel_by_name;
    VEC(struct image_kernel) kernels;
    /* Once a kernel has needed its PTX. They last as long as the cubin. */
    char *ptx_text;
    struct ptx_module ptx;
};

/* Set by a thread while it loads a module of the agent's own. */
extern _Thread_local bool images_ignore_loads;

void images_loaded(cu_context context, uint32_t id, const void *cubin, size_t size);
void images_identified(uint32_t id, cu_module module);
void images_unloading(uint32_t id);
void images_context_ending(cu_context context);

/* Rises whenever a module goes, after which its handles may be reused. */
uint64_t images_unload_count(void);

/* The image that this thread loaded since it last asked, if there was exactly one. */
struct image *images_take_just_loaded(void);

struct image_match {
    struct image *image;
    struct image_kernel kernel;
    bool is_certain; /* otherwise it has the same code as the right one */
};

/* Finds the kernel `name` of `module`, which may be NULL if it is not known. */
bool images_find(cu_context context, cu_module module, const char *name, struct image_match *match,
                 struct error *error);

/* Calls `visit` with the code hash of each loaded kernel of this name. */
void images_each_hash(const char *name, uint32_t (*visit)(uint64_t code_hash, const char *name));
