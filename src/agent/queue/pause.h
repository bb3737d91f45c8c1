/* Holds the program and its GPUs still, and keeps that time out of what its events measure. */
#pragma once

#include "cuda/driver.h"

/* If this thread now begins a pause, events leave out the time from `since_ns` too. 0: none. */
void pause_note_idle_stream(uint64_t since_ns);

/* Leaves the gate closed and every context idle; or else fails, with the gate open. */
bool pause_begin(struct error *why);
/* `working_ns` of it were spent on work of the program's. Returns its whole length. */
uint64_t pause_end(uint64_t working_ns);

/* As in struct hooks. */
void pause_event_recorded(cu_event event);
void pause_events_compared(cu_event start, cu_event end, float *milliseconds);
bool pause_program_has_events(void);
bool pause_program_has_compared_events(void);
