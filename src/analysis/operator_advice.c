#include "analysis/operator_advice.h"

#include "base/files.h"

#include <math.h>

enum {
    LEAST_CHAIN_KERNELS = 3
};

/* Of all kernels' time. */
static const double LEAST_SHARE = 0.02, LEAST_CHAIN_SHARE = 0.05;
static const double LEAST_STAKE_NS = 2e5;
/* What fused attention and fused elementwise kernels usually save. */
static const double ATTENTION_GAIN = 0.6, CHAIN_GAIN = 0.5;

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
    return starts_with(name, "_ZN2at6native") &&
           (strstr(name, "elementwise_kernel") || strstr(name, "multi_tensor_apply_kernel")) &&
           !strstr(name, "Fused") && !strstr(name, "copy_kernel") && !strstr(name, "FillFunctor");
}

static bool is_batched_product(const struct stack_use *use) {
    const struct report_frame *inner = use->stack->inner_operator;
    return inner &&
           (is_word(inner->function, "aten::bmm") || is_word(inner->function, "aten::baddbmm"));
}

/* The uses of a line of the user's or of a library's, which may have several call sites. */
struct code_line {
    const struct report_frame *frame;
    const struct stack_use *softmax; /* the longest, or NULL */
    double unfused_ns;               /* all but its linear layers */
    bool has_product;
};

struct site_finding {
    struct advice copies, chain;
    int64_t chain_kernels;
};

struct search {
    struct advice_list *list;
    double all_ns;
    VEC(struct code_line) lines;
    VEC(struct site_finding) findings;
    struct map line_positions, finding_positions;
    struct map in_attention, chain_kernels; /* sets */
};

static bool is_judged(const struct stack_use *use) {
    return use->kernel && use->time_ns != UNKNOWN && site_of(use->stack) &&
           use->stack->inner_site->path;
}

static bool offer(struct search *search, struct advice advice, double gain, double least_share) {
    advice.stake_ns = gain * advice.work_ns;
    return advice.stake_ns < fmax(least_share * search->all_ns, LEAST_STAKE_NS) ||
           VEC_PUSH(&search->list->items, advice);
}

static bool add_to_line(struct search *search, const struct stack_use *use) {
    const struct report_frame *frame = use->stack->inner_site;
    ptrdiff_t position = map_position(&search->line_positions, site_key(frame));
    if (position < 0 || (position == (ptrdiff_t)search->lines.count &&
                         !VEC_PUSH(&search->lines, (struct code_line){frame})))
        return false;
    struct code_line *line = &search->lines.items[position];
    if (IS_OPERATOR(use, "aten::softmax") &&
        (!line->softmax || use->time_ns > line->softmax->time_ns))
        line->softmax = use;
    line->has_product |= is_batched_product(use);
    if (!IS_OPERATOR(use, "aten::linear", "AddmmBackward0", "MmBackward0"))
        line->unfused_ns += use->time_ns;
    return true;
}

static int by_place(const void *left, const void *right) {
    const struct report_frame *a = ((const struct code_line *)left)->frame;
    const struct report_frame *b = ((const struct code_line *)right)->frame;
    int order = strcmp(a->path, b->path);
    return order ? order : ORDER_OF(a->line, b->line);
}

/* The nearest line of the same function with a matrix product, in this direction; or NULL. */
static const struct code_line *product_near(const struct search *search,
                                            const struct code_line *softmax, int step) {
    for (size_t i = softmax - search->lines.items; i < search->lines.count; i += step) {
        const struct code_line *line = &search->lines.items[i];
        if (line->frame->function != softmax->frame->function)
            break;
        if (line->has_product)
            return line;
    }
    return NULL;
}

static bool advise_on_attention(struct search *search, const struct code_line *softmax) {
    struct advice advice = {ADVICE_ATTENTION, .call_site = softmax->softmax->stack->site,
                            .use = softmax->softmax};
    const struct code_line *first = product_near(search, softmax, -1);
    const struct code_line *last = product_near(search, softmax, 1);
    for (const struct code_line *line = first; first && last && line <= last; line++) {
        uint64_t key = site_key(line->frame);
        advice.work_ns += map_find(&search->in_attention, key) ? 0 : line->unfused_ns;
        if (!map_put(&search->in_attention, key, 1))
            return false;
    }
    return offer(search, advice, ATTENTION_GAIN, LEAST_SHARE);
}

static void add_to_advice(struct advice *advice, const struct stack_use *use) {
    advice->call_site = use->stack->site;
    advice->work_ns += use->time_ns;
    advice->launches += use->count;
    if (!advice->use || use->time_ns > advice->use->time_ns)
        advice->use = use;
}

static bool add_to_finding(struct search *search, const struct stack_use *use) {
    if (map_find(&search->in_attention, site_key(use->stack->inner_site)))
        return true;
    uint64_t key = site_key(use->stack->site);
    struct site_finding blank = {{ADVICE_LAYOUT_COPY}, {ADVICE_ELEMENTWISE_CHAIN}};
    ptrdiff_t position = map_position(&search->finding_positions, key);
    if (position < 0 ||
        (position == (ptrdiff_t)search->findings.count && !VEC_PUSH(&search->findings, blank)))
        return false;
    struct site_finding *finding = &search->findings.items[position];
    if (rearranges(use))
        add_to_advice(&finding->copies, use);
    if (!is_elementwise(use))
        return true;
    add_to_advice(&finding->chain, use);
    key += (uintptr_t)use->kernel;
    if (use->stack->backward || map_find(&search->chain_kernels, key))
        return true;
    finding->chain_kernels++;
    return map_put(&search->chain_kernels, key, 1);
}

bool operator_advice_add(const struct profile *profile, struct advice_list *list) {
    struct search search = {list, as_real(profile->kernel_ns)};
    bool done = true;
    VEC_EACH (use, &profile->sites.uses)
        done = done && (!is_judged(use) || add_to_line(&search, use));
    VEC_SORT(&search.lines, by_place);
    VEC_EACH (line, &search.lines)
        done = done && (!line->softmax || advise_on_attention(&search, line));
    VEC_EACH (use, &profile->sites.uses)
        done = done && (!is_judged(use) || add_to_finding(&search, use));
    VEC_EACH (finding, &search.findings)
        done = done && offer(&search, finding->copies, 1, LEAST_SHARE) &&
               (finding->chain_kernels < LEAST_CHAIN_KERNELS ||
                offer(&search, finding->chain, CHAIN_GAIN, LEAST_CHAIN_SHARE));
    VEC_FREE(&search.lines);
    VEC_FREE(&search.findings);
    map_free(&search.line_positions);
    map_free(&search.finding_positions);
    map_free(&search.in_attention);
    map_free(&search.chain_kernels);
    return done;
}
