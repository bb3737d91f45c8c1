#include "sass/program.h"

#include "sass/tables.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CODE_BYTES = 64 << 20
};

static bool mark_landing(struct sass_program *program, int64_t offset, struct error *error) {
    /* Offset 0 holds the probe that counts the threads, so nothing may come back to it. */
    if (offset <= 0 || offset % SASS_WORD_BYTES ||
        (uint64_t)offset / SASS_WORD_BYTES >= program->count)
        return FAIL(error, "it jumps to an unexpected place (offset %lld)", (long long)offset);
    program->steps[offset / SASS_WORD_BYTES].starts_block = true;
    return true;
}

static bool has_table(const struct sass_source *source, size_t offset) {
    for (size_t i = 0; i < source->table_jump_count; i++)
        if (source->table_jumps[i] == offset)
            return true;
    return false;
}

static bool mark_blocks(const struct sass_source *source, struct sass_program *program,
                        struct error *error) {
    program->steps[0].starts_block = true;
    for (size_t i = 0; i < source->landing_count; i++) {
        if (!mark_landing(program, source->landings[i], error))
            return false;
        program->steps[source->landings[i] / SASS_WORD_BYTES].is_landing = true;
    }
    for (size_t i = 0; i < program->count; i++) {
        const struct sass_instruction *instruction = &program->steps[i].instruction;
        int64_t next = (int64_t)(i + 1) * SASS_WORD_BYTES;
        if (instruction->role == ROLE_TABLE_JUMP && !has_table(source, i * SASS_WORD_BYTES))
            return FAIL(error, "it has an indirect jump whose targets are not listed");
        if (instruction->has_jump && !mark_landing(program, next + instruction->jump, error))
            return false;
        if (instruction->role >= ROLE_BRANCH && i + 1 < program->count)
            program->steps[i + 1].starts_block = true;
    }
    return true;
}

static bool may_move(const struct sass_instruction *instruction) {
    enum opcode_role role = instruction->role;
    return role == ROLE_PLAIN || role == ROLE_WORK || role == ROLE_ACCESS || role == ROLE_PRODUCT ||
           instruction->bulk.directions;
}

static void mark_movable(struct sass_program *program) {
    bool in_collective = false, is_parked = false, knows_its_place = false;
    for (size_t i = 0; i < program->count; i++) {
        struct sass_step *step = &program->steps[i];
        enum opcode_role role = step->instruction.role;
        unsigned operation = field_get(step->instruction.word, FIELD_OPERATION);
        step->is_sealed = in_collective || is_parked || knows_its_place;
        /* A call's return address is worked out from there, by its distance. */
        knows_its_place =
            operation == LEPC || operation == ULEPC || (knows_its_place && role < ROLE_BRANCH);
        if (role == ROLE_WARP_SYNC || role == ROLE_END_COLLECTIVE)
            in_collective = role == ROLE_WARP_SYNC;
        if (role == ROLE_PARK || role == ROLE_UNPARK)
            is_parked = role == ROLE_PARK;
        if (in_collective || is_parked)
            continue;
        step->movable = may_move(&step->instruction);
        step->moves_if_need_be =
            step->instruction.traits & ENDS_THREAD ||
            (role == ROLE_BRANCH && sass_is_plain_branch(program->arch, step->instruction.word));
    }
}

static bool reads_fresh_data(const struct sass_instruction *instruction) {
    return instruction->access.sees_others ||
           field_get(instruction->word, FIELD_OPERATION) == MEMBAR;
}

static void mark_innermost_loop(struct sass_program *program, size_t inside) {
    for (size_t last = inside; last < program->count; last++) {
        if (program->steps[last].instruction.role != ROLE_BRANCH ||
            sass_target_of(program, last) > inside)
            continue;
        for (size_t i = sass_target_of(program, last); i <= last; i++) {
            const struct sass_instruction *instruction = &program->steps[i].instruction;
            program->steps[i].is_polling = true;
            program->works_in_polling |=
                instruction->role == ROLE_WORK || instruction->access.directions == WRITES;
        }
        program->may_spin = true;
        return;
    }
}

static void mark_polling(struct sass_program *program) {
    /* Inner functions lie after their callers. */
    bool callee_may_poll = false;
    for (size_t i = program->count; i-- > 0;) {
        const struct sass_instruction *instruction = &program->steps[i].instruction;
        bool polls =
            reads_fresh_data(instruction) || (instruction->role == ROLE_CALL && callee_may_poll);
        callee_may_poll |= instruction->access.sees_others;
        if (polls)
            mark_innermost_loop(program, i);
    }
}

bool sass_program_read(const struct sass_arch *arch, const struct sass_source *source,
                       struct sass_program *program, struct error *error) {
    *program = (struct sass_program){.arch = arch,
                                     .registers = source->registers,
                                     .parameter_base = source->parameter_base,
                                     .parameter_bytes = source->parameter_bytes,
                                     .needs_stack = source->needs_stack,
                                     .calls_are_gaps = source->calls_are_gaps};
    if (!source->code_size || source->code_size % SASS_WORD_BYTES ||
        source->code_size > MAX_CODE_BYTES || source->registers > RZ)
        return FAIL(error, "its code has an impossible size or register count");
    program->steps = calloc(source->code_size / SASS_WORD_BYTES, sizeof *program->steps);
    if (!program->steps)
        return FAIL_NO_MEMORY(error);
    program->count = source->code_size / SASS_WORD_BYTES;
    for (size_t i = 0; i < program->count; i++) {
        struct sass_word word;
        memcpy(&word, source->code + i * SASS_WORD_BYTES, sizeof word);
        if (!sass_decode(arch, word, &program->steps[i].instruction, error))
            return false;
        program->needs_stack |= program->steps[i].instruction.role == ROLE_CALL_ABSOLUTE;
    }
    mark_movable(program);
    if (!mark_blocks(source, program, error))
        return false;
    mark_polling(program);
    return true;
}

void sass_program_clear(struct sass_program *program) {
    free(program->steps);
    *program = (struct sass_program){0};
}

unsigned sass_successors(const struct sass_program *program, size_t last, size_t next[2]) {
    const struct sass_instruction *instruction = &program->steps[last].instruction;
    unsigned count = 0;
    if (instruction->has_jump)
        next[count++] = sass_target_of(program, last);
    if (instruction->falls_through && last + 1 < program->count)
        next[count++] = last + 1;
    return count;
}

size_t sass_block_end(const struct sass_program *program, size_t index) {
    do
        index++;
    while (index < program->count && !program->steps[index].starts_block);
    return index;
}
