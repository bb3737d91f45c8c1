#include "analysis/footprint.h"

#include "analysis/call_sites.h"
#include "analysis/timing.h"
#include "base/hash.h"
#include "base/map.h"

#include <sys/param.h>

enum {
    TIMELINE_STRETCHES = 1000
};

#define NEVER INT64_MAX

/* An allocation, which is held from its start until just before its end. */
struct tenure {
    int64_t start_ns, end_ns, bytes;
    const struct report_stack *stack;
    enum allocation_kind kind;
};
typedef VEC(struct tenure) tenures;

struct gathering {
    footprints *list;
    VEC(tenures) tenures; /* for each footprint */
    struct map positions;
};

/* -1 when memory runs out. */
static ptrdiff_t place_of(struct gathering *gathering, const struct report_allocation *row) {
    footprints *list = gathering->list;
    ptrdiff_t position = map_position(&gathering->positions,
                                      hash_pair((uintptr_t)row->process, (uintptr_t)row->device));
    bool is_new = position >= 0 && (size_t)position == list->count;
    if (is_new && !(VEC_PUSH(&gathering->tenures, (tenures){0}) &&
                    VEC_PUSH(list, (struct footprint){row->process, row->device})))
        return -1;
    return position;
}

/* What was allocated before the recording is held from its start. */
static bool take_allocation(void *context, const struct report_allocation *row,
                            struct error *error) {
    struct gathering *gathering = context;
    struct tenure tenure = {MAX(0, row->start_ns), NEVER, row->bytes, row->stack, row->kind};
    if (row->time_ns != UNKNOWN)
        tenure.end_ns = MAX(tenure.start_ns + 1, row->start_ns + row->time_ns);
    ptrdiff_t place = place_of(gathering, row);
    if (place < 0 || !VEC_PUSH(&gathering->tenures.items[place], tenure))
        return FAIL_NO_MEMORY(error);
    gathering->list->items[place].has_tensors |= row->kind == ALLOCATION_TENSOR;
    return true;
}

static bool take_shortage(void *context, const struct report_allocation *row, struct error *error) {
    struct gathering *gathering = context;
    ptrdiff_t place = place_of(gathering, row);
    if (place < 0)
        return FAIL_NO_MEMORY(error);
    struct shortage *last = &gathering->list->items[place].shortage;
    if (!last->count++ || row->start_ns >= last->level.at_ns)
        *last = (struct shortage){
            last->count, site_of(row->stack), row->bytes, {row->start_ns}, row->free_bytes};
    return true;
}

/* Unsigned, since a damaged report may hold any sizes. */
static void change_level(struct held_level *level, enum allocation_kind kind, int64_t bytes) {
    if (kind != ALLOCATION_SEGMENT)
        level->in_use = (int64_t)((uint64_t)level->in_use + (uint64_t)bytes);
    if (kind != ALLOCATION_TENSOR)
        level->reserved = (int64_t)((uint64_t)level->reserved + (uint64_t)bytes);
}

/* The segments of tensors that are older than the agent were never seen. */
static struct held_level as_shown(struct held_level level) {
    level.reserved = MAX(level.reserved, level.in_use);
    return level;
}

static int by_start(const void *left, const void *right) {
    const struct tenure *a = left, *b = right;
    return ORDER_OF(a->start_ns, b->start_ns);
}

static int by_end(const void *left, const void *right) {
    const struct tenure *a = left, *b = right;
    return ORDER_OF(a->end_ns, b->end_ns);
}

struct sweep {
    struct footprint *footprint;
    int64_t stretch_ns;
    struct held_level highest, last; /* of the present stretch */
    bool has_level;
};

static bool end_stretch(struct sweep *sweep) {
    struct footprint *footprint = sweep->footprint;
    return !sweep->has_level || (VEC_PUSH(&footprint->timeline, sweep->highest) &&
                                 (sweep->last.at_ns == sweep->highest.at_ns ||
                                  VEC_PUSH(&footprint->timeline, sweep->last)));
}

static bool add_level(struct sweep *sweep, struct held_level level) {
    struct footprint *footprint = sweep->footprint;
    bool is_first = !sweep->has_level ||
                    level.at_ns / sweep->stretch_ns != sweep->last.at_ns / sweep->stretch_ns;
    if (is_first && !end_stretch(sweep))
        return false;
    if (is_first || level.in_use > sweep->highest.in_use)
        sweep->highest = level;
    sweep->last = level;
    sweep->has_level = true;
    if (level.in_use > footprint->peak.in_use)
        footprint->peak = level;
    footprint->most_reserved = MAX(footprint->most_reserved, level.reserved);
    return true;
}

static bool follow_levels(struct footprint *footprint, const tenures *starts, const tenures *ends) {
    int64_t last_ns = starts->items[starts->count - 1].start_ns;
    if (ends->count)
        last_ns = MAX(last_ns, ends->items[ends->count - 1].end_ns);
    struct sweep sweep = {footprint, last_ns / TIMELINE_STRETCHES + 1};
    struct held_level level = {0};
    for (size_t made = 0, freed = 0; made < starts->count || freed < ends->count;) {
        level.at_ns = MIN(made < starts->count ? starts->items[made].start_ns : NEVER,
                          freed < ends->count ? ends->items[freed].end_ns : NEVER);
        for (; made < starts->count && starts->items[made].start_ns == level.at_ns; made++)
            change_level(&level, starts->items[made].kind, starts->items[made].bytes);
        for (; freed < ends->count && ends->items[freed].end_ns == level.at_ns; freed++)
            change_level(&level, ends->items[freed].kind, -ends->items[freed].bytes);
        if (!add_level(&sweep, as_shown(level)))
            return false;
    }
    return end_stretch(&sweep);
}

static bool make_timeline(struct footprint *footprint, tenures *all) {
    tenures ends = {0};
    if (!all->count)
        return true;
    if (!VEC_RESERVE(&ends, all->count))
        return false;
    VEC_EACH (tenure, all)
        if (tenure->end_ns != NEVER)
            ends.items[ends.count++] = *tenure;
    VEC_SORT(&ends, by_end);
    VEC_SORT(all, by_start);
    bool done = follow_levels(footprint, all, &ends);
    VEC_FREE(&ends);
    return done;
}

struct tally {
    holders *holders;
    struct map positions;      /* by line */
    struct map operator_bytes; /* by line and operator */
};

static int64_t bytes_of_operator(const struct tally *tally, uint64_t line, const char *name) {
    const uint64_t *bytes = map_find(&tally->operator_bytes, hash_pair(line, (uintptr_t)name));
    return bytes ? (int64_t)*bytes : 0;
}

static bool add_to_holder(struct tally *tally, const struct tenure *tenure) {
    const struct report_stack *stack = tenure->stack ? tenure->stack : &(struct report_stack){0};
    uint64_t line = hash_pair(site_key(stack->site), stack->backward != NULL);
    ptrdiff_t position = map_position(&tally->positions, line);
    if (position < 0 || ((size_t)position == tally->holders->count &&
                         !VEC_PUSH(tally->holders, (struct holder){stack->site, stack->backward})))
        return false;
    struct holder *holder = &tally->holders->items[position];
    add_known(&holder->bytes, tenure->bytes);
    holder->count++;
    holder->largest = MAX(holder->largest, tenure->bytes);
    const char *name = stack->outer_operator ? stack->outer_operator->function : NULL;
    int64_t bytes = bytes_of_operator(tally, line, name);
    add_known(&bytes, tenure->bytes);
    if (bytes > bytes_of_operator(tally, line, holder->main_operator))
        holder->main_operator = name;
    return map_put(&tally->operator_bytes, hash_pair(line, (uintptr_t)name), bytes);
}

static int by_bytes(const void *left, const void *right) {
    const struct holder *a = left, *b = right;
    int order = ORDER_OF(b->bytes, a->bytes);
    order = order ? order : ORDER_OF((uintptr_t)a->site, (uintptr_t)b->site);
    return order ? order : ORDER_OF(a->is_backward, b->is_backward);
}

/* Fills in the level too, from its time. */
static bool find_holders(holders *found, struct held_level *level, const tenures *all) {
    struct tally tally = {found};
    struct held_level sum = {level->at_ns};
    bool done = true;
    VEC_EACH (tenure, all) {
        if (tenure->start_ns > sum.at_ns || tenure->end_ns <= sum.at_ns)
            continue;
        change_level(&sum, tenure->kind, tenure->bytes);
        done = done && (tenure->kind == ALLOCATION_SEGMENT || add_to_holder(&tally, tenure));
    }
    *level = as_shown(sum);
    VEC_SORT(found, by_bytes);
    map_free(&tally.positions);
    map_free(&tally.operator_bytes);
    return done;
}

static bool explain_shortage(struct footprint *footprint, const tenures *all) {
    struct shortage *shortage = &footprint->shortage;
    if (!shortage->count)
        return true;
    if (!find_holders(&shortage->holders, &shortage->level, all))
        return false;
    double total = footprint->device ? as_real(footprint->device->memory_bytes) : as_real(UNKNOWN);
    double others = total - as_real(shortage->free_bytes) - shortage->level.reserved;
    shortage->others_bytes = others >= 0 ? as_whole(others) : UNKNOWN;
    return true;
}

static int by_interest(const void *left, const void *right) {
    const struct footprint *a = left, *b = right;
    int order = ORDER_OF(b->shortage.count > 0, a->shortage.count > 0);
    order = order ? order : ORDER_OF(b->peak.in_use, a->peak.in_use);
    order = order ? order : ORDER_OF((uintptr_t)a->process, (uintptr_t)b->process);
    return order ? order : ORDER_OF((uintptr_t)a->device, (uintptr_t)b->device);
}

bool footprints_make(footprints *list, const struct report *report, struct error *error) {
    struct gathering gathering = {list};
    *list = (footprints){0};
    bool done = report_walk_allocations(report, take_allocation, &gathering, error) &&
                report_walk_shortages(report, take_shortage, &gathering, error);
    for (size_t i = 0; done && i < list->count; i++) {
        struct footprint *footprint = &list->items[i];
        tenures *all = &gathering.tenures.items[i];
        done = (make_timeline(footprint, all) &&
                find_holders(&footprint->holders, &footprint->peak, all) &&
                explain_shortage(footprint, all)) ||
               FAIL_NO_MEMORY(error);
    }
    VEC_SORT(list, by_interest);
    VEC_EACH (all, &gathering.tenures)
        VEC_FREE(all);
    VEC_FREE(&gathering.tenures);
    map_free(&gathering.positions);
    return done;
}

void footprints_free(footprints *list) {
    VEC_EACH (footprint, list) {
        VEC_FREE(&footprint->holders);
        VEC_FREE(&footprint->timeline);
        VEC_FREE(&footprint->shortage.holders);
    }
    VEC_FREE(list);
}
