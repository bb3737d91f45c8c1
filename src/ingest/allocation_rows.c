#include "ingest/allocation_rows.h"

struct live_allocation {
    uint64_t key;
    struct store_allocation row;
};

/*
 * A pool that the driver refuses frees what it has cached, and asks again. The program never hears
 * of that refusal, so it is stored only if no like allocation, nor PyTorch's own failure, follows.
 */
static void settle_doubt(struct allocation_rows *rows, bool is_stored) {
    if (is_stored && rows->doubtful.bytes)
        store_add_shortage(rows->store, &rows->doubtful);
    rows->doubtful.bytes = 0;
}

void allocation_rows_add(struct allocation_rows *rows, uint64_t key,
                         const struct store_allocation *row) {
    const uint64_t *position = map_find(&rows->positions, key);
    if (position) {
        rows->live.items[*position].row = *row;
        return;
    }
    if (row->kind != ALLOCATION_TENSOR)
        settle_doubt(rows, row->bytes < rows->doubtful.bytes);
    if (VEC_RESERVE(&rows->live, rows->live.count + 1) &&
        map_put(&rows->positions, key, rows->live.count))
        rows->live.items[rows->live.count++] = (struct live_allocation){key, *row};
}

void allocation_rows_release(struct allocation_rows *rows, uint64_t key, int64_t end_ns) {
    const uint64_t *found = map_find(&rows->positions, key);
    if (!found)
        return;
    size_t position = *found;
    struct live_allocation *ended = &rows->live.items[position];
    ended->row.time_ns = (int64_t)((uint64_t)end_ns - (uint64_t)ended->row.start_ns);
    ended->row.is_freed = true;
    store_add_allocation(rows->store, &ended->row);
    map_remove(&rows->positions, key);
    *ended = rows->live.items[--rows->live.count];
    if (position < rows->live.count)
        *map_find(&rows->positions, ended->key) = position;
}

void allocation_rows_add_shortage(struct allocation_rows *rows, const struct store_shortage *row) {
    bool is_tensor = row->kind == ALLOCATION_TENSOR;
    settle_doubt(rows, !is_tensor && row->bytes != rows->doubtful.bytes);
    if (is_tensor)
        store_add_shortage(rows->store, row);
    else
        rows->doubtful = *row;
}

void allocation_rows_finish(struct allocation_rows *rows) {
    settle_doubt(rows, true);
    VEC_EACH (each, &rows->live)
        store_add_allocation(rows->store, &each->row);
    VEC_FREE(&rows->live);
    map_free(&rows->positions);
}
