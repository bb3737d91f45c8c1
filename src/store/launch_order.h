/*
 * Puts launches in order as they are read. Most reports store them nearly so, and then only short
 * groups need sorting, which is far quicker than SQLite's sort of the whole table.
 */
#pragma once

#include "store/cursor.h"

struct launch_order {
    bool (*visit)(void *context, const struct report_launch *launch, struct error *error);
    void *context;
    bool is_near;            /* false: some group is too long to hold */
    VEC(size_t) group_sizes; /* each group was called wholly before the next */
    size_t groups_done;
    VEC(struct report_launch) held; /* they own their two sources */
};

bool launch_order_plan(struct launch_order *order, struct storage *storage, struct error *error);
/* `context` is the order. It takes launches as they are stored, and hands them to `visit`. */
bool launch_order_add(void *context, const struct report_launch *launch, struct error *error);
void launch_order_free(struct launch_order *order);
