/*
 * The allocator calls two functions of libc10.so whether or not a profiler is on. Their mangled
 * names hold their parameters, so a PyTorch that changes them is simply not heard.
 */
#include "agent/trace/tensors.h"

#include "agent/process/imports.h"
#include "agent/trace/holdings.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

#define USAGE_SYMBOL "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"
#define SHORTAGE_SYMBOL "_ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE"
#define CORE_LIBRARY "libc10.so"
#define ALLOCATOR_LIBRARY "libc10_cuda.so"

enum {
    TORCH_CUDA = 1
};

struct torch_device {
    int8_t type, index;
};

typedef void usage_report(void *address, int64_t size, size_t allocated, size_t reserved,
                          struct torch_device device);
typedef void shortage_report(int64_t size, size_t allocated, size_t reserved,
                             struct torch_device device);

static usage_report *report_usage;
static shortage_report *report_shortage;

static void on_usage(void *address, int64_t size, size_t allocated, size_t reserved,
                     struct torch_device device) {
    int program_errno = errno;
    if (device.type == TORCH_CUDA)
        holdings_tensor_changed(device.index, (uintptr_t)address, size, allocated);
    errno = program_errno;
    report_usage(address, size, allocated, reserved, device);
}

static void on_shortage(int64_t size, size_t allocated, size_t reserved,
                        struct torch_device device) {
    if (device.type == TORCH_CUDA)
        holdings_tensor_failed(device.index, size);
    report_shortage(size, allocated, reserved, device);
}

/* Stops with 1 at the allocator's library, and with -1 if nothing was loaded since last time. */
static int seek_allocator(struct dl_phdr_info *loaded, size_t size, void *is_first) {
    static unsigned long long loads_seen; /* under the loader's lock */
    (void)size;
    if (*(bool *)is_first && loads_seen == loaded->dlpi_adds)
        return -1;
    *(bool *)is_first = false;
    loads_seen = loaded->dlpi_adds;
    return !strcmp(basename(loaded->dlpi_name), ALLOCATOR_LIBRARY);
}

void tensors_look_for_pytorch(void) {
    static const struct import imports[] = {{USAGE_SYMBOL, (void *)on_usage},
                                            {SHORTAGE_SYMBOL, (void *)on_shortage}};
    static atomic_bool is_found;
    if (is_found || !watch.wishes.calls || dl_iterate_phdr(seek_allocator, &(bool){true}) != 1 ||
        atomic_exchange(&is_found, true))
        return;
    void *core = dlopen(CORE_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    report_usage = core ? (usage_report *)dlsym(core, USAGE_SYMBOL) : NULL;
    report_shortage = core ? (shortage_report *)dlsym(core, SHORTAGE_SYMBOL) : NULL;
    if (report_usage && report_shortage)
        imports_divert(imports, COUNT_OF(imports));
    else
        session_problem("this PyTorch does not tell of its tensors, so memory is shown by its "
                        "allocator's segments",
                        false);
}
