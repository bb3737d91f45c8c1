#include "agent/hooks/call_names.h"

#include "base/files.h"
#include "base/vec.h"

#include <stdio.h>
#include <string.h>

/* With the version suffix, since older versions of a call have other parameters. */
static const struct {
    const char *name;
    enum call_role role;
    unsigned subject;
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
    {"cuIpcGetMemHandle", CALL_EXPORT, 1},
    {"cuMemPoolExportPointer", CALL_EXPORT, 1},
    {"cuMemGetHandleForAddressRange", CALL_EXPORT, 1},
    {"cuPointerSetAttribute", CALL_EXPORT, 2}, /* as a network card's driver needs */
    {"cuMulticastBindAddr", CALL_EXPORT, 2},
    {"cuMulticastBindAddr_v2", CALL_EXPORT, 3},
    {"cuMemExportToShareableHandle", CALL_EXPORT_HANDLE, 1},
    {"cuMulticastBindMem", CALL_EXPORT_HANDLE, 2},
    {"cuMulticastBindMem_v2", CALL_EXPORT_HANDLE, 3},
    {"cuIpcOpenMemHandle", CALL_IMPORT},
    {"cuIpcOpenMemHandle_v2", CALL_IMPORT},
    {"cuMemPoolImportPointer", CALL_IMPORT},
    {"cuExternalMemoryGetMappedBuffer", CALL_IMPORT},
    {"cuGraphicsResourceGetMappedPointer_v2", CALL_IMPORT},
    {"cuMemHostGetDevicePointer_v2", CALL_IMPORT},
    {"cuMemImportFromShareableHandle", CALL_IMPORT_HANDLE},
    {"cuMulticastCreate", CALL_IMPORT_HANDLE},
    {"cuMemAlloc_v2", CALL_ALLOCATE},
    {"cuMemAllocManaged", CALL_ALLOCATE_MANAGED},
    {"cuMemAllocAsync", CALL_ALLOCATE_IN_STREAM},
    {"cuMemAllocFromPoolAsync", CALL_ALLOCATE_IN_STREAM},
    {"cuMemAllocHost_v2", CALL_ALLOCATE_HOST},
    {"cuMemHostAlloc", CALL_ALLOCATE_HOST},
    {"cuMemHostAlloc_v2", CALL_ALLOCATE_HOST},
    {"cuMemAllocPitch_v2", CALL_ALLOCATE_ROWS},
    {"cuStreamAttachMemAsync", CALL_ATTACH},
    {"cuMemMap", CALL_MAP},
    {"cuMemHostRegister", CALL_REGISTER_HOST},
    {"cuMemHostRegister_v2", CALL_REGISTER_HOST},
    {"cuMemCreate", CALL_CREATE_MEMORY},
    {"cuModuleGetGlobal_v2", CALL_GET_VARIABLE},
    {"cuLibraryGetGlobal", CALL_GET_VARIABLE},
    {"cuLibraryGetManaged", CALL_GET_VARIABLE},
    {"cuMemFree_v2", CALL_FREE},
    {"cuMemFreeAsync", CALL_FREE},
    {"cuMemFreeHost", CALL_FREE},
    {"cuMemHostUnregister", CALL_FREE},
    {"cuIpcCloseMemHandle", CALL_FREE},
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
    {"cuLaunchHostFunc", CALL_HOLD_STREAM},
    {"cuLaunchHostFunc_v2", CALL_HOLD_STREAM},
    {"cuStreamAddCallback", CALL_HOLD_STREAM},
    {"cuStreamWaitValue32", CALL_HOLD_STREAM},
    {"cuStreamWaitValue32_v2", CALL_HOLD_STREAM},
    {"cuStreamWaitValue64", CALL_HOLD_STREAM},
    {"cuStreamWaitValue64_v2", CALL_HOLD_STREAM},
    {"cuStreamBatchMemOp", CALL_HOLD_STREAM},
    {"cuStreamBatchMemOp_v2", CALL_HOLD_STREAM},
    {"cuWaitExternalSemaphoresAsync", CALL_HOLD_STREAM, 3},
    {"cuIpcOpenEventHandle", CALL_IMPORT_EVENT},
    {"cuStreamWaitEvent", CALL_AWAIT_EVENT},
    {"cuEventRecord", CALL_RECORD_EVENT},
    {"cuEventRecordWithFlags", CALL_RECORD_EVENT},
    {"cuEventElapsedTime", CALL_COMPARE_EVENTS},
    {"cuEventElapsedTime_v2", CALL_COMPARE_EVENTS},
    {"cuStreamBeginRecaptureToGraph", CALL_BEGIN_CAPTURE},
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
    struct call_meaning meaning = {.kind = call_kind_of(name), .worth_timing = true};
    name += strspn(name, "_");
    const char *stream_suffix = strstr(name, "_pt");
    meaning.per_thread_stream = stream_suffix;
    size_t length = stream_suffix ? (size_t)(stream_suffix - name) : strlen(name);
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (strlen(roles[i].name) == length && !strncmp(name, roles[i].name, length)) {
            meaning.role = roles[i].role;
            meaning.subject = roles[i].subject;
        }
    for (size_t i = 0; i < COUNT_OF(trivial_calls); i++)
        meaning.worth_timing &= strncmp(name, trivial_calls[i], strlen(trivial_calls[i])) != 0;
    bool is_driver_call = strncmp(name, "cuda", 4) != 0;
    meaning.may_enqueue = is_driver_call && meaning.worth_timing && !strstr(name, "Synchronize") &&
                          !strstr(name, "Query");
    meaning.is_runtime_launch =
        starts_with(name, "cudaLaunchKernel") || starts_with(name, "cudaLaunchCooperativeKernel");
    snprintf(meaning.name, sizeof meaning.name, "%.*s", (int)strcspn(name, "_"), name);
    return meaning;
}
