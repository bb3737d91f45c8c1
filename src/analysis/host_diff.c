#include "analysis/host_diff.h"

#include "base/hash.h"

#include <math.h>

/* An edit moves lines, so a line's number is believed alone only in a file that is unchanged. */
enum clue {
    BY_TEXT = 1,
    BY_NUMBER = 2,
    BY_WORK = 4,
};

static uint64_t mix(uint64_t key, const char *text) {
    return hash_bytes(text ? text : "", text ? strlen(text) : 0, key);
}

static uint64_t key_of(const struct call_site *site, unsigned clues) {
    const struct report_frame *frame = site->frame;
    if (!frame)
        return 0;
    const char *path = frame->path ? frame->path : frame->binary;
    uint64_t key = mix(0, frame->function);
    if (clues & BY_TEXT)
        key = mix(key, frame->file && frame->file->hash ? frame->file->hash : path);
    if (clues & BY_NUMBER)
        key = mix(hash_pair(key, frame->path ? frame->line : frame->offset),
                  path ? basename(path) : NULL);
    if (clues & BY_WORK)
        key = site->main ? mix(key, site->main->kernel ? site->main->kernel->mangled
                                                       : site->main->transfer)
                         : hash_pair(key, site->waits > 0);
    return key;
}

/* Like sites pair in order of GPU time. */
static bool pair_by(struct host_diff *diff, const struct call_sites *after, bool *is_paired,
                    unsigned clues) {
    struct map waiting = {0};
    size_t *next = calloc(diff->sites.count + 1, sizeof *next); /* from 1 */
    bool done = next;
    for (size_t i = diff->sites.count; done && i-- > 0;) {
        if (diff->sites.items[i].sides[1])
            continue;
        uint64_t key = key_of(diff->sites.items[i].sides[0], clues);
        const uint64_t *later = map_find(&waiting, key);
        next[i] = later ? *later : 0;
        done = map_put(&waiting, key, i + 1);
    }
    for (size_t i = 0; done && i < after->rows.count; i++) {
        uint64_t *first = map_find(&waiting, key_of(&after->rows.items[i], clues));
        if (is_paired[i] || !first || !*first)
            continue;
        diff->sites.items[*first - 1].sides[1] = &after->rows.items[i];
        *first = next[*first - 1];
        is_paired[i] = true;
    }
    free(next);
    map_free(&waiting);
    return done;
}

static double cost_of(const struct call_site *site) {
    return site ? fmax(as_real(site->time_ns), 0) + site->idle_ns : 0;
}

static int by_difference(const void *left, const void *right) {
    const struct site_pair *a = left, *b = right;
    int order = ORDER_OF(fabs(cost_of(b->sides[1]) - cost_of(b->sides[0])),
                         fabs(cost_of(a->sides[1]) - cost_of(a->sides[0])));
    order = order ? order : ORDER_OF(a->sides[0], b->sides[0]);
    return order ? order : ORDER_OF(a->sides[1], b->sides[1]);
}

static bool pair_sites(struct host_diff *diff, const struct call_sites *before,
                       const struct call_sites *after) {
    static const unsigned rounds[] = {BY_TEXT | BY_NUMBER, BY_NUMBER | BY_WORK, BY_WORK, BY_NUMBER};
    bool *is_paired = calloc(after->rows.count + 1, sizeof *is_paired);
    bool done = is_paired;
    VEC_EACH (site, &before->rows)
        done = done && VEC_PUSH(&diff->sites, (struct site_pair){{site}});
    for (size_t i = 0; i < COUNT_OF(rounds); i++)
        done = done && pair_by(diff, after, is_paired, rounds[i]);
    VEC_EACH (site, &after->rows)
        done = done && (is_paired[site - after->rows.items] ||
                        VEC_PUSH(&diff->sites, (struct site_pair){{NULL, site}}));
    free(is_paired);
    VEC_SORT(&diff->sites, by_difference);
    return done;
}

bool host_diff_make(struct host_diff *diff, const struct profile *const profiles[2]) {
    for (size_t side = 0; side < 2; side++) {
        const struct activity *activity = &profiles[side]->activity;
        diff->wall_ns[side] = profiles[side]->report->run.wall_ns;
        for (size_t i = 0; i < activity->gpu_count; i++) {
            add_known(&diff->span_ns[side], activity->gpus[i].span_ns);
            add_known(&diff->busy_ns[side], activity->gpus[i].busy_ns);
        }
        for (enum idle_cause cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
            diff->idle_ns[cause][side] = idle_of_cause(&profiles[side]->idle, NULL, cause);
    }
    return !profiles[0]->sites.has_frames || !profiles[1]->sites.has_frames ||
           pair_sites(diff, &profiles[0]->sites, &profiles[1]->sites);
}

void host_diff_free(struct host_diff *diff) {
    VEC_FREE(&diff->sites);
}
