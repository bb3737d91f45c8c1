#include "agent/count/function_addresses.h"

#include "agent/process/session.h"
#include "base/files.h"

#include <string.h>

#define REFUSAL_POINTERS "it is not certain where its function pointers lead"

/*
 * The driver tells no function's address, but tables hold them. The program may have changed any
 * but a class's, so the others must agree with those of a module that is loaded afresh, up to one
 * distance for all.
 */
struct search {
    const struct known_kernel *kernel;
    cu_stream stream;
    cu_module fresh;
    uint64_t distance;
};

static bool read_entry(const struct search *search, cu_module module, const char *table,
                       size_t offset, uint64_t *value, struct error *error) {
    const struct driver *driver = &session.driver;
    cu_address address;
    size_t size;
    return CU_TRY(driver, error, cuModuleGetGlobal, &address, &size, module, table) &&
           (offset + sizeof *value <= size || FAIL(error, REFUSAL_POINTERS)) &&
           CU_TRY(driver, error, cuMemcpyDtoHAsync, value, address + offset, sizeof *value,
                  search->stream) &&
           CU_TRY(driver, error, cuStreamSynchronize, search->stream);
}

static bool is_unchanged(struct search *search, const char *table, size_t offset, uint64_t value,
                         struct error *error) {
    bool is_first = !search->fresh;
    uint64_t initial;
    images_ignore_loads = true;
    bool is_read = (!is_first || CU_TRY(&session.driver, error, cuModuleLoadData, &search->fresh,
                                        search->kernel->match.image->cubin.bytes)) &&
                   read_entry(search, search->fresh, table, offset, &initial, error);
    images_ignore_loads = false;
    if (is_read && is_first)
        search->distance = value - initial;
    return is_read && (value - initial == search->distance || FAIL(error, REFUSAL_POINTERS));
}

/* The linker drops the tables that nothing uses. */
static bool has_symbol(const struct cubin *cubin, struct ptx_span name) {
    for (size_t i = 0; i < cubin->symbol_count; i++)
        if (span_is(name, cubin_symbol_name(cubin, i)))
            return true;
    return false;
}

static bool read_pointee(struct search *search, const struct ptx_pointee *pointee,
                         uint64_t *address, struct error *error) {
    char *table = strndup(pointee->table->name.start, span_size(pointee->table->name));
    uint64_t value = 0;
    bool is_read =
        (table || FAIL_NO_MEMORY(error)) &&
        read_entry(search, search->kernel->module, table, pointee->offset, &value, error) &&
        ((value && (!*address || *address == value)) || FAIL(error, REFUSAL_POINTERS)) &&
        (starts_with(table, "_ZTV") || is_unchanged(search, table, pointee->offset, value, error));
    free(table);
    *address = value;
    return is_read;
}

static bool are_complete(const struct ptx_routines *routines, const uint64_t *addresses) {
    for (size_t i = 0; i < routines->all.count; i++)
        for (size_t earlier = 0; addresses[i] && earlier < i; earlier++)
            if (addresses[earlier] == addresses[i])
                return false;
    VEC_EACH (pointee, &routines->pointees) {
        const struct ptx_routine *routine = ptx_routine_of(routines, pointee->function);
        if (routine && routine->is_pointed_to && !pointee->table &&
            !addresses[routine - routines->all.items])
            return false;
    }
    return true;
}

bool function_addresses_find(const struct known_kernel *kernel, const struct ptx_routines *routines,
                             cu_stream hidden, uint64_t *addresses, struct error *error) {
    if (routines->has_own_pointers)
        return true;
    struct search search = {kernel, hidden};
    bool is_sound = true;
    VEC_EACH (pointee, &routines->pointees) {
        const struct ptx_routine *routine = ptx_routine_of(routines, pointee->function);
        if (is_sound && routine && routine->is_pointed_to && pointee->table &&
            has_symbol(&kernel->match.image->cubin, pointee->table->name))
            is_sound =
                read_pointee(&search, pointee, &addresses[routine - routines->all.items], error);
    }
    if (search.fresh)
        session.driver.cuModuleUnload(search.fresh);
    return is_sound && (are_complete(routines, addresses) || FAIL(error, REFUSAL_POINTERS));
}
