#include "analysis/site_advice.h"

#include "base/files.h"

#include <math.h>

enum {
    LEAST_GAPS = 3, /* fewer are no habit */
    LEAST_CHAIN_KERNELS = 3,
};

/* Of the time that a GPU's steps take, or of all kernels' time. */
static const double LEAST_SHARE = 0.02, LEAST_CHAIN_SHARE = 0.1;
/* Of a GPU's whole span, for what happens only once. */
static const double LEAST_ONE_TIME_SHARE = 0.2, LEAST_ONE_TIME_NS = 1e8;
static const double LEAST_STAKE_NS = 2e5;
/* What fused attention and fused elementwise kernels usually save. */
static const double ATTENTION_GAIN = 0.6, CHAIN_GAIN = 0.5;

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
static double stake_of(const struct idle_row *row, const struct gpu_activity *gpu,
                       double steps_ns) {
    double habit_ns = (double)row->repeated_ns + row->exposed_ns;
    bool can_be_spared =
        (row->cause == IDLE_HOST_WORK && !row->is_before) || row->errand == ERRAND_COMPILER;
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
    if (activity_is_mostly_paused(gpu))
        return true;
    double steps_ns = gpu->busy_ns;
    VEC_EACH (row, &profile->idle.rows)
        steps_ns += row->device == device && row->cause != IDLE_CUPROBE ? row->repeated_ns : 0;
    VEC_EACH (row, &profile->idle.rows) {
        if (row->device != device || !row->site || rule_for(row) == ADVICE_RULE_COUNT)
            continue;
        struct advice advice = {rule_for(row), stake_of(row, gpu, steps_ns), device,
                                .gpu = gpu,    .call_site = row->site,       .idle = row};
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
        if (row->device == advice->device && row->cause == IDLE_LAUNCH_RATE)
            return row->site;
    return NULL;
}

static bool is_operator(const struct stack_use *use, const char *const *names) {
    const struct report_frame *outer = use->stack->outer_operator;
    for (; outer && *names; names++)
        if (is_word(outer->function, *names))
            return true;
    return false;
}

#define IS_OPERATOR(use, ...) is_operator((use), (const char *const[]){__VA_ARGS__, NULL})

/* A cast of a contiguous tensor runs in the unrolled or the vectorised kernel. */
static bool rearranges(const struct stack_use *use) {
    if (use->stack->outer_operator)
        return IS_OPERATOR(use, "aten::contiguous", "aten::reshape", "aten::flatten");
    const char *name = use->kernel->mangled;
    return !use->stack->backward && starts_with(name, "_ZN2at6native18elementwise_kernel") &&
           strstr(name, "direct_copy_kernel");
}

static bool is_elementwise(const struct stack_use *use) {
    const char *name = use->kernel->mangled;
    return starts_with(name, "_ZN2at6native") && strstr(name, "elementwise_kernel") &&
           !strstr(name, "copy_kernel") && !strstr(name, "FillFunctor");
}

/* Over the last of three or more dimensions. */
static bool is_softmax_of_scores(const struct stack_use *use) {
    if (!IS_OPERATOR(use, "aten::softmax") || !use->stack->outer_operator->detail)
        return false;
    const char *shapes = use->stack->outer_operator->detail;
    size_t commas = 0;
    for (; *shapes && *shapes != ']'; shapes++)
        commas += *shapes == ',';
    return commas >= 2;
}

/* The kernels of one call site that these rules are about. */
struct line_work_kinds {
    const struct report_frame *site;
    struct advice copies, chain;
    int64_t chain_kernels;
    double unfused_ns; /* all but its linear layers */
    bool has_softmax, has_product, is_in_attention;
};
typedef VEC(struct line_work_kinds) line_list;

static void add_to(struct advice *advice, const struct stack_use *use) {
    advice->stake_ns += use->time_ns;
    advice->launches += use->count;
    if (!advice->use || use->time_ns > advice->use->time_ns)
        advice->use = use;
}

static bool sort_use(struct line_work_kinds *line, const struct stack_use *use,
                     struct map *chain_kernels) {
    line->has_softmax |= is_softmax_of_scores(use);
    line->has_product |=
        IS_OPERATOR(use, "aten::matmul", "aten::bmm", "aten::baddbmm", "aten::einsum");
    if (!IS_OPERATOR(use, "aten::linear", "AddmmBackward0", "MmBackward0"))
        line->unfused_ns += use->time_ns;
    if (rearranges(use))
        add_to(&line->copies, use);
    if (!is_elementwise(use))
        return true;
    add_to(&line->chain, use);
    uint64_t key = site_key(line->site) + (uintptr_t)use->kernel;
    line->chain_kernels += !use->stack->backward && !map_find(chain_kernels, key);
    return use->stack->backward || map_put(chain_kernels, key, 1);
}

static int by_place(const void *left, const void *right) {
    const struct report_frame *a = ((const struct line_work_kinds *)left)->site;
    const struct report_frame *b = ((const struct line_work_kinds *)right)->site;
    int order = strcmp(a->path, b->path);
    return order ? order : ORDER_OF(a->line, b->line);
}

static bool list_lines(const struct call_sites *sites, line_list *lines) {
    struct map positions = {0}, chain_kernels = {0};
    bool done = true;
    VEC_EACH (use, &sites->uses) {
        const struct report_frame *site = site_of(use->stack);
        if (!done || !use->kernel || !site || !site->path || use->time_ns == UNKNOWN)
            continue;
        ptrdiff_t position = map_position(&positions, site_key(site));
        done = position >= 0 &&
               (position < (ptrdiff_t)lines->count ||
                VEC_PUSH(lines, (struct line_work_kinds){site})) &&
               sort_use(&lines->items[position], use, &chain_kernels);
    }
    map_free(&positions);
    map_free(&chain_kernels);
    VEC_SORT(lines, by_place);
    return done;
}

/* The nearest line of the same function with a matrix product, in this direction; or NULL. */
static struct line_work_kinds *product_near(const line_list *lines, struct line_work_kinds *softmax,
                                            int step) {
    for (ptrdiff_t i = softmax - lines->items; i >= 0 && i < (ptrdiff_t)lines->count; i += step) {
        struct line_work_kinds *line = &lines->items[i];
        if (line->site->function != softmax->site->function)
            break;
        if (line->has_product)
            return line;
    }
    return NULL;
}

static struct advice weigh_attention(const line_list *lines, struct line_work_kinds *softmax) {
    struct advice advice = {ADVICE_ATTENTION, .call_site = softmax->site};
    struct line_work_kinds *first = product_near(lines, softmax, -1);
    struct line_work_kinds *last = product_near(lines, softmax, 1);
    for (struct line_work_kinds *line = first; first && last && line <= last; line++) {
        advice.work_ns += line->is_in_attention ? 0 : line->unfused_ns;
        line->is_in_attention = true;
    }
    advice.stake_ns = ATTENTION_GAIN * advice.work_ns;
    return advice;
}

static bool offer(struct advice_list *list, struct advice advice, double least_ns) {
    return advice.stake_ns < fmax(least_ns, LEAST_STAKE_NS) || VEC_PUSH(&list->items, advice);
}

static struct advice weigh(struct advice advice, enum advice_rule rule,
                           const struct line_work_kinds *line, double gain) {
    advice.rule = rule;
    advice.call_site = line->site;
    advice.work_ns = advice.stake_ns;
    advice.stake_ns *= gain;
    return advice;
}

static bool advise_on_lines(const struct profile *profile, struct advice_list *list) {
    double all_ns = as_real(profile->kernel_ns);
    line_list lines = {0};
    bool done = list_lines(&profile->sites, &lines);
    VEC_EACH (line, &lines)
        done = done && (!line->has_softmax ||
                        offer(list, weigh_attention(&lines, line), LEAST_SHARE * all_ns));
    VEC_EACH (line, &lines) {
        if (!done || line->is_in_attention)
            continue;
        done =
            offer(list, weigh(line->copies, ADVICE_LAYOUT_COPY, line, 1), LEAST_SHARE * all_ns) &&
            (line->chain_kernels < LEAST_CHAIN_KERNELS ||
             offer(list, weigh(line->chain, ADVICE_ELEMENTWISE_CHAIN, line, CHAIN_GAIN),
                   LEAST_CHAIN_SHARE * CHAIN_GAIN * all_ns));
    }
    VEC_FREE(&lines);
    return done;
}

bool site_advice_add(const struct profile *profile, struct advice_list *list) {
    VEC_EACH (advice, &list->items)
        advice->call_site = main_site(profile, advice);
    bool done = advise_on_lines(profile, list);
    for (size_t i = 0; done && !profile->is_narrowed && i < profile->activity.gpu_count; i++)
        done = advise_on_idle(profile, i, list);
    return done;
}
