/* Calls that allocate, share or free memory. */
#pragma once

#include "agent/hooks/call_names.h"

void memory_call_enter(const struct watched_call *call);
/* Only after one that succeeded. */
void memory_call_exit(const struct watched_call *call, bool is_capturing);

/* How much of a GPU's memory the call asks for; 0 for other calls. */
uint64_t memory_call_size(const struct watched_call *call);
