#include "agent/hooks/call_names.h"

#include "base/vec.h"

#include <stdio.h>
#include <string.h>

/* With the version suffix, since older versions of a call have other parameters. */
static const struct {
    const char *name;
    enum call_role role;
} roles[] = {
    {"cuLaunchKernel", CALL_LAUNCH},
    {"cuLaunchCooperativeKernel", CALL_LAUNCH_COOPERATIVE},
    {"cuLaunchKernelEx", CALL_LAUNCH_EX},
    {"cuGraphLaunch", CALL_LAUNCH_GRAPH},
    {"cuGraphInstantiate", CALL_INSTANTIATE},
    {"cuGraphInstantiate_v2", CALL_INSTANTIATE},
    {"cuGraphInstantiateWithFlags", CALL_INSTANTIATE},
    {"cuGraphInstantiateWithParams", CALL_INSTANTIATE},
    {"cuGraphExecUpdate", CALL_UPDATE_GRAPH},
    {"cuGraphExecUpdate_v2", CALL_UPDATE_GRAPH},
    {"cuGraphExecKernelNodeSetParams", CALL_SET_KERNEL_NODE},
    {"cuGraphExecKernelNodeSetParams_v2", CALL_SET_KERNEL_NODE},
    {"cuGraphExecMemcpyNodeSetParams", CALL_SET_COPY_NODE},
    {"cuGraphExecMemsetNodeSetParams", CALL_SET_FILL_NODE},
    {"cuGraphExecNodeSetParams", CALL_SET_ANY_NODE},
    {"cuGraphExecChildGraphNodeSetParams", CALL_SET_OTHER_NODE},
    {"cuGraphNodeSetEnabled", CALL_SET_OTHER_NODE},
    {"cuGraphExecDestroy", CALL_DESTROY_GRAPH},
    {"cuMemGetInfo_v2", CALL_ASK_FREE_MEMORY},
    {"cuMemImportFromShareableHandle", CALL_SHARE},
    {"cuMulticastCreate", CALL_SHARE},
    {"cuMemAlloc_v2", CALL_ALLOCATE},
    {"cuMemAllocManaged", CALL_ALLOCATE},
    {"cuMemAllocAsync", CALL_ALLOCATE_IN_STREAM},
    {"cuMemAllocFromPoolAsync", CALL_ALLOCATE_IN_STREAM},
    {"cuMemAllocHost_v2", CALL_ALLOCATE_HOST},
    {"cuMemHostAlloc", CALL_ALLOCATE_HOST},
    {"cuMemHostAlloc_v2", CALL_ALLOCATE_HOST},
    {"cuMemAllocPitch_v2", CALL_ALLOCATE_ROWS},
    {"cuMemMap", CALL_MAP},
    {"cuMemHostRegister", CALL_REGISTER_HOST},
    {"cuMemHostRegister_v2", CALL_REGISTER_HOST},
    {"cuMemCreate", CALL_RESERVE_DEVICE_MEMORY},
    {"cuModuleGetGlobal_v2", CALL_GET_VARIABLE},
    {"cuLibraryGetGlobal", CALL_GET_VARIABLE},
    {"cuLibraryGetManaged", CALL_GET_VARIABLE},
    {"cuMemFree_v2", CALL_FREE},
    {"cuMemFreeAsync", CALL_FREE},
    {"cuMemFreeHost", CALL_FREE},
    {"cuMemHostUnregister", CALL_FREE},
    {"cuMemUnmap", CALL_UNMAP},
    {"cuModuleLoad", CALL_GET_MODULE},
    {"cuModuleLoadData", CALL_GET_MODULE},
    {"cuModuleLoadDataEx", CALL_GET_MODULE},
    {"cuModuleLoadFatBinary", CALL_GET_MODULE},
    {"cuLibraryGetModule", CALL_GET_MODULE},
    {"cuModuleGetFunction", CALL_GET_FUNCTION},
    {"cuCtxSynchronize", CALL_WAIT},
    {"cuCtxSynchronize_v2", CALL_WAIT},
    {"cuStreamSynchronize", CALL_WAIT},
    {"cuEventSynchronize", CALL_WAIT},
    {"cuMemcpy", CALL_WAIT},
    {"cuMemcpyDtoH_v2", CALL_WAIT},
    {"cudaDeviceSynchronize_v3020", CALL_WAIT},
    {"cudaStreamSynchronize_v3020", CALL_WAIT},
    {"cudaStreamSynchronize", CALL_WAIT},
    {"cudaEventSynchronize_v3020", CALL_WAIT},
    {"cudaMemcpy_v3020", CALL_WAIT},
    {"cudaMemcpy", CALL_WAIT},
    {"cuStreamBeginCapture", CALL_BEGIN_CAPTURE},
    {"cuStreamBeginCapture_v2", CALL_BEGIN_CAPTURE},
    {"cuStreamBeginCaptureToGraph", CALL_BEGIN_CAPTURE},
    {"cuStreamEndCapture", CALL_END_CAPTURE},
    {"cuProfilerStart", CALL_PROFILER_START},
    {"cuProfilerStop", CALL_PROFILER_STOP},
};

/* Beginnings of calls that only look something up. Frameworks make several for each launch. */
static const char *const trivial_calls[] = {
    "cuCtxGet",
    "cuCtxPopCurrent",
    "cuCtxPushCurrent",
    "cuCtxSetCurrent",
    "cuDeviceGet",
    "cuDevicePrimaryCtxGetState",
    "cuDriverGetVersion",
    "cuFuncGet",
    "cuGetError",
    "cuGetExportTable",
    "cuGetProcAddress",
    "cuKernelGet",
    "cuLibraryGetKernel",
    "cuModuleGetLoadingMode",
    "cuOccupancy",
    "cuPointerGet",
    "cuStreamGet",
    "cuStreamIsCapturing",
    "cuTensorMap",
    "cuThreadExchange",
    "cudaDeviceGet",
    "cudaDriverGetVersion",
    "cudaGetDevice",
    "cudaGetDriverEntryPoint",
    "cudaGetError",
    "cudaGetFuncBySymbol",
    "cudaGetKernel",
    "cudaGetLastError",
    "cudaOccupancy",
    "cudaPeekAtLastError",
    "cudaPointerGet",
    "cudaPopCallConfiguration",
    "cudaPushCallConfiguration",
    "cudaRuntimeGetVersion",
    "cudaStreamGet",
    "cudaStreamIsCapturing",
    "cudaThreadExchange",
};

struct call_meaning call_meaning_of(const char *name) {
    struct call_meaning meaning = {.worth_timing = true};
    name += strspn(name, "_");
    const char *stream_suffix = strstr(name, "_pt");
    meaning.per_thread_stream = stream_suffix;
    size_t length = stream_suffix ? (size_t)(stream_suffix - name) : strlen(name);
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (strlen(roles[i].name) == length && !strncmp(name, roles[i].name, length))
            meaning.role = roles[i].role;
    for (size_t i = 0; i < COUNT_OF(trivial_calls); i++)
        meaning.worth_timing &= strncmp(name, trivial_calls[i], strlen(trivial_calls[i])) != 0;
    bool is_driver_call = strncmp(name, "cuda", 4) != 0;
    meaning.may_enqueue = is_driver_call && meaning.worth_timing && !strstr(name, "Synchronize") &&
                          !strstr(name, "Query");
    snprintf(meaning.name, sizeof meaning.name, "%.*s", (int)strcspn(name, "_"), name);
    return meaning;
}
