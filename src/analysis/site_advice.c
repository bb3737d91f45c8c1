#include "analysis/site_advice.h"

#include "analysis/operator_advice.h"

#include <math.h>

enum {
    LEAST_GAPS = 3, /* fewer are no habit */
};

/* Of the time that a GPU's steps take. */
static const double LEAST_SHARE = 0.02;
/* Of a GPU's whole span, for what happens only once. */
static const double LEAST_ONE_TIME_SHARE = 0.2, LEAST_ONE_TIME_NS = 1e8;
static const double LEAST_STAKE_NS = 2e5;
/* Of an optimiser's time while PyTorch's observer writes out the shapes of its lists of tensors. */
static const double OPTIMIZERS_OWN_SHARE = 0.2;

/* ADVICE_RULE_COUNT for a cause that has no rule of this kind. */
static enum advice_rule rule_for(const struct idle_row *row) {
    switch (row->cause) {
    case IDLE_HOST_WORK:
        return row->errand == ERRAND_DATA_LOADER ? ADVICE_DATA_LOADER : ADVICE_HOST_WORK;
    case IDLE_SYNCHRONISATION:
        return ADVICE_SYNCHRONISATION;
    case IDLE_BLOCKING_COPY:
        return ADVICE_BLOCKING_COPY;
    case IDLE_ALLOCATION:
        return ADVICE_ALLOCATION;
    case IDLE_COMPILATION:
        return ADVICE_COMPILATION;
    case IDLE_OTHER_RANK:
        return ADVICE_OTHER_RANK;
    default:
        return ADVICE_RULE_COUNT;
    }
}

/* Every program loads its libraries once, and most set up their data once. */
static double stake_of(const struct idle_row *row, const struct gpu_activity *gpu, double steps_ns,
                       bool has_shapes) {
    /* Replays slow the host's calls too, but they add no waits and no batches. */
    if (activity_is_mostly_paused(gpu) && row->cause != IDLE_SYNCHRONISATION &&
        row->errand != ERRAND_DATA_LOADER)
        return 0;
    double habit_ns = (double)row->repeated_ns + row->exposed_ns;
    if (has_shapes && row->errand == ERRAND_OPTIMIZER)
        habit_ns *= OPTIMIZERS_OWN_SHARE;
    bool is_own_work =
        row->cause == IDLE_HOST_WORK && !row->is_before && row->errand != ERRAND_OPTIMIZER;
    bool can_be_spared = is_own_work || row->errand == ERRAND_COMPILER;
    if (can_be_spared &&
        row->idle_ns >= fmax(LEAST_ONE_TIME_SHARE * gpu->span_ns, LEAST_ONE_TIME_NS))
        return row->idle_ns;
    return row->count >= LEAST_GAPS && habit_ns >= fmax(LEAST_SHARE * steps_ns, LEAST_STAKE_NS)
               ? habit_ns
               : 0;
}

static struct advice *find(struct advice_list *list, enum advice_rule rule,
                           const struct report_device *device) {
    VEC_EACH (advice, &list->items)
        if (advice->rule == rule && advice->device == device)
            return advice;
    return NULL;
}

static bool advise_on_idle(const struct profile *profile, size_t position,
                           struct advice_list *list) {
    const struct report_device *device = &profile->report->devices.items[position];
    const struct gpu_activity *gpu = &profile->activity.gpus[position];
    double steps_ns = gpu->busy_ns;
    VEC_EACH (row, &profile->idle.rows)
        steps_ns += row->device == device && row->cause != IDLE_CUPROBE ? row->repeated_ns : 0;
    VEC_EACH (row, &profile->idle.rows) {
        if (row->device != device || !row->site || rule_for(row) == ADVICE_RULE_COUNT)
            continue;
        struct advice advice = {rule_for(row),
                                stake_of(row, gpu, steps_ns, profile->sites.has_shapes),
                                device,
                                .gpu = gpu,
                                .call_site = row->site,
                                .idle = row};
        struct advice *pageable = advice.stake_ns && advice.rule == ADVICE_BLOCKING_COPY
                                      ? find(list, ADVICE_PAGEABLE, device)
                                      : NULL;
        /* One change mends both. */
        if (pageable && site_key(pageable->call_site) == site_key(row->site))
            pageable->stake_ns += advice.stake_ns;
        else if (advice.stake_ns && !VEC_PUSH(&list->items, advice))
            return false;
    }
    return true;
}

static const struct report_frame *main_site(const struct profile *profile,
                                            const struct advice *advice) {
    if (advice->row)
        return call_sites_of_kernel(&profile->sites, advice->row->kernel);
    const struct stack_use *longest = NULL;
    VEC_EACH (use, &profile->sites.uses)
        if (use->is_pageable && (!longest || use->time_ns > longest->time_ns))
            longest = use;
    if (advice->rule == ADVICE_PAGEABLE)
        return longest ? site_of(longest->stack) : NULL;
    VEC_EACH (row, &profile->idle.rows)
        if (row->device == advice->device && row->cause == IDLE_LAUNCH_RATE && !row->errand)
            return row->site;
    return NULL;
}

bool site_advice_add(const struct profile *profile, struct advice_list *list) {
    VEC_EACH (advice, &list->items)
        advice->call_site = main_site(profile, advice);
    bool done = operator_advice_add(profile, list);
    for (size_t i = 0; done && !profile->is_narrowed && i < profile->activity.gpu_count; i++)
        done = advise_on_idle(profile, i, list);
    return done;
}
