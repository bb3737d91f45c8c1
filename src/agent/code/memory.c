#include "agent/code/memory.h"

#include "agent/process/session.h"
#include "base/map.h"
#include "count/pieces.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct allocations table;
static struct map exposed_handles;
static _Atomic bool has_attachments;

const struct allocations *memory_lock(void) {
    pthread_mutex_lock(&lock);
    return &table;
}

void memory_unlock(void) {
    pthread_mutex_unlock(&lock);
}

void memory_allocated(struct allocation allocation) {
    memory_lock();
    if (allocation.mapping && map_find(&exposed_handles, allocation.mapping))
        allocation.kind = MEMORY_EXPOSED;
    /* If this fails, accesses to the allocation are outside the table, and reported so. */
    allocations_add(&table, allocation);
    memory_unlock();
}

void memory_freed(uint64_t address, uint64_t size) {
    memory_lock();
    allocations_remove(&table, address, size);
    memory_unlock();
}

static void set_kind(uint64_t address, enum memory_kind kind) {
    const struct allocation *found = allocations_find(&table, address);
    if (!found)
        return;
    struct allocation *allocation = &table.ranges.items[found - table.ranges.items];
    allocation->needs_a_look = false;
    if (kind > allocation->kind) {
        allocation->kind = kind;
        table.revision++;
    }
}

void memory_exported(uint64_t address) {
    struct allocations buffer = {0};
    memory_lock();
    allocations_reach_address(&table, address, &buffer);
    VEC_EACH (part, &buffer.ranges)
        set_kind(part->address, MEMORY_EXPOSED);
    memory_unlock();
    VEC_FREE(&buffer.ranges);
}

void memory_handle_seen(uint64_t handle, bool is_exposed) {
    memory_lock();
    if (is_exposed)
        map_put(&exposed_handles, handle, 1);
    else
        map_remove(&exposed_handles, handle);
    VEC_EACH (each, &table.ranges)
        if (is_exposed && each->mapping == handle)
            set_kind(each->address, MEMORY_EXPOSED);
    memory_unlock();
}

void memory_imported(cu_context context, uint64_t address) {
    struct allocation foreign = {.owner = context, .kind = MEMORY_EXPOSED};
    bool is_known = allocations_find(memory_lock(), address);
    memory_unlock();
    if (!is_known &&
        !session.driver.cuPointerGetAttribute(&foreign.address, CU_POINTER_RANGE_START, address) &&
        !session.driver.cuPointerGetAttribute(&foreign.size, CU_POINTER_RANGE_SIZE, address))
        memory_allocated(foreign);
}

static enum memory_kind kind_by_driver(uint64_t address) {
    unsigned place = CU_MEMORY_DEVICE, is_managed = 0;
    session.driver.cuPointerGetAttribute(&is_managed, CU_POINTER_IS_MANAGED, address);
    session.driver.cuPointerGetAttribute(&place, CU_POINTER_MEMORY, address);
    if (is_managed)
        return MEMORY_MANAGED;
    return place == CU_MEMORY_HOST ? MEMORY_EXPOSED : MEMORY_PLAIN;
}

void memory_examine(void) {
    VEC(uint64_t) addresses = {0};
    memory_lock();
    VEC_EACH (each, &table.ranges)
        if (each->needs_a_look)
            (void)VEC_PUSH(&addresses, each->address);
    memory_unlock();
    VEC_EACH (address, &addresses) {
        enum memory_kind kind = kind_by_driver(*address);
        memory_lock();
        set_kind(*address, kind);
        memory_unlock();
    }
    VEC_FREE(&addresses);
}

void memory_context_ending(cu_context context) {
    memory_lock();
    allocations_remove_owner(&table, context);
    memory_unlock();
}

void memory_attached(void) {
    has_attachments = true;
}

bool memory_has_attachments(void) {
    return has_attachments;
}
