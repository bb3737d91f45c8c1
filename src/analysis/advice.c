#include "analysis/advice.h"

#include "analysis/advice_places.h"
#include "analysis/site_advice.h"

#include <math.h>

/* Of the time of the launches concerned. */
static const double LEAST_GAIN = 0.15;
/* Of all kernels' time, for a rule about a kernel; of a GPU's busy time, for one about a GPU. */
static const double LEAST_KERNEL_STAKE = 0.005, LEAST_GPU_STAKE = 0.05;
static const double LEAST_STAKE_NS = 5000;
/* Of the host's time between launches, while PyTorch's observer gives shapes. */
static const double OBSERVERS_SHARE = 0.5;
/* For a run with no pinned copy to compare with: pinning's usual lead, and PCIe 4's rate. */
static const double PINNED_SPEEDUP = 2, PINNED_BYTES_PER_NS = 25;

struct finding {
    struct advice advice;
    double worst_ns;
};

static void weigh_variant(struct finding *findings, const struct variant *variant,
                          struct evidence *evidence) {
    double most_ns = variant->batch.time_ns - variant->batch.timed * SHORTEST_LAUNCH_NS;
    if (most_ns <= 0)
        return;
    advice_weigh(evidence, variant);
    for (enum advice_rule rule = 0; rule < ADVICE_KERNEL_RULES; rule++) {
        struct finding *finding = &findings[rule];
        double stake_ns = fmin(advice_gain(rule, evidence) * evidence->time_ns, most_ns);
        if (stake_ns < LEAST_GAIN * evidence->time_ns)
            continue;
        finding->advice.stake_ns += stake_ns;
        finding->advice.launches += variant->batch.launches;
        if (stake_ns > finding->worst_ns) {
            finding->worst_ns = stake_ns;
            finding->advice.worst = variant;
        }
    }
}

/* Variants have their undisturbed times, which can add up to more than the kernel's row shows. */
static double seen_share(const struct kernel_row *row) {
    double undisturbed_ns = 0;
    VEC_EACH (variant, &row->variants)
        undisturbed_ns += variant->batch.time_ns;
    return fmin(row->timing.total_ns / undisturbed_ns, 1);
}

static bool answers_limiter(const struct advice *advice) {
    enum limiter limiter = advice->row->bottleneck.limiter;
    return advice_limiter(advice->rule, advice->worst->limiter) == limiter;
}

/* While the limiter holds, mending another fault wins little. */
static void put_limiter_first(struct advice *first, const struct advice *end) {
    double most_ns = 0;
    for (struct advice *advice = first; advice < end; advice++)
        most_ns = fmax(most_ns, advice->stake_ns);
    for (struct advice *advice = first; advice < end; advice++)
        if (answers_limiter(advice))
            advice->rank_ns = most_ns + advice->stake_ns / most_ns;
}

static bool advise_on_kernel(const struct profile *profile, const struct kernel_row *row,
                             struct advice_list *list) {
    double least_ns = fmax(LEAST_KERNEL_STAKE * as_real(profile->kernel_ns), LEAST_STAKE_NS);
    if (!row->device || !(as_real(row->timing.total_ns) > least_ns))
        return true;
    struct evidence evidence = {.device = row->device, .alone_share = row->alone_share};
    struct finding findings[ADVICE_KERNEL_RULES] = {0};
    if (!advice_traits(row, &evidence.traits))
        return false;
    VEC_EACH (variant, &row->variants)
        weigh_variant(findings, variant, &evidence);
    size_t first = list->items.count;
    for (enum advice_rule rule = 0; rule < ADVICE_KERNEL_RULES; rule++) {
        struct advice advice = findings[rule].advice;
        advice.rule = rule;
        advice.device = row->device;
        advice.row = row;
        advice.is_for_caller = evidence.traits.is_from_library;
        advice.stake_ns *= seen_share(row);
        if (advice.stake_ns > least_ns && !VEC_PUSH(&list->items, advice))
            return false;
    }
    if (list->items.count > first)
        put_limiter_first(list->items.items + first, list->items.items + list->items.count);
    return true;
}

static bool locate(const struct profile *profile, struct advice *advice, struct error *error) {
    heat_rule *heat = advice_heat(advice->rule);
    hot_spots spots = {0};
    bool done = !heat || hot_spots_find(profile, advice->row, advice->worst, heat, &spots, error);
    /* All instructions of a stretch run equally often, so only a line can stand out. */
    if (spots.count && (advice->rule != ADVICE_INSTRUCTIONS || place_has_line(&spots.items->place)))
        advice->spot = spots.items[0];
    VEC_FREE(&spots);
    return done;
}

static double pageable_stake_ns(const struct gpu_activity *gpu) {
    double bytes = gpu->pageable.bytes, time_ns = gpu->pageable.time_ns;
    double pinned_ns = gpu->pinned.bytes > 0
                           ? bytes / gpu->pinned.bytes * gpu->pinned.time_ns
                           : fmax(time_ns / PINNED_SPEEDUP, bytes / PINNED_BYTES_PER_NS);
    return time_ns - pinned_ns >= LEAST_GAIN * time_ns ? time_ns - pinned_ns : 0;
}

static bool advise_on_gpu(const struct report_device *device, const struct gpu_activity *gpu,
                          const struct profile *profile, struct advice_list *list) {
    struct advice starved = {ADVICE_LAUNCH_BOUND, .device = device, .gpu = gpu};
    struct advice pageable = {ADVICE_PAGEABLE, pageable_stake_ns(gpu), device, .gpu = gpu};
    double observers_share = profile->sites.has_shapes ? OBSERVERS_SHARE : 0;
    VEC_EACH (stretch, &gpu->launch_bound) {
        starved.stake_ns += fmax(stretch->idle_ns - observers_share * stretch->time_ns, 0);
        starved.launches += stretch->launches;
    }
    /* Launches that are late after a wait are the wait's fault, and its line gets the advice. */
    double late_ns = 0;
    VEC_EACH (row, &profile->idle.rows)
        if (row->device == device && row->cause == IDLE_LAUNCH_RATE && !row->errand)
            late_ns += row->repeated_ns;
    if (profile->sites.has_frames)
        starved.stake_ns = fmin(starved.stake_ns, late_ns);
    /* Amid replays the host's calls are slower, and the queue never gets ahead. */
    if (activity_is_mostly_paused(gpu))
        starved.stake_ns = 0;
    double least_ns = fmax(LEAST_GPU_STAKE * gpu->busy_ns, LEAST_STAKE_NS);
    return (starved.stake_ns <= least_ns || VEC_PUSH(&list->items, starved)) &&
           (pageable.stake_ns <= least_ns || VEC_PUSH(&list->items, pageable));
}

static int by_stake(const void *left, const void *right) {
    const struct advice *a = left, *b = right;
    int order = ORDER_OF(fmax(b->stake_ns, b->rank_ns), fmax(a->stake_ns, a->rank_ns));
    order = order ? order : ORDER_OF(a->rule, b->rule);
    order = order ? order : ORDER_OF(a->row, b->row);
    return order ? order : ORDER_OF(a->call_site, b->call_site);
}

bool advice_make(const struct profile *profile, struct advice_list *list, struct error *error) {
    *list = (struct advice_list){0};
    bool done = true;
    VEC_EACH (row, &profile->kernels)
        done = done && advise_on_kernel(profile, row, list);
    for (size_t i = 0; done && !profile->is_narrowed && i < profile->activity.gpu_count; i++)
        done = advise_on_gpu(&profile->report->devices.items[i], &profile->activity.gpus[i],
                             profile, list);
    done = (done && site_advice_add(profile, list)) || FAIL_NO_MEMORY(error);
    VEC_EACH (advice, &list->items)
        done = done && locate(profile, advice, error);
    if (!done) {
        advice_free(list);
        return false;
    }
    VEC_SORT(&list->items, by_stake);
    return true;
}

double advice_best_saving(const struct advice_list *list, const struct kernel_row *row) {
    double saving_ns = row->saving_ns;
    VEC_EACH (advice, &list->items)
        if (advice->row == row && advice->stake_ns > saving_ns)
            saving_ns = advice->stake_ns;
    return saving_ns;
}

void advice_free(struct advice_list *list) {
    VEC_FREE(&list->items);
}
