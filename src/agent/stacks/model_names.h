/* The names that PyTorch's modules have in their models, as run/pytorch_hook.py tells them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False unless this NVTX mark is the hook's. */
bool model_names_take(const char *mark);

/* Changes whenever a name may have. */
uint32_t model_names_generation(void);

/* Such as "blocks.0.attention", for the object at this address. Empty for a root, or if unknown. */
void model_names_find(uintptr_t module, char *path, size_t size);

void model_names_after_fork(void);
