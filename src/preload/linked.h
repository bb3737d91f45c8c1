/*
 * The driver's functions that are watched in a program that links to them: all that enqueue, load,
 * allocate, share, free or wait. One that is looked up by name needs no listing.
 */
#pragma once

#define WITH_PTDS(X, name) X(name) X(name##_ptds)
#define WITH_PTSZ(X, name) X(name) X(name##_ptsz)

/* clang-format off */
#define LINKED_FUNCTIONS(X)                                                                        \
    X(cuGetProcAddress) X(cuGetProcAddress_v2) X(cuProfilerStart) X(cuProfilerStop)                \
    X(cuCtxSynchronize) X(cuCtxSynchronize_v2) X(cuCtxDestroy_v2) X(cuDevicePrimaryCtxRetain)      \
    X(cuDevicePrimaryCtxRelease_v2) X(cuDevicePrimaryCtxReset_v2) X(cuModuleLoad)                  \
    X(cuModuleLoadData) X(cuModuleLoadDataEx) X(cuModuleLoadFatBinary) X(cuModuleUnload)           \
    X(cuModuleGetFunction) X(cuModuleGetGlobal_v2) X(cuLibraryLoadData) X(cuLibraryLoadFromFile)   \
    X(cuLibraryUnload) X(cuLibraryGetKernel) X(cuLibraryGetModule) X(cuLibraryGetGlobal)           \
    X(cuLibraryGetManaged) X(cuKernelGetFunction) X(cuMemGetInfo_v2) X(cuMemAlloc_v2)              \
    X(cuMemAllocPitch_v2) X(cuMemAllocManaged) X(cuMemFree_v2) X(cuMemAllocHost_v2)                \
    X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemHostRegister_v2) X(cuMemHostUnregister)              \
    X(cuMemCreate) X(cuMemRelease) X(cuMemMap) X(cuMemUnmap) X(cuMemSetAccess)                     \
    X(cuMemImportFromShareableHandle) X(cuMulticastCreate) X(cuArrayCreate_v2)                     \
    X(cuMemExportToShareableHandle) X(cuMemGetHandleForAddressRange) X(cuPointerSetAttribute)      \
    X(cuIpcGetMemHandle) X(cuIpcOpenMemHandle_v2) X(cuIpcCloseMemHandle) X(cuIpcOpenEventHandle)   \
    X(cuMemPoolExportPointer) X(cuMemPoolImportPointer) X(cuExternalMemoryGetMappedBuffer)         \
    X(cuGraphicsResourceGetMappedPointer_v2) X(cuMemHostGetDevicePointer_v2)                       \
    X(cuMulticastBindMem) X(cuMulticastBindAddr) X(cuEventElapsedTime) X(cuEventElapsedTime_v2)    \
    X(cuArray3DCreate_v2) X(cuStreamCreate) X(cuStreamCreateWithPriority) X(cuStreamDestroy_v2)    \
    X(cuEventSynchronize) X(cuEventQuery) X(cuLaunchCooperativeKernelMultiDevice) X(cuLaunch)      \
    X(cuLaunchGrid) X(cuLaunchGridAsync) X(cuGraphInstantiate_v2) X(cuGraphInstantiateWithFlags)   \
    X(cuGraphExecUpdate) X(cuGraphExecUpdate_v2) X(cuGraphExecKernelNodeSetParams)                 \
    X(cuGraphExecKernelNodeSetParams_v2) X(cuGraphExecMemcpyNodeSetParams)                         \
    X(cuGraphExecMemsetNodeSetParams) X(cuGraphExecNodeSetParams)                                  \
    X(cuGraphExecChildGraphNodeSetParams) X(cuGraphNodeSetEnabled) X(cuGraphExecDestroy)           \
    WITH_PTDS(X, cuMemcpy) WITH_PTDS(X, cuMemcpyPeer) WITH_PTDS(X, cuMemcpyHtoD_v2)                \
    WITH_PTDS(X, cuMemcpyDtoH_v2) WITH_PTDS(X, cuMemcpyDtoD_v2) WITH_PTDS(X, cuMemcpyDtoA_v2)      \
    WITH_PTDS(X, cuMemcpyAtoD_v2) WITH_PTDS(X, cuMemcpyHtoA_v2) WITH_PTDS(X, cuMemcpyAtoH_v2)      \
    WITH_PTDS(X, cuMemcpyAtoA_v2) WITH_PTDS(X, cuMemcpy2D_v2)                                      \
    WITH_PTDS(X, cuMemcpy2DUnaligned_v2) WITH_PTDS(X, cuMemcpy3D_v2) WITH_PTDS(X, cuMemcpy3DPeer)  \
    WITH_PTDS(X, cuMemsetD8_v2) WITH_PTDS(X, cuMemsetD16_v2) WITH_PTDS(X, cuMemsetD32_v2)          \
    WITH_PTDS(X, cuMemsetD2D8_v2) WITH_PTDS(X, cuMemsetD2D16_v2) WITH_PTDS(X, cuMemsetD2D32_v2)    \
    WITH_PTSZ(X, cuLaunchKernel) WITH_PTSZ(X, cuLaunchKernelEx)                                    \
    WITH_PTSZ(X, cuLaunchCooperativeKernel) WITH_PTSZ(X, cuLaunchHostFunc)                         \
    WITH_PTSZ(X, cuGraphInstantiateWithParams) WITH_PTSZ(X, cuGraphUpload)                         \
    WITH_PTSZ(X, cuGraphLaunch) WITH_PTSZ(X, cuMemcpyAsync) WITH_PTSZ(X, cuMemcpyPeerAsync)        \
    WITH_PTSZ(X, cuMemcpyHtoDAsync_v2) WITH_PTSZ(X, cuMemcpyDtoHAsync_v2)                          \
    WITH_PTSZ(X, cuMemcpyDtoDAsync_v2) WITH_PTSZ(X, cuMemcpyHtoAAsync_v2)                          \
    WITH_PTSZ(X, cuMemcpyAtoHAsync_v2) WITH_PTSZ(X, cuMemcpy2DAsync_v2)                            \
    WITH_PTSZ(X, cuMemcpy3DAsync_v2) WITH_PTSZ(X, cuMemcpy3DPeerAsync)                             \
    WITH_PTSZ(X, cuMemcpyBatchAsync) WITH_PTSZ(X, cuMemcpyBatchAsync_v2)                           \
    WITH_PTSZ(X, cuMemcpy3DBatchAsync) WITH_PTSZ(X, cuMemcpy3DBatchAsync_v2)                       \
    WITH_PTSZ(X, cuMemsetD8Async) WITH_PTSZ(X, cuMemsetD16Async) WITH_PTSZ(X, cuMemsetD32Async)    \
    WITH_PTSZ(X, cuMemsetD2D8Async) WITH_PTSZ(X, cuMemsetD2D16Async)                               \
    WITH_PTSZ(X, cuMemsetD2D32Async) WITH_PTSZ(X, cuMemAllocAsync)                                 \
    WITH_PTSZ(X, cuMemAllocFromPoolAsync) WITH_PTSZ(X, cuMemFreeAsync)                             \
    WITH_PTSZ(X, cuMemMapArrayAsync) WITH_PTSZ(X, cuMemPrefetchAsync)                              \
    WITH_PTSZ(X, cuMemPrefetchAsync_v2) WITH_PTSZ(X, cuMemPrefetchBatchAsync)                      \
    WITH_PTSZ(X, cuMemDiscardBatchAsync) WITH_PTSZ(X, cuMemDiscardAndPrefetchBatchAsync)           \
    WITH_PTSZ(X, cuMemBatchDecompressAsync) WITH_PTSZ(X, cuStreamAttachMemAsync)                   \
    WITH_PTSZ(X, cuStreamAddCallback) WITH_PTSZ(X, cuStreamWaitEvent) WITH_PTSZ(X, cuStreamQuery)  \
    WITH_PTSZ(X, cuStreamSynchronize) WITH_PTSZ(X, cuStreamBeginCapture_v2)                        \
    WITH_PTSZ(X, cuStreamBeginCaptureToGraph) WITH_PTSZ(X, cuStreamEndCapture)                     \
    WITH_PTSZ(X, cuStreamWaitValue32_v2) WITH_PTSZ(X, cuStreamWaitValue64_v2)                      \
    WITH_PTSZ(X, cuStreamWriteValue32_v2) WITH_PTSZ(X, cuStreamWriteValue64_v2)                    \
    WITH_PTSZ(X, cuStreamBatchMemOp_v2) WITH_PTSZ(X, cuEventRecord)                                \
    WITH_PTSZ(X, cuEventRecordWithFlags) WITH_PTSZ(X, cuSignalExternalSemaphoresAsync)             \
    WITH_PTSZ(X, cuWaitExternalSemaphoresAsync) WITH_PTSZ(X, cuGraphicsMapResources)               \
    WITH_PTSZ(X, cuGraphicsUnmapResources) WITH_PTSZ(X, cuLaunchHostFunc_v2)                       \
    WITH_PTSZ(X, cuStreamBeginRecaptureToGraph) WITH_PTSZ(X, cuStreamBeginCaptureToCig)            \
    WITH_PTSZ(X, cuStreamEndCaptureToCig) WITH_PTSZ(X, cuMemcpyWithAttributesAsync)                \
    WITH_PTSZ(X, cuMemcpy3DWithAttributesAsync)
/* clang-format on */
