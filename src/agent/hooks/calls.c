#include "agent/hooks/calls.h"

#include "base/clock.h"
#include "cuda/calls.h"

#include <string.h>

static _Thread_local struct {
    unsigned depth; /* of timed calls: a runtime call makes driver calls, and is recorded alone */
    uint64_t start_ns;
} thread;

/* Mapped memory may then be another process's, or a multicast object, which cannot be read. */
static _Atomic bool shares_mappings;
static _Atomic unsigned open_captures;

static void enter_call(const struct call_meaning *meaning, const struct watched_call *call) {
    const struct hooks *hooks = watch.hooks;
    const struct call_allocate_rows *rows = call->parameters;
    switch (meaning->role) {
    case CALL_DESTROY_GRAPH:
        hooks->graph_dropped(((const struct call_update_graph *)call->parameters)->exec);
        break;
    case CALL_ASK_FREE_MEMORY:
        hooks->allocation_begin(call->context, 0);
        break;
    case CALL_SHARE:
        shares_mappings = true;
        break;
    case CALL_ALLOCATE:
    case CALL_ALLOCATE_IN_STREAM:
    case CALL_RESERVE_DEVICE_MEMORY:
        hooks->allocation_begin(call->context,
                                ((const struct call_allocate *)call->parameters)->size);
        break;
    case CALL_ALLOCATE_ROWS:
        hooks->allocation_begin(call->context, rows->width * rows->height);
        break;
    /* Before the call: afterwards, another thread may already have been given the address. */
    case CALL_FREE:
        hooks->freed(*(const cu_address *)call->parameters, 1);
        break;
    case CALL_UNMAP:
        hooks->freed(((const struct call_range *)call->parameters)->address,
                     ((const struct call_range *)call->parameters)->size);
        break;
    case CALL_BEGIN_CAPTURE:
        open_captures++;
        hooks->capture(true);
        break;
    default:
        break;
    }
}

/* Of size 0 for other calls. */
static struct allocation allocation_of(enum call_role role, const void *parameters) {
    const struct call_allocate *allocate = parameters;
    const struct call_allocate_rows *rows = parameters;
    const struct call_range *range = parameters;
    const struct call_get_variable *variable = parameters;
    switch (role) {
    case CALL_ALLOCATE:
        return (struct allocation){*allocate->address, allocate->size, .kind = MEMORY_PLAIN};
    case CALL_ALLOCATE_IN_STREAM:
        return (struct allocation){*allocate->address, allocate->size,
                                   .kind = open_captures ? MEMORY_UNBACKED : MEMORY_PLAIN};
    case CALL_ALLOCATE_HOST:
        return (struct allocation){*allocate->address, allocate->size, .kind = MEMORY_DISTANT};
    case CALL_ALLOCATE_ROWS:
        return (struct allocation){*rows->address, .size = *rows->pitch * rows->height};
    case CALL_REGISTER_HOST:
        return (struct allocation){range->address, range->size, .kind = MEMORY_DISTANT};
    case CALL_MAP:
        return (struct allocation){range->address, range->size, .is_mapping = true,
                                   .kind = shares_mappings ? MEMORY_DISTANT : MEMORY_PLAIN};
    case CALL_GET_VARIABLE:
        if (variable->address && variable->size)
            return (struct allocation){*variable->address, *variable->size,
                                       .kind = MEMORY_VARIABLE};
        break;
    default:
        break;
    }
    return (struct allocation){0};
}

static void change_node(enum call_role role, const struct call_set_node *call) {
    struct hook_node_change change = {.node = call->node};
    struct cu_kernel_node kernel = {0};
    const struct any_node *any = call->parameters;
    if (role == CALL_SET_KERNEL_NODE) {
        /* Only the longer version of the struct may lack a function. */
        bool has_function = *(const cu_function *)call->parameters;
        change.kernel =
            memcpy(&kernel, call->parameters,
                   has_function ? offsetof(struct cu_kernel_node, kernel) : sizeof kernel);
    }
    if (role == CALL_SET_ANY_NODE && any->type == CU_NODE_KERNEL)
        change.kernel = &any->kernel;
    change.copy = role == CALL_SET_COPY_NODE ? call->parameters : NULL;
    change.fill = role == CALL_SET_FILL_NODE ? call->parameters : NULL;
    watch.hooks->graph_node_changed(call->exec, &change);
}

static void exit_successful_call(const struct call_meaning *meaning,
                                 const struct watched_call *call) {
    const struct hooks *hooks = watch.hooks;
    const struct call_instantiate *instantiate = call->parameters;
    const struct call_update_graph *update = call->parameters;
    struct allocation allocation = allocation_of(meaning->role, call->parameters);
    allocation.owner = call->context;
    if (allocation.size)
        hooks->allocated(allocation);
    switch (meaning->role) {
    case CALL_INSTANTIATE:
        hooks->graph_built(call->context, *instantiate->exec, instantiate->graph, false);
        break;
    case CALL_UPDATE_GRAPH:
        hooks->graph_built(call->context, update->exec, update->graph, true);
        break;
    case CALL_SET_KERNEL_NODE:
    case CALL_SET_COPY_NODE:
    case CALL_SET_FILL_NODE:
    case CALL_SET_ANY_NODE:
    case CALL_SET_OTHER_NODE:
        change_node(meaning->role, call->parameters);
        break;
    case CALL_PROFILER_START:
    case CALL_PROFILER_STOP:
        hooks->profiler_switched(meaning->role == CALL_PROFILER_START, call->correlation);
        break;
    default:
        break;
    }
}

static bool ended_capture(enum call_role role, int result) {
    if (role == CALL_BEGIN_CAPTURE)
        return result != CU_OK;
    return role == CALL_END_CAPTURE &&
           (result == CU_OK || result == CU_CAPTURE_INVALIDATED || result == CU_CAPTURE_UNJOINED);
}

static void exit_call(const struct call_meaning *meaning, const struct watched_call *call,
                      cu_result result) {
    if (call_is_launch(meaning->role)) {
        calls_exit_launch(result == CU_OK);
    } else if (ended_capture(meaning->role, result)) {
        open_captures -= open_captures > 0;
        watch.hooks->capture(false);
    } else if (result == CU_OK) {
        exit_successful_call(meaning, call);
    }
    if (meaning->may_enqueue)
        watch.hooks->enqueuing(false);
    if (meaning->role == CALL_WAIT && result == CU_OK && !thread.depth)
        watch.hooks->waited();
}

static bool is_timed(const struct call_meaning *meaning) {
    return watch.wishes.calls && meaning->worth_timing;
}

bool calls_matter(const struct call_meaning *meaning) {
    enum call_role role = meaning->role;
    if (!watch.wishes.launches)
        return role == CALL_PROFILER_START || role == CALL_PROFILER_STOP || role == CALL_WAIT;
    return role != CALL_OTHER || is_timed(meaning) ||
           (watch.wishes.enqueuing && meaning->may_enqueue);
}

void calls_enter(const struct watched_call *call) {
    if (call->meaning->may_enqueue)
        watch.hooks->enqueuing(true);
    bool is_launch = call_is_launch(call->meaning->role);
    if (!is_launch)
        enter_call(call->meaning, call);
    bool is_outermost = is_timed(call->meaning) && thread.depth++ == 0;
    uint64_t now = is_launch || is_outermost ? clock_now_ns() : 0;
    if (is_outermost) {
        thread.start_ns = now;
        held_up_ns = 0;
    }
    if (is_launch)
        calls_enter_launch(call, now);
}

void calls_exit(const struct watched_call *call, cu_result result) {
    /* The call that loaded the agent exits without having entered. */
    if (is_timed(call->meaning) && thread.depth && --thread.depth == 0) {
        struct spool_call record = {thread.start_ns + held_up_ns, clock_now_ns(),
                                    .correlation = call->correlation, .result = result};
        watch.hooks->call(call->meaning->name, &record);
    }
    exit_call(call->meaning, call, result);
}

bool calls_have_open_capture(void) {
    return open_captures;
}
