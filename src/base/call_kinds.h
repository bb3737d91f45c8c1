/* What a call of the CUDA runtime or driver does to its thread, by its name. */
#pragma once

#include <stdbool.h>

enum call_kind {
    KIND_OF_LITTLE_NOTE,
    KIND_QUERY, /* threads poll with these, so they are no sign of progress */
    KIND_LAUNCH,
    KIND_GRAPH_LAUNCH,
    KIND_FILL,
    KIND_COPY,
    KIND_ASYNC_COPY,
    KIND_WAIT,
    KIND_ALLOCATION, /* or its release */
    KIND_LOADING,    /* of code, or the building of a graph */
};

enum call_kind call_kind_of(const char *name);

static inline bool call_kind_has_stack(enum call_kind kind) {
    return kind >= KIND_LAUNCH;
}

/* What it enqueues may have no record but CUPTI's. */
static inline bool call_kind_needs_origin(enum call_kind kind) {
    return kind >= KIND_GRAPH_LAUNCH && kind <= KIND_ASYNC_COPY;
}
