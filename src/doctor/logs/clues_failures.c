/*
 * How programs word each failure. pattern.h has the syntax. Errors' names are not listed: they come
 * from error_codes.c, as do the meanings of their numbers.
 */
#include "doctor/logs/clues.h"

#define FIRST_CALL                                                                                 \
    "{cu init|cuda get device count|cuda set device|cuda get device|cuda get device properties|"   \
    "cuda runtime get version|cuda malloc|cuda free|cudart init|cuda driver library init}"
#define GAVE                                                                                       \
    "{returned|returns|err|error|failure|failed|failed with|returned error|failed with error|"     \
    "failed with code|failed with error code|returned error code|result|status|=|>|(0) =|:}"
#define TOOL "{nvcc|ncu|nsys|nvprof|nv-nsight-cu-cli}"

#define NOT_FOUND                                                                                  \
    "{command not found|not found|no such file|is not recognized|is currently not installed}"
#define NOT_LOADED "{cannot open shared|not found|is not found|cannot be found|could not be found}"
#define CANNOT "{could not|cannot|couldnt|cant|failed to|unable to}"
#define LIBRARY                                                                                    \
    "lib{cudart|cublas|cudnn|cufft|curand|cusolver|cusparse|cutensor|nvrtc|nvjitlink|nccl.so|"     \
    "nvinfer|npp|nvtoolsext}"
#define DLL "{cudart64|cublas|cudnn|cufft64|nvrtc|nvinfer}"
#define FOUND "{found|detected|available|visible|present}"
#define HEADER                                                                                     \
    "{cuda|cuda runtime|cuda runtime api|cuda fp16|cuda profiler api|cublas|cublas v2|cublas lt|"  \
    "cusparse|cusolver dn|curand|curand kernel|cufft|cudnn|cudnn version|nccl|nvrtc|nvml|cupti|"   \
    "host config|host defines|vector types|device launch parameters|helper cuda|nvinfer}.h"
#define TOOLKIT_NAME "{cuda|cudnn|cublas|cusparse|cusolver|cufft|nccl|nvml|cumem|cu_}"
#define ON_GPU "cuda|gpu|.cu|cublas|cudnn|nccl|triton|xla|ggml|tensorrt|cumem|cuctx|vram"

const struct clue failure_clues[] = {
    /* CUDA does not start */
    {FIRST_CALL GAVE " %n$|"
                     "cuda {error|failure|runtime error|driver error|api error} {|code|number} "
                     "%n$|cuda success (%n vs|"
                     "{cu result|cuda error t}{:|=} %n$|"
                     "cuda {error|failure|failed}*{driver|runtime|error code|errorcode|result} %n$|"
                     "cu init unknown error (%n|"
                     "cuda initialization failure with error %n$",
     .read = read_cuda_code},
    {"{returned|returns|failed with|error|err|code|status} %n$", .read = read_call_result},
    {"nvml {|vram} init{|v2} {returned|err|error|failure|failed with|failed with error} %n$|"
     "nvml error {|code} %n$",
     .read = read_nvml_code},
    {"call to cu", .read = read_code_before},
    {"driver version is insufficient|insufficient cuda driver|nvidia insufficient driver|"
     "call is not supported in the installed cuda driver|error 35 {cuda|driver version}",
     .says = {FACT_INSUFFICIENT_DRIVER}},
    {"driver on your system is too old|unsatisfied condition cuda|"
     "{nvidia|cuda} driver {|version} is too old|minimum required nvidia driver for|"
     "please update your driver to a newer version or use an earlier cuda|"
     "this container was built for nvidia driver release*unavailable|"
     "{nvidia|cuda|gpu|your} driver {|%d} {|is} {outdated|out of date|too old}|"
     "driver does not support the required nvenc|requires a newer {|nvidia|cuda} driver",
     .says = {FACT_DRIVER_TOO_OLD, FACT_INSUFFICIENT_DRIVER}},
    {"libcuda.so{|.1} " NOT_LOADED "|" CANNOT
     " {load|open|find|dlopen} {|dynamic|cuda|the|shared} {|library} libcuda.so",
     .says = {NOT(FACT_LIBCUDA)}},
    {"found no nvidia driver|no {|system} cuda driver {|was} found|"
     "cuda driver {|library} {|was} {not|cannot be} found|unable to dynamically load {|the} cuda$|"
     "{cannot|could not|failed to} {load|find} nvcuda.dll",
     .says = {NOT(FACT_LIBCUDA)}},
    {"libcuda.so " NOT_LOADED, .says = {NOT(FACT_LIBCUDA_LINK)}},
    {"nvidia driver was not detected",
     .says = {FACT_CONTAINER, NOT(FACT_LIBCUDA), NOT(FACT_GPU_PASSED)}},
    {"nvidia-smi " NOT_FOUND "|"
     "nvidia-smi executable file not found|"
     "{command not found|unknown command|no such file or directory}: nvidia-smi|"
     "libnvidia-ml.so{|.1} " NOT_LOADED "|"
     "nvml shared library not found|couldnt find libnvidia-ml",
     .says = {NOT(FACT_SMI_FOUND)}},
    {"nvml doesnt exist on this system", .says = {FACT_CONTAINER, NOT(FACT_LIBCUDA)}},
    {"could not load nvml library|incompatible strategy detected auto",
     .says = {FACT_KUBERNETES, NOT(FACT_SMI_FOUND), NOT(FACT_GPU_PASSED)}},
    {"driver is a stub library|failed to connect to {|the} cuda driver stub|"
     "warning*stub {version of|library}*{nvml|libnvidia-ml}",
     .says = {FACT_STUB_ERROR}},
    {"no cuda capable device|no cuda {device|devices} {|was|were} {found|available|detected}|"
     "no devices supporting cuda|"
     "no cuda {|capable|enabled} gpu{|s} {|is|are} {found|available|detected}|"
     "no visible gpu devices|detected 0 cuda capable",
     .says = {FACT_NO_DEVICE}},
    {"{is cuda available|cuda available|cuda is available|gpu available|cuda.is_available} "
     "{|is|returns|returned} false|"
     "cuda.is_available %d*false|no gpu/tpu found|num gpus available 0$|"
     "could not find cuda drivers on your machine|torch is not able to use gpu|no gpus found|"
     "no compatible cuda device|couldnt find any available gpu|cuda unavailable|"
     "cuda.jl is not functional|cuda is not avail|no compatible gpus were discovered|"
     "no supported gpu backend found|failed to infer device type|running on unspecifiedplatform",
     .says = {FACT_CUDA_UNAVAILABLE}},
    /* A program's own words for the same. */
    {"no {|visible|usable|suitable|compatible|supported|available|valid} "
     "{gpu|gpus|cuda gpu|nvidia gpu|nvidia gpus|nvidia/amd gpu|gpu device|gpu devices}$ "
     "{|is|are|was|were} " FOUND "|"
     "no {visible|usable|suitable|compatible|supported|available|valid} {cuda|gpu} device|"
     "no {visible|usable|available} gpu{|s}$|"
     "{gpu|gpus|gpu device|cuda device|cuda gpu} {|is|are|was} not {found|detected|available}|"
     "cuda {|was} not {detected|available}|cuda not found*cpu|neither cuda nor|"
     "{could not|cannot|couldnt|cant|failed to|unable to|did not} {find|detect} {a|an|any}$ "
     "{gpu|cuda gpu|nvidia gpu|cuda device|cuda enabled|cuda capable}|"
     "{cuda|gpu} is required but|requires a {|cuda|nvidia} gpu{,|.} {but|however}|"
     "nvidia {no device found|graphics card not detected}|unable to query number of cuda devices|"
     "found 0 {cuda device|gpu}|no available device*support cuda|"
     "requested gpu*but your machine only has: []|cant initialize nvml$|0 active drivers|"
     "can only be used on cuda devices|no platforms that are instances of gpu|"
     "explicitly assigned to /device:gpu~/device:cpu:0 ]|cuda compatible platform found|"
     "cuda support error: error at driver init",
     .says = {FACT_CUDA_UNAVAILABLE}},
    {"torch not compiled with cuda", .says = {FACT_CPU_BUILD, FACT_CUDA_UNAVAILABLE, FACT_PYTORCH}},
    {"cuda-enabled jaxlib is not installed|not compiled with {gpu offload|cuda} support|"
     "compiled without {gpu|cuda} support|package was not compiled with cuda|"
     "library is compiled without cuda|not {built|compiled} with {cuda|gpu} {support|enabled}$|"
     "implementation for device cuda%d not found|"
     "{cuda|gpu} tree learner was not enabled|device api {gpu|cuda} is not enabled|"
     "has no attribute standard gpu resources|cannot use gpu in cpu-only|compile with use_cuda=1|"
     "{built|compiled} without {cuda|gpu}$|package doesnt have nccl built in|"
     "pytorch is not linked with support for cuda|cuda execution provider$ {|is} not {|in} "
     "available|"
     "installed cpu version|has no attribute _cuda_setdevice|with arguments from the cuda backend|"
     "not {built|compiled} with {|nvidia} gpu|not {built|compiled} with cuda$|a cuda-enabled "
     "jaxlib",
     .says = {FACT_CPU_BUILD, FACT_CUDA_UNAVAILABLE}},
    {"{error|failure|returned} 500 named symbol|"
     "{" FIRST_CALL "|initialize cuda|initialise cuda}*{named symbol not found|cuda error not "
     "found|cuda error symbol not found}",
     .says = {FACT_SYMBOL_NOT_FOUND}},
    {"system not yet initialized", .says = {FACT_SYSTEM_NOT_READY}},
    {"unsupported display driver cuda driver combination", .says = {FACT_DRIVER_MISMATCH}},
    {"forward compatibility was attempted", .says = {FACT_COMPAT_UNSUPPORTED}},
    {"cuda {|failed with error} unknown error|"
     "{error|returned} {999|30} unknown error|cuda success ({999|30} vs|"
     "{initialize cuda|cu init|" FIRST_CALL " failed} unknown error",
     .says = {FACT_UNKNOWN_ERROR}},
    {"cuda {error|failure} initialization error|"
     "cuda driver initialization failed|" FIRST_CALL "*initialization error",
     .says = {FACT_INIT_FAILED}},
    {"busy or unavailable", .says = {FACT_DEVICE_BUSY}, .beside = ON_GPU},
    {"mps client failed to connect|mps server is not ready|between the mps server and",
     .says = {FACT_MPS_FAILED}},
    {"cuda get device count~error 101$|cu init*invalid device", .says = {FACT_NO_GPU_LISTED}},

    /* The driver does not answer */
    {"driver library version mismatch|nvrm api mismatch|nvml/rm version mismatch|"
     "kernel version %d does not match dso",
     .says = {FACT_NVML_MISMATCH}},
    {"{initialize nvml|nvml error|nvml init} unknown error", .says = {FACT_NVML_UNKNOWN}},
    {"insufficient permissions", .says = {FACT_NODE_FORBIDDEN}, .beside = "nvml|nvidia-smi"},
    {"dev/nvidia{ctl|0}*permission denied", .says = {FACT_NODE_FORBIDDEN}},
    {"nvrm mem init nvmap failed*permission denied|dev/nvmap*permission denied",
     .says = {FACT_NVMAP_FORBIDDEN}},
    {"no devices were found|nvidia-smi no devices found|device handle for gpu*not found",
     .says = {FACT_NO_GPU_LISTED}},
    {"rm init adapter failed|nvidia probe routine failed|requires use of the nvidia open kernel|"
     "installed in this system is {|nvrm} {not supported|supported through}|"
     "not supported by the nvidia %d driver|"
     "pci i/o region assigned to your nvidia device is invalid|"
     "could not insert nvidia{|-%d} no such device",
     .says = {FACT_ADAPTER_FAILED}},
    {"fallen off the bus|gpu is lost|xid (pci*) 79,|device handle for gpu*unknown error",
     .says = {FACT_GPU_LOST}},
    {"uncorrectable {ecc|nvlink} error|gpu requires reset|xid (pci*) {48|64|74|94|95|119|120},",
     .says = {FACT_HARDWARE_ERROR}},
    {"gpu access blocked by the operating system|no adapters were found",
     .says = {FACT_GPU_BLOCKED, FACT_WSL}, HINTED},
    {"{couldnt|could not|cannot|cant} communicate with the nvidia driver|"
     "{nvml|nvml error} driver not loaded|driver {|rpc} error failed to process request|"
     "kernel driver does not appear to be running|nouveau kernel driver is currently in use",
     .says = {FACT_DRIVER_SILENT}},
    {"module nvidia{|-current|-open} not found|could not find module by name nvidia|"
     "could not insert nvidia{|-%d} exec format error|bad return status for module build~nvidia|"
     "unable to load the kernel module nvidia|unable to find the kernel source tree|"
     "error occurred while performing the step: building kernel modules",
     .says = {NOT(FACT_MODULE_BUILT), FACT_DRIVER_SILENT}},
    {"nvidia*{key was rejected by service|required key not available}|"
     "{loading of unsigned module|module with unavailable key} is rejected|"
     "unsigned module loading is restricted",
     .says = {FACT_MODULE_REJECTED}},
    {"nvidia probe routine was not called|nvrm*already bound to", .says = {FACT_PROBE_SKIPPED}},
    {"could not select device driver|unknown or invalid runtime name nvidia|"
     "no runtime for nvidia is configured|unknown runtime specified nvidia|unresolvable cdi "
     "devices|no known gpu vendor found|"
     "nvidia-container-runtime{|-hook} {executable file not found|no such file}",
     .says = {NOT(FACT_CONTAINER_TOOLKIT)}},
    {"could not select device driver cdi", .says = {FACT_CDI_OFF}},
    {"invoking the nvidia container runtime hook directly", .says = {FACT_RUNTIME_FLAG_NEEDED}},
    {"load library failed: libnvidia-ml", .says = {FACT_HOOK_LACKS_DRIVER}},
    {"file creation failed~{libnvidia|libcuda|nvidia-smi}*file exists",
     .says = {FACT_IMAGE_HAS_DRIVER}},
    {"could not start dynamically linked executable|nixos cannot run dynamically linked",
     .says = {NOT(FACT_INTERPRETER), FACT_NIXOS}},
    {"cannot execute required file not found|wsl/lib/nvidia-smi no such file or directory|"
     "no such file or directory: /usr/lib/wsl/lib/nvidia-smi|cannot access /lib64/ld-linux|"
     "no such file or directory~interpreter /lib64/ld-linux|"
     "interpreter /lib64/ld-linux~no such file or directory",
     .says = {FACT_WOULD_NOT_START}},

    /* The program does not fit */
    {"no kernel image is available|invalid device function|no binary for gpu|"
     "engine plan file is generated on an incompatible",
     .says = {FACT_NO_KERNEL_IMAGE}},
    {"is not compatible with the current pytorch installation|pytorch no longer supports this gpu|"
     "minimum {|required} cuda capability {is|supported}|was not compiled for sm|"
     "has no device code compatible with cuda arch|is for sm%d*but was built for sm|"
     "gpu, which is not supported by this container|"
     "target gpu sm %d is not supported|jit-compiled from ptx~invalid ptx",
     .says = {NOT(FACT_CODE_FITS)}},
    {"ptx was compiled with an unsupported toolchain|unsupported .version %v current version",
     .says = {FACT_UNSUPPORTED_PTX}},
    {LIBRARY "%w " NOT_LOADED "|" DLL "%w {is|was} not found|" CANNOT
             " {load|locate|open} {|library|any of} {" LIBRARY "|" DLL "}|"
             "could not find " DLL "|unable to dynamically load the {cublas|cudnn|nvrtc|curand}|"
             "cuda runtime library not found|library not loaded: @rpath/libcu|"
             "libnvvm cannot be found|could not locate zlibwapi|no jnicu%w in java|"
             "cannot dlopen some gpu libraries|failed to create cuda execution provider|"
             "load library failed with error 126~providers cuda.dll",
     .says = {FACT_MISSING_LIBRARY}, .read = read_missing_library},
    {"loaded runtime cudnn library|cudnn version incompatibility|"
     "cudnn status sublibrary version mismatch|compiled with different cuda {|major} versions|"
     "which is older. the copy of cu|but jax was built against version",
     .says = {FACT_LIBRARIES_DIFFER}},
    {"only supports {ampere|turing|hopper} gpus|requires .target sm|"
     "only supported on gpus with compute capability|"
     "{is|are} only supported {on|for} {ampere|sm|compute capability}|"
     "too old to be supported by the triton|not supported for the current gpu|"
     "device does not support bfloat16|cuda malloc async~operation not supported|"
     "type fp8e4nv not supported in this architecture|not supported on .target 'sm|"
     "overloaded function \"atomic add~argument types are: ({double|__half|c10::half}|"
     "identifier \"__{hfma|hadd|hsub|hmul|hdiv|h2div|hgt|hlt|hge|hle|heq|hneg|dp4a|dp2a|ldg|"
     "nanosleep|reduce_}*is undefined|namespace name~using namespace nvcuda|"
     "identifier \"atomic*is undefined|"
     "do not support efficient {float16|int8|bfloat16}|setup doesnt support bf16|"
     "requires {|a} {device|gpu} with {|compute} capability|"
     "compute capability %d or {higher|above|newer|greater} is required",
     .says = {FACT_FEATURE_LACKING}},
    {"undefined symbol: _zn{|k}{2at|3c10|5torch|6caffe2}|lib{torch|c10}_cuda%w cannot open shared|"
     "operator torchvision::%w does not exist|xformers was built for|"
     "pytorch and torchvision versions are incompatible|undefined symbol: thpvariable",
     .says = {FACT_EXTENSION_STALE}},
    {"{libnvcuvid|libnvidia-encode|libnvidia-ptxjitcompiler|libnvoptix}%w " NOT_LOADED "|" CANNOT
     " load {libnvcuvid|libnvidia-encode}|ptx jit compiler library not found",
     .says = {FACT_DRIVER_PART_MISSING}},
    {"error while {creating|attaching to} shared memory segment|insufficient shared memory (shm|"
     "dataloader's workers are out of shared memory|dev/shm/nccl*no space left",
     .says = {FACT_SHM_FULL}},
    {"undefined symbol {nvjitlink|cublas|cudnn|cusparse|cusolver|cupti|nccl|nvrtc|cuda get|cuda "
     "graph|cuda library}|"
     "undefined symbol~version lib{cu|nv}|"
     "undefined {reference to|symbol} cuda {pop call|push call|register fat}|"
     "symbol {nvjitlink|cublas|cudnn|cusparse}*not defined in file",
     .says = {FACT_UNDEFINED_SYMBOL}},

    /* The program's own faults */
    {"illegal memory access|an illegal instruction was encountered|device-side assert triggered|"
     "unspecified launch failure|block: [*thread: [*assertion|error == launch failed|"
     "invalid {global|shared|local} {read|write} of size|"
     "warp {illegal|misaligned|out-of-range} {address|instruction}|"
     "not supported on global/shared address space|xid (pci*) {13|31},",
     .says = {FACT_KERNEL_FAULT}},
    {"misaligned address|illegal address|hardware stack error|invalid program counter",
     .says = {FACT_KERNEL_FAULT}, .beside = ON_GPU},
    {"launch timed out and was terminated", .says = {FACT_KERNEL_TIMEOUT}},
    {"invalid configuration argument|too many resources requested for launch|"
     "too many blocks in cooperative|out of resource: {shared memory|threads}|"
     "uses too much shared data",
     .says = {FACT_BAD_LAUNCH}},
    {"out of memory|{insufficient|not enough} {|free|gpu|device} memory",
     .says = {FACT_OUT_OF_MEMORY}, .beside = ON_GPU "|cupy|torch"},
    {"cuda out of memory|cuda malloc failed out of memory|cuda error {|code} 2$|"
     "resource exhausted {out of memory|oom}|oom when allocating tensor|"
     "cuda malloc {returned|failed with|failed with error} 2$|"
     "no available memory for the cache blocks|free memory on device*is less than desired|"
     "unable to allocate cuda%d buffer|bfc arena*failed to allocate memory|"
     "number of tokens that can be stored in kv cache",
     .says = {FACT_OUT_OF_MEMORY}},
    {"{cublas|cudnn|cusolver|cusparse} status alloc failed|cufft alloc failed",
     .says = {FACT_ALLOCATION_FAILED}},
    {"invalid device ordinal|invalid device id$|duplicate gpu detected|"
     "device >= 0 && device < num gpus|on cuda device %d but torch.cuda.device_count|"
     "invalid cuda device*requested",
     .says = {FACT_BAD_ORDINAL}},
    {"re-initialize cuda in forked|cuda initialized before forking",
     .says = {FACT_FORK_REFUSED, FACT_FORKED}},

    /* The build fails */
    {"sudo: " TOOL " command not found", .says = {FACT_SUDO, NOT(FACT_TOOLS_ON_PATH)}},
    {TOOL " " NOT_FOUND "|"
          "{command not found|unknown command|no such file or directory}: " TOOL "$|" CANNOT
          " {find|locate} " TOOL "$|"
          "which no " TOOL "$|bash: " TOOL ":|"
          "no cmake cuda compiler could be found|failed to detect a default cuda architecture|"
          "could not find compiler set in environment variable cudacxx|"
          "could not find {cuda toolkit|cuda missing}|"
          "cuda home {environment variable is not set|does not exist}|"
          "cuda toolkit not found|cuda toolkit root dir not found|"
          "nvcc {binary could not be located|was not found}|create process(null, nvcc|"
          "no such file or directory: /usr/local/cuda{|-%d}/bin/nvcc|"
          "nvcc failed: no such file|failed to {execute|run|invoke} nvcc*no such file|"
          "nvcc~is not a full path to an existing compiler|specify cuda toolkit root dir|"
          "cuda {|%w} path could not be located|name bare metal version is not defined|"
          "cannot find the cuda libraries|cannot find cuda installation|"
          "couldnt {invoke|find a suitable version of} ptxas|" CANNOT " find ptxas|"
          "cuda {compiler|installation} not found",
     .says = {NOT(FACT_TOOLS_ON_PATH)}, .read = read_missing_tool},
    {"unsupported {gnu|clang|microsoft visual studio} version|gcc versions later than %d are not|"
     "is greater than the maximum required version by cuda|identifier float32 is undefined|"
     "bits/floatn*invalid combination of type|std function.h*parameter packs not expanded|"
     "type traits(*identifier is|unexpected compiler version, expected cuda|"
     "identifier \"{_float%d|_float%dx|__builtin_ia32|__builtin_dynamic|__is_}*is undefined|"
     "of the host compiler*is not supported|host compiler targets unsupported os|"
     "cudafe++*died with status 0xc0000005|"
     "include/c++/*): error: {user-defined literal|argument list for class template}",
     .says = {FACT_COMPILER_REFUSED}},
    {"thc/thc%w no such file|thc/thc%w file not found|cannot open include file: thc/|"
     "{at check|thc state|thcudacheck}*{was not declared|is undefined|does not name}|"
     "c++%d or later compatible compiler is required to use {pytorch|aten}|"
     "you need c++%d to compile pytorch|torch.utils.ffi is deprecated|"
     "{cannot convert|conversion function from} const at::deprecated type properties",
     .says = {FACT_PYTORCH_API_DIFFERS}},
    {"incompatible with that of previous function {cospi|sinpi|rsqrt}", .says = {FACT_GLIBC_CLASH}},
    {"identifier \"{cuda|cudnn|cublas|cusparse|cu_}*is undefined|"
     "too {many|few} arguments to function cu|"
     "error: {cuda|cudnn|cublas|cusparse}*{undeclared|was not declared|has not been declared}|"
     "value c++%d is not defined for option|nvcc fatal: unknown option|"
     "cuda {bf16|fp8|fp4}.h no such file|texture is not a template|"
     "{undeclared identifier|unknown type name}$ " TOOLKIT_NAME "|"
     "cuda device prop has no member|namespace \"{thrust|cub|cuda}*has no member|"
     "identifier \"{__nv_|nv_bfloat16|nccl|__grid_constant|cumem|cutensormap}*is undefined|"
     "identifier \"__{shfl|any|all|ballot|syncwarp|activemask}*is undefined|"
     "without .sync is not supported|nv tools ext.h no such file|"
     "requires the language dialect cuda|architecture compute native|"
     "cuda %d or {later|newer|higher|above} is required|"
     "requires cuda %d or {later|newer|higher|above}|only supported on cuda %d and above",
     .says = {FACT_API_DIFFERS}},
    {"failed to find c compiler|cannot find compiler cl.exe|"
     "failed to preprocess host compiler properties|{execute|exec|execvp} cc1plus|"
     "cuda_utils.c*python.h|main.c*python.h|error checking compiler version for cl: [winerror 2|"
     "command [where, cl] returned non-zero|no working c++ compiler found|"
     "could not locate a supported microsoft visual c++|"
     "could not set up the environment for microsoft visual studio|"
     "microsoft visual c++ %d or greater is required~cuda",
     .says = {FACT_NO_HOST_COMPILER}},
    {HEADER " {no such file|file not found}|"
            "{cub|thrust|cuda/std|cooperative groups}/%w {no such file|file not found}|"
            "cannot open source file {vector types|device launch|crt/}|"
            "cannot open {|input} file {cudart|cublas|cudnn|curand|cufft|cusparse|cuda.lib}|"
            "set to notfound~cuda_|build customizations*cuda*was not found|"
            "couldnt find cuda library root|cudnn {|v%d or greater|:} not found|"
            "{cant|cannot} find libdevice|cuda::%w~target was not found|"
            "libcu{dart|blas|dnn|fft|rand|sparse|solver}%w needed by*not found|"
            "cannot open source file cuda|nv/target no such file|"
            "cannot find -l{cudart|cudadevrt|cublas|cudnn|curand|cufft|cusparse|nvrtc|nccl}|"
            "no cuda toolset found|could not find {cudnn|nccl}$|"
            "undefined reference to {cuda|cublas|curand|cufft|cudnn}|libdevice not found|"
            "path to libdevice library not specified|cicc: {|command} not found",
     .says = {FACT_TOOLKIT_FILE_MISSING}},
    {"{cannot find|unable to find library|cannot find library} -lcuda$|libcuda.so cannot found|"
     "libcuda.so.1, needed by*not found|undefined reference to cu{init|mem|ctx|device get|module}",
     .says = {FACT_LINK_FAILED}},
    {"no such file or directory: /sbin/ldconfig|sbin/ldconfig*returned non-zero",
     .says = {FACT_NO_LDCONFIG}},
    {"native but no {|nvidia} gpu was detected|arch list[-1] +=~index error|"
     "cuda architectures is empty for target|unsupported gpu architecture 'compute_'",
     .says = {FACT_NO_NATIVE_ARCH}},
    {"invalid value for --gpu-architecture", .says = {FACT_NVRTC_REFUSES_ARCH}},
    {"unsupported gpu architecture {compute|sm} %n|value {compute|sm} %n*is not defined for option|"
     "sm %n{|a} is not a recognized processor",
     .says = {FACT_REFUSED_ARCH}},
    {"unknown cuda arch (%v|ptxas does not support cc %v", .says = {FACT_REFUSED_ARCH},
     .read = read_capability},
    {"mismatches the version that was used to compile|does not match the version used to compile|"
     "does not match the version torch was compiled with|version of cuda that does not match",
     .says = {FACT_TOOLKIT_REFUSED}},
    {"dont know what to do with|"
     "{unknown|unrecognized|unrecognised|invalid} {option|argument|command}|"
     "no such file or directory|does not exist or is not an executable|application not found|"
     "executable not found|invalid reference format|unable to find image|cannot find",
     .says = {FACT_OPTION_REFUSED}, .read = read_refused_option},
    {"dont know what to do with|single input file is required|no input files specified|"
     "missing program to execute|the target application*{not found|does not exist}",
     .says = {FACT_OPTION_REFUSED}, .read = read_refused_command},

    /* A profiler fails */
    {"{cupti error|cupti {|call} failed with error|cupti error code} %n$|"
     "cupti {subscribe|profiler|activity|event}*) = %n$",
     .read = read_cupti_code},
    {"err nvgpuctrperm|insufficient privilege{|s} to {profile|access}|"
     "nvpa status insufficient privilege|does not have permission to profile|"
     "error the user does not have permission to access nvidia gpu|"
     "gpu metrics*insufficient privilege|installed gpus are supported*insufficient privilege",
     .says = {FACT_COUNTERS_DENIED}},
    {"resource was unavailable or the user does not have permission",
     .says = {FACT_BUSY_OR_DENIED}},
    {"driver resource was unavailable.|already under profiling|nvpa status resource unavailable",
     .says = {FACT_COUNTERS_BUSY}},
    {"cupti initialization failed", .says = {FACT_CUPTI_NOT_STARTED}},
    {"multiple subscribers not supported|"
     "{cupti|another tool}*already {subscribed|has a subscriber}",
     .says = {FACT_TWO_SUBSCRIBERS}},
    {"profiling is not supported*windows subsystem|cupti error wsl device",
     .says = {FACT_WSL_UNSUPPORTED, FACT_WSL}},
    {"unknown error on device", .says = {FACT_PROFILER_UNKNOWN}},
    {"failed to prepare kernel for profiling|{failed to|could not|unable to} lock {|the|gpu} clock",
     .says = {FACT_PROFILER_FAILED}},
    {"incompatible cuda driver version", .says = {FACT_PROFILER_REFUSES_DRIVER}},
    {"driver is not compatible with nsight",
     .says = {FACT_PROFILER_REFUSES_DRIVER, FACT_PROFILER_TOO_NEW}},
    {"{nvprof|profiling} is not supported on devices with compute|"
     "nvprof doesnt support the underlying device|"
     "skipping profiling on device %d since profiling is not supported",
     .says = {FACT_NVPROF_REFUSES_GPU}},
    {"profiling is not supported on {device %d$|this device|the gpu|the specific gpu}",
     .says = {FACT_PROFILER_REFUSES_GPU}},
    {"interprocess lock failed|" CANNOT " {open|create|open/create}*nsight-compute-lock",
     .says = {FACT_NCU_LOCKED}},
    {"nsight-compute directory is not found", .says = {FACT_NCU_LOST}},
    {"importer binary and its dependencies were not found|unable to retrieve the importer version",
     .says = {FACT_NO_IMPORTER}},
    {"no {kernels were|cuda application was} profiled|terminated before first instrumented api "
     "call",
     .says = {FACT_NO_KERNELS_PROFILED}},
    {"does not contain cuda kernel data", .says = {FACT_NO_KERNEL_RECORDS}},
    {"libcupti.so{|.%d} " NOT_LOADED "|"
     "cupti could not be loaded|unable to load cupti|"
     "{could not|couldnt|failed to} {load|open|dlopen} {|dynamic|cuda} {|library} "
     "{libcupti|cupti64}|"
     "cupti64%w was not found",
     .says = {NOT(FACT_CUPTI_FOUND)}},

    /* Failures that do not tell their cause */
    {"{loading cuda module|launch|synchroniz|memcpy}*cuda error unknown",
     .says = {FACT_OTHER_ERROR, NOT(FACT_UNKNOWN_ERROR)}},
    {"{cublas|cudnn|cusolver|cusparse} status {not initialized|execution failed|internal error}|"
     "cuda error {unknown error|invalid argument|invalid resource handle|operation not}|"
     "gpu program failed to execute|ptx jit compilation failed|device kernel image is invalid|"
     "os call failed or operation not supported|nccl {unhandled cuda|system|internal} error|"
     "nvidia-container-cli {initialization|mount|device|ldcache|detection} error|"
     "importation failed|error == {failed to profile|an error was reported|failed to find metric}",
     .says = {FACT_OTHER_ERROR}},
    {0},
};
