/* A piece of advice, and a list of them. */
#pragma once

#include "analysis/advice_rules.h"
#include "analysis/hot_spots.h"

struct advice {
    enum advice_rule rule;
    double stake_ns; /* an estimate of the time that the change would save */
    const struct report_device *device;
    /* For a rule about a kernel; else NULL. */
    const struct kernel_row *row;
    const struct variant *worst; /* the launches with most at stake, which are the evidence */
    int64_t launches;            /* all that the rule holds for */
    struct hot_spot spot;        /* where in the code; without heat if that is unknown */
    bool is_for_caller;          /* the kernel is a library's */
    double rank_ns; /* it stands where this stake would, if that is more than its own */
    /* For a rule about a GPU; else NULL. */
    const struct gpu_activity *gpu;
    const struct report_frame *call_site; /* the main one; NULL if unknown */
    /* For a rule about a line: its idle time; or the time of its kernels, and perhaps the longest.
     */
    const struct idle_row *idle;
    double work_ns;
    const struct stack_use *use;
};

struct advice_list {
    VEC(struct advice)
    items; /* the largest stake first, but a kernel's limiter before its other faults */
};
