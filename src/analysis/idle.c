#include "analysis/idle.h"

#include "analysis/call_sites.h"
#include "analysis/timing.h"
#include "base/hash.h"

const char *const idle_cause_names[IDLE_CAUSE_COUNT] = {
    "host_work",   "synchronisation", "blocking_copy", "allocation", "compilation",
    "launch_rate", "other_rank",      "queued",        "cuprobe",    "unknown"};

/* Frames are found by address first, as there may be a gap for each launch. */
ptrdiff_t idle_row_for(struct idle *idle, struct idle_row like) {
    uint64_t kind =
        hash_pair((uintptr_t)like.device, like.cause << 8 | like.errand << 1 | like.is_before);
    uint64_t quick_key = hash_pair(kind, (uintptr_t)like.site);
    const uint64_t *known = map_find(&idle->row_positions, quick_key);
    if (known)
        return *known;
    uint64_t key = hash_pair(site_key(like.site), kind);
    known = map_find(&idle->row_positions, key);
    like.arrival = known ? *known : idle->rows.count;
    return (known || VEC_PUSH(&idle->rows, like)) &&
                   map_put(&idle->row_positions, key, like.arrival) &&
                   map_put(&idle->row_positions, quick_key, like.arrival)
               ? (ptrdiff_t)like.arrival
               : -1;
}

static int by_length(const void *left, const void *right) {
    const struct idle_gap *a = left, *b = right;
    int order = ORDER_OF(b->time_ns, a->time_ns);
    return order ? order : ORDER_OF(a->start_ns, b->start_ns);
}

static void keep_longest(struct idle *idle) {
    if (idle->gaps.count <= IDLE_MOST_GAPS)
        return;
    VEC_SORT(&idle->gaps, by_length);
    idle->gaps.count = IDLE_MOST_GAPS;
    idle->shortest_gap_ns = idle->gaps.items[IDLE_MOST_GAPS - 1].time_ns;
}

static bool add_gap(struct idle *idle, struct idle_gap gap) {
    if (idle->gaps.count) {
        struct idle_gap *last = &idle->gaps.items[idle->gaps.count - 1];
        if (last->row == gap.row && last->start_ns + last->time_ns == gap.start_ns) {
            last->time_ns += gap.time_ns;
            return true;
        }
    }
    if (idle->gaps.count >= (size_t)4 * IDLE_MOST_GAPS)
        keep_longest(idle);
    return gap.time_ns <= idle->shortest_gap_ns || VEC_PUSH(&idle->gaps, gap);
}

static bool add_to_stack(struct idle *idle, struct idle_row *row, const struct report_stack *stack,
                         int64_t time_ns) {
    uint64_t key = hash_pair(row->arrival, (uintptr_t)stack);
    const uint64_t *earlier = map_find(&idle->stack_times, key);
    add_known(&time_ns, earlier ? (int64_t)*earlier : 0);
    if (time_ns > row->stack_ns) {
        row->stack = stack;
        row->stack_ns = time_ns;
    }
    return map_put(&idle->stack_times, key, time_ns);
}

bool idle_add_piece(struct idle *idle, size_t position, const struct idle_piece *piece) {
    struct idle_row *row = &idle->rows.items[position];
    int64_t time_ns = piece->end_ns - piece->start_ns;
    add_known(&row->idle_ns, time_ns);
    add_known(&row->repeated_ns, piece->is_repeated ? time_ns : 0);
    row->count += row->last_gap != piece->gap;
    row->last_gap = piece->gap;
    return (!piece->stack || add_to_stack(idle, row, piece->stack, time_ns)) &&
           add_gap(idle, (struct idle_gap){piece->start_ns, time_ns, position});
}

static int by_idle_time(const void *left, const void *right) {
    const struct idle_row *a = left, *b = right;
    int order = ORDER_OF(b->idle_ns, a->idle_ns);
    return order ? order : ORDER_OF(a->arrival, b->arrival);
}

static int by_start(const void *left, const void *right) {
    const struct idle_gap *a = left, *b = right;
    int order = ORDER_OF(a->start_ns, b->start_ns);
    return order ? order : ORDER_OF(a->row, b->row);
}

static void free_working_memory(struct idle *idle) {
    host_time_free(&idle->host);
    map_free(&idle->row_positions);
    map_free(&idle->stack_times);
}

bool idle_finish(struct idle *idle) {
    free_working_memory(idle);
    size_t *positions = calloc(idle->rows.count + 1, sizeof *positions);
    if (!positions)
        return false;
    VEC_SORT(&idle->rows, by_idle_time);
    while (idle->rows.count && !idle->rows.items[idle->rows.count - 1].idle_ns)
        idle->rows.count--;
    VEC_EACH (row, &idle->rows)
        positions[row->arrival] = row - idle->rows.items;
    keep_longest(idle);
    VEC_EACH (gap, &idle->gaps)
        gap->row = positions[gap->row];
    VEC_SORT(&idle->gaps, by_start);
    free(positions);
    return true;
}

int64_t idle_of_cause(const struct idle *idle, const struct report_device *device,
                      enum idle_cause cause) {
    int64_t idle_ns = 0;
    VEC_EACH (row, &idle->rows)
        if (row->cause == cause && (!device || row->device == device))
            add_known(&idle_ns, row->idle_ns);
    return idle_ns;
}

void idle_free(struct idle *idle) {
    free_working_memory(idle);
    VEC_FREE(&idle->rows);
    VEC_FREE(&idle->gaps);
}
