/* What one PTX instruction does, as far as counting needs to know. */
#pragma once

#include "base/error.h"
#include "ptx/tokens.h"
#include "sass/decode.h"

enum ptx_role {
    PTX_COMPUTES, /* its first operand follows from the others */
    PTX_OBSERVES, /* or from the state of the GPU */
    PTX_ACCESSES,
    PTX_READS_TEXTURE,
    PTX_WRITES_SURFACE,
    /* After these, other threads may go on than came. */
    PTX_BRANCHES,
    PTX_CALLS,
    PTX_LEAVES,
};

enum ptx_space {
    IN_GENERIC,
    IN_GLOBAL,
    IN_SHARED,
    IN_LOCAL,
    IN_CONSTANT,
    IN_PARAMETER,
};

/* What a warp moves together, in lines that lie `stride` elements apart. */
struct ptx_matrix {
    unsigned element_bytes, line_elements; /* 0 in other accesses */
    struct ptx_span stride;                /* empty if the lines adjoin */
};

struct ptx_access {
    enum ptx_space space;
    uint8_t directions, bytes;
    bool sees_others; /* a strong load, or an atomic */
    struct ptx_span base,
        offset;            /* the second is empty, or an expression that begins with a sign */
    struct ptx_span limit; /* empty, or a number of bytes: with 0 it reads nothing */
    struct ptx_matrix matrix;
};

struct ptx_instruction {
    struct ptx_span guard;                  /* a predicate with any `!`, or empty */
    struct ptx_span name, opcode, operands; /* the opcode is the name and its modifiers */
    enum ptx_role role;
    struct ptx_access access;
    struct sass_work work[2];
    unsigned work_count;
};

/* `text` lacks the semicolon. Fails on anything that could not be counted or undone. */
bool ptx_instruction_read(struct ptx_span text, struct ptx_instruction *instruction,
                          struct error *error);

/* An empty span past the last. */
struct ptx_span ptx_operand(const struct ptx_instruction *instruction, unsigned index);

static inline bool ptx_may_reach_global(const struct ptx_instruction *instruction) {
    return instruction->role == PTX_ACCESSES && instruction->access.space <= IN_GLOBAL;
}

#define PTX_FLOAT_TYPES "f16 f16x2 bf16 bf16x2 f32 f32x2 f64"

static inline bool ptx_lacks_rounding(const struct ptx_instruction *instruction) {
    return has_modifier(instruction->opcode, PTX_FLOAT_TYPES) &&
           !has_modifier(instruction->opcode, "rn rz rm rp");
}
