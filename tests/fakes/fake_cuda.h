/*
 * What the fake libcuda.so.1 exports: the driver's functions, and a few of its own for the fake
 * CUPTI and the test program. README.md lists the variables that inject faults.
 */
#pragma once

#include "cuda/cupti.h"

#include <stdlib.h>

struct fake_observer {
    void (*on_call)(uint32_t domain, const struct cupti_call *call);
    void (*on_resource)(uint32_t id, const struct cupti_resource *resource);
    void (*on_activity)(const void *record, size_t size);
};

/* Calls that cuprobe never makes, but programs do. X(name, parameters) */
#define PROGRAM_FUNCTIONS(X)                                                                       \
    X(cuProfilerStart, (void))                                                                     \
    X(cuProfilerStop, (void))                                                                      \
    X(cuCtxDestroy_v2, (cu_context context))                                                       \
    X(cuDevicePrimaryCtxReset_v2, (cu_device device))                                              \
    X(cuGetProcAddress_v2,                                                                         \
      (const char *name, void **function, int version, uint64_t flags, int *outcome))              \
    X(cuMemAllocManaged, (cu_address * address, size_t bytes, unsigned flags))                     \
    X(cuStreamAttachMemAsync,                                                                      \
      (cu_stream stream, cu_address address, size_t bytes, unsigned flags))                        \
    X(cuStreamBeginRecaptureToGraph, (cu_stream stream, int mode))                                 \
    X(cuIpcGetMemHandle, (void *handle, cu_address address))                                       \
    X(cuMemCreate, (cu_address * handle, size_t bytes, const int *properties))                     \
    X(cuMemMap, (cu_address address, size_t bytes, size_t offset, cu_address handle))              \
    X(cuMemExportToShareableHandle, (void *shareable, cu_address handle))                          \
    X(cuLaunchHostFunc, (cu_stream stream, void (*function)(void *), void *argument))              \
    X(cuLibraryUnload, (cu_module library))                                                        \
    X(cuLibraryLoadData, (cu_module * library, const void *image))                                 \
    X(cuLibraryGetKernel, (cu_kernel * kernel, cu_module library, const char *name))               \
    X(cuStreamBeginCapture_v2, (cu_stream stream, int mode))                                       \
    X(cuStreamEndCapture, (cu_stream stream, cu_graph * graph))                                    \
    X(cuGraphExecUpdate_v2, (cu_graph_exec exec, cu_graph graph, void *outcome))                   \
    X(cuGraphExecKernelNodeSetParams_v2,                                                           \
      (cu_graph_exec exec, cu_graph_node node, const struct cu_kernel_node *kernel))               \
    X(cuGraphNodeSetEnabled, (cu_graph_exec exec, cu_graph_node node, unsigned enabled))

#define LATER_CUPTI_FUNCTIONS                                                                      \
    cupti_result cuptiSubscribe_v2(cupti_subscriber *handle, cupti_callback *callback, void *user, \
                                   void *names);                                                   \
    cupti_result cuptiActivityRegisterCallbacks_v2(cupti_subscriber handle, void *request,         \
                                                   void *give_back);                               \
    cupti_result cuptiActivityEnable_v2(cupti_subscriber handle, uint32_t kind, void *config);

#define FAKE_FOREVER UINT64_MAX

#pragma GCC visibility push(default)

#define X(member, suffix, need, parameters) cu_result member##suffix parameters;
DRIVER_FUNCTIONS(X)
#undef X
#define X(name, parameters) cu_result name parameters;
PROGRAM_FUNCTIONS(X)
#undef X

void fake_cuda_observe(const struct fake_observer *observer);

uint32_t fake_context_id(cu_context context);
uint32_t fake_stream_id(cu_stream stream);

/* Brackets driver calls as the runtime's function `name` would. */
void fake_runtime_enter(const char *name);
cu_result fake_runtime_exit(cu_result result);

/* A cubin to be freed, or NULL. */
void *fake_cuda_compile(const char *ptx, size_t *size);
/* As a call would that is newer than cuprobe. */
cu_result fake_cuda_begin_capture_unseen(cu_stream stream);
unsigned fake_cuda_sm(cu_device device);

/* How long this thread's next launch takes. */
void fake_cuda_next_launch_takes(uint64_t ns);

#pragma GCC visibility pop

static inline long long fake_setting(const char *name, long long otherwise) {
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 0) : otherwise;
}

static inline bool fake_is_wsl(void) {
    return getenv("FAKE_CUDA_WSL");
}

/* GPU times are on CUPTI's clock, which is not the spool's. */
uint64_t fake_timestamp(void) __attribute__((visibility("default")));
