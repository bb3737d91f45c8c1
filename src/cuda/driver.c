#include "cuda/driver.h"

#include "base/files.h"
#include "base/vec.h"
#include "cuda/symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static const char driver_library[] = "libcuda.so.1";

static const struct symbol driver_symbols[] = {
#define X(member, suffix, need, parameters)                                                        \
    {#member #suffix, offsetof(struct driver, member), need},
    DRIVER_FUNCTIONS(X)
#undef X
};

const char *const driver_hidden_folders[] = {NIXOS_DRIVER_FOLDER, WSL_DRIVER_FOLDER,
                                             "/usr/local/nvidia/lib64", NULL};

static char chosen_folder[PATH_MAX];

void driver_choose_folder(const char *folder) {
    snprintf(chosen_folder, sizeof chosen_folder, "%s", folder);
}

static void *open_in(const char *folder, const char *name) {
    char *path = text_format("%s/%s", folder, name);
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    free(path);
    return library;
}

/* On WSL, libcuda.so.1 only leads to this one, beside which the rest of the driver lies. */
static int find_inner_driver(struct dl_phdr_info *object, size_t size, void *folder) {
    (void)size;
    const char *slash = strrchr(object->dlpi_name, '/');
    if (!slash || strcmp(slash, "/libcuda.so.1.1") != 0)
        return 0;
    snprintf(folder, PATH_MAX, "%.*s", (int)(slash - object->dlpi_name), object->dlpi_name);
    return 1;
}

void *driver_open_library(const char *name, struct error *error) {
    char inner_folder[PATH_MAX];
    void *library = chosen_folder[0] ? open_in(chosen_folder, name) : NULL;
    if (!library && strcmp(name, driver_library) != 0 &&
        dl_iterate_phdr(find_inner_driver, inner_folder))
        library = open_in(inner_folder, name);
    if (!library && !(library = dlopen(name, RTLD_NOW | RTLD_LOCAL)))
        error_format(error, "%s", dlerror());
    for (const char *const *folder = driver_hidden_folders; !library && *folder; folder++)
        library = open_in(*folder, name);
    return library;
}

bool driver_open(struct driver *driver, struct error *error) {
    void *library = driver_open_library(driver_library, error);
    if (!library)
        return FAIL(error, "no NVIDIA driver was found (%s)", error->message);
    return symbols_bind(library, driver_library, driver_symbols, COUNT_OF(driver_symbols), driver,
                        error);
}

bool driver_start(struct driver *driver, struct error *error) {
    if (!driver_open(driver, error))
        return false;
    cu_result result = driver->cuInit(0);
    if (result == CU_STUB_LIBRARY)
        return FAIL(error, "the libcuda.so.1 that loads is the toolkit's stub, not a driver. Take "
                           "the stubs folder out of LD_LIBRARY_PATH");
    if (result == CU_NO_DEVICE)
        return FAIL(error, "the NVIDIA driver finds no GPU%s",
                    getenv("CUDA_VISIBLE_DEVICES") ? ". CUDA_VISIBLE_DEVICES is set and may hide it"
                                                   : "");
    return driver_check(driver, result, "starting the NVIDIA driver", error);
}

bool driver_check(const struct driver *driver, cu_result result, const char *what,
                  struct error *error) {
    if (result == CU_OK)
        return true;
    const char *name = NULL;
    if (!driver->cuGetErrorName || driver->cuGetErrorName(result, &name) != CU_OK || !name)
        return FAIL(error, "%s failed: CUDA error %d", what, result);
    return FAIL(error, "%s failed: %s", what, name);
}

/* 0 when the driver does not know the attribute. */
static uint32_t attribute_of(const struct driver *driver, cu_device handle, int attribute) {
    int value = 0;
    return driver->cuDeviceGetAttribute(&value, attribute, handle) == CU_OK ? (uint32_t)value : 0;
}

uint32_t driver_current_attribute(const struct driver *driver, int attribute) {
    cu_device handle;
    return driver->cuCtxGetDevice(&handle) == CU_OK ? attribute_of(driver, handle, attribute) : 0;
}

unsigned driver_current_sm(const struct driver *driver) {
    return 10 * driver_current_attribute(driver, CU_DEVICE_MAJOR) +
           driver_current_attribute(driver, CU_DEVICE_MINOR);
}

bool driver_describe_device(const struct driver *driver, cu_device handle, struct device *device,
                            struct error *error) {
    size_t memory_bytes = 0;
    int version = 0;
    *device = (struct device){
        .major = attribute_of(driver, handle, CU_DEVICE_MAJOR),
        .minor = attribute_of(driver, handle, CU_DEVICE_MINOR),
        .sm_count = attribute_of(driver, handle, CU_DEVICE_SM_COUNT),
        .sm_clock_khz = attribute_of(driver, handle, CU_DEVICE_SM_CLOCK),
        .memory_clock_khz = attribute_of(driver, handle, CU_DEVICE_MEMORY_CLOCK),
        .memory_bus_bits = attribute_of(driver, handle, CU_DEVICE_MEMORY_BUS),
        .l2_bytes = attribute_of(driver, handle, CU_DEVICE_L2_BYTES),
    };
    /* Only the newer call tells the slices of a MIG card apart. */
    cu_result (*get_uuid)(void *, cu_device) =
        driver->cuDeviceGetUuid_v2 ? driver->cuDeviceGetUuid_v2 : driver->cuDeviceGetUuid;
    bool known =
        driver_check(driver, get_uuid(device->uuid, handle), "cuDeviceGetUuid", error) &&
        CU_TRY(driver, error, cuDeviceGetName, device->name, sizeof device->name - 1, handle) &&
        CU_TRY(driver, error, cuDeviceTotalMem, &memory_bytes, handle) &&
        CU_TRY(driver, error, cuDriverGetVersion, &version);
    device->memory_bytes = memory_bytes;
    device->cuda_version = version;
    return known;
}

bool driver_load_ptx(const struct driver *driver, const char *ptx, cu_module *module,
                     struct error *error) {
    char log[512] = "";
    int options[] = {CU_JIT_ERRORS, CU_JIT_ERRORS_SIZE};
    void *values[] = {log, (void *)(sizeof log - 1)};
    cu_result result = driver->cuModuleLoadDataEx(module, ptx, COUNT_OF(options), options, values);
    if (driver_check(driver, result, "compiling PTX", error))
        return true;
    return log[0] ? FAIL(error, "%s: %s", error->message, log) : false;
}

bool driver_find_kernel(const struct driver *driver, cu_module module, const char *name,
                        cu_function *function, struct error *error) {
    return CU_TRY(driver, error, cuModuleGetFunction, function, module, name) &&
           (!driver->cuFuncLoad || CU_TRY(driver, error, cuFuncLoad, *function));
}

const char *driver_kernel_name(const struct driver *driver, cu_function handle) {
    const char *name = NULL;
    bool named = driver->cuFuncGetName && driver->cuKernelGetName &&
                 (driver->cuFuncGetName(&name, handle) == CU_OK ||
                  driver->cuKernelGetName(&name, (cu_kernel)handle) == CU_OK);
    return named ? name : NULL;
}
