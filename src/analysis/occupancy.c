#include "analysis/occupancy.h"

#include "analysis/timing.h"
#include "base/device.h"

#include <math.h>

enum {
    MAX_BLOCK_THREADS = 1024,
    MAX_THREAD_REGISTERS = 256,
    SM_REGISTERS = 65536,
    REGISTER_GRAIN = 256, /* a warp gets a multiple of this */
    KIB = 1024,
};

static const struct multiprocessor {
    int architecture, warps, blocks, shared_kib;
    int partitions; /* each has an equal part of the registers, and holds whole warps */
} multiprocessors[] = {
    {50, 64, 32, 64, 4},   {52, 64, 32, 96, 4},   {53, 64, 32, 64, 4},   {60, 64, 32, 64, 2},
    {61, 64, 32, 96, 4},   {62, 64, 32, 64, 4},   {70, 64, 32, 96, 4},   {72, 64, 32, 96, 4},
    {75, 32, 16, 64, 4},   {80, 64, 32, 164, 4},  {86, 48, 16, 100, 4},  {87, 48, 16, 164, 4},
    {88, 48, 16, 100, 4},  {89, 48, 24, 100, 4},  {90, 64, 32, 228, 4},  {100, 64, 32, 228, 4},
    {101, 48, 24, 228, 4}, {103, 64, 32, 228, 4}, {110, 48, 24, 228, 4}, {120, 48, 24, 100, 4},
    {121, 48, 24, 100, 4},
};

const char *occupancy_limit_name(enum occupancy_limit limit) {
    static const char *const names[LIMIT_COUNT + 1] = {"warps", "blocks", "registers",
                                                       "shared_memory", NULL};
    return names[limit];
}

double shape_volume(const int64_t xyz[3]) {
    return as_real(xyz[0]) * as_real(xyz[1]) * as_real(xyz[2]);
}

static const struct multiprocessor *multiprocessor_of(const struct report_device *device) {
    for (size_t i = 0; device && i < COUNT_OF(multiprocessors); i++)
        if (device->major == multiprocessors[i].architecture / 10 &&
            device->minor == multiprocessors[i].architecture % 10)
            return &multiprocessors[i];
    return NULL;
}

static int64_t round_up(int64_t amount, int64_t grain) {
    return (amount + grain - 1) / grain * grain;
}

static int64_t blocks_by_registers(const struct multiprocessor *sm, int64_t per_warp,
                                   int64_t warps) {
    return per_warp ? SM_REGISTERS / sm->partitions / per_warp * sm->partitions / warps : UNKNOWN;
}

/* From Ampere on, the driver keeps 1 KiB of each block's shared memory for itself. */
static void fit_shared_memory(const struct multiprocessor *sm, int64_t bytes,
                              struct occupancy *fit) {
    fit->drivers_shared = sm->architecture >= 80 ? KIB : 0;
    fit->block_shared = round_up(bytes + fit->drivers_shared, sm->architecture >= 80 ? 128 : 256);
    fit->blocks_allowed[LIMIT_SHARED_MEMORY] =
        fit->block_shared ? (int64_t)sm->shared_kib * KIB / fit->block_shared : UNKNOWN;
}

static bool is_within(int64_t amount, int64_t most) {
    return amount >= 0 && amount <= most;
}

static bool can_launch(const struct multiprocessor *sm, const struct report_shape *shape) {
    double threads = shape_volume(shape->block);
    return threads >= 1 && threads <= MAX_BLOCK_THREADS &&
           is_within(shape->registers, MAX_THREAD_REGISTERS) &&
           is_within(shape->static_shared, (int64_t)sm->shared_kib * KIB) &&
           is_within(shape->dynamic_shared, (int64_t)sm->shared_kib * KIB);
}

struct occupancy occupancy_of(const struct report_shape *shape,
                              const struct report_device *device) {
    static const struct occupancy unknown = {{UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN},
                                             UNKNOWN,
                                             UNKNOWN,
                                             UNKNOWN,
                                             UNKNOWN,
                                             UNKNOWN,
                                             UNKNOWN,
                                             UNKNOWN,
                                             NAN,
                                             NAN,
                                             LIMIT_COUNT};
    const struct multiprocessor *sm = multiprocessor_of(device);
    if (!sm || !shape || !can_launch(sm, shape))
        return unknown;
    int64_t warps = round_up((int64_t)shape_volume(shape->block), WARP_LANES) / WARP_LANES;
    int64_t warp_registers = round_up(shape->registers * WARP_LANES, REGISTER_GRAIN);
    struct occupancy fit = {.max_warps_per_sm = sm->warps,
                            .partitions = sm->partitions,
                            .block_registers = warps * warp_registers,
                            .limit = LIMIT_WARPS};
    int64_t *allowed = fit.blocks_allowed;
    allowed[LIMIT_WARPS] = sm->warps / warps;
    allowed[LIMIT_BLOCKS] = sm->blocks;
    allowed[LIMIT_REGISTERS] = blocks_by_registers(sm, warp_registers, warps);
    fit_shared_memory(sm, shape->static_shared + shape->dynamic_shared, &fit);
    for (enum occupancy_limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (allowed[limit] != UNKNOWN && allowed[limit] < allowed[fit.limit])
            fit.limit = limit;
    fit.blocks_per_sm = allowed[fit.limit];
    fit.warps_per_sm = fit.blocks_per_sm * warps;
    fit.share = (double)fit.warps_per_sm / sm->warps;
    fit.waves = shape_volume(shape->grid) / (fit.blocks_per_sm * as_real(device->sm_count));
    return fit.blocks_per_sm ? fit : unknown;
}
