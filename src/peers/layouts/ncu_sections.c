#include "peers/layouts/ncu_sections.h"

#include "peers/layouts/ncu_metrics.h"

#include <stdio.h>

/* A list ends at a row without a name. The unit is for what only hardware counters give. */
struct section_row {
    const char *name, *label;
    enum metric_place place;
    const char *unit;
};

// clang-format off
#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define ACTIVE ".avg.pct_of_peak_sustained_active"
#define INNER(name) {name, NULL, ONLY_ON_RAW_PAGE}
#define STALL(name, label) {"smsp__average_warps_issue_stalled_" name "_per_issue_active.ratio", label, IN_BODY, "inst"}
#define RATE_OF(name) INNER("smsp__sass_thread_inst_executed_op_" name "_pred_on.sum.per_cycle_elapsed")
#define GLOBAL_AND_LOCAL(name) \
    INNER(name "_mem_global_op_ld.sum"), INNER(name "_mem_global_op_st.sum"), INNER(name "_mem_global_op_atom.sum"), \
    INNER(name "_mem_global_op_red.sum"), INNER(name "_mem_local_op_ld.sum"), INNER(name "_mem_local_op_st.sum")
#define SHARED(name) INNER(name "_mem_shared.sum"), INNER(name "_mem_shared_op_ld.sum"), INNER(name "_mem_shared_op_st.sum")

static const struct section_row speed_of_light[] = {
    {"dram__cycles_elapsed.avg.per_second", "DRAM Frequency"},
    {"gpc__cycles_elapsed.avg.per_second", "SM Frequency"},
    {"gpc__cycles_elapsed.max", "Elapsed Cycles"},
    {"gpu__compute_memory_throughput" ELAPSED, "Memory Throughput"},
    {"gpu__dram_throughput" ELAPSED, "DRAM Throughput"},
    {"gpu__time_duration.sum", "Duration"},
    {"l1tex__throughput" ACTIVE, "L1/TEX Cache Throughput"},
    {"lts__throughput" ELAPSED, "L2 Cache Throughput"},
    {"sm__cycles_active.avg", "SM Active Cycles"},
    {"sm__throughput" ELAPSED, "Compute (SM) Throughput"},
    INNER("sm__issue_active" ELAPSED), INNER("sm__inst_executed" ELAPSED), INNER("sm__inst_executed_pipe_lsu" ELAPSED),
    INNER("sm__pipe_alu_cycles_active" ELAPSED), INNER("sm__pipe_fma_cycles_active" ELAPSED), INNER("sm__pipe_fp64_cycles_active" ELAPSED),
    INNER("sm__pipe_tensor_cycles_active" ELAPSED), INNER("l1tex__data_pipe_lsu_wavefronts" ELAPSED), INNER("dram__cycles_active" ELAPSED),
    INNER(OWN_METRIC "flops.sum"), INNER(OWN_METRIC "unique_bytes.sum"), INNER(OWN_METRIC "compute_roof.pct"),
    INNER(OWN_METRIC "dram_roof.pct"), INNER(OWN_METRIC "l1_roof.pct"),
    {0},
};

/* ncu draws a chart here, and prints no row. */
static const struct section_row roofline[] = {
    {OWN_METRIC "flops.sum"}, {OWN_METRIC "flops.sum.per_second"}, {OWN_METRIC "unique_bytes.sum"}, {OWN_METRIC "flops_per_unique_byte"},
    {OWN_METRIC "compute_roof.pct"}, {OWN_METRIC "dram_roof.pct"}, {OWN_METRIC "l1_roof.pct"},
    RATE_OF("fadd"), RATE_OF("fmul"), RATE_OF("ffma"), RATE_OF("dadd"), RATE_OF("dmul"), RATE_OF("dfma"),
    RATE_OF("hadd"), RATE_OF("hmul"), RATE_OF("hfma"),
    INNER("derived__smsp__sass_thread_inst_executed_op_ffma_pred_on_x2"), INNER("derived__smsp__sass_thread_inst_executed_op_dfma_pred_on_x2"),
    INNER("derived__sm__sass_thread_inst_executed_op_ffma_pred_on_x2"), INNER("derived__sm__sass_thread_inst_executed_op_dfma_pred_on_x2"),
    INNER("sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained"), INNER("sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained"),
    INNER("sm__cycles_elapsed.avg.per_second"), INNER("smsp__cycles_elapsed.avg.per_second"), INNER("dram__cycles_elapsed.avg.per_second"),
    INNER("dram__bytes.sum.per_second"), INNER("dram__bytes.sum.peak_sustained"),
    {0},
};

static const struct section_row compute[] = {
    {"sm__inst_executed.avg.per_cycle_active", "Executed Ipc Active"},
    {"sm__inst_executed.avg.per_cycle_elapsed", "Executed Ipc Elapsed"},
    {"sm__inst_issued" ELAPSED, "Issue Slots Busy"},
    {"sm__inst_issued.avg.per_cycle_active", "Issued Ipc Active"},
    {"sm__instruction_throughput" ELAPSED, "SM Busy"},
    {"sm__pipe_alu_cycles_active" ACTIVE, "ALU", IN_BODY},
    {"sm__pipe_fma_cycles_active" ACTIVE, "FMA", IN_BODY},
    {"sm__pipe_fp64_cycles_active" ACTIVE, "FP64", IN_BODY},
    {"sm__pipe_tensor_cycles_active" ACTIVE, "Tensor (All)", IN_BODY},
    {"sm__pipe_tensor_op_hmma_cycles_active" ACTIVE, "Tensor (FP)", IN_BODY},
    {"sm__pipe_tensor_op_imma_cycles_active" ACTIVE, "Tensor (INT)", IN_BODY},
    {"sm__inst_executed_pipe_lsu" ACTIVE, "LSU", IN_BODY},
    {"sm__inst_executed_pipe_xu" ACTIVE, "XU", IN_BODY},
    {"sm__inst_executed_pipe_uniform" ACTIVE, "Uniform", IN_BODY},
    INNER("sm__inst_issued" ACTIVE), INNER("sm__inst_executed_pipe_alu" ACTIVE), INNER("sm__inst_executed_pipe_fma" ACTIVE),
    INNER("sm__inst_executed_pipe_fp64" ACTIVE), INNER("sm__inst_executed_pipe_tensor_op_hmma" ACTIVE),
    {0},
};

static const struct section_row memory[] = {
    {"dram__bytes.sum.per_second", "Memory Throughput"},
    {"gpu__compute_memory_access_throughput" ELAPSED, "Mem Busy"},
    {"gpu__compute_memory_request_throughput" ELAPSED, "Max Bandwidth"},
    {"l1tex__t_sector_hit_rate.pct", "L1/TEX Hit Rate"},
    {"lts__t_sector_hit_rate.pct", "L2 Hit Rate"},
    {"sm__memory_throughput" ELAPSED, "Mem Pipes Busy"},
    INNER(OWN_METRIC "requested_bytes.sum"), INNER(OWN_METRIC "sector_bytes.sum"), INNER(OWN_METRIC "unique_bytes.sum"),
    INNER(OWN_METRIC "coalescing_read.pct"), INNER(OWN_METRIC "coalescing_write.pct"),
    {0},
};

static const struct section_row memory_chart[] = {
    INNER("dram__bytes_read.sum"), INNER("dram__bytes_write.sum"), INNER("dram__bytes_read.sum.per_second"), INNER("dram__bytes_write.sum.per_second"),
    INNER("dram__bytes_read.sum.pct_of_peak_sustained_elapsed"), INNER("dram__bytes_write.sum.pct_of_peak_sustained_elapsed"),
    INNER("l1tex__m_xbar2l1tex_read_bytes.sum"), INNER("l1tex__m_l1tex2xbar_write_bytes.sum"),
    INNER("l1tex__t_sector_hit_rate.pct"), INNER("lts__t_sector_hit_rate.pct"),
    INNER("sass__inst_executed_global_loads"), INNER("sass__inst_executed_global_stores"), INNER("sass__inst_executed_shared_loads"),
    INNER("sass__inst_executed_shared_stores"), INNER("sass__inst_executed_local_loads"), INNER("sass__inst_executed_local_stores"),
    {0},
};

static const struct section_row memory_tables[] = {
    GLOBAL_AND_LOCAL("l1tex__t_requests_pipe_lsu"), GLOBAL_AND_LOCAL("l1tex__t_sectors_pipe_lsu"),
    SHARED("l1tex__data_pipe_lsu_wavefronts"), SHARED("l1tex__data_bank_conflicts_pipe_lsu"),
    INNER("l1tex__t_sector_pipe_lsu_mem_global_op_ld_hit_rate.pct"), INNER("l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum"),
    INNER("l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_miss.sum"),
    INNER("smsp__sass_inst_executed_op_global_ld.sum"), INNER("smsp__sass_inst_executed_op_global_st.sum"), INNER("smsp__sass_inst_executed_op_shared_ld.sum"),
    INNER("smsp__sass_inst_executed_op_shared_st.sum"), INNER("smsp__sass_inst_executed_op_local_ld.sum"), INNER("smsp__sass_inst_executed_op_local_st.sum"),
    INNER("smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.ratio"), INNER("smsp__sass_average_data_bytes_per_sector_mem_global_op_st.ratio"),
    INNER("lts__t_sectors.sum"), INNER("lts__t_sectors.sum.per_second"), INNER("lts__t_sectors_op_read.sum"), INNER("lts__t_sectors_op_write.sum"),
    INNER("lts__t_sectors_lookup_hit.sum"), INNER("lts__t_sectors_lookup_miss.sum"), INNER("lts__t_sectors_srcunit_tex.sum"),
    INNER("lts__t_sectors_srcunit_tex_op_read.sum"), INNER("lts__t_sectors_srcunit_tex_op_write.sum"),
    INNER("dram__sectors_read.sum"), INNER("dram__sectors_write.sum"), INNER("dram__bytes_read.sum"), INNER("dram__bytes_write.sum"),
    {0},
};

static const struct section_row scheduler[] = {
    {"smsp__issue_active" ACTIVE, "One or More Eligible"},
    {"smsp__issue_active.avg.per_cycle_active", "Issued Warp Per Scheduler"},
    {"smsp__issue_inst0" ACTIVE, "No Eligible"},
    {"smsp__warps_active.avg.per_cycle_active", "Active Warps Per Scheduler"},
    {"smsp__warps_eligible.avg.per_cycle_active", "Eligible Warps Per Scheduler", .unit = "warp"},
    {"smsp__warps_active.avg.peak_sustained", "GPU Maximum Warps Per Scheduler", IN_BODY},
    {"smsp__maximum_warps_avg_per_active_cycle", "Theoretical Warps Per Scheduler", IN_BODY},
    {0},
};

static const struct section_row warp_state[] = {
    {"smsp__average_warp_latency_per_inst_issued.ratio", "Warp Cycles Per Issued Instruction"},
    {"smsp__average_warps_active_per_inst_executed.ratio", "Warp Cycles Per Executed Instruction"},
    {"smsp__thread_inst_executed_per_inst_executed.ratio", "Avg. Active Threads Per Warp"},
    {"smsp__thread_inst_executed_pred_on_per_inst_executed.ratio", "Avg. Not Predicated Off Threads Per Warp"},
    STALL("long_scoreboard", "Stall Long Scoreboard"), STALL("short_scoreboard", "Stall Short Scoreboard"), STALL("barrier", "Stall Barrier"),
    STALL("wait", "Stall Wait"), STALL("selected", "Selected"), STALL("not_selected", "Stall Not Selected"),
    STALL("math_pipe_throttle", "Stall Math Pipe Throttle"), STALL("mio_throttle", "Stall MIO Throttle"), STALL("lg_throttle", "Stall LG Throttle"),
    STALL("tex_throttle", "Stall Tex Throttle"), STALL("branch_resolving", "Stall Branch Resolving"), STALL("dispatch_stall", "Stall Dispatch Stall"),
    STALL("no_instruction", "Stall No Instruction"), STALL("drain", "Stall Drain"), STALL("membar", "Stall Membar"),
    STALL("sleeping", "Stall Sleeping"), STALL("misc", "Stall Misc"),
    {0},
};

static const struct section_row instructions[] = {
    {"smsp__inst_executed.avg", "Avg. Executed Instructions Per Scheduler"},
    {"smsp__inst_executed.sum", "Executed Instructions"},
    {"smsp__inst_issued.avg", "Avg. Issued Instructions Per Scheduler"},
    {"smsp__inst_issued.sum", "Issued Instructions"},
    INNER("sass__inst_executed_per_opcode"),
    {0},
};

static const struct section_row launch[] = {
    {"launch__block_size"}, {"launch__grid_size"}, {"launch__registers_per_thread"}, {"launch__shared_mem_per_block_driver"},
    {"launch__shared_mem_per_block_dynamic"}, {"launch__shared_mem_per_block_static"}, {"launch__sm_count"}, {"launch__thread_count"},
    {"launch__waves_per_multiprocessor"},
    {0},
};

static const struct section_row occupancy[] = {
    {"launch__occupancy_limit_blocks"}, {"launch__occupancy_limit_registers"}, {"launch__occupancy_limit_shared_mem"},
    {"launch__occupancy_limit_warps"}, {"sm__maximum_warps_avg_per_active_cycle"}, {"sm__maximum_warps_per_active_cycle_pct"},
    {"sm__warps_active" ACTIVE, "Achieved Occupancy"},
    {"sm__warps_active.avg.per_cycle_active", "Achieved Active Warps Per SM"},
    {0},
};

static const struct section_row distribution[] = {
    {"dram__cycles_active.avg", "Average DRAM Active Cycles"},
    {"l1tex__cycles_active.avg", "Average L1 Active Cycles"},
    {"l1tex__cycles_elapsed.sum", "Total L1 Elapsed Cycles"},
    {"sm__cycles_active.avg", "Average SM Active Cycles"},
    {"sm__cycles_elapsed.sum", "Total SM Elapsed Cycles"},
    {"smsp__cycles_active.avg", "Average SMSP Active Cycles"},
    {"smsp__cycles_elapsed.sum", "Total SMSP Elapsed Cycles"},
    {0},
};

static const struct section_row source[] = {
    {"derived__smsp__inst_executed_op_branch_pct", "Branch Instructions Ratio"},
    {"smsp__inst_executed_op_branch.sum", "Branch Instructions"},
    {"smsp__sass_average_branch_targets_threads_uniform.pct", "Branch Efficiency"},
    {"smsp__sass_branch_targets_threads_divergent.avg", "Avg. Divergent Branches"},
    INNER("inst_executed"), INNER("thread_inst_executed"), INNER("thread_inst_executed_true"), INNER("memory_l1_wavefronts_shared"),
    INNER("memory_l1_wavefronts_shared_ideal"), INNER("derived__memory_l1_wavefronts_shared_excessive"),
    INNER("memory_l1_tag_requests_global"), INNER("memory_l2_theoretical_sectors_global"),
    {0},
};

#define FROM_DETAILED (SET_DETAILED | SET_FULL)
#define FROM_BASIC (SET_BASIC | FROM_DETAILED)

static const struct ncu_section sections[] = {
    {"SpeedOfLight", "GPU Speed Of Light Throughput", FROM_BASIC | SET_ROOFLINE, speed_of_light},
    {"SpeedOfLight_RooflineChart", "Counted by cuprobe", FROM_DETAILED | SET_ROOFLINE, roofline},
    {"ComputeWorkloadAnalysis", "Compute Workload Analysis", FROM_DETAILED, compute},
    {"MemoryWorkloadAnalysis", "Memory Workload Analysis", FROM_DETAILED, memory},
    {"MemoryWorkloadAnalysis_Chart", "Memory Workload Analysis Chart", FROM_DETAILED, memory_chart},
    {"MemoryWorkloadAnalysis_Tables", "Memory Workload Analysis Tables", SET_FULL, memory_tables},
    {"SchedulerStats", "Scheduler Statistics", SET_FULL, scheduler},
    {"WarpStateStats", "Warp State Statistics", SET_FULL, warp_state},
    {"InstructionStats", "Instruction Statistics", SET_FULL, instructions},
    {"LaunchStats", "Launch Statistics", FROM_BASIC, launch},
    {"Occupancy", "Occupancy", FROM_BASIC, occupancy},
    {"WorkloadDistribution", "GPU and Memory Workload Distribution", FROM_BASIC | SET_ROOFLINE, distribution},
    {"SourceCounters", "Source Counters", FROM_DETAILED | SET_SOURCE, source},
};
// clang-format on

const struct ncu_section *ncu_section_at(size_t position) {
    return position < COUNT_OF(sections) ? &sections[position] : NULL;
}

bool ncu_section_add(const metric_list *catalogue, const struct ncu_section *section,
                     metric_list *metrics) {
    VEC_EACH (metric, metrics)
        if (metric->section == section)
            return true;
    for (const struct section_row *row = section->rows; row->name; row++) {
        struct peer_metric metric = ncu_metric_named(catalogue, row->name);
        if (metric.source == FROM_HARDWARE && row->unit)
            metric.unit = row->unit;
        if (row->label)
            metric.label = row->label;
        metric.section = section;
        metric.place = row->place;
        if (!VEC_PUSH(metrics, metric))
            return false;
    }
    return true;
}
