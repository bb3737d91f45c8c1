/* Modules, lazily loaded libraries, and their functions. Nothing is freed, so stale use shows. */
#include "fakes/driver/driver.h"

#include "elf/image.h"

#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_DYNAMIC_SHARED = 48 << 10
};

/* Recursive: a module's callback may call the driver. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static cu_module modules;

static void *must(void *allocated) {
    if (!allocated)
        misuse("out of memory");
    return allocated;
}

static void announce(uint32_t event, cu_module module) {
    if (!module->context || !module->is_cubin)
        return;
    /* CUPTI's copy lasts only as long as the callback. */
    char *copy = memcpy(must(malloc(module->size)), module->image, module->size);
    announce_resource(event, &(struct cupti_module){module->id, module->size, copy});
    free(copy);
}

static cu_result load(cu_module *loaded, const void *image, cu_context context) {
    struct error error;
    cu_module module = must(calloc(1, sizeof *module));
    module->context = context;
    struct unpacked_code code;
    const uint8_t *bytes = image_extent(image, &module->size);
    if (!image_unpack(bytes, module->size, fake_setting("FAKE_CUDA_SM", 90), &code, &error))
        misuse(error.message);
    module->is_cubin = !code.is_ptx;
    module->size = code.size;
    module->image = (char *)code.bytes;
    pthread_mutex_lock(&lock);
    module->id = modules ? modules->id + 1 : 1;
    module->next = modules;
    modules = module;
    pthread_mutex_unlock(&lock);
    if (!module->is_cubin && fake_setting("FAKE_CUDA_REFUSES_PTX", 0))
        return CU_INVALID_PTX;
    if (module->is_cubin && (fake_setting("FAKE_CUDA_REFUSES_CUBINS", 0) ||
                             !cubin_open(&module->cubin, module->image, module->size, &error)))
        return CU_INVALID_IMAGE;
    *loaded = module;
    announce(CUPTI_MODULE_LOADED, module);
    return CU_OK;
}

static cu_result load_here(cu_module *module, const void *image) {
    if (!current_context())
        return CU_INVALID_CONTEXT;
    void *compiled = fake_setting("FAKE_CUDA_REFUSES_PTX", 0) ? NULL : compile_ptx(image);
    cu_result result = load(module, compiled ? compiled : image, current_context());
    free(compiled);
    return result;
}

cu_result cuModuleLoadData(cu_module *module, const void *image) {
    const void *parameters[] = {module, image};
    return TRACED(parameters, load_here(module, image));
}

cu_result cuModuleLoadDataEx(cu_module *module, const void *image, unsigned count, int *options,
                             void **values) {
    uintptr_t parameters[] = {(uintptr_t)module, (uintptr_t)image, count, (uintptr_t)options,
                              (uintptr_t)values};
    return TRACED(parameters, load_here(module, image));
}

cu_result cuLibraryLoadData(cu_module *library, const void *image) {
    const void *parameters[] = {library, image};
    return TRACED(parameters, load(library, image, NULL));
}

static cu_result unload(cu_module module) {
    streams_wait_for_all();
    announce(CUPTI_MODULE_UNLOADING, module);
    module->unloaded = true;
    return CU_OK;
}

cu_result cuModuleUnload(cu_module module) {
    return TRACED(&module, unload(module));
}

cu_result cuLibraryUnload(cu_module library) {
    call_enter(__func__, &library, NULL);
    for (cu_module module = modules; module; module = module->next)
        if (module->library == library)
            unload(module);
    return call_exit(CU_OK);
}

static bool find_code(cu_function function, const char *name) {
    const struct cubin *cubin = &function->module->cubin;
    struct error error;
    if (is_counting_copy(function->module->image)) {
        struct ptx_span text = {function->module->image,
                                function->module->image + function->module->size};
        return ptx_module_read(text, &function->module->ptx, &error) &&
               ptx_routines_read(&function->module->ptx, name, &function->ptx, &error) &&
               VEC_PUSH(&function->code.parameters, (struct parameter){0, 8}) &&
               VEC_PUSH(&function->code.parameters, (struct parameter){8, 4});
    }
    if (!function->module->is_cubin)
        return (function->native = native_named(name));
    for (size_t i = 0; i < cubin->symbol_count; i++)
        if (cubin_symbol_is_kernel(cubin, i) && !strcmp(cubin_symbol_name(cubin, i), name))
            return cubin_kernel_read(cubin, i, &function->code, &error);
    return false;
}

static cu_result get_function(cu_function *found, cu_module module, const char *name) {
    pthread_mutex_lock(&lock);
    cu_function function = module->functions;
    while (function && strcmp(function->name, name) != 0)
        function = function->next;
    struct CUfunc_st fresh = {.module = module, .next = module->functions};
    if (!function && find_code(&fresh, name)) {
        fresh.name = must(strdup(name));
        fresh.is_library_kernel = !module->context;
        fresh.attributes[CU_FUNCTION_MAX_THREADS] = MAX_BLOCK_THREADS;
        fresh.attributes[CU_FUNCTION_REGISTERS] = (int)fresh.code.registers;
        fresh.attributes[CU_FUNCTION_MAX_DYNAMIC_SHARED] = DEFAULT_DYNAMIC_SHARED;
        fresh.attributes[CU_FUNCTION_VIRTUAL_SM] = 50;
        fresh.attributes[CU_FUNCTION_CARVEOUT] = -1;
        function = module->functions = memcpy(must(malloc(sizeof fresh)), &fresh, sizeof fresh);
    }
    pthread_mutex_unlock(&lock);
    *found = function;
    return function ? CU_OK : CU_NOT_FOUND;
}

cu_result cuModuleGetFunction(cu_function *function, cu_module module, const char *name) {
    const void *parameters[] = {function, module, name};
    return TRACED(parameters, get_function(function, module, name));
}

cu_result cuLibraryGetKernel(cu_kernel *kernel, cu_module library, const char *name) {
    const void *parameters[] = {kernel, library, name};
    return TRACED(parameters, get_function((cu_function *)kernel, library, name));
}

cu_result cuModuleGetGlobal_v2(cu_address *address, size_t *bytes, cu_module module,
                               const char *name) {
    (void)address, (void)bytes, (void)module, (void)name;
    return CU_NOT_FOUND;
}

cu_function function_in_context(cu_function function) {
    if (!function->is_library_kernel)
        return function;
    pthread_mutex_lock(&lock);
    cu_module library = function->module, module = modules;
    while (module && (module->library != library || module->context != current_context()))
        module = module->next;
    if (!module && load_here(&module, library->image) != CU_OK)
        misuse("a library's kernel cannot be loaded");
    module->library = library;
    get_function(&function, module, function->name);
    pthread_mutex_unlock(&lock);
    return function;
}

cu_result cuKernelGetFunction(cu_function *function, cu_kernel kernel) {
    if (!((cu_function)kernel)->is_library_kernel)
        return CU_INVALID_HANDLE;
    const void *parameters[] = {function, kernel};
    return TRACED(parameters, (*function = function_in_context((cu_function)kernel), CU_OK));
}

static bool is_function(cu_function function) {
    return function && !function->is_library_kernel && !function->module->unloaded;
}

cu_result cuFuncGetModule(cu_module *module, cu_function function) {
    if (!is_function(function))
        return CU_INVALID_HANDLE;
    *module = function->module;
    return CU_OK;
}

static bool tells_names(void) {
    return !fake_setting("FAKE_CUDA_HIDES_NAMES", 0);
}

cu_result cuFuncGetName(const char **name, cu_function function) {
    *name = function->name;
    return is_function(function) && tells_names() ? CU_OK : CU_INVALID_HANDLE;
}

cu_result cuKernelGetName(const char **name, cu_kernel kernel) {
    *name = ((cu_function)kernel)->name;
    return ((cu_function)kernel)->is_library_kernel && tells_names() ? CU_OK : CU_INVALID_HANDLE;
}

cu_result cuKernelGetLibrary(cu_library *library, cu_kernel kernel) {
    *library = (cu_library)((cu_function)kernel)->module;
    return ((cu_function)kernel)->is_library_kernel ? CU_OK : CU_INVALID_HANDLE;
}

cu_result cuFuncLoad(cu_function function) {
    return is_function(function) ? CU_OK : CU_INVALID_HANDLE;
}

cu_result cuFuncGetAttribute(int *value, int attribute, cu_function function) {
    if (!is_function(function) || (size_t)attribute >= COUNT_OF(function->attributes))
        return CU_INVALID_HANDLE;
    *value = function->attributes[attribute];
    return CU_OK;
}

cu_result cuFuncSetAttribute(cu_function function, int attribute, int value) {
    if (!is_function(function) || (size_t)attribute >= COUNT_OF(function->attributes))
        return CU_INVALID_HANDLE;
    function->attributes[attribute] = value;
    return CU_OK;
}

cu_result cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, cu_function function,
                                                      int threads, size_t shared_bytes) {
    (void)shared_bytes;
    *blocks = 2 * MAX_BLOCK_THREADS / threads;
    return is_function(function) ? CU_OK : CU_INVALID_HANDLE;
}
