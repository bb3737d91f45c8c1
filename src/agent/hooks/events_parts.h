/* Shared by the files of the events back end. They call the driver only with `inside_agent` set. */
#pragma once

#include "agent/hooks/calls.h"

extern struct driver events_driver;

/* events_contexts.c */
enum context_role {
    CONTEXT_UNTOUCHED,
    CONTEXT_DESTROY,
    CONTEXT_RETAIN_PRIMARY,
    CONTEXT_RELEASE_PRIMARY,
    CONTEXT_RESET_PRIMARY,
};

enum context_role events_context_role(const char *name);
/* Among the program's calls, not the agent's. */
void events_context_enter(enum context_role role, uintptr_t argument);
void events_note_primary(const uintptr_t *words);

/* events_code.c: what the program has loaded, and which handles lead to it. */
struct code_call;
/* NULL unless the call of this name bears on that. */
const struct code_call *events_code_call(const char *name);
void events_code_enter(const struct code_call *call, const uintptr_t *words);
/* Only after a call that succeeded. */
void events_code_exit(const struct code_call *call, const uintptr_t *words, cu_context context);
void events_code_context_ending(cu_context context);
void events_reveal_module(cu_context context, cu_function handle, cu_module module);

/* Valid during a launch with this handle, or NULL. */
const char *events_kernel_name(cu_function handle);
/* Rises whenever handles may come to stand for other code. */
uint64_t events_code_generation(void);

/* events_transfers.c: copies and memsets. */
struct transfer_call;
const struct transfer_call *events_transfer_call(const char *name);
/* Fills the kind, the bytes and `pageable`. Returns the stream as the call gives it. */
cu_stream events_read_transfer(const struct transfer_call *call, const uintptr_t *words,
                               struct spool_transfer *transfer);

/* events_hold.c: keeps a stream waiting, for 2 ms at most. A NULL hold does nothing. */
struct hold;
/* For the current context, by one thread at a time. NULL where it cannot be done. */
struct hold *events_hold_new(void);
uint32_t events_hold(struct hold *hold, cu_stream stream);
void events_release(struct hold *hold, uint32_t ticket);

/* events_timer.c: a pair of events around each piece of work. */
struct timed_work {
    const char *kernel_name; /* lives for good; NULL in a transfer */
    struct spool_kernel_run run;
    struct spool_transfer transfer;
};

struct timing;
/* Sets the work's times, GPU, context and stream before it is handed to the hooks. May be NULL. */
struct timing *events_time_begin(cu_context context, cu_stream stream,
                                 const struct timed_work *work);
void events_time_end(struct timing *timing, bool accepted);

void events_deliver(bool final);
/* Delivers all of the context's work, after a short wait for it, and forgets its events. */
void events_timer_context_ending(cu_context context);
