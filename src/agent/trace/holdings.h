/*
 * The GPU memory that the program holds, and the stacks that asked for it. It is followed also
 * while nothing is recorded, so that a recording starts with all that is held by then.
 */
#pragma once

#include "agent/hooks/hooks.h"

/* What the hooks of these names tell. */
void holdings_allocated(struct allocation allocation);
void holdings_freed(uint64_t address, uint64_t size);
void holdings_handle_seen(uint64_t handle, bool is_exposed);
void holdings_allocation_failed(uint64_t size);
void holdings_context_ending(cu_context context);

/* What PyTorch's allocator tells. `size` is negative for a free; `total` is of all on that GPU. */
void holdings_tensor_changed(uint32_t device, uint64_t address, int64_t size, uint64_t total);
void holdings_tensor_failed(uint32_t device, uint64_t size);

/* While the window is open, writes what the spool does not know yet. */
void holdings_catch_up(void);
/* The spool's file has ended, and the next one knows nothing. */
void holdings_forget_told(void);
void holdings_after_fork(void);
