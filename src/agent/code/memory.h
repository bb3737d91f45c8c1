/* The process's table of live allocations, shared between threads. */
#pragma once

#include "count/allocations.h"
#include "cuda/driver.h"

void memory_allocated(struct allocation allocation);
void memory_freed(uint64_t address, uint64_t size);
void memory_exported(uint64_t address);
void memory_handle_seen(uint64_t handle, bool is_exposed);
void memory_context_ending(cu_context context);

/* These two ask the driver, among the agent's own calls. */
void memory_imported(cu_context context, uint64_t address);
/* Settles the kind of each allocation that needs a look. */
void memory_examine(void);

/* Make no driver call between these two. */
const struct allocations *memory_lock(void);
void memory_unlock(void);

/* The program has attached some managed memory to a stream, or to the host. */
void memory_attached(void);
bool memory_has_attachments(void);
