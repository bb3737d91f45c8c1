/* Whose code made the CUDA call that this thread is in. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct caller {
    char file[NAME_MAX + 1]; /* a library's or the program's, without its folder; empty: unknown */
};

/* Loads the unwinder, which would not be safe inside a driver's callback. */
void caller_prepare(void);

/* The file that is loaded at this address. */
struct caller caller_at(const void *address);

struct code_place {
    char path[PATH_MAX]; /* empty: the address is in no file */
    uint64_t offset;     /* the address as the file was linked */
};

struct code_place caller_place(const void *address);

/* Whether a file of this name is the agent's, CUPTI's, the driver's or the runtime's. */
bool caller_only_passes_calls_on(const char *file);

/* The innermost frame of the stack that is not the agent's, CUPTI's, the driver's or the runtime's.
 */
struct caller caller_find(void);
