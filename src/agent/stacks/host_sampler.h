/* Notes where Python's threads are while they make no CUDA calls. It never stops or signals one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct sampled_thread;

/* Starts a thread of its own, which ends with the recording. */
void host_sampler_start(void);
/* After this, it writes nothing. */
void host_sampler_stop(void);
/* Writes the samples that are still open. */
void host_sampler_flush(void);
void host_sampler_forget(void);

/* For the calling thread. NULL if there are too many. */
struct sampled_thread *host_sampler_enrol(void);
void host_sampler_dismiss(struct sampled_thread *thread);

void host_sampler_call_begins(struct sampled_thread *thread);
void host_sampler_call_ends(struct sampled_thread *thread, uintptr_t state, uint64_t now_ns);

/* The stack of the one thread that waits for a backward pass; 0 unless there is just one. */
uint32_t host_sampler_backward_caller(void);
