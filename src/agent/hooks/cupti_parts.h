/* Shared by the files of the CUPTI back end. */
#pragma once

#include "agent/hooks/calls.h"
#include "cuda/cupti.h"

extern struct cupti cupti_api;

bool cupti_watch_calls(struct error *error);
void cupti_unwatch_calls(void);

bool cupti_watch_activity(struct error *error);
void cupti_unwatch_activity(void);
bool cupti_hide_stream(cu_context context, cu_stream stream, struct error *error);

/* Has `hooks.rival_arriving` called before a profiler in the program takes to CUPTI. */
void cupti_watch_rivals(void);
