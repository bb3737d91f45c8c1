/* Writes timed events and failures to the spool. */
#pragma once

#include "agent/hooks/hooks.h"

void tracer_call(const char *name, struct spool_call *call);
void tracer_kernel_run(const char *name, struct spool_kernel_run *run);
void tracer_transfer(const struct spool_transfer *transfer);
void tracer_dropped(uint64_t records);

/* How many kernels outside graphs have been written, or were dropped. */
uint64_t tracer_launches_settled(void);

/* Of the last launch of this kernel and shape whose time has arrived, or 0. In one run only. */
uint64_t tracer_last_time(const struct hook_launch *launch);
uint64_t tracer_longest_time(const struct hook_launch *launch);

/* A launch that failed. `name` and `launch` may be NULL. */
void tracer_refusal(const char *name, const struct hook_launch *launch, cu_result result);
void tracer_fault(cu_result result);
bool tracer_has_seen_fault(void);

/* How many times this thread has been in tracer_call. */
uint64_t tracer_calls_of_thread(void);
