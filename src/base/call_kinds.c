#include "base/call_kinds.h"

#include "base/vec.h"

#include <string.h>

/* The first that is part of a name decides. */
static const struct {
    const char *part;
    enum call_kind kind;
} parts[] = {
    {"Node", KIND_OF_LITTLE_NOTE},
    {"Query", KIND_QUERY},
    {"GraphLaunch", KIND_GRAPH_LAUNCH},
    {"LaunchKernel", KIND_LAUNCH},
    {"LaunchCooperative", KIND_LAUNCH},
    {"Memset", KIND_FILL},
    {"Memcpy", KIND_COPY},
    {"Synchronize", KIND_WAIT},
    {"Malloc", KIND_ALLOCATION},
    {"Alloc", KIND_ALLOCATION},
    {"Free", KIND_ALLOCATION},
    {"MemCreate", KIND_ALLOCATION},
    {"MemRelease", KIND_ALLOCATION},
    {"MemMap", KIND_ALLOCATION},
    {"MemUnmap", KIND_ALLOCATION},
    {"MemSetAccess", KIND_ALLOCATION},
    {"HostRegister", KIND_ALLOCATION},
    {"HostUnregister", KIND_ALLOCATION},
    {"ModuleLoad", KIND_LOADING},
    {"ModuleGetFunction", KIND_LOADING},
    {"LibraryLoad", KIND_LOADING},
    {"LibraryGetModule", KIND_LOADING},
    {"cuLink", KIND_LOADING},
    {"GraphInstantiate", KIND_LOADING},
};

enum call_kind call_kind_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(name, parts[i].part))
            return parts[i].kind == KIND_COPY && strstr(name, "Async") ? KIND_ASYNC_COPY
                                                                       : parts[i].kind;
    return KIND_OF_LITTLE_NOTE;
}
