#include "store/launch_order.h"

#include <sys/param.h>

enum {
    LONGEST_GROUP = 100000
};

struct plan {
    struct launch_order *order;
    VEC(int64_t) last_calls; /* of each group */
};

static void plan_launch(void *context, struct cursor *row) {
    struct plan *plan = context;
    struct launch_order *order = plan->order;
    int64_t id = cursor_number(row), call_ns = cursor_number(row), last_ns = call_ns;
    if (row->storage->is_narrowed && !map_find(&row->storage->kept_launches, id))
        return;
    /* It joins every group that has a call as late as its own. */
    size_t size = 1;
    while (plan->last_calls.count &&
           plan->last_calls.items[plan->last_calls.count - 1] >= call_ns) {
        plan->last_calls.count--;
        last_ns = MAX(last_ns, plan->last_calls.items[plan->last_calls.count]);
        size += order->group_sizes.items[--order->group_sizes.count];
    }
    order->is_near &= size <= LONGEST_GROUP;
    cursor_require_memory(row, VEC_PUSH(&order->group_sizes, size) &&
                                   VEC_PUSH(&plan->last_calls, last_ns));
}

bool launch_order_plan(struct launch_order *order, struct storage *storage, struct error *error) {
    struct plan plan = {order};
    order->is_near = true;
    bool done =
        cursor_walk(storage, "id, call_ns", "launches NOT INDEXED", plan_launch, &plan, error);
    VEC_FREE(&plan.last_calls);
    return done;
}

static int by_launch_order(const void *left, const void *right) {
    const struct report_launch *a = left, *b = right;
    int order = ORDER_OF(a->call_ns, b->call_ns);
    order = order ? order : ORDER_OF(a->start_ns, b->start_ns);
    return order ? order : ORDER_OF(a->id, b->id);
}

static bool own_text(const char **text) {
    return !*text || (*text = strdup(*text));
}

static bool hold(struct launch_order *order, const struct report_launch *launch) {
    if (!VEC_PUSH(&order->held, *launch))
        return false;
    struct report_launch *held = &order->held.items[order->held.count - 1];
    bool owns_first = own_text(&held->time_source);
    return own_text(&held->counts_source) && owns_first;
}

static void release(struct launch_order *order) {
    VEC_EACH (launch, &order->held) {
        free((char *)launch->time_source);
        free((char *)launch->counts_source);
    }
    order->held.count = 0;
}

bool launch_order_add(void *context, const struct report_launch *launch, struct error *error) {
    struct launch_order *order = context;
    if (order->groups_done == order->group_sizes.count)
        return FAIL(error, "the report changed while it was read");
    size_t size = order->group_sizes.items[order->groups_done];
    if (size == 1) {
        order->groups_done++;
        return order->visit(order->context, launch, error);
    }
    if (!hold(order, launch))
        return FAIL_NO_MEMORY(error);
    if (order->held.count < size)
        return true;
    order->groups_done++;
    VEC_SORT(&order->held, by_launch_order);
    bool done = true;
    VEC_EACH (held, &order->held)
        done = done && order->visit(order->context, held, error);
    release(order);
    return done;
}

void launch_order_free(struct launch_order *order) {
    release(order);
    VEC_FREE(&order->held);
    VEC_FREE(&order->group_sizes);
}
