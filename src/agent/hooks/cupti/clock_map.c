#include "agent/hooks/cupti/clock_map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Clocks that part by more than this share of the time between two readings have stepped. */
#define MOST_DRIFT 0.25

static uint64_t offset_of(const struct clock_pair *pair) {
    return pair->ours - pair->theirs;
}

void clock_map_add(struct clock_map *map, struct clock_pair pair) {
    const struct clock_pair *last = map->count ? &map->pairs[map->count - 1] : NULL;
    if (last && llabs((long long)(offset_of(&pair) - offset_of(last))) <= CLOCK_TOLERANCE_NS) {
        pair.ours = pair.theirs + offset_of(last);
        map->count -= map->count > 1 && offset_of(last - 1) == offset_of(last);
    }
    if (map->count == CLOCK_PAIRS)
        memmove(map->pairs, map->pairs + 1, --map->count * sizeof pair);
    map->pairs[map->count++] = pair;
}

uint64_t clock_map_convert(const struct clock_map *map, uint64_t theirs) {
    const struct clock_pair *after = &map->pairs[map->count - 1];
    for (; after > map->pairs && theirs < after->theirs; after--) {
        const struct clock_pair *before = after - 1;
        double span = (double)(after->ours - before->ours),
               drift = (double)(int64_t)(offset_of(after) - offset_of(before));
        bool has_stepped = drift > span * MOST_DRIFT || drift < -span * MOST_DRIFT;
        if (has_stepped && theirs + offset_of(after) >= before->ours)
            break;
        if (!has_stepped && theirs >= before->theirs)
            return theirs + offset_of(before) +
                   (int64_t)(drift * (double)(theirs - before->theirs) / (span - drift));
    }
    return theirs + offset_of(after);
}
