/* GPU time by call stack, and by line of the program. */
#pragma once

#include "base/map.h"
#include "store/report.h"

/* What one stack gave one kernel, or one kind of transfer, to do. */
struct stack_use {
    const struct report_stack *stack;   /* may be NULL */
    const struct report_kernel *kernel; /* NULL for transfers */
    const char *transfer;               /* its kind, or NULL */
    bool is_pageable;
    int64_t count, time_ns; /* UNKNOWN if none has a time */
};

struct call_site {
    const struct report_frame *frame; /* NULL: all that has no site */
    int64_t time_ns, kernel_ns, backward_ns, transfer_ns, launches, transfers;
    int64_t waits, wait_ns; /* its calls that synchronise */
    int64_t idle_ns;
    const struct stack_use
        *main; /* of its longest kernel or transfer, forward if it has any; or NULL */
    const struct report_frame *other_module; /* if that also ran in another than main's */
};

/* Zeroed, it is empty. */
struct call_sites {
    VEC(struct stack_use) uses;
    VEC(struct call_site) rows; /* after call_sites_finish, the most GPU time first */
    int64_t time_ns;            /* of all rows */
    bool has_frames;            /* some row has one */
    bool has_shapes;            /* PyTorch's observer gave some, which slows the host */
    struct map use_positions, row_positions;
    struct map kernel_sites; /* the frame that gave each the most to do */
};

/* Equal for the same line, also in different processes and reports. 0 for NULL. */
uint64_t site_key(const struct report_frame *frame);

static inline const struct report_frame *site_of(const struct report_stack *stack) {
    return stack ? stack->site : NULL;
}

/* These are false when memory runs out. */
bool call_sites_add_launch(struct call_sites *sites, const struct report_launch *launch);
bool call_sites_add_transfer(struct call_sites *sites, const struct report_event *transfer);
bool call_sites_add_wait(struct call_sites *sites, const struct report_event *call);
bool call_sites_add_idle(struct call_sites *sites, const struct report_frame *frame, int64_t ns);
bool call_sites_finish(struct call_sites *sites);

/* NULL if it is unknown. */
const struct report_frame *call_sites_of_kernel(const struct call_sites *sites,
                                                const struct report_kernel *kernel);

/* Afterwards it is empty. */
void call_sites_free(struct call_sites *sites);
