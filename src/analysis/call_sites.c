#include "analysis/call_sites.h"

#include "analysis/timing.h"
#include "base/hash.h"

static uint64_t mix_text(uint64_t key, const char *text) {
    return text ? hash_bytes(text, strlen(text), key) : key;
}

uint64_t site_key(const struct report_frame *frame) {
    if (!frame)
        return 0;
    if (frame->path)
        return mix_text(frame->line, frame->path);
    return mix_text(mix_text(frame->offset, frame->binary), frame->function);
}

static struct call_site *row_of(struct call_sites *sites, const struct report_frame *frame) {
    ptrdiff_t position = VEC_RESERVE(&sites->rows, sites->rows.count + 1)
                             ? map_position(&sites->row_positions, site_key(frame))
                             : -1;
    if (position == (ptrdiff_t)sites->rows.count)
        sites->rows.items[sites->rows.count++] = (struct call_site){frame};
    return position < 0 ? NULL : &sites->rows.items[position];
}

static uint64_t work_key(const struct stack_use *use) {
    return (uintptr_t)use->kernel + (uintptr_t)use->transfer * 2 + use->is_pageable;
}

static bool add_use(struct call_sites *sites, struct stack_use use, int64_t time_ns) {
    ptrdiff_t position =
        VEC_RESERVE(&sites->uses, sites->uses.count + 1)
            ? map_position(&sites->use_positions, hash_pair((uintptr_t)use.stack, work_key(&use)))
            : -1;
    if (position < 0)
        return false;
    use.time_ns = UNKNOWN;
    if (position == (ptrdiff_t)sites->uses.count)
        sites->uses.items[sites->uses.count++] = use;
    sites->uses.items[position].count++;
    add_known(&sites->uses.items[position].time_ns, time_ns);
    return true;
}

bool call_sites_add_launch(struct call_sites *sites, const struct report_launch *launch) {
    return add_use(sites, (struct stack_use){launch->stack, launch->kernel}, launch->time_ns);
}

bool call_sites_add_transfer(struct call_sites *sites, const struct report_event *transfer) {
    static const char *const kinds[] = {"host_to_device", "device_to_host", "device_to_device",
                                        "host_to_host",   "peer",           "memset"};
    struct stack_use use = {transfer->stack, .transfer = "other", .is_pageable = transfer->detail};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (is_word(transfer->name, kinds[i]))
            use.transfer = kinds[i];
    return add_use(sites, use, transfer->time_ns);
}

bool call_sites_add_wait(struct call_sites *sites, const struct report_event *call) {
    struct call_site *row = row_of(sites, site_of(call->stack));
    if (row) {
        row->waits++;
        add_known(&row->wait_ns, call->time_ns);
    }
    return row;
}

bool call_sites_add_idle(struct call_sites *sites, const struct report_frame *frame, int64_t ns) {
    struct call_site *row = row_of(sites, frame);
    if (row)
        add_known(&row->idle_ns, ns);
    return row;
}

static uint64_t pair_key(const struct stack_use *use) {
    return hash_pair(site_key(site_of(use->stack)), work_key(use));
}

/* The time of all uses of this one's site and work. */
static int64_t pair_ns(const struct map *pairs, const struct stack_use *use) {
    const uint64_t *time_ns = map_find(pairs, pair_key(use));
    return time_ns ? (int64_t)*time_ns : 0;
}

static bool is_backward(const struct stack_use *use) {
    return use->stack && use->stack->backward;
}

static bool sum_use(struct call_sites *sites, const struct stack_use *use, struct map *pairs) {
    struct call_site *row = row_of(sites, site_of(use->stack));
    if (!row)
        return false;
    *(use->kernel ? &row->launches : &row->transfers) += use->count;
    add_known(use->kernel ? &row->kernel_ns : &row->transfer_ns, use->time_ns);
    add_known(&row->time_ns, use->time_ns);
    add_known(&sites->time_ns, use->time_ns);
    sites->has_shapes |=
        use->stack && use->stack->inner_operator && use->stack->inner_operator->detail;
    if (is_backward(use))
        add_known(&row->backward_ns, use->time_ns);
    int64_t time_ns = pair_ns(pairs, use);
    add_known(&time_ns, use->time_ns);
    return map_put(pairs, pair_key(use), time_ns);
}

static bool outweighs(const struct map *pairs, const struct stack_use *use,
                      const struct stack_use *other) {
    int order = other ? ORDER_OF(pair_ns(pairs, use), pair_ns(pairs, other)) : 1;
    return order ? order > 0 : use->time_ns > other->time_ns;
}

static const struct stack_use *main_use(const struct call_sites *sites,
                                        const struct report_kernel *kernel) {
    const uint64_t *position = map_find(&sites->kernel_sites, (uintptr_t)kernel);
    return position ? &sites->uses.items[*position] : NULL;
}

static bool weigh_use(struct call_sites *sites, const struct stack_use *use,
                      const struct map *pairs) {
    struct call_site *row = row_of(sites, site_of(use->stack));
    int order = row && row->main ? ORDER_OF(is_backward(row->main), is_backward(use)) : 0;
    if (row && (order ? order > 0 : outweighs(pairs, use, row->main)))
        row->main = use;
    return row && (!use->kernel || !outweighs(pairs, use, main_use(sites, use->kernel)) ||
                   map_put(&sites->kernel_sites, (uintptr_t)use->kernel, use - sites->uses.items));
}

static bool note_module(struct call_sites *sites, const struct stack_use *use) {
    struct call_site *row = row_of(sites, site_of(use->stack));
    const struct report_stack *main = row ? row->main->stack : NULL;
    if (main && main->module && use->stack && use->stack->module &&
        use->stack->module != main->module &&
        use->stack->module->function == main->module->function)
        row->other_module = use->stack->module;
    return row;
}

static int by_time(const void *left, const void *right) {
    const struct call_site *a = left, *b = right;
    int order = ORDER_OF(b->time_ns, a->time_ns);
    order = order ? order : ORDER_OF(b->idle_ns, a->idle_ns);
    order = order ? order : ORDER_OF(b->launches, a->launches);
    return order ? order : ORDER_OF(a->frame, b->frame);
}

bool call_sites_finish(struct call_sites *sites) {
    struct map pairs = {0};
    bool done = true;
    VEC_EACH (use, &sites->uses)
        done = done && sum_use(sites, use, &pairs);
    VEC_EACH (use, &sites->uses)
        done = done && weigh_use(sites, use, &pairs);
    VEC_EACH (use, &sites->uses)
        done = done && note_module(sites, use);
    VEC_EACH (row, &sites->rows) {
        sites->has_frames |= row->frame != NULL;
        if (row->launches && !row->kernel_ns)
            row->kernel_ns = row->backward_ns = UNKNOWN;
        if (row->transfers && !row->transfer_ns)
            row->transfer_ns = UNKNOWN;
        if (row->main && !row->time_ns)
            row->time_ns = UNKNOWN;
    }
    VEC_SORT(&sites->rows, by_time);
    map_free(&pairs);
    map_free(&sites->row_positions);
    map_free(&sites->use_positions);
    return done;
}

const struct report_frame *call_sites_of_kernel(const struct call_sites *sites,
                                                const struct report_kernel *kernel) {
    const struct stack_use *use = main_use(sites, kernel);
    return use ? site_of(use->stack) : NULL;
}

void call_sites_free(struct call_sites *sites) {
    VEC_FREE(&sites->uses);
    VEC_FREE(&sites->rows);
    map_free(&sites->use_positions);
    map_free(&sites->row_positions);
    map_free(&sites->kernel_sites);
    *sites = (struct call_sites){0};
}
