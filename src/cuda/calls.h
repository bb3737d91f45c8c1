/* The parameters of the driver calls that the agent watches, as CUPTI hands them to a callback. */
#pragma once

#include "cuda/driver.h"

/* cuLaunchKernel. cuLaunchCooperativeKernel is the same without `extra`. */
struct call_launch {
    cu_function function;
    unsigned grid[3], block[3], shared_bytes;
    cu_stream stream;
    void **arguments, **extra;
};

/* cuLaunchKernelEx */
struct call_launch_ex {
    const struct launch_config *config;
    cu_function function;
    void **arguments, **extra;
};

/* cuGraphLaunch */
struct call_launch_graph {
    cu_graph_exec graph;
    cu_stream stream;
};

/* cuStreamEndCapture */
struct call_end_capture {
    cu_stream stream;
    const cu_graph *graph;
};

/* cuGraphInstantiate and its kin: the leading parameters. */
struct call_instantiate {
    const cu_graph_exec *exec;
    cu_graph graph;
};

/* cuGraphExecUpdate. cuGraphExecDestroy has only the first. */
struct call_update_graph {
    cu_graph_exec exec;
    cu_graph graph;
};

/* cuGraphExecKernelNodeSetParams and its kin: the leading parameters. */
struct call_set_node {
    cu_graph_exec exec;
    cu_graph_node node;
    const void *parameters;
};

/* The parameters of cuGraphExecNodeSetParams, for a kernel. */
struct any_node {
    int type, reserved[3];
    struct cu_kernel_node kernel;
};

/* cuMemAlloc, cuMemAllocHost and their kin: the leading parameters. */
struct call_allocate {
    const cu_address *address;
    size_t size;
};

/* cuMemAllocPitch */
struct call_allocate_rows {
    const cu_address *address;
    const size_t *pitch;
    size_t width, height;
};

/* cuMemUnmap and cuMemHostRegister. The calls that free have only the address. */
struct call_range {
    cu_address address;
    size_t size;
};

/* cuMemMap: the leading parameters. */
struct call_map {
    cu_address address;
    size_t size, offset;
    unsigned long long handle;
};

struct memory_properties {
    int type, handle_types, location;
};

/* cuMemCreate: the leading parameters. Other calls that make a handle share the first. */
struct call_create_memory {
    const unsigned long long *handle;
    size_t size;
    const struct memory_properties *properties;
};

/* cuEventElapsedTime */
struct call_elapsed_time {
    float *milliseconds;
    cu_event start, end;
};

/* cuModuleGetGlobal and its kin: the leading parameters, either of which may be NULL. */
struct call_get_variable {
    const cu_address *address;
    const size_t *size;
};

/* cuModuleGetFunction */
struct call_get_function {
    cu_function *function;
    cu_module module;
};

/* cuModuleLoad and its kin, and cuLibraryGetModule: the leading parameter. */
struct call_get_module {
    const cu_module *module;
};
