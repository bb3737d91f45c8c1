/* A kernel's PTX and that of the functions which it calls, statement by statement. */
#pragma once

#include "elf/line_places.h"
#include "ptx/meaning.h"
#include "ptx/module.h"

enum ptx_statement_kind {
    PTX_INSTRUCTION,
    PTX_LABEL,
    PTX_DECLARATION,
    PTX_BRACE,
};

/* Its index is its site. */
struct ptx_statement {
    enum ptx_statement_kind kind;
    struct ptx_span text; /* without a semicolon or a colon */
    struct ptx_instruction instruction;
};

struct ptx_routine {
    const struct ptx_item *item;
    uint32_t first, end; /* statements */
};

struct ptx_routines {
    const struct ptx_module *module;
    VEC(struct ptx_routine) all; /* the kernel first */
    VEC(struct ptx_statement) statements;
    VEC(const struct ptx_item *) variables; /* of the module, that they name */
    struct map used;                        /* by name: its index among routines or variables */
    struct cubin_lines lines;               /* a site's offset is as in machine code */
    bool prints, allocates;
};

/* The error says why the kernel is refused. Clear `routines` afterwards, whatever the result. */
bool ptx_routines_read(const struct ptx_module *module, const char *kernel,
                       struct ptx_routines *routines, struct error *error);
void ptx_routines_clear(struct ptx_routines *routines);

/* Whether they name this function or variable. */
bool ptx_routines_use(const struct ptx_routines *routines, const char *name);

struct ptx_call {
    struct ptx_span results, target, arguments; /* the lists without their brackets */
};
struct ptx_call ptx_call_of(const struct ptx_instruction *instruction);

/* NULL for one of the driver's functions. */
const struct ptx_routine *ptx_callee(const struct ptx_routines *routines,
                                     const struct ptx_instruction *call);
