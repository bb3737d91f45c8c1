#include "cuda/profiler.h"

#include "base/files.h"
#include "base/vec.h"
#include "cuda/symbols.h"

#include <dlfcn.h>
#include <string.h>

static const struct symbol profiler_symbols[] = {
#define X(member, need, parameters) {#member, offsetof(struct profiler, member), need},
    PROFILER_FUNCTIONS(X)
#undef X
};

/* CUPTI asks for these by bare name, and the copy in a wheel has no run path to find them by. */
static void open_neighbours(const char *path) {
    static const char *const names[] = {"libnvperf_host.so", "libnvperf_target.so"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *neighbour = text_format("%.*s%s", (int)(basename(path) - path), path, names[i]);
        if (neighbour)
            dlopen(neighbour, RTLD_LAZY | RTLD_LOCAL);
        free(neighbour);
    }
}

static cupti_result deny(struct profiler_availability *counters) {
    (void)counters;
    return CUPTI_NO_PERMISSION;
}

bool profiler_open(struct profiler *profiler, const char *path, struct error *error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(error, "%s", dlerror());
    if (!symbols_bind(library, "it", profiler_symbols, COUNT_OF(profiler_symbols), profiler, error))
        return FAIL(error, "this CUPTI is too old to ask: %s", error->message);
    open_neighbours(path);
    if (getenv(SETTING_NO_COUNTERS) || getenv(SETTING_DENY_COUNTERS))
        profiler->cuptiProfilerGetCounterAvailability = deny;
    return true;
}

bool profiler_has_ranges(const struct profiler *profiler, struct error *error) {
    bool has_all = true;
#define X(member, need, parameters) has_all &= profiler->member != NULL;
    PROFILER_FUNCTIONS(X)
#undef X
    return has_all || FAIL(error, "reading them needs CUPTI 12.6 Update 2 or later");
}
