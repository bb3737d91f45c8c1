#include "agent/process/caller.h"

#include "base/vec.h"

#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_FRAMES = 96
};

struct search {
    uintptr_t address;
    struct code_place found;
};

/* Not dladdr, whose lock a thread may hold while its library's constructor waits for the driver. */
static int name_holder(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD ||
            search->address - object->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
            continue;
        snprintf(search->found.path, sizeof search->found.path, "%s", object->dlpi_name);
        search->found.offset = search->address - object->dlpi_addr;
        return 1;
    }
    return 0;
}

bool caller_only_passes_calls_on(const char *file) {
    static const char *const prefixes[] = {"libcuprobe-", "libcupti",   "libcuda.", "libcuda_",
                                           "libcudart",   "libnvidia-", "libasan."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(file, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

void caller_prepare(void) {
    void *frame;
    backtrace(&frame, 1);
}

struct caller caller_at(const void *address) {
    struct search search = {.address = (uintptr_t)address};
    struct caller caller = {""};
    if (dl_iterate_phdr(name_holder, &search))
        snprintf(caller.file, sizeof caller.file, "%.*s", NAME_MAX,
                 search.found.path[0] ? basename(search.found.path)
                                      : program_invocation_short_name);
    return caller;
}

struct code_place caller_place(const void *address) {
    struct search search = {.address = (uintptr_t)address};
    if (!dl_iterate_phdr(name_holder, &search) || search.found.path[0] == '/')
        return search.found;
    struct code_place whole = {.offset = search.found.offset};
    return realpath(search.found.path[0] ? search.found.path : "/proc/self/exe", whole.path)
               ? whole
               : search.found;
}

struct caller caller_find(void) {
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES);
    for (int i = 0; i < count; i++) {
        struct caller found = caller_at((const char *)frames[i] - 1);
        if (found.file[0] && !caller_only_passes_calls_on(found.file))
            return found;
    }
    return (struct caller){""};
}
