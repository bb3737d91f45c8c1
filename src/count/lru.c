#include "count/lru.h"

static void unlink_line(struct cache_line *lines, struct cache_line *line) {
    lines[line->newer].older = line->older;
    lines[line->older].newer = line->newer;
}

struct cache_line *lru_use(struct lru *cache, uint64_t number, struct cache_line **dropped) {
    ptrdiff_t place = map_position(&cache->places, number) + 1;
    while (cache->lines.count <= (size_t)place)
        if (!VEC_PUSH(&cache->lines, (struct cache_line){0}))
            return NULL;
    if (!place)
        return NULL;
    struct cache_line *lines = cache->lines.items, *line = lines + place;
    *dropped = NULL;
    if (line->is_held) {
        unlink_line(lines, line);
    } else if (cache->held && cache->held >= cache->capacity) {
        *dropped = lines + lines->newer;
        (*dropped)->is_held = false;
        unlink_line(lines, *dropped);
    } else {
        cache->held++;
    }
    line->is_held = true;
    line->newer = 0;
    line->older = lines->older;
    lines[line->older].newer = lines->older = place;
    return line;
}

void lru_free(struct lru *cache) {
    map_free(&cache->places);
    VEC_FREE(&cache->lines);
}
