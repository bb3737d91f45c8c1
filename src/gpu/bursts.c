#include "gpu/bursts.h"

#include "base/debug.h"

#include <stdio.h>
#include <sys/param.h>

#define BURST_SECONDS 1e-3
#define LEAST_MISS_COST 1.2 /* against a hit; with less, no edge can be seen */
#define MOSTLY_HELD 0.4     /* shares of reads that miss */
#define MOSTLY_MISSED 0.6

enum {
    MOST_BURSTS = 12,
    FULL_BURSTS = 4, /* of about the wanted length */
    REREAD_L2_MULTIPLE = 16,
    L2_STEPS = 32,
    FITTING_STEPS = 4,
    MAX_GROWTH = 16, /* of one burst over the one before */
    MAX_ITERATIONS = 1 << 20,
    LEAST_L2_MULTIPLE = 16, /* of data that may be called DRAM's */
};

struct launch {
    cu_function function;
    unsigned blocks;
    uint32_t tiles, iterations;
    uint64_t copy_step;
    bool single_pass; /* more iterations would find the data in L2 */
};

static bool outgrows_l2(const struct rig *rig, struct error *error) {
    return rig->data_bytes / LEAST_L2_MULTIPLE >= rig->device.l2_bytes ||
           FAIL(error, "too little memory is free to get past L2");
}

static bool plan_pass(const struct rig *rig, const struct variant *variant, size_t tile_bytes,
                      struct launch *launch, struct error *error) {
    launch->single_pass = true;
    launch->copy_step = variant->form == FORM_COPY ? rig->data_bytes / 2 : 0;
    launch->tiles = (rig->data_bytes - launch->copy_step) / tile_bytes;
    if (variant->reach == REACH_ALL_BY_BLOCKS || launch->blocks > launch->tiles)
        launch->blocks = launch->tiles;
    launch->iterations = launch->tiles / launch->blocks;
    return outgrows_l2(rig, error);
}

static bool plan_launch(const struct rig *rig, const struct variant *variant, struct launch *launch,
                        struct error *error) {
    int resident = 0;
    if (!CU_TRY(&rig->driver, error, cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident,
                launch->function, VARIANT_THREADS, 0))
        return false;
    launch->blocks = resident * rig->device.sm_count;
    if (!launch->blocks)
        return FAIL(error, "the kernel does not fit on an SM");
    if (variant->reach == REACH_ONE_TILE)
        return true;
    size_t tile_bytes = (size_t)variant->loads * VARIANT_THREADS * 16;
    if (variant->reach == REACH_ALL_BY_LOOP || variant->reach == REACH_ALL_BY_BLOCKS)
        return plan_pass(rig, variant, tile_bytes, launch, error);
    size_t bytes = rig->device.l2_bytes / (variant->reach == REACH_EIGHTH_OF_L2 ? 8 : 4);
    launch->tiles = bytes / tile_bytes;
    return (launch->tiles && bytes <= rig->data_bytes) ||
           FAIL(error, "there is no room for that share of L2");
}

static bool enqueue_kernel(const struct rig *rig, void *job, struct error *error) {
    struct launch *launch = job;
    cu_address data = rig->data, readings = rig->readings, sink = 0;
    void *arguments[] = {&data,          &readings,          &sink, &launch->copy_step,
                         &launch->tiles, &launch->iterations};
    return CU_TRY(&rig->driver, error, cuLaunchKernel, launch->function, launch->blocks, 1, 1,
                  VARIANT_THREADS, 1, 1, 0, rig->stream, arguments, NULL);
}

/* Grows from 1 by bounded steps, so that even a slow GPU stays far from a display's watchdog. */
static uint32_t next_iterations(uint32_t iterations, double seconds) {
    double growth = BURST_SECONDS / seconds;
    double next = iterations * (growth < MAX_GROWTH ? growth : MAX_GROWTH);
    return next < MAX_ITERATIONS ? (uint32_t)next + 1 : MAX_ITERATIONS;
}

static void keep_faster(struct roof *best, double work, struct timing timing, const char *method) {
    if (work / timing.seconds <= best->per_second)
        return;
    *best = (struct roof){.per_second = work / timing.seconds, .sm_clock_khz = timing.sm_clock_khz};
    snprintf(best->method, sizeof best->method, "%s", method);
}

bool bursts_of_kernel(const struct rig *rig, const struct variant *variant, cu_function function,
                      struct roof *best, struct error *error) {
    struct launch launch = {.function = function, .tiles = 1, .iterations = 1};
    *best = (struct roof){0};
    if (!plan_launch(rig, variant, &launch, error))
        return false;
    double iteration_work =
        (double)launch.blocks * VARIANT_THREADS * variant_loop_length(variant) * variant->work;
    for (int i = 0, full = 0; i < MOST_BURSTS && full < FULL_BURSTS; i++) {
        struct timing timing;
        if (!rig_time(rig, enqueue_kernel, &launch, &timing, error))
            return false;
        keep_faster(best, iteration_work * launch.iterations, timing, variant->method);
        full += launch.single_pass || timing.seconds > BURST_SECONDS / 2;
        if (!launch.single_pass)
            launch.iterations = next_iterations(launch.iterations, timing.seconds);
    }
    return true;
}

/* With one block for each SM, the time follows the latency, which differs more than the rate. */
static double seconds_to_reread(const struct rig *rig, const struct variant *variant,
                                cu_function function, size_t bytes) {
    size_t tile_bytes = (size_t)variant->loads * VARIANT_THREADS * 16;
    /* An odd number of tiles keeps a block from meeting only its own again. */
    struct launch launch = {function, rig->device.sm_count, bytes / tile_bytes | 1};
    launch.iterations =
        REREAD_L2_MULTIPLE * (rig->device.l2_bytes / tile_bytes) / launch.blocks + 1;
    struct timing timing = {0};
    struct error ignored;
    for (int i = 0; i < 2; i++)
        if (!rig_time(rig, enqueue_kernel, &launch, &timing, &ignored))
            return 0;
    debug("%zu KiB are read again in %.0f us", bytes >> 10, timing.seconds * 1e6);
    return timing.seconds;
}

/* The share can stay near a half for a tenth of L2, so where it first gets there is luck. */
double bursts_steps_held(const double *missed, size_t count) {
    double steps = 0;
    for (size_t i = 0; i < count; i++)
        steps += MAX(0, MIN((MOSTLY_MISSED - missed[i]) / (MOSTLY_MISSED - MOSTLY_HELD), 1));
    return steps;
}

uint64_t bursts_find_usable_l2(const struct rig *rig, const struct variant *variant,
                               cu_function function) {
    size_t step = rig->device.l2_bytes / L2_STEPS;
    struct error ignored;
    if (!outgrows_l2(rig, &ignored))
        return 0;
    double hit = seconds_to_reread(rig, variant, function, FITTING_STEPS * step),
           miss = seconds_to_reread(rig, variant, function, (size_t)rig->device.l2_bytes * 4);
    if (!hit || miss < LEAST_MISS_COST * hit)
        return 0;
    double missed[L2_STEPS] = {0};
    for (size_t i = FITTING_STEPS; i < L2_STEPS; i++)
        missed[i] =
            (seconds_to_reread(rig, variant, function, i * step + step / 2) - hit) / (miss - hit);
    return (uint64_t)(bursts_steps_held(missed, L2_STEPS) * step);
}

static bool enqueue_copy(const struct rig *rig, void *job, struct error *error) {
    (void)job;
    size_t half = rig->data_bytes / 2;
    return CU_TRY(&rig->driver, error, cuMemcpyDtoDAsync, rig->data + half, rig->data, half,
                  rig->stream);
}

bool bursts_of_driver_copy(const struct rig *rig, struct roof *best, struct error *error) {
    *best = (struct roof){0};
    if (!outgrows_l2(rig, error))
        return false;
    for (int i = 0; i < FULL_BURSTS; i++) {
        struct timing timing;
        if (!rig_time(rig, enqueue_copy, NULL, &timing, error))
            return false;
        keep_faster(best, (double)rig->data_bytes, timing, "cuMemcpyDtoD");
    }
    return true;
}
