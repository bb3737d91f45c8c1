/*
 * The part of the CUDA driver's interface that cuprobe uses, declared here so that building needs
 * no toolkit. Names differ from NVIDIA's so that a test can include both and compare them.
 */
#pragma once

#include "base/device.h"
#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef int cu_result;
typedef int cu_device;
typedef unsigned long long cu_address;
typedef struct CUctx_st *cu_context;
typedef struct CUmod_st *cu_module;
typedef struct CUfunc_st *cu_function;
typedef struct CUkern_st *cu_kernel;
typedef struct CUlib_st *cu_library;
typedef struct CUlinkState_st *cu_link;
typedef struct CUstream_st *cu_stream;
typedef struct CUevent_st *cu_event;
typedef struct CUgraph_st *cu_graph;
typedef struct CUgraphNode_st *cu_graph_node;
typedef struct CUgraphExec_st *cu_graph_exec;

struct launch_attribute {
    int id;
    _Alignas(8) uint32_t value[16];
};

struct launch_config {
    unsigned grid[3], block[3], shared_bytes;
    cu_stream stream;
    const struct launch_attribute *attributes;
    unsigned attribute_count;
};

struct cu_kernel_node {
    cu_function function;
    unsigned grid[3], block[3], shared_bytes;
    void **arguments, **extra;
    /* The first version of the struct ends here. */
    cu_kernel kernel; /* if there is no function */
    cu_context context;
};

struct cu_copy_side {
    size_t x, y, z, level;
    int kind;
    const void *host;
    cu_address device;
    void *array, *reserved;
    size_t pitch, height;
};

struct cu_copy {
    struct cu_copy_side from, to;
    size_t width_bytes, height, depth;
};

struct cu_rows_side {
    size_t x, y;
    int kind;
    const void *host;
    cu_address device;
    void *array;
    size_t pitch;
};

struct cu_rows_copy {
    struct cu_rows_side from, to;
    size_t width_bytes, height;
};

struct cu_fill {
    cu_address to;
    size_t pitch;
    unsigned value, element_bytes;
    size_t width, height;
};

#define CU_LEGACY_STREAM ((cu_stream)1)
#define CU_PER_THREAD_STREAM ((cu_stream)2)

/* X(our name, value, NVIDIA's name) */
#define DRIVER_CONSTANTS(X)                                                                        \
    X(CU_OK, 0, CUDA_SUCCESS)                                                                      \
    X(CU_OUT_OF_MEMORY, 2, CUDA_ERROR_OUT_OF_MEMORY)                                               \
    X(CU_STUB_LIBRARY, 34, CUDA_ERROR_STUB_LIBRARY)                                                \
    X(CU_NO_DEVICE, 100, CUDA_ERROR_NO_DEVICE)                                                     \
    X(CU_NOT_READY, 600, CUDA_ERROR_NOT_READY)                                                     \
    X(CU_ILLEGAL_ADDRESS, 700, CUDA_ERROR_ILLEGAL_ADDRESS)                                         \
    X(CU_LAUNCH_TIMEOUT, 702, CUDA_ERROR_LAUNCH_TIMEOUT)                                           \
    X(CU_ASSERTION, 710, CUDA_ERROR_ASSERT)                                                        \
    X(CU_STACK_ERROR, 714, CUDA_ERROR_HARDWARE_STACK_ERROR)                                        \
    X(CU_LAUNCH_FAILED, 719, CUDA_ERROR_LAUNCH_FAILED)                                             \
    X(CU_CAPTURE_INVALIDATED, 901, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED)                          \
    X(CU_CAPTURE_UNJOINED, 904, CUDA_ERROR_STREAM_CAPTURE_UNJOINED)                                \
    X(CU_CAPTURE_IMPLICIT, 906, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)                                \
    X(CU_DEVICE_SM_CLOCK, 13, CU_DEVICE_ATTRIBUTE_CLOCK_RATE)                                      \
    X(CU_DEVICE_SM_COUNT, 16, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)                            \
    X(CU_DEVICE_HAS_WATCHDOG, 17, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)                         \
    X(CU_DEVICE_SHARES_MANAGED, 89, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)                 \
    X(CU_ATTACHED_TO_HOST, 2, CU_MEM_ATTACH_HOST)                                                  \
    X(CU_DEVICE_MEMORY_CLOCK, 36, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)                           \
    X(CU_DEVICE_MEMORY_BUS, 37, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)                       \
    X(CU_DEVICE_L2_BYTES, 38, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)                                   \
    X(CU_DEVICE_SM_THREADS, 39, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)                \
    X(CU_DEVICE_SM_SHARED, 81, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)           \
    X(CU_DEVICE_MAJOR, 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)                           \
    X(CU_DEVICE_MINOR, 76, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)                           \
    X(CU_FUNCTION_MAX_THREADS, 0, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)                         \
    X(CU_FUNCTION_STATIC_SHARED, 1, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)                           \
    X(CU_FUNCTION_LOCAL, 3, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)                                    \
    X(CU_FUNCTION_REGISTERS, 4, CU_FUNC_ATTRIBUTE_NUM_REGS)                                        \
    X(CU_FUNCTION_VIRTUAL_SM, 5, CU_FUNC_ATTRIBUTE_PTX_VERSION)                                    \
    X(CU_FUNCTION_MAX_DYNAMIC_SHARED, 8, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)          \
    X(CU_FUNCTION_CARVEOUT, 9, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)                 \
    X(CU_FUNCTION_CLUSTER_X, 11, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH)                         \
    X(CU_FUNCTION_CLUSTER_Y, 12, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT)                        \
    X(CU_FUNCTION_CLUSTER_Z, 13, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)                         \
    X(CU_FUNCTION_LARGE_CLUSTERS, 14, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)         \
    X(CU_FUNCTION_CLUSTER_POLICY, 15, CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)      \
    X(CU_DEVICE_MOST_SHARED, 97, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)            \
    X(CU_ATTRIBUTE_COOPERATIVE, 2, CU_LAUNCH_ATTRIBUTE_COOPERATIVE)                                \
    X(CU_ATTRIBUTE_CLUSTER, 4, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)                              \
    X(CU_ATTRIBUTE_DEVICE_UPDATABLE, 13, CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE)         \
    X(CU_MEMORY_HOST, 1, CU_MEMORYTYPE_HOST)                                                       \
    X(CU_MEMORY_DEVICE, 2, CU_MEMORYTYPE_DEVICE)                                                   \
    X(CU_POINTER_MEMORY, 2, CU_POINTER_ATTRIBUTE_MEMORY_TYPE)                                      \
    X(CU_POINTER_IS_MANAGED, 8, CU_POINTER_ATTRIBUTE_IS_MANAGED)                                   \
    X(CU_POINTER_RANGE_START, 11, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)                           \
    X(CU_POINTER_RANGE_SIZE, 12, CU_POINTER_ATTRIBUTE_RANGE_SIZE)                                  \
    X(CU_LOCATION_DEVICE, 1, CU_MEM_LOCATION_TYPE_DEVICE)                                          \
    X(CU_DEVICE_REACHES_PAGEABLE, 88, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)                  \
    X(CU_STACK_LIMIT, 0, CU_LIMIT_STACK_SIZE)                                                      \
    X(CU_INPUT_PTX, 1, CU_JIT_INPUT_PTX)                                                           \
    X(CU_MEMORY_ARRAY, 3, CU_MEMORYTYPE_ARRAY)                                                     \
    X(CU_NODE_KERNEL, 0, CU_GRAPH_NODE_TYPE_KERNEL)                                                \
    X(CU_NODE_COPY, 1, CU_GRAPH_NODE_TYPE_MEMCPY)                                                  \
    X(CU_NODE_FILL, 2, CU_GRAPH_NODE_TYPE_MEMSET)                                                  \
    X(CU_NODE_CHILD, 4, CU_GRAPH_NODE_TYPE_GRAPH)                                                  \
    X(CU_NODE_EMPTY, 5, CU_GRAPH_NODE_TYPE_EMPTY)                                                  \
    X(CU_NON_BLOCKING_STREAM, 1, CU_STREAM_NON_BLOCKING)                                           \
    X(CU_UNTIMED_EVENT, 2, CU_EVENT_DISABLE_TIMING)                                                \
    X(CU_REGISTER_FOR_DEVICE, 2, CU_MEMHOSTREGISTER_DEVICEMAP)                                     \
    X(CU_WAIT_UNTIL_REACHED, 0, CU_STREAM_WAIT_VALUE_GEQ)                                          \
    X(CU_NOT_CAPTURING, 0, CU_STREAM_CAPTURE_STATUS_NONE)                                          \
    X(CU_RELAXED_CAPTURE, 2, CU_STREAM_CAPTURE_MODE_RELAXED)                                       \
    X(CU_EXTRA_END, 0, CU_LAUNCH_PARAM_END_AS_INT)                                                 \
    X(CU_EXTRA_BUFFER, 1, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)                                   \
    X(CU_EXTRA_SIZE, 2, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)                                        \
    X(CU_JIT_ERRORS, 5, CU_JIT_ERROR_LOG_BUFFER)                                                   \
    X(CU_JIT_ERRORS_SIZE, 6, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)

enum {
#define X(ours, value, theirs) ours = (value),
    DRIVER_CONSTANTS(X)
#undef X
};

/* Whether a kernel has faulted, after which every call in its context fails. */
static inline bool driver_tells_of_fault(cu_result result) {
    return result == CU_ILLEGAL_ADDRESS || result == CU_LAUNCH_TIMEOUT || result == CU_ASSERTION ||
           (result >= CU_STACK_ERROR && result <= CU_LAUNCH_FAILED);
}

/* X(member, exported suffix, need, parameters). REQUIRED ones exist from driver 450. */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuInit, , REQUIRED, (unsigned flags))                                                        \
    X(cuDriverGetVersion, , REQUIRED, (int *version))                                              \
    X(cuGetErrorName, , REQUIRED, (cu_result result, const char **name))                           \
    X(cuDeviceGetCount, , REQUIRED, (int *count))                                                  \
    X(cuDeviceGet, , REQUIRED, (cu_device * device, int ordinal))                                  \
    X(cuDeviceGetName, , REQUIRED, (char *name, int size, cu_device device))                       \
    X(cuDeviceGetUuid, , REQUIRED, (void *uuid, cu_device device))                                 \
    X(cuDeviceGetUuid_v2, , OPTIONAL, (void *uuid, cu_device device))                              \
    X(cuDeviceGetAttribute, , REQUIRED, (int *value, int attribute, cu_device device))             \
    X(cuDeviceTotalMem, _v2, REQUIRED, (size_t * bytes, cu_device device))                         \
    X(cuDevicePrimaryCtxRetain, , REQUIRED, (cu_context * context, cu_device device))              \
    X(cuDevicePrimaryCtxRelease, _v2, REQUIRED, (cu_device device))                                \
    X(cuDevicePrimaryCtxGetState, , REQUIRED, (cu_device device, unsigned *flags, int *is_active)) \
    X(cuCtxSetCurrent, , REQUIRED, (cu_context context))                                           \
    X(cuCtxPushCurrent, _v2, REQUIRED, (cu_context context))                                       \
    X(cuCtxPopCurrent, _v2, REQUIRED, (cu_context * context))                                      \
    X(cuCtxGetDevice, , REQUIRED, (cu_device * device))                                            \
    X(cuCtxSynchronize, , REQUIRED, (void))                                                        \
    X(cuModuleLoadData, , REQUIRED, (cu_module * module, const void *image))                       \
    X(cuModuleLoadDataEx, , REQUIRED,                                                              \
      (cu_module * module, const void *image, unsigned count, int *options, void **values))        \
    X(cuModuleUnload, , REQUIRED, (cu_module module))                                              \
    X(cuModuleGetFunction, , REQUIRED,                                                             \
      (cu_function * function, cu_module module, const char *name))                                \
    X(cuModuleGetGlobal, _v2, REQUIRED,                                                            \
      (cu_address * address, size_t * bytes, cu_module module, const char *name))                  \
    X(cuKernelGetFunction, , OPTIONAL, (cu_function * function, cu_kernel kernel))                 \
    X(cuFuncGetModule, , OPTIONAL, (cu_module * module, cu_function function))                     \
    X(cuFuncLoad, , OPTIONAL, (cu_function function))                                              \
    X(cuFuncGetAttribute, , REQUIRED, (int *value, int attribute, cu_function function))           \
    X(cuFuncSetAttribute, , REQUIRED, (cu_function function, int attribute, int value))            \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , REQUIRED,                                     \
      (int *blocks, cu_function function, int threads, size_t shared_bytes))                       \
    X(cuLaunchKernel, , REQUIRED,                                                                  \
      (cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,  \
       unsigned block_y, unsigned block_z, unsigned shared_bytes, cu_stream stream,                \
       void **arguments, void **extra))                                                            \
    X(cuMemGetInfo, _v2, REQUIRED, (size_t * free_bytes, size_t * total_bytes))                    \
    X(cuMemAlloc, _v2, REQUIRED, (cu_address * address, size_t bytes))                             \
    X(cuMemFree, _v2, REQUIRED, (cu_address address))                                              \
    X(cuMemAllocHost, _v2, REQUIRED, (void **pointer, size_t bytes))                               \
    X(cuMemHostRegister, _v2, REQUIRED, (void *pointer, size_t bytes, unsigned flags))             \
    X(cuMemHostGetDevicePointer, _v2, REQUIRED,                                                    \
      (cu_address * address, void *pointer, unsigned flags))                                       \
    X(cuMemcpyHtoD, _v2, REQUIRED, (cu_address to, const void *from, size_t bytes))                \
    X(cuMemcpyDtoH, _v2, REQUIRED, (void *to, cu_address from, size_t bytes))                      \
    X(cuMemcpyHtoDAsync, _v2, REQUIRED,                                                            \
      (cu_address to, const void *from, size_t bytes, cu_stream stream))                           \
    X(cuMemcpyDtoHAsync, _v2, REQUIRED,                                                            \
      (void *to, cu_address from, size_t bytes, cu_stream stream))                                 \
    X(cuMemcpyDtoDAsync, _v2, REQUIRED,                                                            \
      (cu_address to, cu_address from, size_t bytes, cu_stream stream))                            \
    X(cuMemsetD8Async, , REQUIRED,                                                                 \
      (cu_address to, unsigned char value, size_t bytes, cu_stream stream))                        \
    X(cuStreamCreate, , REQUIRED, (cu_stream * stream, unsigned flags))                            \
    X(cuStreamQuery, , REQUIRED, (cu_stream stream))                                               \
    X(cuStreamSynchronize, , REQUIRED, (cu_stream stream))                                         \
    X(cuStreamGetCtx, , OPTIONAL, (cu_stream stream, cu_context * context))                        \
    X(cuStreamIsCapturing, , REQUIRED, (cu_stream stream, int *status))                            \
    X(cuCtxGetLimit, , REQUIRED, (size_t * value, int limit))                                      \
    X(cuCtxSetLimit, , REQUIRED, (int limit, size_t value))                                        \
    X(cuCtxGetCurrent, , REQUIRED, (cu_context * context))                                         \
    X(cuLaunchKernelEx, , OPTIONAL,                                                                \
      (const struct launch_config *config, cu_function function, void **arguments, void **extra))  \
    X(cuFuncGetName, , OPTIONAL, (const char **name, cu_function function))                        \
    X(cuKernelGetName, , OPTIONAL, (const char **name, cu_kernel kernel))                          \
    X(cuMemcpyAsync, , REQUIRED, (cu_address to, cu_address from, size_t bytes, cu_stream stream)) \
    X(cuMemcpy3DAsync, _v2, REQUIRED, (const struct cu_copy *copy, cu_stream stream))              \
    X(cuMemsetD16Async, , REQUIRED,                                                                \
      (cu_address to, unsigned short value, size_t count, cu_stream stream))                       \
    X(cuMemsetD32Async, , REQUIRED,                                                                \
      (cu_address to, unsigned value, size_t count, cu_stream stream))                             \
    X(cuStreamWaitEvent, , REQUIRED, (cu_stream stream, cu_event event, unsigned flags))           \
    X(cuStreamWaitValue32, _v2, OPTIONAL,                                                          \
      (cu_stream stream, cu_address address, uint32_t value, unsigned flags))                      \
    X(cuGraphCreate, , REQUIRED, (cu_graph * graph, unsigned flags))                               \
    X(cuGraphDestroy, , REQUIRED, (cu_graph graph))                                                \
    X(cuGraphAddMemsetNode, , REQUIRED,                                                            \
      (cu_graph_node * node, cu_graph graph, const cu_graph_node *after, size_t count,             \
       const struct cu_fill *fill, cu_context context))                                            \
    X(cuGraphInstantiateWithFlags, , OPTIONAL,                                                     \
      (cu_graph_exec * exec, cu_graph graph, unsigned long long flags))                            \
    X(cuGraphLaunch, , REQUIRED, (cu_graph_exec exec, cu_stream stream))                           \
    X(cuGraphExecDestroy, , REQUIRED, (cu_graph_exec exec))                                        \
    X(cuGraphGetNodes, , REQUIRED, (cu_graph graph, cu_graph_node * nodes, size_t * count))        \
    X(cuGraphGetEdges, _v2, OPTIONAL,                                                              \
      (cu_graph graph, cu_graph_node * from, cu_graph_node * to, void *kinds, size_t *count))      \
    X(cuGraphNodeGetType, , REQUIRED, (cu_graph_node node, int *type))                             \
    X(cuGraphKernelNodeGetParams, _v2, OPTIONAL,                                                   \
      (cu_graph_node node, struct cu_kernel_node * kernel))                                        \
    X(cuGraphKernelNodeGetAttribute, , REQUIRED, (cu_graph_node node, int id, void *value))        \
    X(cuGraphMemcpyNodeGetParams, , REQUIRED, (cu_graph_node node, struct cu_copy * copy))         \
    X(cuGraphMemsetNodeGetParams, , REQUIRED, (cu_graph_node node, struct cu_fill * fill))         \
    X(cuGraphChildGraphNodeGetGraph, , REQUIRED, (cu_graph_node node, cu_graph * child))           \
    X(cuThreadExchangeStreamCaptureMode, , REQUIRED, (int *mode))                                  \
    X(cuKernelGetLibrary, , OPTIONAL, (cu_library * library, cu_kernel kernel))                    \
    X(cuPointerGetAttribute, , REQUIRED, (void *value, int attribute, cu_address address))         \
    X(cuLinkCreate, _v2, REQUIRED, (unsigned count, int *options, void **values, cu_link *link))   \
    X(cuLinkAddData, _v2, REQUIRED,                                                                \
      (cu_link link, int kind, void *bytes, size_t size, const char *name, unsigned count,         \
       int *options, void **values))                                                               \
    X(cuLinkComplete, , REQUIRED, (cu_link link, void **cubin, size_t *size))                      \
    X(cuLinkDestroy, , REQUIRED, (cu_link link))                                                   \
    X(cuEventCreate, , REQUIRED, (cu_event * event, unsigned flags))                               \
    X(cuEventRecord, , REQUIRED, (cu_event event, cu_stream stream))                               \
    X(cuEventQuery, , REQUIRED, (cu_event event))                                                  \
    X(cuEventSynchronize, , REQUIRED, (cu_event event))                                            \
    X(cuEventElapsedTime, , REQUIRED, (float *milliseconds, cu_event start, cu_event end))

struct driver {
#define X(member, suffix, need, parameters) cu_result(*member) parameters;
    DRIVER_FUNCTIONS(X)
#undef X
};

#define NIXOS_DRIVER_FOLDER "/run/opengl-driver/lib"
#define WSL_DRIVER_FOLDER "/usr/lib/wsl/lib"

/* Where systems put the driver without always telling the loader. Ends with NULL. */
extern const char *const driver_hidden_folders[];

/* From now on, this process and its forks try the driver in `folder` first. */
void driver_choose_folder(const char *folder);

/* One of the driver's libraries: the chosen one, WSL's, the loader's, or one of a hidden folder. */
void *driver_open_library(const char *name, struct error *error);

/* Opens libcuda.so.1 for good and makes no call into it. */
bool driver_open(struct driver *driver, struct error *error);

/* driver_open, then cuInit. The error says in plain words why there is no usable GPU. */
bool driver_start(struct driver *driver, struct error *error);

/* True for CU_OK. Otherwise the error reads "WHAT failed: CUDA_ERROR_NAME". */
bool driver_check(const struct driver *driver, cu_result result, const char *what,
                  struct error *error);

/* CU_TRY(driver, error, cuMemAlloc, &address, 8) calls and checks. */
#define CU_TRY(driver, error, function, ...)                                                       \
    driver_check((driver), (driver)->function(__VA_ARGS__), #function, (error))

bool driver_describe_device(const struct driver *driver, cu_device handle, struct device *device,
                            struct error *error);

/* Of the current context's GPU. 0 if there is none, or the driver does not know the attribute. */
uint32_t driver_current_attribute(const struct driver *driver, int attribute);
unsigned driver_current_sm(const struct driver *driver);

/* Compiles PTX in the current context. The error quotes the compiler. */
bool driver_load_ptx(const struct driver *driver, const char *ptx, cu_module *module,
                     struct error *error);

/* A function's or a cu_kernel's. NULL before driver 545. */
const char *driver_kernel_name(const struct driver *driver, cu_function handle);

/* Loads it too, so that its first launch need not wait for the context. */
bool driver_find_kernel(const struct driver *driver, cu_module module, const char *name,
                        cu_function *function, struct error *error);
