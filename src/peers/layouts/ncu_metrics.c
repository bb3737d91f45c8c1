#include "peers/layouts/ncu_metrics.h"

#include "analysis/occupancy.h"
#include "base/files.h"
#include "peers/layouts/ncu_attributes.h"
#include "peers/layouts/ncu_counters.h"

#include <stdio.h>
#include <string.h>

#define OWN_BYTES(name, both, read, write, label)                                                  \
    {OWN_METRIC name "_bytes", both, "byte", label},                                               \
        {OWN_METRIC name "_bytes_read", read, "byte", label " Read"}, {                            \
        OWN_METRIC name "_bytes_write", write, "byte", label " Written"                            \
    }

// clang-format off
/* Each has `.sum` and `.sum.per_second`. */
static const struct peer_metric sums[] = {
    {OWN_METRIC "flops", METRIC_FLOPS, "FLOP", "FLOPs"},
    {OWN_METRIC "int_ops", METRIC_INT_OPS, "", "Integer Operations"},
    {OWN_METRIC "thread_instructions", METRIC_INSTRUCTIONS, "inst", "Thread Instructions"},
    OWN_BYTES("requested", METRIC_REQUESTED_BYTES, METRIC_REQUESTED_READ, METRIC_REQUESTED_WRITE, "Requested Bytes"),
    OWN_BYTES("sector", METRIC_SECTOR_BYTES, METRIC_SECTOR_READ, METRIC_SECTOR_WRITE, "Sector Bytes"),
    OWN_BYTES("unique", METRIC_UNIQUE_BYTES, METRIC_UNIQUE_READ, METRIC_UNIQUE_WRITE, "Unique Bytes"),
};

static const struct peer_metric singles[] = {
    {"gpu__time_duration.sum", QUANTITY_TIME, "ns", "Duration"},
    {"gpu__time_duration.avg", QUANTITY_TIME, "ns", "Duration"},
    {"gpu__time_duration.min", QUANTITY_TIME, "ns", "Duration"},
    {"gpu__time_duration.max", QUANTITY_TIME, "ns", "Duration"},
    {"launch__grid_dim_x", QUANTITY_GRID_X, "", "Grid X"},
    {"launch__grid_dim_y", QUANTITY_GRID_X + 1, "", "Grid Y"},
    {"launch__grid_dim_z", QUANTITY_GRID_X + 2, "", "Grid Z"},
    {"launch__block_dim_x", QUANTITY_BLOCK_X, "block", "Block X"},
    {"launch__block_dim_y", QUANTITY_BLOCK_X + 1, "block", "Block Y"},
    {"launch__block_dim_z", QUANTITY_BLOCK_X + 2, "block", "Block Z"},
    {"launch__cluster_dim_x", QUANTITY_CLUSTER_X, "", "Cluster X"},
    {"launch__cluster_dim_y", QUANTITY_CLUSTER_X + 1, "", "Cluster Y"},
    {"launch__cluster_dim_z", QUANTITY_CLUSTER_X + 2, "", "Cluster Z"},
    {"launch__cluster_size", QUANTITY_CLUSTER_SIZE, "", "Cluster Size"},
    {"launch__grid_size", QUANTITY_GRID_SIZE, "", "Grid Size"},
    {"launch__block_size", QUANTITY_BLOCK_SIZE, "", "Block Size"},
    {"launch__thread_count", QUANTITY_THREADS, "thread", "Threads"},
    {"launch__registers_per_thread", QUANTITY_REGISTERS, "register/thread", "Registers Per Thread"},
    {"launch__shared_mem_per_block_static", QUANTITY_STATIC_SHARED, "byte/block", "Static Shared Memory Per Block"},
    {"launch__shared_mem_per_block_dynamic", QUANTITY_DYNAMIC_SHARED, "byte/block", "Dynamic Shared Memory Per Block"},
    {"launch__shared_mem_per_block_driver", QUANTITY_DRIVERS_SHARED, "byte/block", "Driver Shared Memory Per Block"},
    {"launch__shared_mem_per_block", QUANTITY_ALL_SHARED, "byte/block", "Shared Memory Per Block"},
    {"launch__shared_mem_per_block_allocated", QUANTITY_ALLOCATED_SHARED, "byte/block", "Allocated Shared Memory Per Block"},
    {"launch__registers_per_thread_allocated", QUANTITY_ALLOCATED_REGISTERS, "register/thread", "Allocated Registers Per Thread"},
    {"launch__context_id", QUANTITY_CONTEXT, "", "Context"},
    {"launch__stream_id", QUANTITY_STREAM, "", "Stream"},
    {"launch__device_id", QUANTITY_ORDINAL, "", "Device"},
    {"launch__waves_per_multiprocessor", QUANTITY_WAVES, "", "Waves Per SM"},
    {"launch__occupancy_limit_blocks", QUANTITY_FIRST_LIMIT + LIMIT_BLOCKS, "block", "Block Limit SM"},
    {"launch__occupancy_limit_registers", QUANTITY_FIRST_LIMIT + LIMIT_REGISTERS, "block", "Block Limit Registers"},
    {"launch__occupancy_limit_warps", QUANTITY_FIRST_LIMIT + LIMIT_WARPS, "block", "Block Limit Warps"},
    {"sm__maximum_warps_avg_per_active_cycle", QUANTITY_MOST_WARPS, "warp", "Theoretical Active Warps per SM"},
    {"sm__maximum_warps_per_active_cycle_pct", QUANTITY_OCCUPANCY, "%", "Theoretical Occupancy", .factor = 100},
    {"smsp__maximum_warps_avg_per_active_cycle", QUANTITY_MOST_SCHEDULER_WARPS, "warp", "Theoretical Active Warps per Scheduler"},
    {"launch__sm_count", QUANTITY_SM_COUNT, "SM", "# SMs"},
    {OWN_METRIC "flops_per_unique_byte", METRIC_INTENSITY, "FLOP/byte", "Arithmetic Intensity"},
    {OWN_METRIC "coalescing_read.pct", QUANTITY_READ_COALESCING, "%", "Read Coalescing", .factor = 100},
    {OWN_METRIC "coalescing_write.pct", QUANTITY_WRITE_COALESCING, "%", "Write Coalescing", .factor = 100},
    {OWN_METRIC "compute_roof.pct", QUANTITY_COMPUTE_SHARE, "%", "Share of the Compute Roof", .factor = 100},
    {OWN_METRIC "dram_roof.pct", QUANTITY_DRAM_SHARE, "%", "Share of the DRAM Roof", .factor = 100},
    {OWN_METRIC "l1_roof.pct", QUANTITY_L1_SHARE, "%", "Share of the L1 Roof", .factor = 100},
};

// clang-format on

static bool add_sum(metric_list *metrics, const struct peer_metric *base) {
    struct peer_metric total = *base, rate = *base;
    snprintf(total.name, sizeof total.name, "%.100s.sum", base->name);
    snprintf(rate.name, sizeof rate.name, "%.100s.sum.per_second", base->name);
    rate.is_rate = true;
    rate.unit = !strcmp(base->unit, "byte")   ? "byte/s"
                : !strcmp(base->unit, "inst") ? "inst/s"
                : !strcmp(base->unit, "FLOP") ? "FLOP/s"
                                              : "1/s";
    rate.label = base->source == METRIC_FLOPS ? "FLOP Rate" : base->label;
    return VEC_PUSH(metrics, total) && VEC_PUSH(metrics, rate);
}

/* For each of cuprobe's metrics that the lists above have not named. */
static bool add_own(metric_list *metrics, enum metric_id id) {
    const struct metric_definition *row = &metric_table[id];
    struct peer_metric metric = {"", id, strcmp(row->unit, "op") ? row->unit : "", row->meaning};
    snprintf(metric.name, sizeof metric.name, OWN_METRIC "%s", row->name);
    if (metrics_name_as_own(metrics, id) || row->form == FORM_RATE)
        return true;
    return metric_is_total(id) ? add_sum(metrics, &metric) : VEC_PUSH(metrics, metric);
}

bool ncu_metrics_list(metric_list *catalogue) {
    bool done = ncu_counters_list(catalogue);
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        done &= add_sum(catalogue, &sums[i]);
    for (size_t i = 0; i < COUNT_OF(singles); i++)
        done &= VEC_PUSH(catalogue, singles[i]);
    for (enum metric_id id = 0; id < METRIC_COUNT; id++)
        done &= add_own(catalogue, id);
    return done && ncu_attributes_list(catalogue);
}

static const char *guess_unit(const char *name) {
    if (strstr(name, ".pct"))
        return "%";
    if (!strstr(name, "_bytes") || !strstr(name, ".sum"))
        return "";
    return strstr(name, ".per_second") ? "byte/s" : "byte";
}

struct peer_metric ncu_metric_named(const metric_list *catalogue, const char *name) {
    const struct peer_metric *known = metrics_find(catalogue, name);
    struct peer_metric metric = {"", FROM_HARDWARE, guess_unit(name), "Needs hardware counters"};
    if (known)
        return *known;
    if (!ncu_counter_find(name, &metric))
        snprintf(metric.name, sizeof metric.name, "%s", name);
    return metric;
}
