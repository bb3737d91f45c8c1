/* What each runtime or driver call means to the agent, by its name. */
#pragma once

#include <stdbool.h>

enum call_role {
    CALL_OTHER,
    CALL_LAUNCH,
    CALL_LAUNCH_COOPERATIVE,
    CALL_LAUNCH_EX,
    CALL_LAUNCH_GRAPH,
    CALL_INSTANTIATE,
    CALL_UPDATE_GRAPH,
    CALL_SET_KERNEL_NODE,
    CALL_SET_COPY_NODE,
    CALL_SET_FILL_NODE,
    CALL_SET_ANY_NODE,
    CALL_SET_OTHER_NODE,
    CALL_DESTROY_GRAPH,
    CALL_ALLOCATE,
    CALL_ALLOCATE_IN_STREAM,
    CALL_ALLOCATE_HOST,
    CALL_ALLOCATE_ROWS,
    CALL_MAP,
    CALL_RESERVE_DEVICE_MEMORY,
    CALL_REGISTER_HOST,
    CALL_SHARE,
    CALL_ASK_FREE_MEMORY,
    CALL_GET_VARIABLE,
    CALL_FREE,
    CALL_UNMAP,
    CALL_GET_MODULE,
    CALL_GET_FUNCTION,
    CALL_WAIT,
    CALL_BEGIN_CAPTURE,
    CALL_END_CAPTURE,
    CALL_PROFILER_START,
    CALL_PROFILER_STOP,
};

struct call_meaning {
    enum call_role role;
    bool per_thread_stream; /* stream 0 means the thread's own */
    bool worth_timing;
    bool may_enqueue; /* or allocate, or free */
    char name[64];    /* as users write it: no _v2, _ptsz or leading underscores */
};

struct call_meaning call_meaning_of(const char *name);

static inline bool call_is_launch(enum call_role role) {
    return role >= CALL_LAUNCH && role <= CALL_LAUNCH_GRAPH;
}
