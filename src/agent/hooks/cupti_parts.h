/* Shared by the files of the CUPTI back end. */
#pragma once

#include "agent/hooks/calls.h"
#include "cuda/cupti.h"

extern struct cupti cupti_api;

enum {
    MAX_CALLBACK_ID = 2048
};

bool cupti_watch_calls(struct error *error);
void cupti_watch_runtime_launches(bool on);
void cupti_unwatch_calls(void);

/* At each launch, with the runtime's callback around it or 0. Returns that id, or else the usual.
 */
uint32_t cupti_storm_note(cu_function kernel, uint32_t seen_id);
/* Some ten times a second. */
void cupti_storm_review(void);
bool cupti_storm_rages(void);

bool cupti_watch_activity(struct error *error);
void cupti_unwatch_activity(void);
bool cupti_hide_stream(cu_context context, cu_stream stream, struct error *error);

/* Has `hooks.rival_arriving` called before a profiler in the program takes to CUPTI. */
void cupti_watch_rivals(void);
