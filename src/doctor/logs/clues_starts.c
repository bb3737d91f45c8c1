/* How programs say that CUDA, the driver or a container does not start. */
#include "doctor/logs/clues.h"
#include "doctor/logs/phrases.h"

#define GAVE                                                                                       \
    "{returned|returns|err|error|failure|failed|failed with|returned error|failed with error|"     \
    "failed with code|failed with error code|returned error code|result|status|=|>|(0) =|:}"
#define FOUND "{found|detected|available|visible|present}"

#define MODULE_FINDS_NO_GPU "nvrm: no nvidia {gpu|graphics adapter} found"

const struct clue start_clues[] = {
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
     "{cuda|gpu} is required but|{needs|requires} a cuda-{enabled|capable} {gpu|device}|no "
     "cuda-enabled gpu|requires a {|cuda|nvidia} gpu{,|.} {but|however}|"
     "nvidia {no device found|graphics card not detected}|unable to query number of cuda devices|"
     "found 0 {cuda device|gpu}|no available device*support cuda|"
     "requested gpu*but your machine only has: []|cant initialize nvml$|0 active drivers|"
     "invalid cuda device 0 requested|can only be used on cuda devices|no platforms that are "
     "instances of gpu|unknown backend {gpu|cuda}$|"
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
    {"cuda {error|failure} initialization error|cuda success (3 vs|"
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
    {"fallen off the bus|gpu is lost|device handle for gpu*unknown error", .says = {FACT_GPU_LOST}},
    {"uncorrectable {ecc|nvlink} error|gpu requires reset", .says = {FACT_HARDWARE_ERROR}},
    {"no adapters were found", .says = {FACT_HOOK_UNANSWERED}},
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
    {"nvidia probe routine was not called|nvrm*already bound to|"
     "no nvidia {devices|graphics adapter} probed",
     .says = {FACT_PROBE_SKIPPED}},
    {"could not select device driver|unknown or invalid runtime name nvidia|"
     "no runtime for nvidia is configured|unknown runtime specified nvidia|unresolvable cdi "
     "devices|no known gpu vendor found|"
     "nvidia-container-runtime{|-hook} {executable file not found|no such file}",
     .says = {NOT(FACT_CONTAINER_TOOLKIT)}},
    {"could not select device driver cdi", .says = {FACT_CDI_OFF}},
    {"invoking the nvidia container runtime hook directly", .says = {FACT_RUNTIME_FLAG_NEEDED}},
    {"load library failed: libnvidia-ml", .says = {FACT_HOOK_LACKS_DRIVER}},
    {"file creation failed~file exists", .says = {FACT_IMAGE_HAS_DRIVER}},
    {"could not start dynamically linked executable|nixos cannot run dynamically linked",
     .says = {NOT(FACT_INTERPRETER), FACT_NIXOS}},
    {"cannot execute required file not found|wsl/lib/nvidia-smi no such file or directory|"
     "no such file or directory: /usr/lib/wsl/lib/nvidia-smi|cannot access /lib64/ld-linux|"
     "no such file or directory~interpreter /lib64/ld-linux|"
     "interpreter /lib64/ld-linux~no such file or directory",
     .says = {FACT_WOULD_NOT_START}},
    {"dev/nvidia{ctl|%d}$*{no such file|not a device|does not exist|not found}",
     .says = {FACT_NODE_MISSING}, .beside = "docker|daemon|error|fail|could not"},
    {"dev/nvidia-uvm{|-tools}$*{no such file|not a device}",
     .says = {FACT_UVM_NODE_WANTED, NOT(FACT_UVM_NODE)}, SHOWN, .beside = "docker|daemon|error"},
    {"nvidia {|kernel} {driver|module} {|is} not loaded|nvidia: {disagrees about version|unknown "
     "symbol|version magic}|"
     "dkms/nvidia*/build/*error:",
     .says = {FACT_DRIVER_SILENT}},
    {"optix error unsupported abi|nvml error function not found|"
     "{cant find|cannot find|entry point} {nvml|cu}%w {in|could not be located "
     "in}*{libnvidia-ml|libcuda.so|nvcuda.dll}",
     .says = {FACT_DRIVER_CALL_MISSING}},
    {"exclusive-thread device already in use", .says = {FACT_DEVICE_BUSY, FACT_GPU_EXCLUSIVE}},
    {"device doesnt have valid grid license|license status unlicensed", .says = {FACT_UNLICENSED}},
    {"insufficient external power|connect the pcie power cable|inforom is corrupted|"
     "timeout waiting for rpc from gsp|row remap*{failure|pending} yes",
     .says = {FACT_HARDWARE_ERROR}},
    {"xid (pci*) %n,|xid (0000*) %n,|xid {|error|errors|code} %n$", .read = read_xid},

    /* A container does not start */
    {"nvidia-container-{cli|toolkit} {executable file not found|no such file|command not found}|"
     "nvidia-{ctk|docker} command not found|runtime class nvidia not found|unknown runtime nvidia",
     .says = {NOT(FACT_CONTAINER_TOOLKIT)}},
    {"driver {|rpc} error: failed to process request", .says = {FACT_HOOK_UNANSWERED}},
    {"stat nvidia.com/gpu=*no such file|nvidia.com/gpu=*is not an absolute path",
     .says = {FACT_CDI_OFF}},
    {"failed to stat cdi host device|"
     "{cannot stat|error mounting|failed to fulfil mount request|failed to "
     "mount}*{libnvidia|libcuda|nvidia.so}~no such file",
     .says = {FACT_CDI_STALE}},
    {"nvidia-container-cli*device error*{unknown device|invalid}",
     .says = {FACT_UNKNOWN_GPU_ASKED}},
    {"insufficient nvidia.com/gpu|invalid generic resource (gres|"
     "cannot allocate unhealthy devices nvidia",
     .says = {FACT_NO_GPU_TO_SCHEDULE}},

    /* The driver is not installed */
    {"dkms module nvidia*failed|dkms*nvidia*{failed to build|exited|returned}|"
     "failed to {build|install} the {|nvidia} kernel module|nvidia kernel module {missing|was not "
     "created}|"
     "kernel module {|nvidia} failed to build|nvidia.ko*invalid module format",
     .says = {NOT(FACT_MODULE_BUILT), FACT_DRIVER_SILENT}},
    {"do not appear to have an nvidia gpu supported by", .says = {FACT_ADAPTER_FAILED}},
    {"appears to already be loaded in your kernel|you appear to be running an x server|"
     "module nvidia{| drm| uvm| modeset} is in use",
     .says = {FACT_DRIVER_IN_USE}},
    {"{depends|conflicts|breaks}:*but$", .says = {FACT_PACKAGES_CONFLICT},
     .beside = "cuda|nvidia|libcu|libnv|nsight|tensorrt"},
    {"unmet dependencies: {cuda|nvidia|libnvidia}|"
     ""
     "trying to overwrite~also in package {nvidia|libnvidia|cuda|libcu|libnv}|"
     "nothing provides*needed by {cuda|nvidia}|nothing provides "
     "{nvidia|cuda-|kmod-nvidia}|conflicts with "
     "{nvidia|cuda|xorg-x11-drv-nvidia}*provided by|"
     "existing package manager installation of the driver|"
     "installed through an alternate {|driver} install",
     .says = {FACT_PACKAGES_CONFLICT}},
    {"no_pubkey {a4b469963bf863cc|f60f4b3d7fa2af80|ddcae044f796ecb0}|"
     "conflicting values set for option signed-by*nvidia",
     .says = {FACT_REPOSITORY_KEY}},
    {"no_pubkey|is not signed|is no longer signed|expkeysig", .says = {FACT_REPOSITORY_KEY},
     .beside = "nvidia|cuda"},
    {"unable to make backup link of*{libcuda|nvidia|libnv}~invalid cross-device link",
     .says = {FACT_DRIVER_MOUNTED}},
    {"{unable to locate package|no match for argument|no package} "
     "{cuda|nvidia|libnvidia|libcudnn|libnccl|libnvinfer|tensorrt|nsight}|"
     "package {cuda|nvidia|libnvidia|libcudnn}%w has no installation candidate",
     .says = {FACT_NO_SUCH_PACKAGE}},
    {"nothing provides __cuda|requires __cuda*which is missing on the system",
     .says = {FACT_DRIVER_CALL_MISSING}},
    {MODULE_FINDS_NO_GPU, .says = {FACT_NO_DEVICE}},
    /* The module also says so of a GPU that it does not support. */
    {MODULE_FINDS_NO_GPU, .says = {NOT(FACT_GPU)}, HINTED},
    {MODULE_FINDS_NO_GPU, .says = {FACT_ADAPTER_FAILED}, GUESSED},
    {"firmware load for nvidia*failed|failed to initialize the nvidia gpu at",
     .says = {FACT_ADAPTER_FAILED}},
    {"unable to change power state from d3", .says = {FACT_GPU_LOST}, .beside = "nvidia"},
    {"invalid access of peer gpu memory", .says = {FACT_HARDWARE_ERROR}},
    {"failed to query nvidia devices", .says = {FACT_DRIVER_SILENT}},
    {"dkms make.log for nvidia", .says = {NOT(FACT_MODULE_BUILT), FACT_DRIVER_SILENT}, GUESSED},
    {"could not insert nvidia{|-%d} operation not permitted", .says = {FACT_MODULE_REJECTED},
     GUESSED},
    {"could not find any nv {files|libraries} on this host",
     .says = {FACT_CONTAINER, NOT(FACT_LIBCUDA), NOT(FACT_GPU_PASSED)}},
    {0},
};
