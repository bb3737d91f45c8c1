#include "peers/layouts/ncu_attributes.h"

#include <stdio.h>

// clang-format off
/* The names are those of ncu 2025.3, and the numbers those of CUdevice_attribute. */
static const struct {
    int number;
    const char *name;
} asked_of_driver[] = {
    {1, "max_threads_per_block"}, {2, "max_block_dim_x"}, {3, "max_block_dim_y"}, {4, "max_block_dim_z"},
    {5, "max_grid_dim_x"}, {6, "max_grid_dim_y"}, {7, "max_grid_dim_z"}, {8, "max_shared_memory_per_block"},
    {9, "total_constant_memory"}, {10, "warp_size"}, {11, "max_pitch"}, {12, "max_registers_per_block"},
    {14, "texture_alignment"}, {15, "gpu_overlap"}, {17, "kernel_exec_timeout"}, {18, "integrated"},
    {19, "can_map_host_memory"}, {20, "compute_mode"}, {21, "maximum_texture1d_width"},
    {22, "maximum_texture2d_width"}, {23, "maximum_texture2d_height"}, {24, "maximum_texture3d_width"},
    {25, "maximum_texture3d_height"}, {26, "maximum_texture3d_depth"}, {27, "maximum_texture2d_layered_width"},
    {28, "maximum_texture2d_layered_height"}, {29, "maximum_texture2d_layered_layers"}, {30, "surface_alignment"},
    {31, "concurrent_kernels"}, {32, "ecc_enabled"}, {33, "pci_bus_id"}, {34, "pci_device_id"}, {35, "tcc_driver"},
    {37, "fb_bus_width"}, {37, "global_memory_bus_width"}, {39, "max_threads_per_multiprocessor"},
    {40, "async_engine_count"}, {41, "unified_addressing"}, {42, "maximum_texture1d_layered_width"},
    {43, "maximum_texture1d_layered_layers"}, {44, "can_tex2d_gather"}, {45, "maximum_texture2d_gather_width"},
    {46, "maximum_texture2d_gather_height"}, {47, "maximum_texture3d_width_alternate"},
    {48, "maximum_texture3d_height_alternate"}, {49, "maximum_texture3d_depth_alternate"}, {50, "pci_domain_id"},
    {51, "texture_pitch_alignment"}, {52, "maximum_texturecubemap_width"},
    {53, "maximum_texturecubemap_layered_width"}, {54, "maximum_texturecubemap_layered_layers"},
    {55, "maximum_surface1d_width"}, {56, "maximum_surface2d_width"}, {57, "maximum_surface2d_height"},
    {58, "maximum_surface3d_width"}, {59, "maximum_surface3d_height"}, {60, "maximum_surface3d_depth"},
    {61, "maximum_surface1d_layered_width"}, {62, "maximum_surface1d_layered_layers"},
    {63, "maximum_surface2d_layered_width"}, {64, "maximum_surface2d_layered_height"},
    {65, "maximum_surface2d_layered_layers"}, {66, "maximum_surfacecubemap_width"},
    {67, "maximum_surfacecubemap_layered_width"}, {68, "maximum_surfacecubemap_layered_layers"},
    {69, "maximum_texture1d_linear_width"}, {70, "maximum_texture2d_linear_width"},
    {71, "maximum_texture2d_linear_height"}, {72, "maximum_texture2d_linear_pitch"},
    {73, "maximum_texture2d_mipmapped_width"}, {74, "maximum_texture2d_mipmapped_height"},
    {77, "maximum_texture1d_mipmapped_width"}, {78, "stream_priorities_supported"}, {79, "global_l1_cache_supported"},
    {80, "local_l1_cache_supported"}, {81, "max_shared_memory_per_multiprocessor"},
    {82, "max_registers_per_multiprocessor"}, {83, "managed_memory"}, {84, "multi_gpu_board"},
    {85, "multi_gpu_board_group_id"}, {86, "host_native_atomic_supported"},
    {87, "single_to_double_precision_perf_ratio"}, {88, "pageable_memory_access"}, {89, "concurrent_managed_access"},
    {90, "compute_preemption_supported"}, {91, "can_use_host_pointer_for_registered_mem"},
    {92, "can_use_stream_mem_ops_v1"}, {93, "can_use_64_bit_stream_mem_ops_v1"},
    {94, "can_use_stream_wait_value_nor_v1"}, {95, "cooperative_launch"}, {96, "cooperative_multi_device_launch"},
    {97, "max_shared_memory_per_block_optin"}, {98, "can_flush_remote_writes"}, {99, "host_register_supported"},
    {100, "pageable_memory_access_uses_host_page_tables"}, {101, "direct_managed_mem_access_from_host"},
    {102, "virtual_address_management_supported"}, {103, "handle_type_posix_file_descriptor_supported"},
    {104, "handle_type_win32_handle_supported"}, {105, "handle_type_win32_kmt_handle_supported"},
    {106, "limits_max_cta_per_sm"}, {106, "max_blocks_per_multiprocessor"}, {107, "generic_compression_supported"},
    {108, "max_persisting_l2_cache_size"}, {109, "max_access_policy_window_size"},
    {110, "gpu_direct_rdma_with_cuda_vmm_supported"}, {111, "reserved_shared_memory_per_block"},
    {112, "sparse_cuda_array_supported"}, {115, "memory_pools_supported"}, {116, "gpu_direct_rdma_supported"},
    {117, "gpu_direct_rdma_flush_writes_options"}, {118, "gpu_direct_rdma_writes_ordering"},
    {119, "mempool_supported_handle_types"}, {120, "cluster_launch"}, {121, "deferred_mapping_cuda_array_supported"},
    {122, "can_use_64_bit_stream_mem_ops"}, {123, "can_use_stream_wait_value_nor"}, {124, "dma_buf_supported"},
    {125, "ipc_event_supported"}, {126, "mem_sync_domain_count"}, {127, "tensor_map_access_supported"},
    {128, "handle_type_fabric_supported"}, {129, "unified_function_pointers"}, {130, "numa_config"},
    {132, "multicast_supported"}, {133, "mps_enabled"}, {134, "host_numa_id"}, {139, "gpu_pci_device_id"},
    {140, "gpu_pci_sub_system_id"},
};

static const struct peer_metric derived[] = {
    {DEVICE_ATTRIBUTE "compute_capability_major", QUANTITY_MAJOR, "", "Compute Capability, Major"},
    {DEVICE_ATTRIBUTE "compute_capability_minor", QUANTITY_MINOR, "", "Compute Capability, Minor"},
    {DEVICE_ATTRIBUTE "multiprocessor_count", QUANTITY_SM_COUNT, "", "SMs"},
    {DEVICE_ATTRIBUTE "clock_rate", QUANTITY_SM_CLOCK, "", "SM Clock in kHz"},
    {DEVICE_ATTRIBUTE "max_gpu_frequency_khz", QUANTITY_SM_CLOCK, "", "SM Clock in kHz"},
    {DEVICE_ATTRIBUTE "memory_clock_rate", QUANTITY_MEMORY_CLOCK, "", "Memory Clock in kHz"},
    {DEVICE_ATTRIBUTE "max_mem_frequency_khz", QUANTITY_MEMORY_CLOCK, "", "Memory Clock in kHz"},
    {DEVICE_ATTRIBUTE "l2_cache_size", QUANTITY_L2_BYTES, "", "L2 in Bytes"},
    {DEVICE_ATTRIBUTE "total_memory", QUANTITY_MEMORY_BYTES, "", "Memory in Bytes"},
    {DEVICE_ATTRIBUTE "device_index", QUANTITY_ORDINAL, "", "Device"},
    {DEVICE_ATTRIBUTE "display_name", FROM_DEVICE_NAME, "", "Name"},
    {DEVICE_ATTRIBUTE "num_schedulers_per_multiprocessor", QUANTITY_PARTITIONS, "", "Warp Schedulers per SM"},
    {DEVICE_ATTRIBUTE "max_warps_per_multiprocessor", FROM_ATTRIBUTE, "", "Warps per SM", .factor = 1.0 / 32, .attribute = 39},
};

/* They keep their places on the raw page, for scripts that count columns. */
static const struct {
    const char *name, *unit;
} unrecorded[] = {
    {"c2clink__enabled_mask"}, {"c2clink__present"}, {DEVICE_ATTRIBUTE "architecture"}, {DEVICE_ATTRIBUTE "chip"},
    {DEVICE_ATTRIBUTE "confidential_computing_mode"}, {DEVICE_ATTRIBUTE "fbp_count"},
    {DEVICE_ATTRIBUTE "gpu_pci_ext_device_id"}, {DEVICE_ATTRIBUTE "gpu_pci_ext_downstream_link_rate"},
    {DEVICE_ATTRIBUTE "gpu_pci_ext_downstream_link_width"}, {DEVICE_ATTRIBUTE "gpu_pci_ext_gen"},
    {DEVICE_ATTRIBUTE "gpu_pci_ext_gpu_gen"}, {DEVICE_ATTRIBUTE "gpu_pci_ext_gpu_link_rate"},
    {DEVICE_ATTRIBUTE "gpu_pci_ext_gpu_link_width"}, {DEVICE_ATTRIBUTE "gpu_pci_revision_id"},
    {DEVICE_ATTRIBUTE "implementation"}, {DEVICE_ATTRIBUTE "l2s_count"}, {DEVICE_ATTRIBUTE "limits_num_tpcs"},
    {DEVICE_ATTRIBUTE "max_ipc_per_multiprocessor"}, {DEVICE_ATTRIBUTE "max_ipc_per_scheduler"},
    {DEVICE_ATTRIBUTE "max_registers_per_thread"}, {DEVICE_ATTRIBUTE "max_warps_per_scheduler"},
    {DEVICE_ATTRIBUTE "num_l2s_per_fbp"}, {DEVICE_ATTRIBUTE "num_tex_per_multiprocessor"},
    {DEVICE_ATTRIBUTE "ram_location"}, {DEVICE_ATTRIBUTE "ram_type"}, {DEVICE_ATTRIBUTE "sass_level"},
    {"launch__barrier_count"}, {"launch__cluster_max_active", "cluster"},
    {"launch__cluster_max_potential_size", "block"}, {"launch__cluster_scheduling_policy"},
    {"launch__func_cache_config"}, {"launch__function_pcs"}, {"launch__kernel_name"},
    {"launch__occupancy_cluster_gpu_pct", "%"}, {"launch__occupancy_cluster_pct", "%"},
    {"launch__occupancy_limit_barriers", "block"},
    {"launch__occupancy_per_barrier_count"}, {"launch__occupancy_per_block_size"},
    {"launch__occupancy_per_cluster_size"}, {"launch__occupancy_per_register_count"},
    {"launch__occupancy_per_shared_mem_size"}, {"launch__persisting_l2_cache_size", "byte"},
    {"launch__shared_mem_config_size", "byte"}, {"launch__stack_size"}, {"launch__tpc_count"},
    {"launch__tpc_enabled"}, {"launch__uses_cdp"}, {"launch__uses_green_context"}, {"launch__uses_mps"},
    {"launch__uses_nvlink_centric_scheduling"}, {"launch__uses_vgpu"}, {"numa__cpu_affinity"},
    {"numa__dev_display_name_all"}, {"numa__id_cpu"}, {"numa__id_memory"}, {"nvlink__bandwidth"},
    {"nvlink__count_logical"}, {"nvlink__count_physical"}, {"nvlink__destination_ports"}, {"nvlink__dev0Id"},
    {"nvlink__dev0type"}, {"nvlink__dev1Id"}, {"nvlink__dev1type"}, {"nvlink__dev_display_name_all"},
    {"nvlink__enabled_mask"}, {"nvlink__is_direct_link"}, {"nvlink__is_nvswitch_connected"}, {"nvlink__max_count"},
    {"nvlink__peer_access"}, {"nvlink__peer_atomic"}, {"nvlink__source_ports"}, {"nvlink__system_access"},
    {"nvlink__system_atomic"}, {"profiler__replayer_passes", "pass"},
    {"profiler__replayer_passes_type_warmup", "pass"},
};
// clang-format on

bool ncu_attributes_list(metric_list *metrics) {
    bool done = true;
    for (size_t i = 0; i < COUNT_OF(derived); i++)
        done &= VEC_PUSH(metrics, derived[i]);
    for (size_t i = 0; i < COUNT_OF(asked_of_driver); i++) {
        struct peer_metric metric = {"", FROM_ATTRIBUTE, "", "As the driver states it",
                                     .attribute = asked_of_driver[i].number};
        snprintf(metric.name, sizeof metric.name, DEVICE_ATTRIBUTE "%s", asked_of_driver[i].name);
        done &= VEC_PUSH(metrics, metric);
    }
    for (size_t i = 0; i < COUNT_OF(unrecorded); i++) {
        struct peer_metric metric = {"", FROM_NOWHERE, unrecorded[i].unit ? unrecorded[i].unit : "",
                                     "Not recorded: always n/a"};
        snprintf(metric.name, sizeof metric.name, "%s", unrecorded[i].name);
        done &= VEC_PUSH(metrics, metric);
    }
    return done;
}
