/* What each runtime or driver call means to the agent, by its name. */
#pragma once

#include "base/call_kinds.h"
#include "cuda/driver.h"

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
    CALL_ALLOCATE_MANAGED,
    CALL_ALLOCATE_ROWS,
    CALL_ATTACH,
    CALL_MAP,
    CALL_CREATE_MEMORY,
    CALL_REGISTER_HOST,
    CALL_EXPORT,
    CALL_IMPORT,
    CALL_EXPORT_HANDLE,
    CALL_IMPORT_HANDLE,
    CALL_GET_VARIABLE,
    CALL_FREE,
    CALL_UNMAP,
    CALL_GET_MODULE,
    CALL_GET_FUNCTION,
    CALL_WAIT,
    CALL_HOLD_STREAM,
    CALL_IMPORT_EVENT,
    CALL_AWAIT_EVENT,
    CALL_RECORD_EVENT,
    CALL_COMPARE_EVENTS,
    CALL_BEGIN_CAPTURE,
    CALL_END_CAPTURE,
    CALL_PROFILER_START,
    CALL_PROFILER_STOP,
};

struct call_meaning {
    enum call_role role;
    enum call_kind kind;
    unsigned subject;       /* which parameter an export or a hold is about */
    bool per_thread_stream; /* stream 0 means the thread's own */
    bool worth_timing;
    bool is_runtime_launch;
    bool may_enqueue; /* or allocate, or free */
    char name[64];    /* as users write it: no _v2, _ptsz or leading underscores */
};

struct call_meaning call_meaning_of(const char *name);

/* A call of the program's, however a back end has seen it. */
struct watched_call {
    const struct call_meaning *meaning;
    void *parameters; /* a struct of cuda/calls.h, from which the driver will take them */
    cu_context context;
    const char *kernel_name; /* in a launch, or NULL */
    uint32_t correlation;
};

static inline cu_stream call_stream(const struct call_meaning *meaning, cu_stream given) {
    return !given && meaning->per_thread_stream ? CU_PER_THREAD_STREAM : given;
}

static inline bool call_is_launch(enum call_role role) {
    return role >= CALL_LAUNCH && role <= CALL_LAUNCH_GRAPH;
}
