/* What a PTX module declares. The bodies of its functions are found, but not read. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "ptx/tokens.h"

enum ptx_item_kind {
    PTX_KERNEL,
    PTX_FUNCTION,
    PTX_GLOBAL,
    PTX_CONSTANT,
    PTX_SHARED,
    PTX_UNSUPPORTED, /* a texture reference, an alias, or a name that two files have */
};

enum ptx_linkage {
    PTX_EXTERNAL,
    PTX_WEAK,
    PTX_VISIBLE,
    PTX_INTERNAL,
};

struct ptx_item {
    enum ptx_item_kind kind;
    struct ptx_span name;
    struct ptx_span head;                /* all before the body, or before the semicolon */
    struct ptx_span results, parameters; /* inside their brackets */
    struct ptx_span body;                /* inside its braces; it starts at NULL if there is none */
    enum ptx_linkage linkage;
    bool is_for_debugging;
};

struct ptx_file {
    uint64_t number, size;
    struct ptx_span path;
};

/* It points into the text. */
struct ptx_module {
    unsigned major, minor; /* of the language */
    struct ptx_span target;
    bool is_for_debugging; /* the last file in it */
    VEC(struct ptx_item) items;
    VEC(struct ptx_file) files;
    struct map by_name;
};

/* This trusts nothing. Clear `module` afterwards, whatever the result. */
bool ptx_module_read(struct ptx_span text, struct ptx_module *module, struct error *error);
void ptx_module_clear(struct ptx_module *module);

/* The definition if there is one, else the declaration, else NULL. */
const struct ptx_item *ptx_module_find(const struct ptx_module *module, struct ptx_span name);

/* The name that one declaration gives, such as `.param .align 8 .b8 name[16]`. */
struct ptx_span ptx_declared_name(struct ptx_span declaration);

bool ptx_item_is_managed(const struct ptx_item *item);
