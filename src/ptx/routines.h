/* A kernel's PTX and that of the functions which it calls, statement by statement. */
#pragma once

#include "elf/line_places.h"
#include "ptx/meaning.h"
#include "ptx/pointees.h"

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
    bool is_pointed_to;
};

struct ptx_routines {
    const struct ptx_module *module;
    VEC(struct ptx_routine) all; /* the kernel first */
    VEC(struct ptx_statement) statements;
    VEC(const struct ptx_item *) variables; /* of the module, that they name */
    struct map used;                        /* by name: its index among routines or variables */
    struct cubin_lines lines;               /* a site's offset is as in machine code */
    ptx_pointees pointees; /* of the module, if they have to do with function pointers */
    bool has_own_pointers; /* to functions that no table names, whose addresses so differ in a copy
                            */
    bool prints, allocates, may_recurse;
    bool is_unoptimized; /* the caller's to set: the machine code was compiled for a debugger */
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

/* NULL unless it is one of them, as the driver's functions are not. */
const struct ptx_routine *ptx_routine_of(const struct ptx_routines *routines,
                                         const struct ptx_item *item);

bool ptx_is_indirect(const struct ptx_routines *routines, const struct ptx_instruction *call);
/* The next routine that the call may lead to, starting from NULL; or NULL. */
const struct ptx_routine *ptx_next_callee(const struct ptx_routines *routines,
                                          const struct ptx_instruction *call,
                                          const struct ptx_routine *after);

#define EACH_CALLEE(callee, routines, instruction)                                                 \
    for (const struct ptx_routine *callee = NULL;                                                  \
         (instruction)->role == PTX_CALLS &&                                                       \
         (callee = ptx_next_callee(routines, instruction, callee));)

static inline bool ptx_is_unoptimized(const struct ptx_routines *routines,
                                      const struct ptx_routine *routine) {
    return routines->is_unoptimized && routine->item->is_for_debugging;
}
