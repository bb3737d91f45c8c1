/* A kernel's code, decoded and cut into basic blocks. */
#pragma once

#include "sass/decode.h"

/* Borrowed from the caller until sass_program_read returns. */
struct sass_source {
    const uint8_t *code;
    size_t code_size;
    unsigned registers;
    bool needs_stack;
    uint32_t parameter_base, parameter_bytes;
    const uint32_t *landings, *table_jumps; /* code offsets; see struct cubin_kernel */
    size_t landing_count, table_jump_count;
    bool calls_are_gaps; /* an absolute call that runs makes the counts partial */
};

struct sass_step {
    struct sass_instruction instruction;
    bool starts_block;
    bool is_landing; /* of a call or a table jump */
    bool is_sealed;  /* no code may come between it and the one before */
    bool movable;
    bool moves_if_need_be; /* a plain branch or an exit */
    bool is_polling;       /* in the innermost loop around a read that may see others' writes */
};

struct sass_program {
    const struct sass_arch *arch;
    struct sass_step *steps;
    size_t count;
    unsigned registers;
    uint32_t parameter_base, parameter_bytes;
    bool needs_stack; /* it declares one, or calls other code */
    bool calls_are_gaps;
    bool may_spin;         /* some step is polling, so it may wait for another kernel or the host */
    bool works_in_polling; /* such a step stores or computes, so the loop may be no mere wait */
};

/* Clear `program` afterwards, whatever the result. */
bool sass_program_read(const struct sass_arch *arch, const struct sass_source *source,
                       struct sass_program *program, struct error *error);
void sass_program_clear(struct sass_program *program);

/* An access, a transfer or a tcgen05 product, whose operands a probe must see. */
static inline bool sass_has_own_probe(const struct sass_step *step) {
    return step->movable &&
           (step->instruction.role == ROLE_ACCESS || step->instruction.role == ROLE_PRODUCT ||
            step->instruction.bulk.directions);
}

/* The instructions that may follow one, but for returns and table jumps. */
unsigned sass_successors(const struct sass_program *program, size_t last, size_t next[2]);

/* The index after the last instruction of the block that holds `index`. */
size_t sass_block_end(const struct sass_program *program, size_t index);

/* For an instruction that has a jump. */
static inline size_t sass_target_of(const struct sass_program *program, size_t index) {
    return (int64_t)index + 1 + program->steps[index].instruction.jump / SASS_WORD_BYTES;
}
