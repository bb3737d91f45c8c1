/*
 * The code that the program loads, and which handles lead to it. A program launches few of the
 * kernels that it loads, so an image is unpacked only when the agent asks about one of its own.
 */
#pragma once

#include "cuda/driver.h"
#include "elf/image.h"

struct code_call;
/* NULL unless the call of this name bears on that. */
const struct code_call *loads_call(const char *name);
void loads_enter(const struct code_call *call, const uintptr_t *words);
/* Only after a call that succeeded. */
void loads_exit(const struct code_call *call, const uintptr_t *words, cu_context context);
void loads_context_ending(cu_context context);
void loads_reveal_module(cu_context context, cu_function handle, cu_module module);

/* The PTX of the kernel that `handle` launches, and that is `function` in the current context. */
bool loads_unpack_ptx(cu_function handle, cu_function function, cu_module module, const char *name,
                      struct unpacked_code *code, struct error *error);

/* Valid during a launch with this handle, or NULL. */
const char *loads_kernel_name(cu_function handle);
/* Rises whenever handles may come to stand for other code. */
uint64_t loads_generation(void);
