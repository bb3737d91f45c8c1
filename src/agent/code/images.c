#include "agent/code/images.h"

#include "agent/code/choice.h"
#include "agent/process/session.h"
#include "base/debug.h"
#include "base/hash.h"
#include "elf/kernel.h"

#include <pthread.h>
#include <string.h>

/* Never held during a driver call: the driver reports modules under locks of its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(struct image *) images;
static _Atomic uint64_t unload_count;

_Thread_local bool images_ignore_loads;
static _Thread_local struct image *just_loaded;
static _Thread_local unsigned just_loaded_count;

static bool index_kernels(struct image *image, const struct cubin *cubin) {
    for (size_t symbol = 0; symbol < cubin->symbol_count; symbol++) {
        if (!cubin_symbol_is_kernel(cubin, symbol))
            continue;
        struct image_kernel kernel = {cubin_kernel_hash(cubin, symbol), symbol};
        if (!VEC_PUSH(&image->kernels, kernel) ||
            !map_put(&image->kernel_by_name, hash_text(cubin_symbol_name(cubin, symbol)),
                     image->kernels.count - 1))
            return false;
    }
    return true;
}

static bool keep_bytes(struct image *image, const struct cubin *cubin) {
    if (session.run == RUN_TRACE)
        return true;
    uint8_t *bytes = malloc(cubin->size);
    if (bytes) {
        image->cubin = *cubin;
        image->cubin.bytes = memcpy(bytes, cubin->bytes, cubin->size);
    }
    return bytes;
}

static void retire(struct image *image) {
    image->live = false;
    map_free(&image->kernel_by_name);
    VEC_FREE(&image->kernels);
    if (!image->stands_in) {
        free((void *)image->cubin.bytes);
        image->cubin = (struct cubin){0};
        ptx_module_clear(&image->ptx);
        free(image->ptx_text);
        image->ptx_text = NULL;
    }
}

void images_loaded(cu_context context, uint32_t id, const void *bytes, size_t size) {
    if (images_ignore_loads)
        return;
    struct cubin cubin;
    struct error error;
    if (!cubin_open(&cubin, bytes, bytes ? size : 0, &error)) {
        debug("module %u is skipped: %s", id, error.message);
        return;
    }
    struct image *image = malloc(sizeof *image);
    if (!image)
        return;
    *image = (struct image){
        .live = true, .id = id, .context = context, .excluded_by = choice_excluded_caller()};
    image->is_for_debugging = cubin_is_for_debugging(&cubin);
    bool kept = index_kernels(image, &cubin) && keep_bytes(image, &cubin);
    debug("module %u: %zu bytes, sm_%u, %zu kernels", id, size, cubin.sm, image->kernels.count);
    pthread_mutex_lock(&lock);
    kept = kept && VEC_PUSH(&images, image);
    pthread_mutex_unlock(&lock);
    if (!kept) {
        retire(image);
        free(image);
        return;
    }
    just_loaded = image;
    just_loaded_count++;
}

struct image *images_take_just_loaded(void) {
    struct image *image = just_loaded_count == 1 ? just_loaded : NULL;
    just_loaded_count = 0;
    return image;
}

void images_identified(uint32_t id, cu_module module) {
    pthread_mutex_lock(&lock);
    VEC_EACH (image, &images)
        if ((*image)->live && (*image)->id == id)
            (*image)->module = module;
    pthread_mutex_unlock(&lock);
}

void images_unloading(uint32_t id) {
    pthread_mutex_lock(&lock);
    unload_count++;
    VEC_EACH (image, &images)
        if ((*image)->live && (*image)->id == id)
            retire(*image);
    pthread_mutex_unlock(&lock);
}

void images_context_ending(cu_context context) {
    pthread_mutex_lock(&lock);
    unload_count++;
    VEC_EACH (image, &images)
        if ((*image)->live && (*image)->context == context)
            retire(*image);
    pthread_mutex_unlock(&lock);
}

uint64_t images_unload_count(void) {
    return unload_count;
}

static const struct image_kernel *kernel_named(const struct image *image, uint64_t name_hash) {
    const uint64_t *index = map_find(&image->kernel_by_name, name_hash);
    return index ? &image->kernels.items[*index] : NULL;
}

static bool same_bytes(const struct cubin *a, const struct cubin *b) {
    return a->bytes && b->bytes && a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

/* Names are not unique, so a name alone decides only among modules that are not yet identified. */
static bool find_locked(cu_context context, cu_module module, uint64_t name_hash,
                        struct image_match *match, struct error *error) {
    unsigned candidates = 0;
    bool same_code = true, same_image = true;
    VEC_EACH (entry, &images) {
        struct image *image = *entry;
        const struct image_kernel *kernel = kernel_named(image, name_hash);
        if (!kernel || image->context != context ||
            (module && image->module && image->module != module))
            continue;
        if (module && image->module == module) {
            *match = (struct image_match){image, *kernel, true};
            return true;
        }
        if (!candidates++)
            *match = (struct image_match){image, *kernel, true};
        same_code &= kernel->code_hash == match->kernel.code_hash;
        same_image &= image == match->image || same_bytes(&image->cubin, &match->image->cubin);
    }
    if (!candidates)
        return FAIL(error, "its code was not seen when its module loaded");
    if (!same_code)
        return FAIL(
            error,
            "%u modules have a kernel of this name, and the driver does not say which one runs",
            candidates);
    if (candidates == 1 && module)
        match->image->module = module;
    match->image->stands_in |= candidates > 1;
    match->is_certain = same_image;
    return true;
}

bool images_find(cu_context context, cu_module module, const char *name, struct image_match *match,
                 struct error *error) {
    pthread_mutex_lock(&lock);
    bool found = find_locked(context, module, hash_text(name), match, error);
    pthread_mutex_unlock(&lock);
    return found;
}

void images_each_hash(const char *name, uint32_t (*visit)(uint64_t code_hash, const char *name)) {
    uint64_t name_hash = hash_text(name);
    pthread_mutex_lock(&lock);
    VEC_EACH (image, &images) {
        const struct image_kernel *kernel = kernel_named(*image, name_hash);
        if (kernel)
            visit(kernel->code_hash, name);
    }
    pthread_mutex_unlock(&lock);
}
