#include "agent/hooks/cupti/guest_records.h"

#include "agent/hooks/cupti/api.h"
#include "agent/hooks/cupti/guest.h"
#include "agent/process/imports.h"
#include "base/vec.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    KIND_LIMIT = 128,
    HIDDEN_CALLS = 1 << 16,
};

typedef uint64_t guest_clock(void);

static struct {
    atomic_bool by_host, by_guest;
    atomic_bool is_owed; /* to the guest, until a flush after it has lost interest */
    _Atomic uint64_t since_ns;
} kinds[KIND_LIMIT];

static cupti_buffer_request *_Atomic request_buffer;
static cupti_buffer_return *_Atomic return_buffer;
static guest_clock *_Atomic own_clock;
static uint64_t first_cupti_ns, first_guest_time;
static _Atomic uint32_t hidden_calls[HIDDEN_CALLS]; /* by correlation */

/* The guest's. It is held from the start, as CUPTI would: PyTorch flushes only if one is out. */
static struct {
    pthread_mutex_t lock;
    uint8_t *bytes;
    size_t size, used;
} buffer = {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

/* Where a record has its times, by kind. */
static const struct {
    uint8_t offset, count;
} times[KIND_LIMIT] = {
    [CUPTI_KIND_COPY] = {16, 2},       [CUPTI_KIND_MEMSET] = {16, 2},
    [CUPTI_KIND_PEER_COPY] = {16, 2},  [CUPTI_KIND_KERNEL] = {16, 3},
    [CUPTI_KIND_DRIVER_CALL] = {8, 2}, [CUPTI_KIND_RUNTIME_CALL] = {8, 2},
    [CUPTI_KIND_WAIT] = {8, 2},        [CUPTI_KIND_MARKER] = {8, 1},
    [CUPTI_KIND_OVERHEAD] = {24, 2},
};

bool host_enable_kind(uint32_t kind, struct error *error) {
    kinds[kind].by_host = true;
    return CUPTI_TRY(&cupti_api, error, cuptiActivityEnable, kind);
}

void host_disable_kinds(void) {
    for (uint32_t kind = 0; kind < KIND_LIMIT; kind++)
        if (atomic_exchange(&kinds[kind].by_host, false) && !kinds[kind].by_guest)
            cupti_api.cuptiActivityDisable(kind);
}

static uint64_t cupti_now(void) {
    uint64_t ns = 0;
    cupti_api.cuptiGetTimestamp(&ns);
    return ns;
}

/* Of a few tries, the one in which the clocks were read closest together. */
static void read_both_clocks(guest_clock *clock, uint64_t *cupti_ns, uint64_t *guest_time) {
    uint64_t closest = UINT64_MAX;
    for (int try = 0; try < 4; try++) {
        uint64_t before = cupti_now(), time = clock(), gap = cupti_now() - before;
        if (gap < closest) {
            closest = gap;
            *cupti_ns = before + gap / 2;
            *guest_time = time;
        }
    }
}

static void convert_times(struct clock_reading *now, uint8_t *record, uint32_t kind) {
    guest_clock *clock = own_clock;
    if (!clock)
        return;
    if (!now->cupti_ns)
        read_both_clocks(clock, &now->cupti_ns, &now->guest_time);
    long double rate =
        (long double)(now->guest_time - first_guest_time) / (now->cupti_ns - first_cupti_ns + 1);
    uint64_t *each = (uint64_t *)(record + times[kind].offset);
    for (size_t i = 0; i < times[kind].count; i++)
        if (each[i])
            each[i] = first_guest_time + (int64_t)(rate * (int64_t)(each[i] - first_cupti_ns));
}

void guest_hide_call(uint32_t correlation) {
    if (request_buffer)
        hidden_calls[correlation % HIDDEN_CALLS] = correlation;
}

static bool is_for_guest(const void *record, uint32_t kind) {
    const struct cupti_call_record *call = record;
    if (kind == CUPTI_KIND_DRIVER_CALL)
        return hidden_calls[call->correlation % HIDDEN_CALLS] != call->correlation;
    /* Enabling copies brings peer copies too. */
    kind = kind == CUPTI_KIND_PEER_COPY ? CUPTI_KIND_COPY : kind;
    if (kind >= KIND_LIMIT || !kinds[kind].by_host)
        return true;
    uint64_t start = *(const uint64_t *)((const uint8_t *)record + times[kind].offset);
    return kinds[kind].is_owed && (!start || start >= kinds[kind].since_ns);
}

static void hand_over(void) {
    uint8_t *bytes = buffer.bytes;
    buffer.bytes = NULL;
    if (bytes)
        return_buffer(NULL, 0, bytes, buffer.size, buffer.used);
}

static bool hold_buffer(void) {
    cupti_buffer_request *request = request_buffer;
    size_t most_records;
    if (!buffer.bytes && request) {
        buffer.used = 0;
        request(&buffer.bytes, &buffer.size, &most_records);
    }
    return buffer.bytes;
}

static void copy_record(struct clock_reading *now, const void *record, size_t size) {
    uint32_t kind = *(const uint32_t *)record;
    if (buffer.used + size > buffer.size)
        hand_over();
    if (!hold_buffer() || size > buffer.size)
        return;
    uint8_t *copy = memcpy(buffer.bytes + buffer.used, record, size);
    buffer.used += size;
    if (kind < KIND_LIMIT)
        convert_times(now, copy, kind);
    if (kind == CUPTI_KIND_KERNEL && kinds[CUPTI_KIND_SERIAL_KERNEL].is_owed)
        *(uint32_t *)copy = CUPTI_KIND_SERIAL_KERNEL;
}

void guest_offer_record(struct clock_reading *now, const void *record, size_t size) {
    if (!request_buffer || !is_for_guest(record, *(const uint32_t *)record))
        return;
    pthread_mutex_lock(&buffer.lock);
    copy_record(now, record, size);
    pthread_mutex_unlock(&buffer.lock);
}

static void renew_buffer(bool hands_over) {
    pthread_mutex_lock(&buffer.lock);
    if (hands_over)
        hand_over();
    for (size_t kind = 0; kind < KIND_LIMIT; kind++)
        if (kinds[kind].by_guest)
            hold_buffer();
    pthread_mutex_unlock(&buffer.lock);
}

static cupti_result on_register(cupti_buffer_request *request, cupti_buffer_return *give_back) {
    if (!request || !give_back)
        return CUPTI_INVALID_PARAMETER;
    pthread_mutex_lock(&buffer.lock);
    if (give_back != return_buffer)
        hand_over();
    return_buffer = give_back;
    request_buffer = request;
    pthread_mutex_unlock(&buffer.lock);
    renew_buffer(false);
    return CUPTI_OK;
}

/* The calls of CUPTI 13.2 name a subscriber, and their callbacks take a struct that leads with its
 * size. */
typedef void later_request(uint8_t **buffer, size_t *size, size_t *most_records, size_t *info);
typedef void later_return(uint8_t *buffer, size_t size, size_t used, size_t *info);
static later_request *_Atomic request_later_buffer;
static later_return *_Atomic return_later_buffer;

static void request_as_later(uint8_t **bytes, size_t *size, size_t *most_records) {
    request_later_buffer(bytes, size, most_records, (size_t[]){sizeof(size_t)});
}

/* It has no thread and no layouts of records. */
static void return_as_later(cu_context context, uint32_t stream, uint8_t *bytes, size_t size,
                            size_t used) {
    (void)context, (void)stream;
    size_t info[4] = {sizeof info};
    return_later_buffer(bytes, size, used, info);
}

static cupti_result on_register_later(cupti_subscriber handle, later_request *request,
                                      later_return *give_back) {
    if (!handle || !request || !give_back)
        return CUPTI_INVALID_PARAMETER;
    pthread_mutex_lock(&buffer.lock);
    hand_over();
    request_later_buffer = request;
    return_later_buffer = give_back;
    pthread_mutex_unlock(&buffer.lock);
    return on_register(request_as_later, return_as_later);
}

static cupti_result wish_kind(uint32_t kind, bool enables) {
    if (kind >= KIND_LIMIT)
        return CUPTI_INVALID_PARAMETER;
    if (enables && !kinds[kind].is_owed)
        kinds[kind].since_ns = cupti_now();
    kinds[kind].by_guest = enables;
    if (enables)
        kinds[kind].is_owed = true;
    if (kinds[kind].by_host || kind == CUPTI_KIND_SERIAL_KERNEL)
        return CUPTI_OK;
    return enables ? cupti_api.cuptiActivityEnable(kind) : cupti_api.cuptiActivityDisable(kind);
}

/* CUPTI has only one of the two kinds for kernels at a time, and they differ in name alone. */
static cupti_result wish(uint32_t kind, bool enables) {
    if (kind == CUPTI_KIND_SERIAL_KERNEL)
        wish_kind(CUPTI_KIND_KERNEL, enables);
    return wish_kind(kind, enables);
}

static cupti_result on_enable(uint32_t kind) {
    cupti_result result = wish(kind, true);
    renew_buffer(false);
    return result;
}

static cupti_result on_disable(uint32_t kind) {
    return wish(kind, false);
}

/* Records with fields of the guest's choice cannot be made from the agent's. */
static cupti_result on_enable_later(cupti_subscriber handle, uint32_t kind,
                                    const uint64_t *config) {
    enum {
        CONFIG_FIELD_COUNT = 2
    };
    return !handle || (config && config[CONFIG_FIELD_COUNT]) ? CUPTI_INVALID_PARAMETER
                                                             : on_enable(kind);
}

static cupti_result on_disable_later(cupti_subscriber handle, uint32_t kind) {
    return handle ? on_disable(kind) : CUPTI_INVALID_PARAMETER;
}

static cupti_result on_flush(uint32_t flags) {
    cupti_result result = cupti_api.cuptiActivityFlushAll(flags);
    for (size_t kind = 0; kind < KIND_LIMIT; kind++)
        kinds[kind].is_owed = kinds[kind].by_guest;
    renew_buffer(true);
    return result;
}

static cupti_result on_register_clock(guest_clock *clock) {
    if (!clock)
        return CUPTI_INVALID_PARAMETER;
    if (clock != own_clock)
        read_both_clocks(clock, &first_cupti_ns, &first_guest_time);
    own_clock = clock;
    return CUPTI_OK;
}

static cupti_result on_get_timestamp(uint64_t *time) {
    guest_clock *clock = own_clock;
    if (!clock || !time)
        return cupti_api.cuptiGetTimestamp(time);
    *time = clock();
    return CUPTI_OK;
}

/* The attributes are about the buffers, which stay the agent's. */
static cupti_result on_set_attribute(void) {
    return CUPTI_OK;
}

static cupti_result on_finalize(void) {
    for (uint32_t kind = 0; kind < KIND_LIMIT; kind++)
        if (kinds[kind].by_guest)
            wish(kind, false);
    on_flush(0);
    request_buffer = NULL;
    own_clock = NULL;
    guest_unsubscribe();
    return CUPTI_OK;
}

void guest_admit_to_records(const char *library) {
    static const struct import imports[] = {
        {"cuptiActivityRegisterCallbacks", (void *)on_register},
        {"cuptiActivityEnable", (void *)on_enable},
        {"cuptiActivityDisable", (void *)on_disable},
        {"cuptiActivityFlushAll", (void *)on_flush},
        {"cuptiActivityRegisterTimestampCallback", (void *)on_register_clock},
        {"cuptiGetTimestamp", (void *)on_get_timestamp},
        {"cuptiActivitySetAttribute", (void *)on_set_attribute},
        {"cuptiActivityRegisterCallbacks_v2", (void *)on_register_later},
        {"cuptiActivityEnable_v2", (void *)on_enable_later},
        {"cuptiActivityDisable_v2", (void *)on_disable_later},
        {"cuptiActivitySetAttribute_v2", (void *)on_set_attribute},
        {"cuptiFinalize", (void *)on_finalize},
    };
    imports_divert_for_good(library, imports, COUNT_OF(imports));
}
