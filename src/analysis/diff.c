#include "analysis/diff.h"

#include "analysis/slowdown.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/map.h"

#include <math.h>
#include <string.h>

static const double STANDARD_ERRORS = 3;
/* Among hundreds of small kernels some will always seem slower. Both are shares of the run. */
static const double LEAST_LOSS = 0.003;
static const double LEAST_PART = 0.025; /* of launches that are judged apart from their kernel */

const char *const change_words[CHANGE_COUNT] = {"unknown", "same",  "faster",
                                                "slower",  "added", "removed"};

/* Each key is tried on the kernels that those before it left unpaired. */
enum key {
    KEY_CODE_AND_NAME,
    KEY_CODE,
    KEY_MANGLED_NAME,
    KEY_NAME,   /* the parameters changed too */
    KEY_KERNEL, /* pairs nothing, and gathers a kernel's rows of several GPUs */
    KEY_COUNT
};

/* What is known of one side while the diff is made. */
struct party {
    const struct profile *profile;
    struct map rows; /* from a report's kernel to its row of the diff */
    timed_launches launches;
};

/* 0 for a kernel that is paired already, or has no such key. */
static uint64_t key_of(const struct party *party, const struct kernel_row *row, enum key key) {
    const struct report_kernel *kernel = row->kernel;
    if (map_find(&party->rows, (uintptr_t)kernel) || (key <= KEY_CODE && !kernel->code_hash))
        return 0;
    switch (key) {
    case KEY_CODE_AND_NAME:
        return hash_pair(hash_text(kernel->code_hash), hash_text(kernel->mangled));
    case KEY_CODE:
        return hash_text(kernel->code_hash);
    case KEY_MANGLED_NAME:
        return hash_text(kernel->mangled);
    case KEY_NAME:
        return hash_text(row->names->name);
    default:
        return (uintptr_t)kernel;
    }
}

static bool gather_keys(const struct party *party, enum key key, struct map *keys) {
    VEC_EACH (row, &party->profile->kernels) {
        uint64_t value = key_of(party, row, key);
        if (value && !map_put(keys, value, 1))
            return false;
    }
    return true;
}

/* Gives a row to each of the party's kernels whose key the other side has too. */
static bool assign_rows(struct diff *diff, struct party *party, enum key key,
                        const struct map *others, struct map *new_rows) {
    size_t first = diff->rows.count - new_rows->count;
    struct diff_row blank = {.pairing = key <= KEY_CODE   ? PAIRED_BY_CODE
                                        : key <= KEY_NAME ? PAIRED_BY_NAME
                                                          : PAIRED_NOT};
    VEC_EACH (row, &party->profile->kernels) {
        uint64_t value = key_of(party, row, key);
        if (!value || (key != KEY_KERNEL && !map_find(others, value)))
            continue;
        ptrdiff_t position = map_position(new_rows, value);
        if (position < 0 ||
            (first + position == diff->rows.count && !VEC_PUSH(&diff->rows, blank)) ||
            !map_put(&party->rows, (uintptr_t)row->kernel, first + position))
            return false;
    }
    return true;
}

static bool pair_by(struct diff *diff, struct party *parties, enum key key) {
    struct map before = {0}, after = {0}, new_rows = {0};
    bool done = gather_keys(&parties[SIDE_BEFORE], key, &before) &&
                gather_keys(&parties[SIDE_AFTER], key, &after) &&
                assign_rows(diff, &parties[SIDE_BEFORE], key, &after, &new_rows) &&
                assign_rows(diff, &parties[SIDE_AFTER], key, &before, &new_rows);
    map_free(&before);
    map_free(&after);
    map_free(&new_rows);
    return done;
}

static void add_to_side(struct diff_side *side, const struct kernel_row *row) {
    if (!side->launches)
        side->time_ns = UNKNOWN;
    side->launches += row->timing.count;
    add_known(&side->time_ns, row->timing.total_ns);
    VEC_EACH (variant, &row->variants)
        work_add(&side->work, &variant->batch);
}

static size_t row_of(const struct party *party, const struct report_kernel *kernel) {
    const uint64_t *row = map_find(&party->rows, (uintptr_t)kernel);
    return row ? *row : SIZE_MAX;
}

static bool add_launch(void *context, const struct report_launch *launch, struct error *error) {
    struct party *party = context;
    const struct report_shape *shape = launch->shape;
    struct timed_launch timed = {.call_ns = launch->call_ns,
                                 .time_ns = launch->time_ns,
                                 .kernel = row_of(party, launch->kernel),
                                 .position = party->launches.count,
                                 .is_disturbed = launch_is_disturbed(launch)};
    if (shape)
        timed.shape = hash_bytes(shape->grid, sizeof shape->grid,
                                 hash_bytes(shape->block, sizeof shape->block, 0));
    if (launch->counts && !launch_is_varying(launch))
        timed.work = work_hash(launch->counts);
    return VEC_PUSH(&party->launches, timed) || FAIL_NO_MEMORY(error);
}

static bool read_side(struct diff *diff, struct party *party, enum side side, struct error *error) {
    VEC_EACH (kernel, &party->profile->kernels) {
        struct diff_row *row = &diff->rows.items[row_of(party, kernel->kernel)];
        if (!row->sides[side].row) {
            row->sides[side].row = kernel;
            row->name = kernel->names->short_name;
        }
        add_to_side(&row->sides[side], kernel);
        add_to_side(&diff->total.sides[side], kernel);
    }
    return report_walk_launches(party->profile->report, LAUNCHES_FOR_TOTALS, add_launch, party,
                                error);
}

/* A row, or all of them, as the slowdowns add up. */
struct sum {
    double before_ns, after_ns, variance, disturbance_ns;
};

static void add_to_sum(struct sum *sum, const struct slowdown *slowdown) {
    sum->before_ns += slowdown->before_ns;
    sum->after_ns += slowdown->after_ns;
    sum->variance += pow(slowdown->error * slowdown->before_ns, 2);
    sum->disturbance_ns += slowdown->disturbance_ns;
}

static void measure_row(struct diff_row *row, const struct sum *sum) {
    struct diff_side *before = &row->sides[SIDE_BEFORE], *after = &row->sides[SIDE_AFTER];
    bool is_timed = sum->before_ns > 0 && sum->after_ns > 0;
    double before_ns = is_timed ? sum->before_ns : NAN;
    before->steady_ns = is_timed ? sum->before_ns : as_real(before->time_ns);
    after->steady_ns = is_timed ? sum->after_ns : as_real(after->time_ns);
    row->time_change = sum->after_ns / before_ns - 1;
    row->noise =
        expm1(STANDARD_ERRORS * sqrt(sum->variance) / before_ns) + sum->disturbance_ns / before_ns;
}

static double difference_ns(const struct diff_row *row) {
    return row->sides[SIDE_AFTER].steady_ns - row->sides[SIDE_BEFORE].steady_ns;
}

/* The margin keeps rounding from tipping a change that equals the threshold. */
static double limit_of(const struct diff_row *row, double threshold) {
    return 1 + fmax(threshold, row->noise) + 1e-9;
}

static enum change change_of(const struct diff_row *row, double threshold) {
    if (row->sides[SIDE_BEFORE].launches && !row->sides[SIDE_AFTER].launches)
        return CHANGE_REMOVED;
    if (row->sides[SIDE_AFTER].launches && !row->sides[SIDE_BEFORE].launches)
        return CHANGE_ADDED;
    if (isnan(row->time_change))
        return CHANGE_UNKNOWN;
    double limit = limit_of(row, threshold), factor = 1 + row->time_change;
    return factor > limit ? CHANGE_SLOWER : factor < 1 / limit ? CHANGE_FASTER : CHANGE_SAME;
}

static void judge(struct diff *diff, struct diff_row *row) {
    row->change = change_of(row, diff->threshold);
    row->regressed = row->change == CHANGE_SLOWER &&
                     (row == &diff->total ||
                      difference_ns(row) >= LEAST_LOSS * diff->total.sides[SIDE_BEFORE].steady_ns);
    diff->regressed |= row->regressed;
}

/* A kernel's other launches must not hide that a large kind of them got slower. */
static void judge_part(struct diff *diff, const struct slowdown *slowdown) {
    struct diff_row *row = &diff->rows.items[slowdown->kernel], part = {0};
    double run_ns = diff->total.sides[SIDE_BEFORE].steady_ns;
    struct sum sum = {0};
    add_to_sum(&sum, slowdown);
    measure_row(&part, &sum);
    if (row->regressed || difference_ns(row) < LEAST_LOSS * run_ns ||
        !(slowdown->before_ns >= LEAST_PART * run_ns) ||
        !(slowdown->factor > limit_of(&part, diff->threshold)))
        return;
    row->part_change = slowdown->factor - 1;
    row->change = CHANGE_SLOWER;
    row->regressed = diff->regressed = true;
}

static bool judge_all(struct diff *diff, const slowdowns *found) {
    struct sum total = {0}, *sums = calloc(diff->rows.count + 1, sizeof *sums);
    if (!sums)
        return false;
    VEC_EACH (slowdown, found) {
        add_to_sum(&sums[slowdown->kernel], slowdown);
        add_to_sum(&total, slowdown);
        diff->rows.items[slowdown->kernel].is_unlike |= slowdown->is_unlike;
    }
    measure_row(&diff->total, &total);
    judge(diff, &diff->total);
    VEC_EACH (row, &diff->rows) {
        measure_row(row, &sums[row - diff->rows.items]);
        judge(diff, row);
    }
    VEC_EACH (slowdown, found)
        judge_part(diff, slowdown);
    free(sums);
    return true;
}

static int compare_rows(const void *left, const void *right) {
    const struct diff_row *a = left, *b = right;
    /* Whole nanoseconds, and NaN as none. */
    int order =
        ORDER_OF(round(fmax(fabs(difference_ns(b)), 0)), round(fmax(fabs(difference_ns(a)), 0)));
    order = order ? order : ORDER_OF(b->sides[SIDE_AFTER].time_ns, a->sides[SIDE_AFTER].time_ns);
    return order ? order : strcmp(a->name, b->name);
}

static bool compare(struct diff *diff, struct party *parties, struct error *error) {
    for (enum key key = 0; key < KEY_COUNT; key++)
        if (!pair_by(diff, parties, key))
            return FAIL_NO_MEMORY(error);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!read_side(diff, &parties[side], side, error))
            return false;
    slowdowns found = {0};
    bool done =
        slowdowns_between(&parties[SIDE_BEFORE].launches, &parties[SIDE_AFTER].launches, &found) &&
        judge_all(diff, &found);
    VEC_FREE(&found);
    VEC_SORT(&diff->rows, compare_rows);
    return done || FAIL_NO_MEMORY(error);
}

/* Takes the text, which may be NULL. */
static bool add_note(struct diff *diff, char *text) {
    if (text && VEC_PUSH(&diff->notes, text))
        return true;
    free(text);
    return false;
}

static bool note_side(struct diff *diff, enum side side) {
    const struct profile *profile = diff->profiles[side];
    const struct report_run *run = &profile->report->run;
    const char *path = diff->paths[side];
    bool failed = run->signal > 0 || run->exit_code > 0, lost = false;
    VEC_EACH (process, &profile->report->processes)
        lost |= process->cut_short || process->dropped_records > 0;
    return (!failed || add_note(diff, text_format("The program failed in %s.", path))) &&
           (!lost || add_note(diff, text_format("Launches may be missing from %s.", path))) &&
           (profile->timed == profile->launches ||
            add_note(diff, text_format("Some launches of %s have no time.", path)));
}

const char *diff_gpu_name(const struct diff *diff, enum side side) {
    const struct profile *profile = diff->profiles[side];
    const struct report_device *device =
        profile->kernels.count ? profile->kernels.items->device : NULL;
    return device ? device->name : NULL;
}

static bool add_notes(struct diff *diff) {
    const char *before = diff_gpu_name(diff, SIDE_BEFORE);
    const char *after = diff_gpu_name(diff, SIDE_AFTER);
    bool is_unlike = false;
    VEC_EACH (row, &diff->rows) {
        is_unlike |= row->is_unlike;
        if (row->part_change > 0 &&
            !add_note(diff, text_format("Some launches of %s are %.0f%% slower, though not all.",
                                        row->name, 100 * row->part_change)))
            return false;
    }
    return note_side(diff, SIDE_BEFORE) && note_side(diff, SIDE_AFTER) &&
           (!is_unlike ||
            add_note(diff, text_format("Counting disturbed the times of some kernels in one run "
                                       "only, so their noise is wider."))) &&
           (!before || !after || !strcmp(before, after) ||
            add_note(diff, text_format("The GPUs differ: %s, then %s.", before, after)));
}

bool diff_make(struct diff *diff, struct error *error) {
    struct party parties[SIDE_COUNT] = {{.profile = diff->profiles[SIDE_BEFORE]},
                                        {.profile = diff->profiles[SIDE_AFTER]}};
    diff->total.name = "All kernels";
    bool done =
        compare(diff, parties, error) &&
        ((add_notes(diff) && host_diff_make(&diff->host, diff->profiles)) || FAIL_NO_MEMORY(error));
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        map_free(&parties[side].rows);
        VEC_FREE(&parties[side].launches);
    }
    return done;
}

void diff_free(struct diff *diff) {
    VEC_EACH (note, &diff->notes)
        free(*note);
    VEC_FREE(&diff->notes);
    VEC_FREE(&diff->rows);
    host_diff_free(&diff->host);
}
