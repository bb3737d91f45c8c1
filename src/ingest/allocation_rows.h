/* Stores one process's allocations as they are freed, and its failures to allocate. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "store/writer.h"

/* Starts zeroed, but for the store. */
struct allocation_rows {
    struct store_writer *store;
    struct map positions; /* by the agent's key */
    VEC(struct live_allocation) live;
    struct store_shortage doubtful; /* the driver's last refusal, unless its `bytes` are 0 */
};

/* With the key of a live one, it replaces that. */
void allocation_rows_add(struct allocation_rows *rows, uint64_t key,
                         const struct store_allocation *row);
void allocation_rows_release(struct allocation_rows *rows, uint64_t key, int64_t end_ns);
void allocation_rows_add_shortage(struct allocation_rows *rows, const struct store_shortage *row);

/* Stores those that were never freed, and frees the rest. */
void allocation_rows_finish(struct allocation_rows *rows);
