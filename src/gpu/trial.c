#include "gpu/trial.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/vec.h"
#include "cuda/profiler.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For machines that take longer, and for tests. */
#define SETTING_LIMIT "CUPROBE_PROBE_SECONDS"

enum {
    DEFAULT_LIMIT_SECONDS = 30,
    GREETING = 0x600d,
};

extern const char greet_ptx[];

struct request {
    int ordinal;
    const char *cupti;
    bool ask_for_counters;
};

struct bench {
    struct driver driver;
    struct cupti cupti;
    cu_device device;
    cu_context context;
};

/* Its libraries take as long to load as a context takes to make, so a thread does that meanwhile.
 */
struct profiler_loading {
    const char *path;
    pthread_t thread;
    bool has_thread, is_open;
    struct profiler profiler;
    struct error error;
};

static unsigned limit_seconds(void) {
    const char *text = getenv(SETTING_LIMIT);
    unsigned seconds = text ? strtoul(text, NULL, 10) : 0;
    return seconds ? seconds : DEFAULT_LIMIT_SECONDS;
}

/* A trial counts as failed from its start, so that a crash or a hang leaves the truth behind. */
static uint64_t begin(struct trial *trial) {
    trial->state = TRIAL_FAILED;
    return clock_now_ns();
}

static bool end(struct trial *trial, uint64_t start_ns, bool passed) {
    trial->time_ns += clock_now_ns() - start_ns;
    if (passed)
        trial->state = TRIAL_PASSED;
    return passed;
}

static bool note(struct trial *trial, int code, const char *call) {
    trial->code = code;
    snprintf(trial->call, sizeof trial->call, "%s", call);
    return code == 0;
}

static bool driver_gave(const struct driver *driver, struct trial *trial, cu_result result,
                        const char *call) {
    return note(trial, result, call) || driver_check(driver, result, call, &trial->why);
}

static bool cupti_gave(const struct cupti *cupti, struct trial *trial, cupti_result result,
                       const char *call) {
    return note(trial, result, call) || cupti_check(cupti, result, call, &trial->why);
}

#define DRIVER_STEP(driver, trial, call, ...)                                                      \
    driver_gave((driver), (trial), (driver)->call(__VA_ARGS__), #call)
#define CUPTI_STEP(bench, library, trial, call, ...)                                               \
    cupti_gave(&(bench)->cupti, (trial), (library)->call(__VA_ARGS__), #call)

/* Gives the reason of a child that died to the trial that it was making. */
static void blame(struct trial *trial, const struct error *death) {
    if (trial->state == TRIAL_FAILED && !trial->why.message[0])
        trial->why = *death;
}

static bool start_driver(const void *all_gpus, void *output, struct error *error) {
    (void)error;
    struct driver_trial *result = output;
    struct trial *trial = &result->start;
    struct driver driver = {0};
    uint64_t start_ns = begin(trial);
    if (*(const bool *)all_gpus)
        unsetenv("CUDA_VISIBLE_DEVICES");
    /* A library too old to have every call still has the first two, and they say most. */
    bool is_whole = driver_open(&driver, &trial->why);
    if (driver.cuDriverGetVersion && driver.cuDriverGetVersion(&result->cuda_version) != CU_OK)
        result->cuda_version = 0;
    end(trial, start_ns,
        driver.cuInit && DRIVER_STEP(&driver, trial, cuInit, 0) && is_whole &&
            devices_describe(&driver, &result->gpus, &trial->why));
    return true;
}

void trial_of_driver(bool all_gpus, struct driver_trial *result) {
    struct error death;
    memset(result, 0, sizeof *result);
    if (child_run("starting the driver", start_driver, &all_gpus, result, sizeof *result,
                  limit_seconds(), &death))
        return;
    result->start.state = TRIAL_FAILED;
    blame(&result->start, &death);
}

static bool launch(struct bench *bench, int ordinal, struct trial *trial) {
    const struct driver *driver = &bench->driver;
    cu_module module;
    cu_function function;
    cu_address answer;
    uint32_t word = GREETING, echo = 0;
    void *arguments[] = {&answer, &word};
    return DRIVER_STEP(driver, trial, cuInit, 0) &&
           DRIVER_STEP(driver, trial, cuDeviceGet, &bench->device, ordinal) &&
           DRIVER_STEP(driver, trial, cuDevicePrimaryCtxRetain, &bench->context, bench->device) &&
           DRIVER_STEP(driver, trial, cuCtxSetCurrent, bench->context) &&
           DRIVER_STEP(driver, trial, cuModuleLoadData, &module, greet_ptx) &&
           DRIVER_STEP(driver, trial, cuModuleGetFunction, &function, module, "greet") &&
           DRIVER_STEP(driver, trial, cuMemAlloc, &answer, sizeof word) &&
           DRIVER_STEP(driver, trial, cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, NULL,
                       arguments, NULL) &&
           DRIVER_STEP(driver, trial, cuMemcpyDtoH, &echo, answer, sizeof echo) &&
           (echo == word || FAIL(&trial->why, "a kernel ran, and its result was wrong"));
}

/* CUPTI's buffer callbacks take no argument of ours. */
static const struct cupti *tracing;
static atomic_uint timed_kernels;

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records) {
    enum {
        BUFFERS = 8
    };
    static alignas(8) uint8_t buffers[BUFFERS][64 << 10];
    static atomic_uint lent;
    *buffer = buffers[lent++ % BUFFERS];
    *size = sizeof buffers[0];
    *max_records = 0;
}

static void read_buffer(cu_context context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t used) {
    (void)context, (void)stream, (void)size;
    for (void *record = NULL;
         used && tracing->cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_OK;) {
        const struct cupti_kernel *kernel = record;
        timed_kernels +=
            kernel->kind == CUPTI_KIND_KERNEL && kernel->start && kernel->end > kernel->start;
    }
}

static bool start_tracing(struct bench *bench, const char *path, struct trial *trial) {
    cupti_subscriber subscriber;
    tracing = &bench->cupti;
    return cupti_open(&bench->cupti, path, &trial->why) &&
           CUPTI_STEP(bench, tracing, trial, cuptiSubscribe, &subscriber, cupti_ignore, NULL) &&
           CUPTI_STEP(bench, tracing, trial, cuptiActivityRegisterCallbacks, lend_buffer,
                      read_buffer) &&
           CUPTI_STEP(bench, tracing, trial, cuptiActivityEnable, CUPTI_KIND_KERNEL);
}

static bool finish_tracing(struct bench *bench, struct trial *trial) {
    bench->driver.cuCtxSynchronize();
    if (!CUPTI_STEP(bench, tracing, trial, cuptiActivityFlushAll, CUPTI_FLUSH_FORCED))
        return false;
    return timed_kernels || FAIL(&trial->why, "a kernel ran, and CUPTI gave no time for it");
}

static bool is_supported(struct bench *bench, const struct profiler *profiler,
                         struct trial *trial) {
    struct profiler_support support = {END_OF(struct profiler_support, interface),
                                       .device = bench->device};
    /* An older CUPTI refuses the longer struct. The calls that follow then decide. */
    if (!profiler->cuptiProfilerDeviceSupported ||
        profiler->cuptiProfilerDeviceSupported(&support) != CUPTI_OK)
        return true;
    const struct {
        uint32_t level;
        const char *where;
    } limits[] = {
        {support.wsl, "under this WSL and driver"},
        {support.architecture, "on this GPU's architecture"},
        {support.sli, "with SLI"},
        {support.virtual_gpu, "on this virtual GPU"},
        {support.confidential, "with confidential computing"},
        {support.mining, "on mining cards"},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (limits[i].level != PROFILER_UNSUPPORTED && limits[i].level != PROFILER_DISABLED)
            continue;
        note(trial, i ? CUPTI_NOT_SUPPORTED : CUPTI_NOT_ON_THIS_WSL,
             "cuptiProfilerDeviceSupported");
        return FAIL(&trial->why, "CUPTI reads no counters %s", limits[i].where);
    }
    return true;
}

/* The first call only gives the size; the second reserves the counters for a moment. */
static bool list_counters(struct bench *bench, const struct profiler *profiler,
                          struct trial *trial) {
    struct profiler_availability counters = {sizeof counters, .context = bench->context};
    if (!CUPTI_STEP(bench, profiler, trial, cuptiProfilerGetCounterAvailability, &counters))
        return false;
    counters.image = calloc(counters.image_size + 1, 1);
    bool listed = counters.image ? CUPTI_STEP(bench, profiler, trial,
                                              cuptiProfilerGetCounterAvailability, &counters)
                                 : FAIL_NO_MEMORY(&trial->why);
    free(counters.image);
    return listed;
}

static void *load_profiler(void *argument) {
    struct profiler_loading *loading = argument;
    loading->is_open = profiler_open(&loading->profiler, loading->path, &loading->error);
    return NULL;
}

static bool ask_for_counters(struct bench *bench, struct profiler_loading *loading,
                             struct trial *trial) {
    const struct profiler *profiler = &loading->profiler;
    struct profiler_start start = {.size = sizeof start};
    struct profiler_enable enable = {sizeof enable, .context = bench->context};
    if (loading->has_thread)
        pthread_join(loading->thread, NULL);
    else
        load_profiler(loading);
    if (!loading->is_open) {
        *trial = (struct trial){TRIAL_NOT_MADE, .why = loading->error};
        return false;
    }
    bench->cupti.cuptiActivityDisable(CUPTI_KIND_KERNEL);
    return CUPTI_STEP(bench, profiler, trial, cuptiProfilerInitialize, &start) &&
           is_supported(bench, profiler, trial) && list_counters(bench, profiler, trial) &&
           (!profiler->cuptiRangeProfilerEnable ||
            CUPTI_STEP(bench, profiler, trial, cuptiRangeProfilerEnable, &enable));
}

static bool try_gpu(const void *input, void *output, struct error *error) {
    const struct request *request = input;
    struct gpu_trial *result = output;
    struct bench bench;
    static struct profiler_loading loading; /* its thread may outlast this function */
    if (!driver_open(&bench.driver, error))
        return false;
    if (request->cupti) {
        uint64_t start_ns = begin(&result->trace);
        bool started = start_tracing(&bench, request->cupti, &result->trace);
        end(&result->trace, start_ns, false);
        if (!started)
            return true;
    }
    loading.path = request->cupti;
    loading.has_thread = request->cupti && request->ask_for_counters &&
                         !pthread_create(&loading.thread, NULL, load_profiler, &loading);
    uint64_t start_ns = begin(&result->launch);
    if (!end(&result->launch, start_ns, launch(&bench, request->ordinal, &result->launch)) ||
        !request->cupti)
        return true;
    start_ns = clock_now_ns();
    end(&result->trace, start_ns, finish_tracing(&bench, &result->trace));
    if (request->ask_for_counters) {
        start_ns = begin(&result->counters);
        end(&result->counters, start_ns, ask_for_counters(&bench, &loading, &result->counters));
    }
    return true;
}

static void try_gpu_in_child(const struct request *request, struct gpu_trial *result) {
    struct error death;
    memset(result, 0, sizeof *result);
    if (child_run("the trial", try_gpu, request, result, sizeof *result, limit_seconds(), &death))
        return;
    if (result->launch.state == TRIAL_NOT_MADE)
        result->launch.state = TRIAL_FAILED;
    blame(&result->launch, &death);
    blame(&result->trace, &death);
    blame(&result->counters, &death);
}

void trial_of_gpu(int ordinal, const char *cupti, bool ask_for_counters, struct gpu_trial *result) {
    try_gpu_in_child(&(struct request){ordinal, cupti, ask_for_counters}, result);
    if (!cupti || result->launch.state == TRIAL_PASSED)
        return;
    struct gpu_trial alone;
    try_gpu_in_child(&(struct request){ordinal}, &alone);
    if (alone.launch.state != TRIAL_PASSED)
        result->trace = (struct trial){0};
    else if (!result->trace.why.message[0])
        error_format(&result->trace.why, "with CUPTI loaded, %s", result->launch.why.message);
    result->launch = alone.launch;
}
