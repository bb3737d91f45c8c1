/* The calling thread's stack: Python's frames and PyTorch's operators, or else the native frames.
 */
#pragma once

#include "base/call_kinds.h"

#include <stdint.h>

/* Once in a process, outside any callback. */
void call_stack_open(void);
/* When CUDA starts, on the thread that starts it. */
void call_stack_start_sampling(void);
void call_stack_close(void);
/* In a forked child. */
void call_stack_forget(void);

/* Its id in the spool, or 0 if it is unknown. Within a CUDA call, it is worked out only once. */
uint32_t call_stack_here(void);

/* Around an outermost CUDA call. The second returns the stack, if such calls have one. */
void call_stack_call_begins(enum call_kind kind, uint32_t correlation, uint64_t now_ns);
uint32_t call_stack_call_ends(uint64_t now_ns);

struct operator_label {
    const char *name;
    uint32_t name_blob, shapes_blob;
    int64_t sequence; /* -1: it has none */
};

/* Whether the thread is entering a region of torch.profiler.record_function. */
bool call_stack_enters_region(void);
void call_stack_operator_begins(const struct operator_label *label);
void call_stack_operator_ends(void);
