/* A fake libcupti: it observes the fake driver and hands on what a tool has asked for. */
#include "fakes/cupti/faults.h"
#include "fakes/fake_cuda.h"

#include "base/vec.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#pragma GCC visibility push(default)
#define X(member, parameters) cupti_result member parameters;
CUPTI_FUNCTIONS(X)
#undef X
cupti_result cuptiActivityRegisterTimestampCallback(uint64_t (*clock)(void));
LATER_CUPTI_FUNCTIONS
#pragma GCC visibility pop

enum {
    CUPTI_NO_MORE_RECORDS = 12,
    RECORD_BYTES = 232, /* longer than the part that cuprobe declares, as real records are */
    MAX_IDS = 160,
    DOMAINS = 4,
};

/* A callback's id is its position here, which differs from the real one. */
static const char *const driver_names[MAX_IDS] = {"INVALID",
#define X(member, suffix, need, parameters) #member #suffix,
                                                  DRIVER_FUNCTIONS(X)
#undef X
#define X(name, parameters) #name,
                                                      PROGRAM_FUNCTIONS(X)
#undef X
};
static const char *const runtime_names[MAX_IDS] = {
    "INVALID",
    "cudaLaunchKernel_v7000",
    "cudaMalloc_v3020",
    "cudaMemcpy_v3020",
    "cudaDeviceSynchronize_v3020",
    "cudaProfilerStart_v4000",
    "cudaProfilerStop_v4000",
    "cudaGraphLaunch_v10000",
};

void (*_Atomic on_kernel)(const struct cupti_kernel *record);

static cupti_callback *_Atomic subscriber_callback;
static void *subscriber_data;
static atomic_bool is_taken, enabled[DOMAINS][MAX_IDS], kinds[MAX_IDS];

struct buffer {
    uint8_t *bytes;
    size_t size, used;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cupti_buffer_request *request_buffer;
static cupti_buffer_return *return_buffer;
static struct buffer filling;
static atomic_size_t dropped;
static uint64_t (*_Atomic tools_clock)(void);

bool has_fault(const char *fault) {
    Dl_info self;
    const char *asked = getenv("FAKE_CUPTI_FAULT");
    return (asked && strstr(asked, fault)) ||
           (dladdr(&lock, &self) && strstr(self.dli_fname, fault));
}

static const char *name_of(uint32_t domain, uint32_t id) {
    if (id >= MAX_IDS || (domain != CUPTI_DOMAIN_DRIVER && domain != CUPTI_DOMAIN_RUNTIME))
        return NULL;
    return (domain == CUPTI_DOMAIN_DRIVER ? driver_names : runtime_names)[id];
}

static void on_call(uint32_t domain, const struct cupti_call *call) {
    size_t length = strlen(call->function_name);
    const char *ending = domain == CUPTI_DOMAIN_RUNTIME ? "_" : "";
    for (uint32_t id = 0; name_of(domain, id); id++) {
        const char *name = name_of(domain, id);
        if (enabled[domain][id] && !strncmp(name, call->function_name, length) &&
            name[length] == *ending)
            subscriber_callback(subscriber_data, domain, id, call);
    }
}

static void on_resource(uint32_t id, const struct cupti_resource *resource) {
    if (enabled[CUPTI_DOMAIN_RESOURCE][id])
        subscriber_callback(subscriber_data, CUPTI_DOMAIN_RESOURCE, id, resource);
}

static void hand_back(void) {
    if (filling.bytes)
        return_buffer(NULL, 0, filling.bytes, filling.size, filling.used);
    filling = (struct buffer){0};
}

static bool is_unknown_gpu(const struct cupti_kernel *kernel) {
    return has_fault("fault-unknown-gpu") || (has_fault("fault-second-gpu") && kernel->device);
}

static void on_activity(const void *record, size_t size) {
    uint32_t kind = *(const uint32_t *)record;
    if (kind == CUPTI_KIND_KERNEL && on_kernel)
        on_kernel(record);
    if (!kinds[kind] || (kind == CUPTI_KIND_KERNEL && is_unknown_gpu(record)))
        return;
    pthread_mutex_lock(&lock);
    if (filling.used + RECORD_BYTES > filling.size && request_buffer) {
        size_t max_records;
        hand_back();
        request_buffer(&filling.bytes, &filling.size, &max_records);
    }
    if (filling.bytes && !has_fault("fault-drops")) {
        struct cupti_kernel *copy =
            memcpy(memset(filling.bytes + filling.used, 0, RECORD_BYTES), record, size);
        if (tools_clock && kind == CUPTI_KIND_KERNEL)
            copy->start = copy->end = tools_clock();
        filling.used += RECORD_BYTES;
    } else {
        dropped++;
    }
    pthread_mutex_unlock(&lock);
    if (has_fault("fault-eager"))
        cuptiActivityFlushAll(0);
}

cupti_result cuptiGetVersion(uint32_t *version) {
    if (has_fault("fault-crash"))
        raise(SIGKILL);
    *version = has_fault("version-12.6") ? 24 : has_fault("version-12.8") ? 26 : 130001;
    return CUPTI_OK;
}

cupti_result cuptiGetResultString(cupti_result result, const char **text) {
    *text = result ? "CUPTI_ERROR_FAKE" : "CUPTI_SUCCESS";
    return CUPTI_OK;
}

cupti_result cuptiGetTimestamp(uint64_t *ns) {
    *ns = fake_timestamp();
    return CUPTI_OK;
}

cupti_result cuptiActivityRegisterTimestampCallback(uint64_t (*clock)(void)) {
    tools_clock = clock;
    return CUPTI_OK;
}

cupti_result cuptiGetContextId(cu_context context, uint32_t *id) {
    *id = fake_context_id(context);
    return CUPTI_OK;
}

cupti_result cuptiGetStreamIdEx(cu_context context, cu_stream stream, uint8_t per_thread,
                                uint32_t *id) {
    *id = fake_stream_id(stream);
    return context && !per_thread ? CUPTI_OK : CUPTI_INVALID_PARAMETER;
}

cupti_result cuptiSubscribe(cupti_subscriber *subscriber, cupti_callback *callback, void *user) {
    static const struct fake_observer observer = {on_call, on_resource, on_activity};
    if (has_fault("fault-driver"))
        return CUPTI_UNSUITED_DRIVER;
    if (atomic_exchange(&is_taken, true) || has_fault("fault-taken"))
        return CUPTI_TAKEN;
    subscriber_data = user;
    subscriber_callback = callback;
    *subscriber = (cupti_subscriber)&subscriber_data;
    fake_cuda_observe(&observer);
    return CUPTI_OK;
}

cupti_result cuptiUnsubscribe(cupti_subscriber subscriber) {
    for (size_t id = 0; id < (size_t)DOMAINS * MAX_IDS; id++)
        enabled[id / MAX_IDS][id % MAX_IDS] = false;
    is_taken = false;
    return subscriber ? CUPTI_OK : CUPTI_INVALID_PARAMETER;
}

cupti_result cuptiGetCallbackName(uint32_t domain, uint32_t id, const char **name) {
    return (*name = name_of(domain, id)) ? CUPTI_OK : CUPTI_INVALID_PARAMETER;
}

cupti_result cuptiEnableCallback(uint32_t enable, cupti_subscriber subscriber, uint32_t domain,
                                 uint32_t id) {
    bool exists = domain == CUPTI_DOMAIN_RESOURCE ? id < MAX_IDS : name_of(domain, id) != NULL;
    if (!subscriber || !exists)
        return CUPTI_INVALID_PARAMETER;
    enabled[domain][id] = enable;
    return CUPTI_OK;
}

cupti_result cuptiActivityRegisterCallbacks(cupti_buffer_request *request,
                                            cupti_buffer_return *give_back) {
    request_buffer = request;
    return_buffer = give_back;
    static struct buffer hoard[300];
    size_t max_records;
    for (size_t i = 0; i < COUNT_OF(hoard) && has_fault("fault-hoards"); i++)
        request(&hoard[i].bytes, &hoard[i].size, &max_records);
    static _Alignas(8) uint8_t foreign[4096];
    if (has_fault("fault-foreign-buffer"))
        filling = (struct buffer){foreign, RECORD_BYTES};
    return CUPTI_OK;
}

cupti_result cuptiActivityEnable(uint32_t kind) {
    if (kind >= MAX_IDS)
        return CUPTI_INVALID_PARAMETER;
    kinds[kind] = true;
    return CUPTI_OK;
}

cupti_result cuptiActivityDisable(uint32_t kind) {
    if (kind >= MAX_IDS)
        return CUPTI_INVALID_PARAMETER;
    kinds[kind] = false;
    return CUPTI_OK;
}

cupti_result cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, void **record) {
    uint8_t *next = *record ? (uint8_t *)*record + RECORD_BYTES : buffer;
    if (next >= buffer + used)
        return CUPTI_NO_MORE_RECORDS;
    *record = next;
    return CUPTI_OK;
}

cupti_result cuptiActivityGetNumDroppedRecords(cu_context context, uint32_t stream, size_t *count) {
    (void)context, (void)stream;
    *count = atomic_exchange(&dropped, 0);
    return CUPTI_OK;
}

cupti_result cuptiActivityFlushAll(uint32_t flags) {
    (void)flags;
    pthread_mutex_lock(&lock);
    hand_back();
    pthread_mutex_unlock(&lock);
    return CUPTI_OK;
}

/* The agent has subscribed in the old way, which the later calls do not mix with. */
cupti_result cuptiSubscribe_v2(cupti_subscriber *handle, cupti_callback *callback, void *user,
                               void *names) {
    (void)handle, (void)callback, (void)user, (void)names;
    return CUPTI_TAKEN;
}

cupti_result cuptiActivityRegisterCallbacks_v2(cupti_subscriber handle, void *request,
                                               void *give_back) {
    (void)handle, (void)request, (void)give_back;
    return CUPTI_TAKEN;
}

cupti_result cuptiActivityEnable_v2(cupti_subscriber handle, uint32_t kind, void *config) {
    (void)handle, (void)kind, (void)config;
    return CUPTI_TAKEN;
}
