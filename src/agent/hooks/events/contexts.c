#include "agent/hooks/events/contexts.h"

#include "agent/hooks/events/timer.h"
#include "agent/hooks/hooks.h"
#include "agent/hooks/loads.h"
#include "base/vec.h"

#include <string.h>

enum context_role events_context_role(const char *name) {
    static const char *const names[] = {[CONTEXT_DESTROY] = "cuCtxDestroy",
                                        [CONTEXT_RETAIN_PRIMARY] = "cuDevicePrimaryCtxRetain",
                                        [CONTEXT_RELEASE_PRIMARY] = "cuDevicePrimaryCtxRelease",
                                        [CONTEXT_RESET_PRIMARY] = "cuDevicePrimaryCtxReset"};
    for (size_t role = CONTEXT_DESTROY; role < COUNT_OF(names); role++)
        if (!strcmp(name, names[role]))
            return role;
    return CONTEXT_UNTOUCHED;
}

static struct primary {
    _Atomic cu_context context;
    atomic_int holders;
} primaries[256];

static struct primary *primary_of(uintptr_t device) {
    return &primaries[(uint32_t)device % COUNT_OF(primaries)];
}

/* The runtime may have retained it by a private call. */
static cu_context ask_for_primary(cu_device device) {
    const struct driver *driver = &session.driver;
    cu_context context = NULL;
    unsigned flags;
    int is_active = 0;
    if (!driver->cuDevicePrimaryCtxGetState(device, &flags, &is_active) && is_active &&
        !driver->cuDevicePrimaryCtxRetain(&context, device))
        driver->cuDevicePrimaryCtxRelease(device);
    return context;
}

static cu_context context_ended_by(enum context_role role, uintptr_t argument) {
    struct primary *primary = primary_of(argument);
    if (role == CONTEXT_DESTROY)
        return (cu_context)argument;
    if ((role != CONTEXT_RELEASE_PRIMARY && role != CONTEXT_RESET_PRIMARY) ||
        (role == CONTEXT_RELEASE_PRIMARY && primary->holders > 0 && --primary->holders > 0))
        return NULL;
    return primary->context ? primary->context : ask_for_primary((cu_device)argument);
}

void events_context_enter(enum context_role role, uintptr_t argument) {
    inside_agent = true;
    cu_context ending = context_ended_by(role, argument);
    if (ending)
        events_timer_context_ending(ending);
    inside_agent = false;
    if (!ending)
        return;
    watch.hooks->context_ending(ending);
    loads_context_ending(ending);
}

void events_note_primary(const uintptr_t *words) {
    struct primary *primary = primary_of(words[1]);
    primary->context = *(const cu_context *)words[0];
    primary->holders++;
}
