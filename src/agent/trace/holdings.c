#include "agent/trace/holdings.h"

#include "agent/code/used_gpus.h"
#include "agent/process/window.h"
#include "agent/queue/queues.h"
#include "agent/stacks/call_stack.h"
#include "base/map.h"

#include <pthread.h>

enum {
    MOST_GPUS = 128 /* PyTorch numbers them in a signed byte */
};

struct holding {
    struct spool_allocation record;
    const void *context;
    uint64_t handle; /* behind a mapping */
    bool is_told;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(struct holding) holdings;
static struct map positions;        /* by the record's key */
static struct map unmapped_handles; /* of the process's own memory on a GPU */
static size_t untold;
static uint64_t tensor_bytes[MOST_GPUS];
static _Thread_local bool has_allocated; /* since its last tensor */

/* A tensor may start where its segment does. */
static uint64_t key_of(uint64_t address, bool is_tensor) {
    return address << 1 | is_tensor;
}

static struct holding *find(uint64_t key) {
    const uint64_t *position = map_find(&positions, key);
    return position ? &holdings.items[*position] : NULL;
}

static void tell(struct holding *holding) {
    SPOOL_WRITE(session.spool, SPOOL_ALLOCATION, &holding->record);
    untold -= !holding->is_told;
    holding->is_told = true;
}

static void catch_up(void) {
    if (!untold || !window_is_open())
        return;
    for (size_t i = holdings.count; untold && i-- > 0;)
        if (!holdings.items[i].is_told)
            tell(&holdings.items[i]);
}

static void release(struct holding *holding) {
    struct spool_release record = {clock_now_ns(), holding->record.key};
    if (holding->is_told)
        SPOOL_WRITE(session.spool, SPOOL_RELEASE, &record);
    else
        untold--;
    if (holding->record.kind == ALLOCATION_TENSOR)
        tensor_bytes[holding->record.device] -= holding->record.bytes;
    map_remove(&positions, record.key);
    *holding = holdings.items[--holdings.count];
    if (holding < holdings.items + holdings.count)
        *map_find(&positions, holding->record.key) = holding - holdings.items;
}

static void add(struct holding holding) {
    struct holding *stale = find(holding.record.key);
    if (stale)
        release(stale);
    holding.record.start_ns = clock_now_ns();
    if (!VEC_RESERVE(&holdings, holdings.count + 1) ||
        !map_put(&positions, holding.record.key, holdings.count))
        return;
    holdings.items[holdings.count++] = holding;
    untold++;
    if (holding.record.kind == ALLOCATION_TENSOR)
        tensor_bytes[holding.record.device] += holding.record.bytes;
}

/* False in runs that record no memory. */
static bool enter(void) {
    if (!watch.active || !watch.wishes.calls)
        return false;
    pthread_mutex_lock(&lock);
    catch_up();
    return true;
}

static void leave(void) {
    catch_up();
    pthread_mutex_unlock(&lock);
}

static bool find_current_gpu(uint32_t *ordinal) {
    cu_device device = 0;
    struct own_calls calls = own_calls_begin();
    bool is_found = session.driver.cuCtxGetDevice(&device) == CU_OK;
    own_calls_end(calls);
    *ordinal = device;
    return is_found;
}

/* Only the first mapping of the process's own memory takes any. */
static bool takes_memory(uint64_t handle) {
    bool is_first = map_find(&unmapped_handles, handle);
    map_remove(&unmapped_handles, handle);
    return !handle || is_first;
}

void holdings_allocated(struct allocation allocation) {
    struct holding holding = {{.key = key_of(allocation.address, false), .bytes = allocation.size},
                              allocation.owner,
                              allocation.mapping};
    if (!watch.wishes.calls ||
        (allocation.kind != MEMORY_PLAIN && allocation.kind != MEMORY_MANAGED) ||
        !find_current_gpu(&holding.record.device))
        return;
    holding.record.kind = allocation.kind == MEMORY_PLAIN ? ALLOCATION_DEVICE : ALLOCATION_MANAGED;
    holding.record.stack = call_stack_here();
    has_allocated = true;
    if (!enter())
        return;
    if (takes_memory(allocation.mapping))
        add(holding);
    leave();
}

void holdings_freed(uint64_t address, uint64_t size) {
    if (!enter())
        return;
    struct holding *holding;
    for (uint64_t done = 0; done < size && (holding = find(key_of(address + done, false)));) {
        done += holding->record.bytes;
        if (holding->handle)
            map_put(&unmapped_handles, holding->handle, 1);
        release(holding);
    }
    leave();
}

void holdings_handle_seen(uint64_t handle, bool is_exposed) {
    if (!enter())
        return;
    if (is_exposed)
        map_remove(&unmapped_handles, handle);
    else
        map_put(&unmapped_handles, handle, 1);
    leave();
}

void holdings_context_ending(cu_context context) {
    if (!enter())
        return;
    for (size_t i = holdings.count; i-- > 0;)
        if (context && holdings.items[i].context == context)
            release(&holdings.items[i]);
    leave();
}

/* PyTorch asks the driver for memory only to put a tensor there at once. */
static void claim_segments(uint64_t address, uint64_t size) {
    VEC_EACH (holding, &holdings) {
        struct spool_allocation *record = &holding->record;
        uint64_t start = record->key >> 1;
        if (record->kind != ALLOCATION_DEVICE || start >= address + size ||
            address >= start + record->bytes)
            continue;
        record->kind = ALLOCATION_SEGMENT;
        if (holding->is_told)
            tell(holding);
    }
}

/* One holding without a stack stands for the tensors that were made before the agent came. */
static void account_for_unseen(uint32_t device, uint64_t total) {
    if (tensor_bytes[device] == total)
        return;
    uint64_t key = key_of(device, true);
    struct holding *unseen = find(key);
    if (unseen)
        release(unseen);
    if (tensor_bytes[device] < total)
        add((struct holding){{.key = key,
                              .bytes = total - tensor_bytes[device],
                              .device = device,
                              .kind = ALLOCATION_TENSOR}});
}

/* An agent that came late may meet a GPU first through a tensor from the cache. */
static void describe_gpu(uint32_t device) {
    static atomic_bool is_described[MOST_GPUS];
    if (is_described[device])
        return;
    used_gpus_note_use(device);
    used_gpus_describe_used();
    is_described[device] = true;
}

void holdings_tensor_changed(uint32_t device, uint64_t address, int64_t size, uint64_t total) {
    if (device >= MOST_GPUS || !watch.active)
        return;
    describe_gpu(device);
    uint64_t key = key_of(address, true);
    uint32_t stack = size > 0 ? call_stack_here() : 0;
    if (!enter())
        return;
    struct holding *freed = size < 0 ? find(key) : NULL;
    if (freed)
        release(freed);
    if (size > 0 && has_allocated)
        claim_segments(address, size);
    if (size > 0) {
        add((struct holding){{0, key, size, device, stack, ALLOCATION_TENSOR}});
        has_allocated = false;
    }
    account_for_unseen(device, total);
    leave();
}

static void note_failure(uint32_t device, uint64_t size, enum allocation_kind kind) {
    if (!window_is_open() || !enter())
        return;
    leave();
    struct spool_shortage record = {clock_now_ns(), size, .device = device,
                                    .stack = call_stack_here(), .kind = kind};
    size_t free_bytes = 0, total_bytes = 0;
    struct own_calls calls = own_calls_begin();
    record.knows_free =
        !capture_is_open() && session.driver.cuMemGetInfo(&free_bytes, &total_bytes) == CU_OK;
    used_gpus_describe_current();
    own_calls_end(calls);
    record.free_bytes = free_bytes;
    SPOOL_WRITE(session.spool, SPOOL_SHORTAGE, &record);
}

void holdings_allocation_failed(uint64_t size) {
    uint32_t device;
    if (watch.wishes.calls && find_current_gpu(&device))
        note_failure(device, size, ALLOCATION_DEVICE);
}

void holdings_tensor_failed(uint32_t device, uint64_t size) {
    note_failure(device, size, ALLOCATION_TENSOR);
}

void holdings_catch_up(void) {
    if (enter())
        leave();
}

void holdings_forget_told(void) {
    pthread_mutex_lock(&lock);
    VEC_EACH (holding, &holdings)
        holding->is_told = false;
    untold = holdings.count;
    pthread_mutex_unlock(&lock);
}

void holdings_after_fork(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
