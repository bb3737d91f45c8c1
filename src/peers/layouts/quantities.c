#include "peers/layouts/quantities.h"

#include "analysis/occupancy.h"
#include "analysis/unit_loads.h"
#include "base/device.h"
#include "text/units.h"

#include <math.h>
#include <string.h>

_Static_assert(QUANTITY_COUNT - QUANTITY_FIRST_LIMIT == LIMIT_COUNT, "each limit is a quantity");

static const double SECTOR_BYTES = 32, KHZ_IN_GHZ = 1e6;

enum {
    ATTRIBUTE_BUS_BITS = 37,
    ATTRIBUTE_FP64_RATIO = 87,
};

static needs needs_of_row(enum metric_id id) {
    const struct metric_definition *row = &metric_table[id];
    if (row->form == FORM_STORED)
        return 1U << row->pass;
    if (row->form != FORM_SUM)
        return needs_of_row(row->dividend) |
               (row->form == FORM_RATIO ? needs_of_row(row->divisor) : 0);
    needs all = 0;
    for (const struct metric_term *term = row->terms; term->weight; term++)
        all |= needs_of_row(term->metric);
    return all;
}

needs quantity_needs(int quantity) {
    enum {
        OF_PIPES = NEEDS(OCCUPANCY) | NEEDS(INSTRUCTIONS),
        OF_STALLS = NEEDS(OCCUPANCY) | NEEDS(CLOCK),
        OF_L1 = OF_PIPES | NEEDS(BANKS),
        OF_L2 = NEEDS(CACHE) | NEEDS_ROOFS,
        OF_OPCODES = NEEDS(WORK) | NEEDS(INSTRUCTIONS),
    };
    static const needs of_others[QUANTITY_COUNT] = {
        [QUANTITY_READ_COALESCING] = NEEDS(WORK),
        [QUANTITY_WRITE_COALESCING] = NEEDS(WORK),
        [QUANTITY_COMPUTE_SHARE] = NEEDS(WORK) | NEEDS_ROOFS,
        [QUANTITY_DRAM_SHARE] = NEEDS(WORK) | NEEDS_ROOFS,
        [QUANTITY_L1_SHARE] = NEEDS(WORK) | NEEDS_ROOFS,
        [QUANTITY_CYCLES] = NEEDS(OCCUPANCY),
        [QUANTITY_ACTIVE_CYCLES] = NEEDS(OCCUPANCY),
        [QUANTITY_ALL_ACTIVE_CYCLES] = NEEDS(OCCUPANCY),
        [QUANTITY_DRAM_ACTIVE_CYCLES] = NEEDS(CACHE),
        [QUANTITY_FLOAT_TENSOR_CYCLES] = NEEDS(INSTRUCTIONS),
        [QUANTITY_INT_TENSOR_CYCLES] = NEEDS(INSTRUCTIONS),
        [QUANTITY_FP32_CAPACITY] = NEEDS(OCCUPANCY),
        [QUANTITY_FP64_CAPACITY] = NEEDS(OCCUPANCY),
        [QUANTITY_RESIDENT] = NEEDS(OCCUPANCY),
        [QUANTITY_MEMORY_STALLS] = OF_STALLS,
        [QUANTITY_BARRIER_STALLS] = OF_STALLS,
        [QUANTITY_PIPE_LOAD] = OF_PIPES,
        [QUANTITY_LSU_LOAD] = OF_PIPES,
        [QUANTITY_SM_LOAD] = OF_PIPES,
        [QUANTITY_L1_LOAD] = OF_L1,
        [QUANTITY_L2_LOAD] = OF_L2,
        [QUANTITY_DRAM_LOAD] = NEEDS(CACHE),
        [QUANTITY_CACHE_LOAD] = OF_L1 | OF_L2,
        [QUANTITY_BUS_LOAD] = OF_PIPES | OF_L2,
        [QUANTITY_MEMORY_LOAD] = OF_L1 | OF_L2,
        [QUANTITY_L2_OR_LINK_LOAD] = OF_L2 | OF_OPCODES,
        [QUANTITY_LOCAL_SECTOR_READS] = OF_OPCODES,
        [QUANTITY_LOCAL_SECTOR_WRITES] = OF_OPCODES,
        [QUANTITY_HALVES_ON_TENSOR] = OF_OPCODES,
        [QUANTITY_CROSSING_READS] = NEEDS(CACHE),
        [QUANTITY_CROSSING_WRITES] = NEEDS(CACHE) | OF_OPCODES,
    };
    return quantity < METRIC_COUNT ? needs_of_row(quantity) : of_others[quantity];
}

bool quantity_needs_opcodes(int quantity) {
    return quantity >= QUANTITY_L2_OR_LINK_LOAD && quantity <= QUANTITY_CROSSING_WRITES;
}

static void read_shape(const struct report_launch *launch, double *of) {
    const struct report_shape *shape = launch->shape;
    struct occupancy occupancy = occupancy_of(shape, launch->device);
    for (int axis = 0; axis < 3; axis++) {
        of[QUANTITY_GRID_X + axis] = as_real(shape->grid[axis]);
        of[QUANTITY_BLOCK_X + axis] = as_real(shape->block[axis]);
        of[QUANTITY_CLUSTER_X + axis] = as_real(shape->cluster[axis]);
    }
    of[QUANTITY_CLUSTER_SIZE] = shape_volume(shape->cluster);
    of[QUANTITY_GRID_SIZE] = shape_volume(shape->grid);
    of[QUANTITY_BLOCK_SIZE] = shape_volume(shape->block);
    of[QUANTITY_THREADS] = of[QUANTITY_GRID_SIZE] * of[QUANTITY_BLOCK_SIZE];
    of[QUANTITY_WARPS] = of[QUANTITY_GRID_SIZE] * ceil(of[QUANTITY_BLOCK_SIZE] / WARP_LANES);
    of[QUANTITY_REGISTERS] = as_real(shape->registers);
    of[QUANTITY_STATIC_SHARED] = as_real(shape->static_shared);
    of[QUANTITY_DYNAMIC_SHARED] = as_real(shape->dynamic_shared);
    of[QUANTITY_ALLOCATED_REGISTERS] =
        floor(as_real(occupancy.block_registers) / of[QUANTITY_BLOCK_SIZE]);
    of[QUANTITY_DRIVERS_SHARED] = as_real(occupancy.drivers_shared);
    of[QUANTITY_ALL_SHARED] =
        of[QUANTITY_STATIC_SHARED] + of[QUANTITY_DYNAMIC_SHARED] + of[QUANTITY_DRIVERS_SHARED];
    of[QUANTITY_ALLOCATED_SHARED] = as_real(occupancy.block_shared);
    of[QUANTITY_PARTITIONS] = as_real(occupancy.partitions);
    of[QUANTITY_WAVES] = occupancy.waves;
    of[QUANTITY_MOST_WARPS] = as_real(occupancy.warps_per_sm);
    of[QUANTITY_MOST_SCHEDULER_WARPS] = of[QUANTITY_MOST_WARPS] / of[QUANTITY_PARTITIONS];
    of[QUANTITY_WARP_SLOTS] = as_real(occupancy.max_warps_per_sm);
    of[QUANTITY_OCCUPANCY] = occupancy.share;
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        of[QUANTITY_FIRST_LIMIT + limit] = as_real(occupancy.blocks_allowed[limit]);
}

static double attribute_of(const struct report_device *device, int attribute) {
    return device->attributes.is_known[attribute] ? (double)device->attributes.value[attribute]
                                                  : NAN;
}

/* V100, A100, H100, B200 and their kin. */
static bool is_for_data_centres(const struct report_device *device) {
    return device->major == 10 || (device->minor == 0 && device->major >= 7 && device->major <= 9);
}

static void read_device(const struct report_device *device, double *of) {
    bool has_narrow_sms = device->major == 7 || (device->major == 8 && device->minor == 0);
    of[QUANTITY_ORDINAL] = as_real(device->ordinal);
    of[QUANTITY_MAJOR] = as_real(device->major);
    of[QUANTITY_MINOR] = as_real(device->minor);
    of[QUANTITY_SM_COUNT] = as_real(device->sm_count);
    of[QUANTITY_SM_CLOCK] = as_real(device->sm_clock_khz);
    of[QUANTITY_MEMORY_CLOCK] = as_real(device->memory_clock_khz);
    of[QUANTITY_L2_BYTES] = as_real(device->l2_bytes);
    of[QUANTITY_MEMORY_BYTES] = as_real(device->memory_bytes);
    of[QUANTITY_DRAM_WIDTH] = 2 * attribute_of(device, ATTRIBUTE_BUS_BITS) / 8;
    of[QUANTITY_DRAM_CYCLES] = of[QUANTITY_TIME] * of[QUANTITY_MEMORY_CLOCK] / KHZ_IN_GHZ;
    of[QUANTITY_FP32_LANES] = has_narrow_sms ? 64 : 128;
    of[QUANTITY_FP64_LANES] = of[QUANTITY_FP32_LANES] / attribute_of(device, ATTRIBUTE_FP64_RATIO);
    of[QUANTITY_FP32_PEAK] = of[QUANTITY_FP32_LANES] * of[QUANTITY_SM_COUNT];
    of[QUANTITY_FP64_PEAK] = of[QUANTITY_FP64_LANES] * of[QUANTITY_SM_COUNT];
    of[QUANTITY_LSU_RATE] = is_for_data_centres(device) ? 1 : 0.5;
}

static void read_cycles(struct reading *reading) {
    double *of = reading->of;
    reading->assumes_clock = isnan(of[METRIC_SM_CLOCK]);
    double ghz = reading->assumes_clock ? of[QUANTITY_SM_CLOCK] / KHZ_IN_GHZ : of[METRIC_SM_CLOCK];
    of[QUANTITY_CYCLES] = round(of[QUANTITY_TIME] * ghz);
    of[QUANTITY_ALL_ACTIVE_CYCLES] = of[METRIC_ACTIVE_CYCLES];
    of[QUANTITY_ACTIVE_CYCLES] = of[QUANTITY_ALL_ACTIVE_CYCLES] / of[QUANTITY_SM_COUNT];
    of[QUANTITY_DRAM_ACTIVE_CYCLES] = of[METRIC_DRAM_BYTES] / of[QUANTITY_DRAM_WIDTH];
    of[QUANTITY_FP32_CAPACITY] = of[QUANTITY_FP32_PEAK] * of[QUANTITY_CYCLES];
    of[QUANTITY_FP64_CAPACITY] = of[QUANTITY_FP64_PEAK] * of[QUANTITY_CYCLES];
    of[QUANTITY_RESIDENT] = of[METRIC_RESIDENT_CYCLES];
    of[QUANTITY_MEMORY_STALLS] = of[QUANTITY_RESIDENT] * of[METRIC_WAIT_MEMORY];
    of[QUANTITY_BARRIER_STALLS] = of[QUANTITY_RESIDENT] * of[METRIC_WAIT_BARRIER];
}

/* Unlike fmax, unknown if either is. */
static double busier(double a, double b) {
    return isnan(a + b) ? NAN : fmin(fmax(a, b), 1);
}

/* ncu holds DRAM against its nominal rate, and L1 also by the one sector a cycle that it writes. */
static void read_loads(const struct work *work, const struct report_device *device, double *of) {
    struct loads loads = loads_of(work, device);
    double sm_cycles = of[QUANTITY_CYCLES] * of[QUANTITY_SM_COUNT], pipes = loads.busy[UNIT_ISSUE];
    for (enum gpu_unit unit = UNIT_FP32; unit <= UNIT_TENSOR; unit++)
        pipes = busier(pipes, fmax(loads.busy[unit], 0));
    double l1_writes = (of[METRIC_SECTOR_WRITE] - of[METRIC_TMA_WRITE]) / SECTOR_BYTES / sm_cycles;
    double dram = of[QUANTITY_DRAM_ACTIVE_CYCLES] / of[QUANTITY_DRAM_CYCLES];
    of[QUANTITY_PIPE_LOAD] = pipes;
    of[QUANTITY_LSU_LOAD] = busier(of[METRIC_LSU_PIPE] / of[QUANTITY_LSU_RATE] / sm_cycles, 0);
    of[QUANTITY_SM_LOAD] = busier(pipes, of[QUANTITY_LSU_LOAD]);
    of[QUANTITY_L1_LOAD] =
        isnan(of[METRIC_L1_WAVEFRONTS]) ? NAN : busier(loads.busy[UNIT_L1], fmax(l1_writes, 0));
    of[QUANTITY_DRAM_LOAD] = busier(dram, 0);
    of[QUANTITY_L2_LOAD] = busier(loads.busy[UNIT_L2], dram);
    of[QUANTITY_CACHE_LOAD] = busier(of[QUANTITY_L1_LOAD], of[QUANTITY_L2_LOAD]);
    of[QUANTITY_BUS_LOAD] = busier(of[QUANTITY_LSU_LOAD], of[QUANTITY_L2_LOAD]);
    of[QUANTITY_MEMORY_LOAD] = busier(of[QUANTITY_CACHE_LOAD], of[QUANTITY_LSU_LOAD]);
}

/* From A100 on, half of what an SM writes or brings in from DRAM belongs to L2's other half. */
static void read_crossings(const struct report_device *device, double *of) {
    static const double LINK_BYTES_PER_CYCLE = 1024; /* fitted to ncu on an H200 */
    double share = is_for_data_centres(device) && device->major >= 8 ? 0.5 : 0;
    of[QUANTITY_CROSSING_READS] = share * of[METRIC_DRAM_READ];
    of[QUANTITY_CROSSING_WRITES] = share * (of[METRIC_L2_WRITE] + of[QUANTITY_LOCAL_SECTOR_WRITES]);
    double crossing = of[QUANTITY_CROSSING_READS] + of[QUANTITY_CROSSING_WRITES];
    of[QUANTITY_L2_OR_LINK_LOAD] =
        busier(of[QUANTITY_L2_LOAD], crossing / LINK_BYTES_PER_CYCLE / of[QUANTITY_CYCLES]);
}

/* A sector of local memory holds one word of 8 lanes. Which lanes work is taken to be chance. */
static double local_sector_bytes(const struct reading *reading, enum metric_id asked,
                                 const char *opcode) {
    double working = reading_of_opcodes(reading, METRIC_WORKING_LANES, opcode) / WARP_LANES /
                     reading_of_opcodes(reading, METRIC_WORKING_WARPS, opcode);
    double bytes = reading->of[asked];
    return working > 0 ? bytes * (1 - pow(1 - working, 8)) / working : bytes;
}

/* On A100 and H100 the compiler gives the tensor pipe every HFMA2 that is a move, and about half
 * of the others. */
static double halves_on_tensor(const struct reading *reading, const struct report_device *device) {
    if (!is_for_data_centres(device) || (device->major != 8 && device->major != 9))
        return 0;
    double sums = reading_of_opcodes(reading, METRIC_FP16_FLOPS, " HFMA2 ") / 4;
    double warps = reading_of_opcodes(reading, METRIC_WARP_INSTRUCTIONS, " HFMA2 ");
    return fmax(warps * (1 - sums / reading->of[METRIC_HFMA] / 2), 0);
}

static void share_out_tensor_cycles(double *of) {
    double integers = of[METRIC_TENSOR_INT8] + of[METRIC_TENSOR_INT1];
    double floats = of[METRIC_TENSOR_OPS] - integers - of[METRIC_TENSOR_FP64];
    double each = of[METRIC_TENSOR_CYCLES] / fmax(of[METRIC_TENSOR_OPS], 1);
    of[QUANTITY_FLOAT_TENSOR_CYCLES] = each * floats;
    of[QUANTITY_INT_TENSOR_CYCLES] = each * integers;
}

/* The peers give 0 where nothing was moved. */
static double coalescing(double requested, double sector) {
    return sector == 0 ? 0 : requested / sector;
}

const struct reading *gauge_read(struct gauge *gauge, const struct report_launch *launch) {
    struct work work = work_of_launch(launch);
    struct verdict verdict = verdict_of(&work, launch->device);
    struct reading *reading = &gauge->reading;
    double *of = reading->of;
    for (int i = 0; i < QUANTITY_COUNT; i++)
        of[i] = i < METRIC_COUNT ? work_value(&work, i) : NAN;
    of[QUANTITY_READ_COALESCING] = coalescing(of[METRIC_REQUESTED_READ], of[METRIC_SECTOR_READ]);
    of[QUANTITY_WRITE_COALESCING] = coalescing(of[METRIC_REQUESTED_WRITE], of[METRIC_SECTOR_WRITE]);
    of[QUANTITY_COMPUTE_SHARE] = verdict.compute_share;
    of[QUANTITY_DRAM_SHARE] = verdict.dram_share;
    of[QUANTITY_L1_SHARE] = verdict.l1_share;
    of[QUANTITY_TIME] = as_real(launch->time_ns);
    of[QUANTITY_ONE] = 1;
    of[QUANTITY_CONTEXT] = as_real(launch->context);
    of[QUANTITY_STREAM] = as_real(launch->stream);
    reading->launch = launch;
    reading->opcodes.count = 0;
    /* What cannot be read does not add up, and so is unknown. */
    if (gauge->reads_opcodes && launch->counts)
        opcode_values_read(gauge->report, launch, &reading->opcodes, &(struct error){0});
    of[QUANTITY_LOCAL_SECTOR_READS] = local_sector_bytes(reading, METRIC_LOCAL_READ, " LDL ");
    of[QUANTITY_LOCAL_SECTOR_WRITES] = local_sector_bytes(reading, METRIC_LOCAL_WRITE, " STL ");
    share_out_tensor_cycles(of);
    if (launch->shape)
        read_shape(launch, of);
    if (launch->device) {
        read_device(launch->device, of);
        read_cycles(reading);
        read_loads(&work, launch->device, of);
        read_crossings(launch->device, of);
        of[QUANTITY_HALVES_ON_TENSOR] = halves_on_tensor(reading, launch->device);
    }
    return reading;
}

void gauge_free(struct gauge *gauge) {
    VEC_FREE(&gauge->reading.opcodes);
}

double reading_of_opcodes(const struct reading *reading, enum metric_id metric,
                          const char *opcodes) {
    double all = 0, part = 0;
    VEC_EACH (share, &reading->opcodes) {
        if (share->metric != metric)
            continue;
        all += share->value;
        if (strstr(opcodes, units_format(" %s ", share->opcode).text))
            part += share->value;
    }
    return all == reading->of[metric] ? part : NAN;
}
