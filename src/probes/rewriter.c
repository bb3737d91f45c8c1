#include "probes/rewriter.h"

enum {
    PAIR_BYTES = 8,
    SAVE_BYTES = 32,       /* SCRATCH_PAIRS, and the stack stays aligned */
    PREFETCH_PADDING = 16, /* instructions that the GPU may fetch past the last one that runs */
    CODE_ALIGNMENT = 8,    /* instructions */
};

/* The operand cache does not survive a branch. Without FIELD_NO_YIELD these bits mean other things.
 */
struct sass_word without_reuse(struct sass_word word) {
    if (field_get(word, FIELD_NO_YIELD))
        field_set(&word, FIELD_REUSE, 0);
    return word;
}

struct sass_word rewriter_first_word(const struct rewriter *rewriter) {
    const struct sass_step *first = &rewriter->program->steps[0];
    struct sass_word word = first->instruction.word;
    /* A kernel that never uses its stack does not wait for the pointer. */
    if (first->instruction.traits & LATE_RESULT &&
        field_get(word, FIELD_WRITE_SCOREBOARD) == NO_SCOREBOARD)
        field_set(&word, FIELD_WRITE_SCOREBOARD, rewriter->scratch.scoreboard_at[0]);
    /* No branch lies between this instruction and the probe that waits for it. */
    if (field_get(word, FIELD_STALL) < SCOREBOARD_STALL)
        field_set(&word, FIELD_STALL, SCOREBOARD_STALL);
    return word;
}

void rewriter_find_stack(struct rewriter *rewriter) {
    if (rewriter->scratch.stack_uniform != rewriter->out.arch->zero_uniform)
        emit_load_stack_top(&rewriter->out, rewriter->scratch.stack_uniform);
}

static int32_t spill_offset(unsigned pair) {
    return -PAIR_BYTES * (int32_t)(pair + 1);
}

static void borrow(struct emitter *out, struct scratch scratch, const struct scratch_plan *plan) {
    const uint8_t pairs[SCRATCH_PAIRS] = {scratch.a, scratch.b, scratch.lanes};
    if (plan->mode == BORROWED_REGISTERS) {
        /* Any result on its way to a register must arrive first, however it is scheduled. */
        out->pending = ALL_SCOREBOARDS;
        emit_pause(out, LONGEST_STALL);
        emit_pause(out, LONGEST_STALL);
        for (unsigned i = 0; i < SCRATCH_PAIRS; i++)
            emit_spill(out, plan->stack_uniform, spill_offset(i), pairs[i]);
    } else if (scratch.borrowed_predicates) {
        out->pending |= scratch.predicate_waits;
        emit_pause(out, LONGEST_STALL);
    }
    if (scratch.borrowed_predicates)
        emit_save_predicates(out, scratch.saved, scratch.borrowed_predicates);
}

void rewriter_give_back(struct rewriter *rewriter, const struct prober *prober) {
    struct emitter *out = &rewriter->out;
    struct scratch scratch = prober->scratch;
    const struct scratch_plan *plan = &rewriter->scratch;
    const uint8_t pairs[SCRATCH_PAIRS] = {scratch.a, scratch.b, scratch.lanes};
    if (scratch.borrowed_predicates)
        emit_restore_predicates(out, scratch.saved, scratch.borrowed_predicates);
    for (unsigned i = 0; plan->mode == BORROWED_REGISTERS && i < SCRATCH_PAIRS; i++)
        emit_unspill(out, pairs[i], plan->stack_uniform, spill_offset(i));
    /* Our use of the scoreboard ends here, since the kernel may count on its value. */
    emit_settle(out);
}

bool rewriter_choose(struct rewriter *rewriter, size_t site, struct prober *prober,
                     struct error *error) {
    *prober = (struct prober){.out = &rewriter->out,
                              .memory = rewriter->memory,
                              .rows = slot_rows_for(rewriter->plan->slot_count)};
    if (!scratch_choose(&rewriter->scratch, rewriter->program, site, &prober->scratch, error))
        return false;
    rewriter->out.scoreboard = prober->scratch.scoreboard;
    return true;
}

bool rewriter_borrow(struct rewriter *rewriter, size_t site, struct prober *prober,
                     struct error *error) {
    if (!rewriter_choose(rewriter, site, prober, error))
        return false;
    if (rewriter->scratch.mode == SPARE_REGISTERS && prober->scratch.borrowed_predicates)
        rewriter->registers = rewriter->scratch.registers + 1;
    borrow(prober->out, prober->scratch, &rewriter->scratch);
    return true;
}

bool rewriter_emit_probes(struct rewriter *rewriter, const struct probe *probes, size_t count,
                          struct error *error) {
    struct prober prober;
    if (!rewriter_borrow(rewriter, probes->site, &prober, error))
        return false;
    for (size_t i = 0; i < count; i++)
        rewriter->plan->pass->emit(&prober, &probes[i],
                                   &rewriter->program->steps[probes->site].instruction);
    rewriter_give_back(rewriter, &prober);
    return true;
}

static bool emit_kernel(struct rewriter *rewriter, struct error *error) {
    const struct sass_program *program = rewriter->program;
    struct emitter *out = &rewriter->out;
    for (size_t i = 0; i < program->count; i++) {
        rewriter->new_offsets[i] = i * SASS_WORD_BYTES;
        emit_word(out, program->steps[i].instruction.word);
    }
    if (out->out_of_memory)
        return FAIL_NO_MEMORY(error);
    if (!rewriter->plan->pass->write(rewriter, error))
        return false;
    size_t padding = PREFETCH_PADDING + -out->code.count % CODE_ALIGNMENT;
    while (padding--)
        emit_pause(out, 1);
    return !out->out_of_memory || FAIL_NO_MEMORY(error);
}

bool rewrite_kernel_code(const struct probe_plan *plan, const struct probe_memory *memory,
                         enum register_mode mode, struct rewritten_code *rewrite,
                         struct error *error) {
    const struct sass_program *program = &plan->study->program;
    struct rewriter rewriter = {plan, program, memory, mode,
                                .out = {.arch = program->arch, .round = 1}};
    bool borrows = mode == BORROWED_REGISTERS || plan->pass->keeps_pace;
    bool done = scratch_plan_make(program, borrows ? BORROWED_REGISTERS : SPARE_REGISTERS,
                                  &rewriter.scratch, error);
    rewriter.registers = rewriter.scratch.registers;
    rewriter.new_offsets = calloc(program->count, sizeof *rewriter.new_offsets);
    if (done)
        done = rewriter.new_offsets ? emit_kernel(&rewriter, error) : FAIL_NO_MEMORY(error);
    *rewrite = (struct rewritten_code){
        .code = rewriter.out.code.items,
        .count = rewriter.out.code.count,
        .new_offsets = rewriter.new_offsets,
        .registers = rewriter.registers,
        .extra_stack_bytes = borrows ? SAVE_BYTES : 0,
    };
    scratch_plan_clear(&rewriter.scratch);
    return done;
}

void rewritten_code_clear(struct rewritten_code *rewrite) {
    free(rewrite->code);
    free(rewrite->new_offsets);
    *rewrite = (struct rewritten_code){0};
}
