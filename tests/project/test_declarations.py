"""Holds our declarations of the driver, CUPTI and NVTX against a toolkit's headers."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src"
BUILD = Path(os.environ.get("CUPROBE_RELEASE_BUILD", SOURCE.parent / "build"))

# Our struct, theirs, and the members to compare: ours=theirs, or one name for both.
SHAPE = "grid[0]=gridDimX block[0]=blockDimX shared_bytes=sharedMemBytes stream=hStream"
LAUNCH = SHAPE + " function=f arguments=kernelParams"
TRANSFER = "kind bytes start end device=deviceId context=contextId stream=streamId"
ALLOCATE = "address=dptr size=bytesize"
LAYOUTS = [
    ("call_launch", "cuLaunchKernel_params", LAUNCH + " extra"),
    ("call_launch", "cuLaunchCooperativeKernel_params", LAUNCH),
    ("call_launch_ex", "cuLaunchKernelEx_params", "config function=f arguments=kernelParams extra"),
    ("launch_config", "CUlaunchConfig", SHAPE + " attributes=attrs attribute_count=numAttrs"),
    ("launch_attribute", "CUlaunchAttribute", "id value"),
    ("call_launch_graph", "cuGraphLaunch_params", "graph=hGraph stream=hStream"),
    *[("call_instantiate", f"cuGraphInstantiate{kind}_params", "exec=phGraphExec graph=hGraph")
      for kind in ("WithFlags", "WithParams")],
    ("call_update_graph", "cuGraphExecUpdate_v2_params", "exec=hGraphExec graph=hGraph"),
    *[("call_set_node", f"cuGraphExec{call}_params", f"exec=hGraphExec node=hNode parameters={member}")
      for call, member in (("KernelNodeSetParams_v2", "nodeParams"), ("MemcpyNodeSetParams", "copyParams"),
                           ("MemsetNodeSetParams", "memsetParams"), ("NodeSetParams", "nodeParams"))],
    ("any_node", "CUgraphNodeParams", "type kernel"),
    ("cu_kernel_node", "CUDA_KERNEL_NODE_PARAMS_v2", "function=func grid[0]=gridDimX block[0]=blockDimX "
     "shared_bytes=sharedMemBytes arguments=kernelParams extra kernel=kern context=ctx"),
    ("cu_copy", "CUDA_MEMCPY3D", "from.x=srcXInBytes from.kind=srcMemoryType from.host=srcHost from.device=srcDevice "
     "from.pitch=srcPitch from.height=srcHeight to.z=dstZ to.device=dstDevice width_bytes=WidthInBytes depth=Depth"),
    ("cu_copy", "CUDA_MEMCPY3D_PEER", "from.kind=srcMemoryType to.kind=dstMemoryType to.host=dstHost height=Height"),
    ("cu_rows_copy", "CUDA_MEMCPY2D", "from.kind=srcMemoryType from.host=srcHost from.device=srcDevice "
     "to.kind=dstMemoryType to.host=dstHost to.device=dstDevice width_bytes=WidthInBytes height=Height"),
    ("cu_fill", "CUDA_MEMSET_NODE_PARAMS", "to=dst pitch value element_bytes=elementSize width height"),
    *[("call_allocate", f"{call}_params", ALLOCATE)
      for call in ("cuMemAlloc_v2", "cuMemAllocManaged", "cuMemAllocAsync", "cuMemAllocFromPoolAsync")],
    *[("call_allocate", f"{call}_params", "address=pp size=bytesize")
      for call in ("cuMemAllocHost_v2", "cuMemHostAlloc")],
    ("call_allocate", "cuMemCreate_params", "size"),
    ("call_allocate_rows", "cuMemAllocPitch_v2_params", "address=dptr pitch=pPitch width=WidthInBytes height=Height"),
    *[("call_range", f"{call}_params", "address=ptr size") for call in ("cuMemMap", "cuMemUnmap")],
    ("call_range", "cuMemHostRegister_v2_params", "address=p size=bytesize"),
    *[("call_get_variable", f"{call}_params", "address=dptr size=bytes")
      for call in ("cuModuleGetGlobal_v2", "cuLibraryGetGlobal", "cuLibraryGetManaged")],
    ("call_get_function", "cuModuleGetFunction_params", "module=hmod"),
    ("call_get_module", "cuLibraryGetModule_params", "module=pMod"),
    ("call_get_module", "cuModuleLoadData_params", "module"),
    ("cupti_call", "CUpti_CallbackData", "site=callbackSite parameters=functionParams result=functionReturnValue "
     "symbol_name=symbolName context correlation=correlationId"),
    ("cupti_resource", "CUpti_ResourceData", "context module=resourceDescriptor"),
    ("cupti_module", "CUpti_ModuleResourceData", "id=moduleId cubin_size=cubinSize cubin=pCubin"),
    ("cupti_kernel", "CUpti_ActivityKernel9", "kind registers=registersPerThread start end device=deviceId "
     "context=contextId stream=streamId grid[0]=gridX block[0]=blockX static_shared=staticSharedMemory "
     "dynamic_shared=dynamicSharedMemory local_per_thread=localMemoryPerThread correlation=correlationId name "
     "graph_node=graphNodeId graph=graphId cluster[0]=clusterX"),
    ("cupti_transfer", "CUpti_ActivityMemcpy5",
     TRANSFER + " direction=copyKind source_memory=srcKind target_memory=dstKind correlation=correlationId"),
    ("cupti_transfer", "CUpti_ActivityMemset4", TRANSFER + " correlation=correlationId"),
    ("cupti_transfer", "CUpti_ActivityMemcpyPtoP4", TRANSFER + " direction=copyKind peer_correlation=correlationId"),
    ("profiler_start", "CUpti_Profiler_Initialize_Params", "size=structSize reserved=pPriv"),
    ("profiler_support", "CUpti_Profiler_DeviceSupported_Params", "device=cuDevice architecture sli virtual_gpu=vGpu "
     "confidential=confidentialCompute mining=cmp wsl interface=api"),
    ("profiler_availability", "CUpti_Profiler_GetCounterAvailability_Params",
     "context=ctx image_size=counterAvailabilityImageSize image=pCounterAvailabilityImage"),
    ("profiler_enable", "CUpti_RangeProfiler_Enable_Params", "context=ctx profiler=pRangeProfilerObject"),
    ("profiler_chip", "CUpti_Device_GetChipName_Params", "device=deviceIndex chip=pChipName"),
    *[(f"profiler_{ours}", f"CUpti_Profiler_Host_{theirs}_Params", members) for ours, theirs, members in [
        ("host", "Initialize", "type=profilerType chip=pChipName available=pCounterAvailabilityImage host=pHostObject"),
        ("handle", "Deinitialize", "object=pHostObject"),
        ("bases", "GetBaseMetrics", "host=pHostObject type=metricType names=ppMetricNames count=numMetrics"),
        ("suffixes", "GetSubMetrics", "type=metricType name=pMetricName count=numOfSubmetrics suffixes=ppSubMetrics"),
        ("properties", "GetMetricProperties", "name=pMetricName meaning=pDescription unit=pDimUnit type=metricType"),
        ("addition", "ConfigAddMetrics", "host=pHostObject names=ppMetricNames count=numMetrics"),
        ("image", "GetConfigImageSize", "object=pHostObject image_size=configImageSize"),
        ("image", "GetConfigImage", "object=pHostObject image_size=configImageSize image=pConfigImage"),
        ("evaluation", "EvaluateToGpuValues", "readings=pCounterDataImage readings_size=counterDataImageSize "
         "range=rangeIndex names=ppMetricNames count=numMetrics values=pMetricValues")]],
    *[(f"profiler_{ours}", f"CUpti_RangeProfiler_{theirs}_Params", members) for ours, theirs, members in [
        ("handle", "Start", "object=pRangeProfilerObject"), ("handle", "Disable", "object=pRangeProfilerObject"),
        ("sizing", "GetCounterDataSize", "names=pMetricNames count=numMetrics ranges=maxNumOfRanges "
         "nodes=maxNumRangeTreeNodes image_size=counterDataSize"),
        ("image", "CounterDataImage_Initialize", "image_size=counterDataSize image=pCounterData"),
        ("setup", "SetConfig", "schedule_size=configSize schedule=pConfig readings_size=counterDataImageSize "
         "readings=pCounterDataImage range_kind=range replay_kind=replayMode ranges=maxRangesPerPass "
         "levels=numNestingLevels first_level=minNestingLevel pass=passIndex level=targetNestingLevel"),
        ("stop", "Stop", "profiler=pRangeProfilerObject is_complete=isAllPassSubmitted"),
        ("decoding", "DecodeData", "dropped=numOfRangeDropped"),
        ("contents", "GetCounterDataInfo", "readings=pCounterDataImage ranges=numTotalRanges")]],
    ("nvtx_event", "nvtxEventAttributes_t", "message_type=messageType message"),
    ("nvtx_callback_table", "NvtxExportTableCallbacks", "get_functions=GetModuleFunctionTable"),
]
PREAMBLE = """
#include "cuda/calls.h"
#include "cuda/cupti.h"
#include "cuda/nvtx.h"
#include "cuda/profiler.h"
#include <cupti.h>
#include <cupti_profiler_target.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <nvtx3/nvToolsExt.h>
#define X(ours, value, theirs) _Static_assert((value) == (theirs), #ours);
DRIVER_CONSTANTS(X) CUPTI_CONSTANTS(X) NVTX_CONSTANTS(X) PROFILER_CONSTANTS(X)
#define SAME(A, a, B, b) _Static_assert(offsetof(A, a) == offsetof(B, b) && \\
                                        sizeof ((A *)0)->a == sizeof ((B *)0)->b, #B "." #b);
"""


def toolkit():
    nvcc = shutil.which("nvcc")
    return Path(os.environ.get("CUDA_HOME") or (Path(nvcc).resolve().parents[1] if nvcc else "/usr/local/cuda"))


@pytest.fixture(params=["installed", "12"])
def headers(request):
    root = toolkit() if request.param == "installed" else BUILD / "cuda12/targets/x86_64-linux"
    folders = [root / "include", root / "extras/CUPTI/include"]
    return folders if any((folder / "cupti.h").exists() for folder in folders) else pytest.skip("no CUPTI headers")


def compile_c(headers, text, *flags):
    includes = [f"-isystem{folder}" for folder in headers]
    return subprocess.run(["cc", "-xc", *flags, f"-iquote{SOURCE}", *includes, "-"], input=text, text=True,
                          capture_output=True)


def test_constants_and_struct_layouts(headers, tmp_path):
    (tmp_path / "string").touch()  # which cupti_profiler_host.h includes, though it is C
    checks = [f"SAME(struct {ours}, {pair.split('=')[0]}, {theirs}, {pair.split('=')[-1]})"
              for ours, theirs, members in LAYOUTS for pair in members.split()]
    result = compile_c(headers, PREAMBLE + "\n".join(checks), "-fsyntax-only", f"-I{tmp_path}", "-include", "stdbool.h")
    assert result.returncode == 0, result.stderr


def test_nvml_constants_and_layout():
    folder = BUILD / "nvml/targets/x86_64-linux/include"
    if not (folder / "nvml.h").exists():
        pytest.skip("no NVML header")
    members = "id=fieldId scope=scopeId time=timestamp type=valueType result=nvmlReturn value"
    checks = [f"SAME(struct nvml_field, {pair.split('=')[0]}, nvmlFieldValue_t, {pair.split('=')[-1]})"
              for pair in members.split()]
    macros = re.sub(r"DRIVER_CONSTANTS.*", "NVML_CONSTANTS(X)", PREAMBLE[PREAMBLE.index("#define X"):])
    text = '#include "cuda/nvml.h"\n#include <stddef.h>\n#include <nvml.h>\n' + macros + "\n".join(checks)
    result = compile_c([folder], text, "-fsyntax-only")
    assert result.returncode == 0, result.stderr


def widths(parameters):
    return [8 if re.search(r"\*|size_t|address|deviceptr|context|module|function|kernel|stream|event|func|subscriber|"
                           "graph|long long|link",
                           parameter.rsplit(None, 1)[0] + "*" * ("*" in parameter), re.I) else 4
            for parameter in parameters.split(",") if parameter.strip() != "void"]


def test_driver_functions_have_their_exported_names_and_parameters(headers):
    theirs = compile_c(headers, "#include <cuda.h>", "-E", "-P").stdout
    ours = compile_c(headers, '#include "cuda/driver.h"\n#define X(a, b, need, list) @ a##b list\nDRIVER_FUNCTIONS(X)',
                     "-E", "-P").stdout
    functions = re.findall(r"@ (\w+) \((.*?)\)", ours)
    assert len(functions) > 40
    for name, parameters in functions:
        # CUDA 13 keeps the old entry point but declares only the new one.
        suffix = "(?:_v2)?" if name in ("cuDeviceGetUuid", "cuEventElapsedTime") else ""
        declared = re.search(rf"\b{name}{suffix} ?\((.*?)\)", theirs, re.S)
        assert declared, name
        enums_as_int = re.sub(r"CU\w+_attribute|CUkernelNodeAttrID", "int", declared[1])
        assert widths(parameters) == widths(enums_as_int), name


@pytest.mark.parametrize("table, column, prefix", [
    ("cuda_codes", 1, "CUDA_ERROR_"), ("cuda_codes", 2, "cudaError"), ("cupti_codes", 1, "CUPTI_ERROR_")])
def test_error_names_have_their_numbers(headers, table, column, prefix):
    rows = (SOURCE / "doctor/facts/error_codes.c").read_text().split(f"{table}[] = ")[1].split("};")[0]
    ours = {prefix + row[column]: int(row[0])
            for row in re.findall(r'\{(\d+),\s*(?:"(\w+)"|NULL),\s*(?:"(\w+)"|NULL)', rows) if row[column]}
    declared = compile_c(headers, "#include <cupti.h>\n#include <driver_types.h>", "-E").stdout
    theirs = {name: int(number) for name, number in re.findall(r"(\w+)\s*=\s*(\d+)", declared) if name in ours}
    assert len(theirs) > 30 and theirs == {name: ours[name] for name in theirs}


def test_device_attributes_have_their_numbers(headers):
    ours = re.findall(r'\{(\d+), "(\w+)"\}', (SOURCE / "peers/layouts/ncu_attributes.c").read_text())
    declared = compile_c(headers, "#include <cuda.h>", "-E").stdout
    theirs = dict(re.findall(r"CU_DEVICE_ATTRIBUTE_(\w+)\s*=\s*(\d+)", declared))
    shared = {name: number for number, name in ours if name.upper() in theirs}
    assert len(shared) > 120 and shared == {name: theirs[name.upper()] for name in shared}


def test_the_preloaded_library_covers_every_call_that_enqueues(headers):
    ours = compile_c(headers, '#include "preload/linked.h"\n#define X(name) name\nLINKED_FUNCTIONS(X)', "-E", "-P")
    theirs = compile_c(headers, "#include <cuda.h>", "-E", "-P", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM")
    enqueuing = {name for name in re.findall(r"CUresult (cu\w+_pt(?:sz|ds)) ?\(", theirs.stdout)
                 if not re.match(r"cuGet|cuStream(Get|Set|Is|Copy|Update)", name)}
    assert len(enqueuing) > 50 and enqueuing - set(ours.stdout.split()) == set()
