#include "analysis/ranges.h"

#include "analysis/helpers.h"
#include "analysis/playback.h"
#include "base/hash.h"

#include <math.h>
#include <sys/param.h>

/* Short ranges have an energy if together they fill this much of their stretch of the run. */
#define DENSE_SHARE 0.9

struct range_tally {
    const struct history_launch *last_launch; /* a launch counts once in a row */
    int64_t timed;
    int64_t first_ns, last_ns, metered_ns; /* of the ranges whose energy was added */
    bool is_wanted;
};

struct row_part {
    uint32_t row;
    struct range_part part;
};

struct summing {
    const struct profile *profile;
    enum range_grouping grouping;
    struct history history;
    struct helpers helpers;
    struct range_tally *tallies; /* for each row */
    struct map part_positions;
    VEC(struct row_part) parts;
    int64_t inside_launches, outside_ns;
    bool out_of_memory;
    /* For ranges_mark; else NULL. */
    range_test *test;
    const void *context;
    bool *marks;
};

static void extend_on_gpu(struct scope *scope, const struct history_launch *launch,
                          int64_t device) {
    if (!is_plausible_span(launch->start_ns, launch->time_ns))
        return;
    if (!scope->device_bits)
        scope->first_start_ns = scope->last_end_ns = launch->start_ns;
    int64_t end_ns = launch->start_ns + launch->time_ns;
    scope->device_bits |= UINT64_C(1) << (device & 63);
    scope->busy_ns += MAX(0, end_ns - MAX(launch->start_ns, scope->last_end_ns));
    scope->first_start_ns = MIN(scope->first_start_ns, launch->start_ns);
    scope->last_end_ns = MAX(scope->last_end_ns, end_ns);
}

static struct range_part *part_of(struct summing *summing, uint32_t row, uint32_t kind) {
    ptrdiff_t position = map_position(&summing->part_positions, (uint64_t)row << 32 | kind);
    struct row_part fresh = {row, summing->history.kinds.items[kind]};
    summing->out_of_memory |= position < 0 || ((size_t)position == summing->parts.count &&
                                               !VEC_PUSH(&summing->parts, fresh));
    return summing->out_of_memory ? NULL : &summing->parts.items[position].part;
}

static void add_to_scope(struct summing *summing, struct scope *scope,
                         const struct history_launch *launch) {
    struct range_row *row = &summing->history.rows.items[scope->row];
    struct range_tally *tally = &summing->tallies[scope->row];
    struct range_part *part = part_of(summing, scope->row, launch->kind);
    if (!part || tally->last_launch == launch)
        return;
    tally->last_launch = launch;
    if (tally->is_wanted)
        summing->marks[launch->position] = true;
    part->batch.varying += launch->is_varying;
    part->unpaused += !scope->is_paused;
    part->batch.launches++;
    part->batch.timed += launch->time_ns != UNKNOWN;
    add_known(&part->batch.time_ns, launch->time_ns);
    row->adopted += scope->thread != launch->thread;
    const struct report_device *device = summing->history.kinds.items[launch->kind].device;
    extend_on_gpu(scope, launch, profile_device_number(summing->profile, device));
}

/* Whether the range that `thread` is in, if any, leaves room for another thread's. */
static bool allows(const struct thread *thread, const struct scope *other) {
    const struct scope *own = thread->open.last;
    return !own || (scope_contains(other, own) && !own->is_start_end);
}

/* Other threads' ranges come first, so that one of the same name around this thread's is kept. */
static bool add_to_ranges(struct summing *summing, const struct history_launch *launch) {
    const struct thread *thread = launch->thread;
    const struct thread *leader = helpers_leader(&summing->helpers, thread, launch->stream);
    bool inside = thread->open.first;
    for (struct scope *s = thread->process->start_ends.first; s; s = s->next[LIST_OF_PROCESS]) {
        if (s->thread != thread && s->thread != leader && allows(thread, s) &&
            (!leader || allows(leader, s))) {
            add_to_scope(summing, s, launch);
            inside = true;
        }
    }
    for (struct scope *s = leader ? leader->open.first : NULL; s; s = s->next[LIST_OF_THREAD]) {
        if (allows(thread, s)) {
            add_to_scope(summing, s, launch);
            inside = true;
        }
    }
    for (struct scope *s = thread->open.first; s; s = s->next[LIST_OF_THREAD])
        add_to_scope(summing, s, launch);
    return inside;
}

static bool add_to_operator(struct summing *summing, const struct history_launch *launch) {
    if (launch->thread->open.last)
        add_to_scope(summing, launch->thread->open.last, launch);
    return launch->thread->open.last;
}

static void sum_launch(void *context, const struct history_launch *launch) {
    struct summing *summing = context;
    if (summing->grouping == GROUP_RANGES ? add_to_ranges(summing, launch)
                                          : add_to_operator(summing, launch))
        summing->inside_launches++;
    else
        add_known(&summing->outside_ns, launch->time_ns);
}

static const struct range_row *row_around(const struct summing *summing,
                                          const struct scope *scope) {
    const struct thread *thread = scope->thread;
    if (!thread->open.last)
        thread = helpers_leader(&summing->helpers, thread, thread->stream);
    const struct scope *around = thread ? thread->open.last : NULL;
    return around && scope_contains(around, scope) ? &summing->history.rows.items[around->row]
                                                   : NULL;
}

static int64_t program_time(const struct summing *summing, const struct scope *scope,
                            int64_t start_ns, int64_t end_ns) {
    return pauses_take_out(&summing->profile->pauses, scope->thread->process->process, start_ns,
                           end_ns - start_ns);
}

static void sum_opening(void *context, struct scope *scope) {
    struct summing *summing = context;
    struct range_row *row = &summing->history.rows.items[scope->row];
    if (summing->grouping == GROUP_RANGES)
        range_row_nest(row, row_around(summing, scope));
    /* A pause also empties the GPU's queue and caches, which slows the rest of the range. */
    scope->is_paused = program_time(summing, scope, scope->start_ns, scope->end_ns) <
                       scope->end_ns - scope->start_ns;
    /* An operator often calls another overload of itself. */
    const struct scope *around = scope->thread->open.last;
    if (around && around->row == scope->row)
        return;
    row->count += scope->count;
    row->paused += scope->is_paused ? scope->count : 0;
}

/* Of the GPUs that ran its kernels, over the longer of its times on the host and on the GPU. */
static void add_energy(struct summing *summing, const struct scope *scope) {
    const struct profile *profile = summing->profile;
    struct range_row *row = &summing->history.rows.items[scope->row];
    struct range_tally *tally = &summing->tallies[scope->row];
    bool is_on_gpu = scope->last_end_ns - scope->first_start_ns > scope->end_ns - scope->start_ns;
    int64_t start_ns = is_on_gpu ? scope->first_start_ns : scope->start_ns;
    int64_t end_ns = is_on_gpu ? scope->last_end_ns : scope->end_ns;
    size_t gpu_count = profile->report->devices.count;
    uint64_t gpus = gpu_count == 1 ? 1 : scope->device_bits;
    if (!gpus || scope->is_paused)
        row->joules = NAN;
    for (size_t gpu = 0; gpu < MIN(gpu_count, 64) && !isnan(row->joules); gpu++)
        if (gpus >> gpu & 1)
            row->joules += power_joules(&profile->power.gpus[gpu], start_ns, end_ns);
    tally->first_ns = tally->metered_ns ? MIN(tally->first_ns, start_ns) : start_ns;
    tally->last_ns = tally->metered_ns ? MAX(tally->last_ns, end_ns) : end_ns;
    add_known(&tally->metered_ns, end_ns - start_ns);
}

static void forget_brief_energies(struct summing *summing) {
    VEC_EACH (row, &summing->history.rows) {
        const struct range_tally *tally = &summing->tallies[row - summing->history.rows.items];
        int64_t stretch_ns = tally->last_ns - tally->first_ns;
        bool are_long = tally->metered_ns / MAX(1, row->count) >= POWER_SHORTEST_NS;
        bool are_dense =
            stretch_ns >= POWER_SHORTEST_NS && tally->metered_ns >= DENSE_SHARE * stretch_ns;
        if (!are_long && !are_dense)
            row->joules = NAN;
    }
}

static void sum_closing(void *context, struct scope *scope) {
    struct summing *summing = context;
    struct range_row *row = &summing->history.rows.items[scope->row];
    int64_t wall_ns = program_time(summing, scope, scope->start_ns, scope->end_ns);
    /* The program's kernels run on while cuprobe waits for them. */
    int64_t span_ns = MAX(scope->busy_ns,
                          program_time(summing, scope, scope->first_start_ns, scope->last_end_ns));
    add_known(&row->wall_ns, wall_ns);
    add_known(&row->span_ns, span_ns);
    if (summing->grouping == GROUP_RANGES)
        add_energy(summing, scope);
    for (int gpu = 0; gpu < MAX(1, __builtin_popcountll(scope->device_bits)); gpu++) {
        add_known(&row->elapsed_ns, MAX(wall_ns, span_ns));
        add_known(&row->unpaused_elapsed_ns, scope->is_paused ? 0 : MAX(wall_ns, span_ns));
    }
}

/* Each row's parts lie together, and among them each GPU's and each kernel's. */
static int compare_parts(const void *left, const void *right) {
    const struct row_part *a = left, *b = right;
    int order = ORDER_OF(a->row, b->row);
    order = order ? order : ORDER_OF((uintptr_t)a->part.device, (uintptr_t)b->part.device);
    return order ? order : ORDER_OF(a->part.kernel, b->part.kernel);
}

static bool hand_out_parts(struct summing *summing, struct ranges *ranges) {
    VEC_SORT(&summing->parts, compare_parts);
    if (!VEC_RESERVE(&ranges->parts, summing->parts.count))
        return false;
    VEC_EACH (each, &summing->parts) {
        struct range_part *part = &ranges->parts.items[ranges->parts.count++];
        *part = each->part;
        range_row_add_part(&summing->history.rows.items[each->row], part);
    }
    return true;
}

static bool sum_history(struct summing *summing, struct ranges *ranges) {
    struct history *history = &summing->history;
    bool keeps_empty = summing->grouping == GROUP_RANGES;
    summing->tallies = calloc(history->rows.count, sizeof *summing->tallies);
    for (size_t i = 0; summing->tallies && summing->test && i < history->rows.count; i++) {
        const struct range_row *row = &history->rows.items[i];
        summing->tallies[i].is_wanted = summing->test(summing->context, row->domain, row->name);
    }
    if (!summing->tallies ||
        (summing->grouping == GROUP_RANGES && !helpers_find(&summing->helpers, history)) ||
        !history_play(history, &(struct playback){sum_opening, sum_launch, sum_closing, summing}))
        return false;
    forget_brief_energies(summing);
    return !summing->out_of_memory && hand_out_parts(summing, ranges) &&
           range_rows_order(&ranges->rows, history->rows.items, history->rows.count, keeps_empty);
}

static bool sum_ranges(struct summing summing, struct ranges *ranges, struct error *error) {
    const struct profile *profile = summing.profile;
    *ranges = (struct ranges){0};
    bool done =
        history_load(&summing.history, profile->report, summing.grouping, error) &&
        (!summing.history.rows.count || sum_history(&summing, ranges) || FAIL_NO_MEMORY(error));
    ranges->outside_launches = profile->launches - summing.inside_launches;
    ranges->outside_ns = summing.inside_launches ? summing.outside_ns : profile->kernel_ns;
    history_free(&summing.history);
    helpers_free(&summing.helpers);
    free(summing.tallies);
    map_free(&summing.part_positions);
    VEC_FREE(&summing.parts);
    return done;
}

bool ranges_make(struct ranges *ranges, const struct profile *profile, enum range_grouping grouping,
                 struct error *error) {
    return sum_ranges((struct summing){.profile = profile, .grouping = grouping}, ranges, error);
}

bool ranges_mark(const struct profile *profile, range_test *test, const void *context, bool *marks,
                 struct error *error) {
    struct summing summing = {.profile = profile, .test = test, .context = context};
    bool done = true;
    summing.marks = marks;
    for (summing.grouping = GROUP_RANGES; done && summing.grouping <= GROUP_OPERATORS;
         summing.grouping++) {
        struct ranges ranges;
        done = sum_ranges(summing, &ranges, error);
        ranges_free(&ranges);
    }
    return done;
}

void ranges_free(struct ranges *ranges) {
    VEC_FREE(&ranges->rows);
    VEC_FREE(&ranges->parts);
}
