/* Names the code at an address of a host program or library, from its symbols and its DWARF. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

/* Zeroed, it has opened no file. */
struct debug_info {
    VEC(struct debug_file *) files;
    struct map positions; /* by the hash of the path */
};

/* The texts may be NULL. They last until the info is freed. */
struct code_scope {
    const char *function; /* mangled */
    const char *folder;   /* of the compilation, for a `file` that is relative */
    const char *file;
    uint32_t line;
    uint64_t offset; /* from the start of the function, or else in the binary */
};

enum {
    MOST_CODE_SCOPES = 32
};

/* The function at this link-time address comes last, after those inlined there. At least one. */
size_t debug_info_find(struct debug_info *info, const char *path, uint64_t address,
                       struct code_scope scopes[MOST_CODE_SCOPES]);

void debug_info_free(struct debug_info *info);
