/* Walks a report's allocations, and its failures to allocate. */
#pragma once

#include "base/allocation_kinds.h"
#include "store/report.h"

/* Any pointer may be NULL. Rows without a plausible start and size are passed over. */
struct report_allocation {
    const struct report_process *process;
    const struct report_device *device;
    const struct report_stack *stack;
    enum allocation_kind kind;
    int64_t start_ns, bytes;
    int64_t time_ns;    /* UNKNOWN if it was never freed, or failed */
    int64_t free_bytes; /* on the GPU when it failed, or UNKNOWN */
};

typedef bool allocation_visitor(void *context, const struct report_allocation *allocation,
                                struct error *error);

bool report_walk_allocations(const struct report *report, allocation_visitor *visit, void *context,
                             struct error *error);
bool report_walk_shortages(const struct report *report, allocation_visitor *visit, void *context,
                           struct error *error);
