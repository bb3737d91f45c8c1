#include "agent/code/kernels.h"

#include "agent/hooks/loads.h"
#include "agent/process/session.h"
#include "base/debug.h"
#include "base/hash.h"
#include "count/survey.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(struct known_kernel *) kernels;
static struct map index_by_handle, id_by_identity, announced_names;
static uint32_t last_id;
static struct known_kernel *_Atomic recent[1024]; /* read without the lock */

static uint32_t spool_id_of(uint64_t code_hash, const char *name) {
    uint64_t identity = hash_bytes(name, strlen(name), code_hash);
    pthread_mutex_lock(&lock);
    const uint64_t *known = map_find(&id_by_identity, identity);
    struct spool_kernel record = {.code_hash = code_hash, .id = known ? *known : ++last_id};
    if (!known) {
        record.name = session_text(name);
        SPOOL_WRITE(session.spool, SPOOL_KERNEL, &record);
        map_put(&id_by_identity, identity, record.id);
    }
    pthread_mutex_unlock(&lock);
    return record.id;
}

void kernels_announce(const char *name) {
    uint64_t name_hash = hash_text(name);
    pthread_mutex_lock(&lock);
    bool is_new = !map_find(&announced_names, name_hash) && map_put(&announced_names, name_hash, 1);
    pthread_mutex_unlock(&lock);
    if (is_new)
        images_each_hash(name, spool_id_of);
}

static uint64_t handle_key(const struct hook_launch *launch) {
    return hash_pair((uintptr_t)launch->context, (uintptr_t)launch->function);
}

static bool is_still_good(const struct known_kernel *kernel, const char *name) {
    if (strcmp(kernel->name, name) != 0)
        return false;
    /* Only an identified module's going is known for sure; otherwise any module's may matter. */
    const struct image *image = kernel->match.image;
    return image && !image->stands_in ? image->live : kernel->unload_count == images_unload_count();
}

struct known_kernel *kernels_recall(const struct hook_launch *launch) {
    uint64_t key = handle_key(launch);
    struct known_kernel *kernel = recent[key % COUNT_OF(recent)];
    if (!kernel || kernel->handle_key != key) {
        pthread_mutex_lock(&lock);
        const uint64_t *index = map_find(&index_by_handle, key);
        recent[key % COUNT_OF(recent)] = kernel = index ? kernels.items[*index] : NULL;
        pthread_mutex_unlock(&lock);
    }
    return kernel && is_still_good(kernel, launch->name) ? kernel : NULL;
}

static void find_module(cu_function handle, struct known_kernel *kernel) {
    const struct driver *driver = &session.driver;
    kernel->handle = kernel->function = handle;
    if (!driver->cuFuncGetModule)
        return;
    images_take_just_loaded();
    bool found = driver->cuFuncGetModule(&kernel->module, handle) == CU_OK ||
                 (driver->cuKernelGetFunction &&
                  driver->cuKernelGetFunction(&kernel->function, (cu_kernel)handle) == CU_OK &&
                  driver->cuFuncGetModule(&kernel->module, kernel->function) == CU_OK);
    if (!found) {
        kernel->module = NULL;
        return;
    }
    /* A lazy load is brought forward from the launch, so that it is known whose module it is. */
    if (driver->cuFuncLoad)
        driver->cuFuncLoad(kernel->function);
    struct image *loaded = images_take_just_loaded();
    if (loaded)
        images_identified(loaded->id, kernel->module);
}

static bool find_code(cu_context context, struct known_kernel *kernel, struct error *error) {
    if (!images_find(context, kernel->module, kernel->name, &kernel->match, error)) {
        kernel->match = (struct image_match){0};
        return false;
    }
    const struct cubin *cubin = &kernel->match.image->cubin;
    return !cubin->bytes ||
           cubin_kernel_read(cubin, kernel->match.kernel.symbol, &kernel->layout, error);
}

static bool index_ptx(const struct known_kernel *kernel, struct error *error) {
    struct image *image = kernel->match.image;
    struct unpacked_code code;
    if (!loads_unpack_ptx(kernel->handle, kernel->function, kernel->module, kernel->name, &code,
                          error))
        return false;
    char *text = (char *)code.bytes;
    if (ptx_module_read((struct ptx_span){text, text + strlen(text)}, &image->ptx, error)) {
        image->ptx_text = text;
        return true;
    }
    ptx_module_clear(&image->ptx);
    free(text);
    return false;
}

bool kernel_read_ptx(const struct known_kernel *kernel, struct ptx_routines *routines,
                     struct error *error) {
    static pthread_mutex_t indexing = PTHREAD_MUTEX_INITIALIZER;
    *routines = (struct ptx_routines){0};
    if (!kernel->module || !kernel->match.is_certain)
        return FAIL(error, "the driver does not name its module");
    pthread_mutex_lock(&indexing);
    bool is_indexed = kernel->match.image->ptx_text || index_ptx(kernel, error);
    pthread_mutex_unlock(&indexing);
    bool is_read =
        is_indexed && ptx_routines_read(&kernel->match.image->ptx, kernel->name, routines, error);
    routines->is_unoptimized = survey_is_for_debugger(&kernel->match.image->cubin);
    return is_read;
}

static bool may_wait(const struct known_kernel *kernel) {
    const struct cubin *cubin = &kernel->match.image->cubin;
    if (!survey_may_wait(cubin, &kernel->layout))
        return false;
    if (session.shuns_ptx || survey_sees_all_code(cubin))
        return true;
    struct ptx_routines routines;
    struct error error;
    bool is_in_doubt =
        !kernel_read_ptx(kernel, &routines, &error) || survey_ptx_may_wait(&routines);
    ptx_routines_clear(&routines);
    return is_in_doubt;
}

static bool remember(const struct hook_launch *launch, struct known_kernel *kernel) {
    pthread_mutex_lock(&lock);
    bool kept = VEC_PUSH(&kernels, kernel);
    kernel->handle_key = handle_key(launch);
    if (kept) {
        map_put(&index_by_handle, kernel->handle_key, kernels.count - 1);
        recent[kernel->handle_key % COUNT_OF(recent)] = kernel;
    }
    pthread_mutex_unlock(&lock);
    return kept;
}

static void warn_of_debug_build(void) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    bool is_later_run = session.run == RUN_COUNT || session.run == RUN_MEASURE;
    if (!is_later_run && !atomic_flag_test_and_set(&warned))
        session_problem("kernels were built with -G, which turns off optimisation, so their times "
                        "and limiters are not those of a real build; use -lineinfo instead",
                        false);
}

struct known_kernel *kernels_identify(const struct hook_launch *launch) {
    struct known_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel || !(kernel->name = strdup(launch->name))) {
        free(kernel);
        return NULL;
    }
    kernel->unload_count = images_unload_count();
    find_module(launch->function, kernel);
    if (kernel->module && watch.backend->reveal_module)
        watch.backend->reveal_module(launch->context, launch->function, kernel->module);
    struct error error;
    bool found = find_code(launch->context, kernel, &error);
    debug("kernel %.80s: %s", kernel->name, found ? "code found" : error.message);
    const struct image *image = kernel->match.image;
    if (found && image->is_for_debugging)
        warn_of_debug_build();
    kernel->choice = choice_assess(kernel->name, image ? image->excluded_by : 0, launch->context);
    kernel->may_wait = session_awaits_gpu() && (!found || may_wait(kernel));
    kernel->id = spool_id_of(kernel->match.kernel.code_hash, kernel->name);
    if ((found || (kernel->unknown_because = strdup(error.message))) && remember(launch, kernel))
        return kernel;
    cubin_kernel_clear(&kernel->layout);
    free(kernel->unknown_because);
    free(kernel->name);
    free(kernel);
    return NULL;
}

bool kernel_waits_for_ranks(const struct known_kernel *kernel) {
    return strstr(kernel->name, "ncclDevKernel") || strstr(kernel->name, "ncclKernel");
}
