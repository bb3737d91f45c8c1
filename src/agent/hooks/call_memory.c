#include "agent/hooks/call_memory.h"

#include "agent/hooks/hooks.h"
#include "cuda/calls.h"

uint64_t memory_call_size(const struct watched_call *call) {
    const struct call_allocate *allocate = call->parameters;
    const struct call_allocate_rows *rows = call->parameters;
    switch (call->meaning->role) {
    case CALL_ALLOCATE:
    case CALL_ALLOCATE_IN_STREAM:
    case CALL_CREATE_MEMORY:
        return allocate->size;
    case CALL_ALLOCATE_ROWS:
        return rows->width * rows->height;
    default:
        return 0;
    }
}

/* Frees and exports come before the call: afterwards, others may already have the memory. */
void memory_call_enter(const struct watched_call *call) {
    const struct hooks *hooks = watch.hooks;
    const uint64_t *words = call->parameters;
    const struct call_range *range = call->parameters;
    uint64_t size = memory_call_size(call);
    if (size)
        hooks->allocation_begin(call->context, size);
    switch (call->meaning->role) {
    case CALL_FREE:
        hooks->freed(words[0], 1);
        break;
    case CALL_UNMAP:
        hooks->freed(range->address, range->size);
        break;
    case CALL_ALLOCATE_MANAGED:
        if ((unsigned)words[2] == CU_ATTACHED_TO_HOST)
            hooks->attached();
        break;
    case CALL_ATTACH:
        hooks->attached();
        break;
    case CALL_EXPORT:
        hooks->exported(words[call->meaning->subject]);
        break;
    case CALL_EXPORT_HANDLE:
        hooks->handle_seen(words[call->meaning->subject], true);
        break;
    default:
        break;
    }
}

/* Of size 0 for other calls. Pools and variables may be on the host or managed. */
static struct allocation allocation_of(const struct watched_call *call, bool is_capturing) {
    const struct call_allocate *allocate = call->parameters;
    const struct call_allocate_rows *rows = call->parameters;
    const struct call_range *range = call->parameters;
    const struct call_map *map = call->parameters;
    const struct call_get_variable *variable = call->parameters;
    switch (call->meaning->role) {
    case CALL_ALLOCATE:
        return (struct allocation){*allocate->address, allocate->size, .kind = MEMORY_PLAIN};
    case CALL_ALLOCATE_IN_STREAM:
        return (struct allocation){*allocate->address, allocate->size,
                                   .kind = is_capturing ? MEMORY_UNBACKED : MEMORY_PLAIN,
                                   .needs_a_look = !is_capturing};
    case CALL_ALLOCATE_HOST:
        return (struct allocation){*allocate->address, allocate->size, .kind = MEMORY_EXPOSED};
    case CALL_ALLOCATE_MANAGED:
        return (struct allocation){*allocate->address, allocate->size, .kind = MEMORY_MANAGED};
    case CALL_ALLOCATE_ROWS:
        return (struct allocation){*rows->address, .size = *rows->pitch * rows->height};
    case CALL_REGISTER_HOST:
        return (struct allocation){range->address, range->size, .kind = MEMORY_EXPOSED};
    case CALL_MAP:
        return (struct allocation){map->address, map->size, .mapping = map->handle};
    case CALL_GET_VARIABLE:
        if (variable->address && variable->size)
            return (struct allocation){*variable->address, *variable->size, .kind = MEMORY_VARIABLE,
                                       .needs_a_look = true};
        break;
    default:
        break;
    }
    return (struct allocation){0};
}

void memory_call_exit(const struct watched_call *call, bool is_capturing) {
    const struct hooks *hooks = watch.hooks;
    const struct call_create_memory *create = call->parameters;
    enum call_role role = call->meaning->role;
    struct allocation allocation = allocation_of(call, is_capturing);
    allocation.owner = call->context;
    if (allocation.size)
        hooks->allocated(allocation);
    else if (role == CALL_IMPORT)
        hooks->imported(call->context, *((const struct call_allocate *)call->parameters)->address);
    else if (role == CALL_IMPORT_HANDLE)
        hooks->handle_seen(*create->handle, true);
    else if (role == CALL_CREATE_MEMORY)
        hooks->handle_seen(*create->handle, create->properties->location != CU_LOCATION_DEVICE);
}
