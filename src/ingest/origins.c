#include "ingest/origins.h"

#include "base/hash.h"

/* A capture's launches of one name and shape, which run in the order in which they were captured.
 */
struct captured_kind {
    VEC(uint32_t) stacks;
    uint32_t correlation; /* of the graph's launch that `next` is about */
    size_t next;
};

static uint64_t kind_key(uint32_t capture, uint32_t name, const uint32_t grid[3],
                         const uint32_t block[3]) {
    const uint32_t parts[] = {capture, name,     grid[0],  grid[1],
                              grid[2], block[0], block[1], block[2]};
    return hash_bytes(parts, sizeof parts, 0);
}

void origins_add_call(struct origins *origins, const struct spool_origin *record) {
    size_t place = origins->count++ % RECENT_ORIGINS;
    if (origins->count > RECENT_ORIGINS)
        map_remove(&origins->place_by_correlation, origins->recent[place].call.correlation);
    origins->recent[place].call = *record;
    origins->recent[place].capture = 0;
    map_put(&origins->place_by_correlation, record->correlation, place);
}

void origins_add_captured(struct origins *origins, const struct spool_captured *record) {
    if (!VEC_RESERVE(&origins->kinds, origins->kinds.count + 1))
        return;
    ptrdiff_t position = map_position(&origins->kind_by_key, kind_key(record->capture, record->name,
                                                                      record->grid, record->block));
    if (position == (ptrdiff_t)origins->kinds.count)
        origins->kinds.items[origins->kinds.count++] = (struct captured_kind){0};
    if (position >= 0)
        (void)VEC_PUSH(&origins->kinds.items[position].stacks, record->stack);
}

void origins_add_run(struct origins *origins, const struct spool_capture_run *record) {
    const uint64_t *place = map_find(&origins->place_by_correlation, record->correlation);
    if (place)
        origins->recent[*place].capture = record->capture;
}

const struct spool_origin *origins_find(const struct origins *origins, uint32_t correlation) {
    const uint64_t *place = map_find(&origins->place_by_correlation, correlation);
    return place ? &origins->recent[*place].call : NULL;
}

uint32_t origins_next_stack(struct origins *origins, uint32_t correlation, uint32_t name,
                            const uint32_t grid[3], const uint32_t block[3]) {
    const uint64_t *place = map_find(&origins->place_by_correlation, correlation);
    if (!place)
        return 0;
    const uint64_t *position = map_find(
        &origins->kind_by_key, kind_key(origins->recent[*place].capture, name, grid, block));
    struct captured_kind *kind = position ? &origins->kinds.items[*position] : NULL;
    if (!kind || !kind->stacks.count)
        return origins->recent[*place].call.stack;
    if (kind->correlation != correlation)
        kind->next = 0;
    kind->correlation = correlation;
    return kind->stacks.items[kind->next++ % kind->stacks.count];
}

void origins_free(struct origins *origins) {
    VEC_EACH (kind, &origins->kinds)
        VEC_FREE(&kind->stacks);
    VEC_FREE(&origins->kinds);
    map_free(&origins->kind_by_key);
    map_free(&origins->place_by_correlation);
}
