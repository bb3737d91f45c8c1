#include "fakes/driver/driver.h"

#include "base/vec.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_GPUS = 4,
    DEFAULT_STACK_BYTES = 1024,
    MAX_CONTEXT_DEPTH = 8,
    NOT_INITIALIZED = 3,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cu_context primaries[MAX_GPUS];
static struct CUctx_st contexts[MAX_STREAMS];
static unsigned context_count;
static _Atomic bool has_started;
static _Thread_local cu_context context_stack[MAX_CONTEXT_DEPTH];
static _Thread_local unsigned context_depth;

static int gpu_count(void) {
    return (int)fake_setting("FAKE_CUDA_GPUS", 1);
}

/* Like the real driver, it ignores a library that does not load. */
static void inject(void) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*initialize)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    if (initialize)
        initialize();
}

cu_result cuInit(unsigned flags) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)flags;
    char inner[PATH_MAX];
    snprintf(inner, sizeof inner, "%s/libcuda.so.1.1",
             fake_is_wsl() ? getenv("FAKE_CUDA_WSL") : "");
    if (fake_is_wsl() && !dlopen(inner, RTLD_NOW | RTLD_LOCAL))
        misuse(dlerror());
    pthread_once(&once, inject);
    has_started = true;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (!isdigit((unsigned char)*visible) || atoi(visible) >= gpu_count()))
        return CU_NO_DEVICE;
    if (getenv("FAKE_CUDA_INIT_SIGNAL"))
        raise((int)fake_setting("FAKE_CUDA_INIT_SIGNAL", 0));
    return gpu_count() ? (cu_result)fake_setting("FAKE_CUDA_INIT_ERROR", CU_OK) : CU_NO_DEVICE;
}

cu_result cuDriverGetVersion(int *version) {
    *version = (int)fake_setting("FAKE_CUDA_VERSION", 13000);
    return CU_OK;
}

cu_result cuGetErrorName(cu_result result, const char **name) {
    static const struct {
        cu_result result;
        const char *name;
    } names[] = {
        {CU_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE"},
        {CU_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY"},
        {CU_INVALID_IMAGE, "CUDA_ERROR_INVALID_IMAGE"},
        {CU_INVALID_CONTEXT, "CUDA_ERROR_INVALID_CONTEXT"},
        {CU_INVALID_PTX, "CUDA_ERROR_INVALID_PTX"},
        {CU_INVALID_HANDLE, "CUDA_ERROR_INVALID_HANDLE"},
        {CU_NOT_FOUND, "CUDA_ERROR_NOT_FOUND"},
        {CU_LAUNCH_FAILED, "CUDA_ERROR_LAUNCH_FAILED"},
    };
    *name = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].result == result)
            *name = names[i].name;
    return *name ? CU_OK : CU_INVALID_VALUE;
}

cu_result cuDeviceGetCount(int *count) {
    *count = gpu_count();
    return has_started ? CU_OK : NOT_INITIALIZED;
}

cu_result cuDeviceGet(cu_device *device, int ordinal) {
    *device = ordinal;
    return ordinal >= 0 && ordinal < gpu_count() && ordinal < MAX_GPUS ? CU_OK : CU_INVALID_DEVICE;
}

cu_result cuDeviceGetName(char *name, int size, cu_device device) {
    snprintf(name, size, "Fake GPU %d", device);
    return CU_OK;
}

cu_result cuDeviceGetUuid(void *uuid, cu_device device) {
    memset(uuid, 0xf0 + device, 16);
    return CU_OK;
}

cu_result cuDeviceGetUuid_v2(void *uuid, cu_device device) {
    return cuDeviceGetUuid(uuid, device);
}

unsigned fake_cuda_sm(cu_device device) {
    const char *list = getenv("FAKE_CUDA_SM");
    while (list && device-- > 0 && strchr(list, ','))
        list = strchr(list, ',') + 1;
    return list ? atoi(list) : 90;
}

cu_result cuDeviceGetAttribute(int *value, int attribute, cu_device device) {
    int sm = (int)fake_cuda_sm(device);
    const int values[][2] = {
        {CU_DEVICE_SM_THREADS, 2048},
        {CU_DEVICE_SM_SHARED, 233472},
        {CU_DEVICE_MAJOR, sm / 10},
        {CU_DEVICE_MINOR, sm % 10},
        {CU_DEVICE_SM_COUNT, 4},
        {CU_DEVICE_SM_CLOCK, 1500000},
        {CU_DEVICE_MEMORY_CLOCK, 2000000},
        {CU_DEVICE_MEMORY_BUS, 256},
        {CU_DEVICE_L2_BYTES, 1 << 20},
        {CU_DEVICE_MOST_SHARED, 227 << 10},
        {CU_DEVICE_HAS_WATCHDOG, fake_is_wsl()},
        {CU_DEVICE_SHARES_MANAGED, !fake_is_wsl()},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (values[i][0] == attribute) {
            *value = values[i][1];
            return CU_OK;
        }
    }
    return CU_INVALID_VALUE;
}

cu_result cuDeviceTotalMem_v2(size_t *bytes, cu_device device) {
    (void)device;
    *bytes = memory_total();
    return CU_OK;
}

cu_context current_context(void) {
    return context_stack[context_depth];
}

static cu_result retain(cu_context *context, cu_device device) {
    pthread_mutex_lock(&lock);
    bool is_new = !primaries[device];
    if (is_new) {
        primaries[device] = &contexts[context_count++];
        *primaries[device] =
            (struct CUctx_st){context_count, device, stream_new(primaries[device], true)};
    }
    *context = primaries[device];
    pthread_mutex_unlock(&lock);
    if (is_new) {
        cuCtxPushCurrent_v2(*context);
        announce_resource(CUPTI_CONTEXT_CREATED, NULL);
        cuCtxPopCurrent_v2(NULL);
    }
    return CU_OK;
}

cu_result cuDevicePrimaryCtxRetain(cu_context *context, cu_device device) {
    return TRACED(NULL, retain(context, device));
}

static cu_result destroy(cu_context context) {
    announce_resource(CUPTI_CONTEXT_ENDING, NULL);
    streams_wait_for_all();
    memory_release_context(context);
    primaries[context->device] = NULL;
    context->has_ended = true;
    return cuCtxSetCurrent(NULL);
}

cu_result cuCtxDestroy_v2(cu_context context) {
    return TRACED(&context, destroy(context));
}

cu_result cuDevicePrimaryCtxReset_v2(cu_device device) {
    return TRACED(&device, destroy(primaries[device]));
}

/* Only for a context that has other holders. */
cu_result cuDevicePrimaryCtxRelease_v2(cu_device device) {
    return TRACED(&device, CU_OK);
}

cu_result cuDevicePrimaryCtxGetState(cu_device device, unsigned *flags, int *is_active) {
    *flags = 0;
    *is_active = primaries[device] != NULL;
    return CU_OK;
}

static cu_result launch_per_thread(cu_function function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, cu_stream stream,
                                   void **arguments, void **extra) {
    return cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                          stream ? stream : CU_PER_THREAD_STREAM, arguments, extra);
}

/* The library binds its own symbols, so these are not those that a preloaded one exports. */
cu_result cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                              int *outcome) {
    (void)version, (void)outcome;
    *function = NULL;
    if (!strcmp(name, "cuGetProcAddress"))
        *function = (void *)cuGetProcAddress_v2;
    if (!strcmp(name, "cuMemAlloc"))
        *function = (void *)cuMemAlloc_v2;
    if (!strcmp(name, "cuLaunchKernel"))
        *function = flags ? (void *)launch_per_thread : (void *)cuLaunchKernel;
    return *function ? CU_OK : CU_NOT_FOUND;
}

cu_result cuCtxGetCurrent(cu_context *context) {
    *context = current_context();
    return CU_OK;
}

cu_result cuCtxSetCurrent(cu_context context) {
    context_stack[context_depth] = context;
    return CU_OK;
}

cu_result cuCtxPushCurrent_v2(cu_context context) {
    if (!context || context_depth + 1 == MAX_CONTEXT_DEPTH)
        return CU_INVALID_CONTEXT;
    context_stack[++context_depth] = context;
    return CU_OK;
}

cu_result cuCtxPopCurrent_v2(cu_context *context) {
    if (!context_depth)
        return CU_INVALID_CONTEXT;
    if (context)
        *context = current_context();
    context_depth--;
    return CU_OK;
}

cu_result cuCtxGetDevice(cu_device *device) {
    if (!current_context())
        return CU_INVALID_CONTEXT;
    *device = current_context()->device;
    return CU_OK;
}

static _Atomic size_t stack_limit = DEFAULT_STACK_BYTES;

cu_result cuCtxGetLimit(size_t *value, int limit) {
    *value = stack_limit;
    return limit == CU_STACK_LIMIT ? CU_OK : CU_INVALID_VALUE;
}

cu_result cuCtxSetLimit(int limit, size_t value) {
    if (limit != CU_STACK_LIMIT || value > (size_t)fake_setting("FAKE_CUDA_MOST_STACK", 512 << 10))
        return CU_OUT_OF_MEMORY;
    stack_limit = value;
    return CU_OK;
}

cu_result cuProfilerStart(void) {
    return TRACED(NULL, CU_OK);
}

cu_result cuProfilerStop(void) {
    return TRACED(NULL, CU_OK);
}
