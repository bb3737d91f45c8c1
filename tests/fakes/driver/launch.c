#include "fakes/driver/driver.h"

#include "base/clock.h"
#include "base/files.h"
#include "support/cubins.h"
#include "support/interpreter.h"

#include <string.h>

/* Laid out here, apart from cuprobe's declarations, as NVIDIA's generated headers have them. */
struct launch_parameters {
    cu_function function;
    unsigned grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes;
    cu_stream stream;
    void **arguments, **extra;
};

struct launch_ex_parameters {
    const struct launch_config *config;
    cu_function function;
    void **arguments, **extra;
};

#define WATCHDOG_NS (2 * NS_PER_SECOND)
enum {
    COPY_SLOWDOWN = 10
};

static _Thread_local uint64_t next_time_ns;
static _Atomic uint64_t programs_time_ns; /* of its latest launch */

void fake_cuda_next_launch_takes(uint64_t ns) {
    programs_time_ns = next_time_ns = ns;
}

static void run_cubin(struct work *work) {
    const struct cubin_kernel *kernel = &work->launch.function->code;
    struct interpreted_launch launch = {.code = kernel->code,
                                        .code_size = kernel->code_size,
                                        .registers = kernel->registers,
                                        .parameters = work->launch.parameters};
    struct error error;
    memcpy(launch.grid, work->launch.config.grid, sizeof launch.grid);
    memcpy(launch.block, work->launch.config.block, sizeof launch.block);
    if (interpret(&launch, &error))
        return;
    if (!starts_with(error.message, INTERPRETER_TRAPPED))
        misuse(error.message);
    work->context->fault = CU_LAUNCH_FAILED;
}

static void report_launch(const struct work *work) {
    const struct launch_config *config = &work->launch.config;
    struct cupti_kernel record = {
        .kind = CUPTI_KIND_KERNEL,
        .registers = work->launch.function->code.registers,
        .start = work->start_ns,
        .end = work->start_ns + work->time_ns,
        .device = work->context->device,
        .context = work->context->id,
        .stream = work->stream_id,
        .dynamic_shared = config->shared_bytes,
        .correlation = work->correlation,
        .name = work->launch.function->name,
        .graph_node = work->graph_node,
        .graph = work->graph,
    };
    memcpy(record.grid, config->grid, sizeof record.grid);
    memcpy(record.block, config->block, sizeof record.block);
    announce_activity(&record, sizeof record);
}

void launch_copy_arguments(struct work *work, void **arguments, void **extra) {
    cu_function function = work->launch.function;
    const struct native *native = function->native;
    const struct parameter *each = native ? native->parameters : function->code.parameters.items;
    size_t count = native ? native->parameter_count : function->code.parameters.count;
    /* The test program gives the buffer first. */
    const char *packed = extra ? extra[1] : NULL;
    for (size_t i = 0; i < count; i++)
        memcpy(work->launch.parameters + each[i].offset,
               packed ? packed + each[i].offset : arguments[i], each[i].size);
}

static bool can_launch(cu_function function, const struct launch_config *config) {
    uint64_t threads = (uint64_t)config->block[0] * config->block[1] * config->block[2];
    return threads && config->grid[0] && config->grid[1] && config->grid[2] &&
           threads <= (uint64_t)function->attributes[CU_FUNCTION_MAX_THREADS] &&
           config->shared_bytes <= (unsigned)function->attributes[CU_FUNCTION_MAX_DYNAMIC_SHARED];
}

static void time_out(struct work *work) {
    work->context->fault = CU_LAUNCH_TIMEOUT;
}

/* Under WSL, the agent's launches take their time too. */
static void apply_watchdog(struct work *work) {
    cu_function function = work->launch.function;
    if (function->native || !programs_time_ns || programs_time_ns == FAKE_FOREVER)
        return;
    bool is_original = function->code.registers == TEST_REGISTERS &&
                       function->code.stack_bytes == TEST_STACK_BYTES;
    work->time_ns = programs_time_ns * (is_original ? 1 : COPY_SLOWDOWN);
    if (work->time_ns > WATCHDOG_NS)
        work->run = time_out;
}

/* `wanted` is the function that the callback left; `original` the one that the program gave. */
static cu_result launch(cu_function original, const struct launch_ex_parameters *wanted,
                        uint64_t time_ns) {
    cu_function function = fake_setting("FAKE_CUDA_IGNORES_SWAP", 0) ? original : wanted->function;
    if (function != original && stream_is_capturing(wanted->config->stream))
        misuse("a launch into a capturing stream was swapped");
    function = function_in_context(function);
    if (function->module->unloaded || function->module->context != current_context())
        return CU_INVALID_HANDLE;
    if (!can_launch(function, wanted->config))
        return CU_INVALID_VALUE;
    if (function->native && !function->native->parameter_count && wanted->extra)
        return CU_INVALID_VALUE;
    struct work work = {.run = function->native       ? function->native->run
                               : function->ptx.module ? run_ptx
                                                      : run_cubin,
                        .report = report_launch,
                        .time_ns = time_ns,
                        .skips_sleep = function->native,
                        .launch = {.function = function, .config = *wanted->config}};
    launch_copy_arguments(&work, wanted->arguments, wanted->extra);
    if (fake_is_wsl()) {
        memory_check_attachment(work.launch.parameters, wanted->config->stream);
        apply_watchdog(&work);
    }
    if (fake_setting("FAKE_CUDA_LAUNCH_WAITS", 0))
        stream_wait(wanted->config->stream);
    stream_lag(wanted->config->stream, fake_setting("FAKE_CUDA_LAUNCH_NS", 0));
    return stream_submit(wanted->config->stream, &work);
}

/* Takes the time before the callback, whose own launches must not get it. */
static uint64_t enter_launch(const char *call, void *parameters, cu_function function) {
    uint64_t time_ns = next_time_ns ? next_time_ns : 1000;
    next_time_ns = 0;
    call_enter(call, parameters, function->name);
    return time_ns;
}

cu_result cuLaunchKernel(cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                         unsigned block_x, unsigned block_y, unsigned block_z,
                         unsigned shared_bytes, cu_stream stream, void **arguments, void **extra) {
    struct launch_parameters seen = {function, grid_x,       grid_y, grid_z,    block_x, block_y,
                                     block_z,  shared_bytes, stream, arguments, extra};
    struct launch_config config = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, .stream = stream};
    uint64_t time_ns = enter_launch(__func__, &seen, function);
    struct launch_ex_parameters wanted = {&config, seen.function, seen.arguments, seen.extra};
    return call_exit(launch(function, &wanted, time_ns));
}

cu_result cuLaunchKernelEx(const struct launch_config *config, cu_function function,
                           void **arguments, void **extra) {
    struct launch_ex_parameters seen = {config, function, arguments, extra};
    uint64_t time_ns = enter_launch(__func__, &seen, function);
    return call_exit(launch(function, &seen, time_ns));
}
