#include "agent/hooks/loads.h"

#include "agent/hooks/hooks.h"
#include "agent/process/caller.h"
#include "base/debug.h"
#include "base/files.h"
#include "base/map.h"
#include "base/vec.h"
#include "cuda/ptx_compiler.h"
#include "ptx/joining.h"
#include "spool/settings.h"

#include <elf.h>
#include <pthread.h>
#include <string.h>

/* The handle that a call gives out comes first, then the image, the path or the parent handle. */
enum code_role {
    LOADS_IMAGE,
    LOADS_FILE,
    DERIVES,
    DERIVES_BY_NAME, /* which is the third parameter */
    UNLOADS,
};

static const struct code_call {
    const char *name;
    enum code_role role;
    bool outlives_context;
} calls[] = {
    {"cuModuleLoadData", LOADS_IMAGE},
    {"cuModuleLoadDataEx", LOADS_IMAGE},
    {"cuModuleLoadFatBinary", LOADS_IMAGE},
    {"cuModuleLoad", LOADS_FILE},
    {"cuLibraryLoadData", LOADS_IMAGE, true},
    {"cuLibraryLoadFromFile", LOADS_FILE, true},
    {"cuLibraryGetModule", DERIVES},
    {"cuKernelGetFunction", DERIVES},
    {"cuLibraryGetKernel", DERIVES_BY_NAME},
    {"cuModuleGetFunction", DERIVES_BY_NAME},
    {"cuModuleUnload", UNLOADS},
    {"cuLibraryUnload", UNLOADS},
};

struct revealed {
    cu_context context;
    cu_module module;
    uint32_t image;
};

/* A module or a library. Never freed, since stale handles lead here. */
struct loaded_code {
    const uint8_t *bytes; /* NULL once it is unloaded */
    size_t size;
    bool owns_bytes;
    const uint8_t *const *parts; /* as image_linked_parts, if they last */
    cu_context context;          /* NULL for a library */
    VEC(struct revealed) revealed;
};

struct handle {
    uintptr_t address;
    struct loaded_code *source;
    char *name; /* for drivers that do not tell */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(struct loaded_code *) sources;
static VEC(struct handle) handles;
static struct map handle_positions;
static _Atomic uint64_t generation;

const struct code_call *loads_call(const char *name) {
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (!strcmp(name, calls[i].name))
            return &calls[i];
    return NULL;
}

uint64_t loads_generation(void) {
    return generation;
}

static struct handle handle_at(uintptr_t address) {
    const uint64_t *position = map_find(&handle_positions, address);
    return position ? handles.items[*position] : (struct handle){0};
}

static struct loaded_code *live_source(uintptr_t address) {
    struct loaded_code *source = handle_at(address).source;
    return source && source->bytes ? source : NULL;
}

static void set_handle(uintptr_t address, struct loaded_code *source, const char *name) {
    ptrdiff_t position =
        VEC_RESERVE(&handles, handles.count + 1) ? map_position(&handle_positions, address) : -1;
    if (position < 0)
        return;
    if ((size_t)position == handles.count)
        handles.items[handles.count++] = (struct handle){address};
    struct handle *handle = &handles.items[position];
    handle->source = source;
    /* Another thread may be launching by this name. */
    if (name && (!handle->name || strcmp(handle->name, name) != 0)) {
        free(handle->name);
        handle->name = strdup(name);
    }
}

/* The program may free an image once it is loaded, unless that is part of a program or library. */
static struct loaded_code read_source(enum code_role role, const void *given) {
    struct loaded_code source = {.owns_bytes = true};
    struct error ignored;
    if (role == LOADS_FILE) {
        source.bytes = (uint8_t *)file_read(given, MAX_UNPACKED_BYTES, &source.size, &ignored);
        return source;
    }
    /* Where the back end is shown machine code anyway, only PTX is of use. */
    if (!watch.backend->reveal_module && !strncmp(given, ELFMAG, SELFMAG))
        return source;
    source.bytes = image_extent(given, &source.size);
    source.owns_bytes = source.bytes == given || !caller_at(source.bytes).file[0];
    source.parts = source.owns_bytes ? NULL : image_linked_parts(given);
    void *copy = source.owns_bytes ? malloc(source.size + 1) : NULL;
    if (source.owns_bytes)
        source.bytes = copy ? memcpy(copy, source.bytes, source.size) : NULL;
    return source;
}

static void drop_bytes(struct loaded_code *source) {
    if (source->owns_bytes)
        free((void *)source->bytes);
    source->bytes = NULL;
    VEC_FREE(&source->revealed);
}

static void load(const struct code_call *call, const uintptr_t *words, cu_context context) {
    struct loaded_code read = read_source(call->role, (const void *)words[1]);
    read.context = call->outlives_context ? NULL : context;
    pthread_mutex_lock(&lock);
    struct loaded_code *kept =
        VEC_RESERVE(&sources, sources.count + 1) ? malloc(sizeof *kept) : NULL;
    if (kept) {
        *kept = read;
        sources.items[sources.count++] = kept;
    } else {
        drop_bytes(&read);
    }
    set_handle(*(const uintptr_t *)words[0], kept, NULL);
    pthread_mutex_unlock(&lock);
}

void loads_enter(const struct code_call *call, const uintptr_t *words) {
    if (call->role != UNLOADS)
        return;
    pthread_mutex_lock(&lock);
    struct loaded_code *source = live_source(words[0]);
    generation++;
    if (source) {
        VEC_EACH (each, &source->revealed)
            watch.hooks->module_unloading(each->image);
        drop_bytes(source);
    }
    pthread_mutex_unlock(&lock);
}

void loads_exit(const struct code_call *call, const uintptr_t *words, cu_context context) {
    if (call->role == LOADS_IMAGE || call->role == LOADS_FILE)
        load(call, words, context);
    if (call->role != DERIVES && call->role != DERIVES_BY_NAME)
        return;
    pthread_mutex_lock(&lock);
    struct handle parent = handle_at(words[1]);
    const char *name = call->role == DERIVES_BY_NAME ? (const char *)words[2] : parent.name;
    set_handle(*(const uintptr_t *)words[0], parent.source, name);
    pthread_mutex_unlock(&lock);
}

void loads_context_ending(cu_context context) {
    pthread_mutex_lock(&lock);
    generation++;
    VEC_EACH (source, &sources) {
        if ((*source)->context == context)
            drop_bytes(*source);
        VEC_EACH (each, &(*source)->revealed)
            if (each->context == context)
                each->module = NULL;
    }
    pthread_mutex_unlock(&lock);
}

const char *loads_kernel_name(cu_function handle) {
    const char *name = handle ? driver_kernel_name(&session.driver, handle) : NULL;
    if (name)
        return name;
    pthread_mutex_lock(&lock);
    name = handle_at((uintptr_t)handle).name;
    pthread_mutex_unlock(&lock);
    return name;
}

static struct loaded_code *source_behind(cu_function handle, cu_module module) {
    struct loaded_code *source = live_source((uintptr_t)handle);
    cu_library library;
    if (!source)
        source = live_source((uintptr_t)module);
    if (!source && session.driver.cuKernelGetLibrary &&
        session.driver.cuKernelGetLibrary(&library, (cu_kernel)handle) == CU_OK)
        source = live_source((uintptr_t)library);
    return source;
}

/* The driver does not show what it has compiled, so it is asked to compile the same again. */
static bool compile(struct unpacked_code *code, unsigned sm, struct error *error) {
    static atomic_bool has_looked;
    if (!atomic_exchange(&has_looked, true) && !ptx_compiler_is_there())
        session_problem(PROBLEM_NO_PTX_COMPILER, false);
    uint8_t *ptx = code->bytes;
    code->bytes = ptx_compile(&session.driver, (const char *)ptx, sm, &code->size, error);
    free(ptx);
    return code->bytes;
}

static bool report(const struct loaded_code *source, const struct revealed *as,
                   struct error *error) {
    struct unpacked_code code;
    unsigned sm = driver_current_sm(&session.driver);
    if (!image_unpack(source->bytes, source->size, sm, &code, error) ||
        (code.is_ptx && !compile(&code, sm, error)))
        return false;
    watch.hooks->module_loaded(as->context, as->image, code.bytes, code.size);
    watch.hooks->module_identified(as->image, as->module);
    free(code.bytes);
    return true;
}

static bool is_revealed(const struct loaded_code *source, cu_module module) {
    VEC_EACH (each, &source->revealed)
        if (each->module == module)
            return true;
    return false;
}

void loads_reveal_module(cu_context context, cu_function handle, cu_module module) {
    static uint32_t last_image;
    struct error error;
    pthread_mutex_lock(&lock);
    struct loaded_code *source = source_behind(handle, module);
    if (source && !is_revealed(source, module)) {
        struct revealed as = {context, module, ++last_image};
        if (VEC_PUSH(&source->revealed, as) && !report(source, &as, &error))
            debug("module %u is skipped: %s", as.image, error.message);
    }
    pthread_mutex_unlock(&lock);
}

/* A graph's node names a function that the driver has derived by itself. */
static struct loaded_code *library_with(cu_function function, const char *name) {
    VEC_EACH (handle, &handles) {
        struct loaded_code *source = handle->source;
        cu_function derived;
        if (source && source->bytes && !source->context && handle->name &&
            !strcmp(handle->name, name) && session.driver.cuKernelGetFunction &&
            !session.driver.cuKernelGetFunction(&derived, (cu_kernel)handle->address) &&
            derived == function)
            return source;
    }
    return NULL;
}

static bool unpack_ptx(const struct loaded_code *source, unsigned virtual_sm,
                       struct unpacked_code *code, struct error *error) {
    unsigned sm = driver_current_sm(&session.driver);
    bool is_found = image_unpack_ptx(source->bytes, source->size, sm, virtual_sm, code, error);
    VEC(char *) files = {0};
    for (const uint8_t *const *part = source->parts; !is_found && part && *part; part++) {
        size_t size;
        const uint8_t *bytes = image_extent(*part, &size);
        if (image_unpack_ptx(bytes, size, sm, virtual_sm, code, error) &&
            !VEC_PUSH(&files, (char *)code->bytes))
            free(code->bytes);
    }
    if (files.count) {
        *code =
            (struct unpacked_code){(uint8_t *)ptx_join(files.items, files.count), .is_ptx = true};
        is_found = code->bytes || FAIL_NO_MEMORY(error);
    }
    VEC_EACH (file, &files)
        free(*file);
    VEC_FREE(&files);
    return is_found;
}

bool loads_unpack_ptx(cu_function handle, cu_function function, cu_module module, const char *name,
                      struct unpacked_code *code, struct error *error) {
    int virtual_sm;
    if (!CU_TRY(&session.driver, error, cuFuncGetAttribute, &virtual_sm, CU_FUNCTION_VIRTUAL_SM,
                function))
        return false;
    pthread_mutex_lock(&lock);
    const struct loaded_code *source = source_behind(handle, module);
    source = source ? source : library_with(function, name);
    bool found = source ? unpack_ptx(source, virtual_sm, code, error)
                        : FAIL(error, "no PTX was seen when its module loaded");
    pthread_mutex_unlock(&lock);
    return found;
}
