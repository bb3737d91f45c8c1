/* A GPU's timeline, as activity.c gathers it. */
#pragma once

#include "store/report.h"

enum {
    LAUNCH_LATENCY_NS = 10000 /* a call this close to the queue's end comes too late to feed it */
};

enum {
    A_TRANSFER = -1,
    A_PAUSE = -2,
};

enum transfer_role {
    TRANSFER_ON_GPU,
    TRANSFER_WITH_HOST,
    TRANSFER_OF_RESULT, /* a few bytes that the host wants to know */
};

/* Who asked for some work, and for what. Many intervals share one. */
struct work_source {
    const struct report_process *process;
    int64_t thread;
    const struct report_stack *stack;
    int32_t kernel; /* its position in the report, or A_TRANSFER */
    enum transfer_role role;
};

struct interval {
    int64_t start_ns, end_ns;
    int64_t call_ns; /* may be UNKNOWN */
    int32_t kernel;  /* its position in the report, A_TRANSFER or A_PAUSE */
    unsigned disturbed : 1;
    unsigned has_own_call : 1; /* it is a launch, and in no graph */
    unsigned arrival : 30;     /* orders those that start together */
    uint32_t source;           /* its position; a pause has none */
};

typedef VEC(struct interval) interval_list;

struct gpu_work {
    interval_list intervals; /* in order of start */
    VEC(struct work_source) sources;
};
