#include "analysis/hot_spots.h"

#include "base/hash.h"
#include "base/map.h"

#include <math.h>

double counts_total(const struct counts *counts, enum metric_id metric) {
    long double value;
    return counts_evaluate(counts, metric, &value) == VALUE_UNKNOWN ? NAN : (double)value;
}

double heat_of_time(const struct counts *counts) {
    double cycles = counts_total(counts, METRIC_WARP_CYCLES);
    return isnan(cycles) ? counts_total(counts, METRIC_WARP_INSTRUCTIONS) : cycles;
}

static bool add_site(hot_spots *spots, struct map *positions, const struct report_line *site,
                     double heat) {
    uint64_t key = place_has_line(site) ? hash_pair(hash_text(site->file->path), site->line)
                                        : (uint64_t)site->offset;
    ptrdiff_t position = map_position(positions, key);
    if (position < 0)
        return false;
    if ((size_t)position == spots->count)
        return VEC_PUSH(spots, (struct hot_spot){*site, heat, .hottest_instruction = heat});
    struct hot_spot *spot = &spots->items[position];
    for (enum metric_id metric = 0; metric_is_stored(metric); metric++)
        spot->place.counts.value[metric] += site->counts.value[metric];
    spot->heat += heat;
    if (heat > spot->hottest_instruction) {
        spot->hottest_instruction = heat;
        spot->place.offset = site->offset;
        memcpy(spot->place.opcode, site->opcode, sizeof site->opcode);
    }
    return true;
}

static int by_heat(const void *left, const void *right) {
    const struct hot_spot *a = left, *b = right;
    int order = ORDER_OF(b->heat, a->heat);
    order = order ? order : ORDER_OF(a->place.line, b->place.line);
    return order ? order : ORDER_OF(a->place.offset, b->place.offset);
}

bool hot_spots_find(const struct profile *profile, const struct kernel_row *row,
                    const struct variant *variant, heat_rule *heat, hot_spots *spots,
                    struct error *error) {
    const struct counts *counts = variant->batch.counts;
    report_lines sites = {0};
    struct map positions = {0};
    double total = 0;
    bool done = !counts || samples_read_sites(profile->report, row->kernel, counts, &sites, error);
    VEC_EACH (site, &sites) {
        double amount = fmax(heat(&site->counts), 0);
        total += amount;
        done = done && (add_site(spots, &positions, site, amount) || FAIL_NO_MEMORY(error));
    }
    VEC_FREE(&sites);
    map_free(&positions);
    VEC_SORT(spots, by_heat);
    while (spots->count && spots->items[spots->count - 1].heat == 0)
        spots->count--;
    VEC_EACH (spot, spots)
        spot->share = spot->heat / total;
    return done;
}
