/* What to change in the program, from a report's numbers. output/advice_words.h puts it into words.
 */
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
};

struct advice_list {
    VEC(struct advice)
    items; /* the largest stake first, but a kernel's limiter before its other faults */
};

/* The list points into `profile`. After a failure there is nothing to free. */
bool advice_make(const struct profile *profile, struct advice_list *list, struct error *error);
/* What the kernel could save at best: by reaching its nearest roof, or by some advice. Or NaN. */
double advice_best_saving(const struct advice_list *list, const struct kernel_row *row);
void advice_free(struct advice_list *list);
