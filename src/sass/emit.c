#include "sass/emit.h"

#define FIELD_MEMORY_OFFSET BITS(40, 63)
#define FIELD_UNIFORM_PREDICATE BITS(68, 70)
#define FIELD_TEST BITS(73, 78)

enum {
    FIXED_STALL = 2,
    LATE_STALL = 4,
    FIRST_SM_WITH_TIMED_R2UR = 90,
    FORM_REGISTERS = 1,
};

/* Runs of registers or predicates. One that starts at RZ or PT is empty. */
struct run {
    unsigned first, count;
};

struct uses {
    struct run writes, reads[3];
};

#define EACH_OF(operand, out, run)                                                                 \
    for (struct operand_state *operand = (out)->operands + (run).first;                            \
         (run).first != RZ && operand < (out)->operands + (run).first + (run).count; operand++)

static struct run one(uint8_t number) {
    return (struct run){number, 1};
}

static struct run pair(uint8_t number) {
    return (struct run){number, 2};
}

static struct run flag(uint8_t guard) {
    unsigned predicate = guard % NEGATED;
    return (struct run){FIRST_PREDICATE + predicate, predicate != ALWAYS};
}

static const struct run all_flags = {FIRST_PREDICATE, ALWAYS};

static struct sass_word with(struct sass_word word, struct field field, uint64_t value) {
    field_set(&word, field, value);
    return word;
}

static struct sass_word stalling(struct sass_word word, unsigned stall) {
    return with(with(word, FIELD_STALL, stall), FIELD_NO_YIELD, stall <= BRANCH_STALL);
}

static struct sass_word scheduled(struct sass_word word, uint8_t guard, unsigned stall) {
    field_set(&word, FIELD_WRITE_SCOREBOARD, NO_SCOREBOARD);
    field_set(&word, FIELD_READ_SCOREBOARD, NO_SCOREBOARD);
    return stalling(with(word, FIELD_GUARD, guard), stall);
}

void emit_word(struct emitter *out, struct sass_word word) {
    if (out->pending >> out->scoreboard & 1) {
        out->round++;
        out->is_late = false;
    }
    field_set(&word, FIELD_WAIT_MASK, field_get(word, FIELD_WAIT_MASK) | out->pending);
    out->pending = 0;
    out->cycle += field_get(word, FIELD_STALL);
    out->out_of_memory |= !VEC_PUSH(&out->code, word);
}

void emit_pause(struct emitter *out, unsigned cycles) {
    emit_word(out, scheduled(out->arch->forms.nop, ALWAYS, cycles));
}

/* Lengthens the last stall. That is enough, since no latency is above LONGEST_STALL. */
static void stall_until(struct emitter *out, uint64_t cycle) {
    if (cycle <= out->cycle || out->out_of_memory)
        return;
    struct sass_word *last = &out->code.items[out->code.count - 1];
    *last = stalling(*last, field_get(*last, FIELD_STALL) + cycle - out->cycle);
    out->cycle = cycle;
}

void emit_settle(struct emitter *out) {
    stall_until(out, out->last_ready);
    out->pending |= (unsigned)out->is_late << out->scoreboard;
}

static void await(struct emitter *out, struct run run, bool overwrites) {
    EACH_OF (operand, out, run) {
        stall_until(out, operand->ready_at);
        if (operand->written_in == out->round || (overwrites && operand->read_in == out->round))
            out->pending |= 1u << out->scoreboard;
    }
}

static void await_uses(struct emitter *out, uint8_t guard, const struct uses *uses) {
    await(out, flag(guard), false);
    await(out, uses->writes, true);
    for (size_t i = 0; i < COUNT_OF(uses->reads); i++)
        await(out, uses->reads[i], false);
}

static void emit_timed(struct emitter *out, struct sass_word word, struct uses uses,
                       unsigned latency) {
    await_uses(out, ALWAYS, &uses);
    bool is_predicate = uses.writes.first >= FIRST_PREDICATE;
    uint64_t ready_at = out->cycle + latency;
    EACH_OF (operand, out, uses.writes)
        operand->ready_at = ready_at;
    out->last_ready = ready_at > out->last_ready ? ready_at : out->last_ready;
    emit_word(out, scheduled(is_predicate ? word : with(word, FIELD_RD, uses.writes.first), ALWAYS,
                             FIXED_STALL));
}

static void emit_fixed(struct emitter *out, struct sass_word word, struct uses uses) {
    bool is_predicate = uses.writes.first >= FIRST_PREDICATE;
    emit_timed(out, word, uses, is_predicate ? PREDICATE_LATENCY : out->arch->alu_stall);
}

static void emit_late(struct emitter *out, struct sass_word word, uint8_t guard, struct uses uses) {
    await_uses(out, guard, &uses);
    word = scheduled(word, guard, LATE_STALL);
    if (uses.writes.count)
        word =
            with(with(word, FIELD_RD, uses.writes.first), FIELD_WRITE_SCOREBOARD, out->scoreboard);
    else
        word = with(word, FIELD_READ_SCOREBOARD, out->scoreboard);
    emit_word(out, word);
    out->is_late = true;
    EACH_OF (operand, out, uses.writes)
        operand->written_in = out->round;
    for (size_t i = 0; i < COUNT_OF(uses.reads); i++)
        EACH_OF (operand, out, uses.reads[i])
            operand->read_in = out->round;
}

struct sass_word aim_branch(const struct sass_arch *arch, struct sass_word word, size_t from,
                            size_t to) {
    uint64_t distance = ((uint64_t)to - from - 1) * (SASS_WORD_BYTES / 4);
    field_set(&word, arch->branch_low, distance);
    return with(word, arch->branch_high, distance >> arch->branch_low.width);
}

struct sass_word make_branch(const struct sass_arch *arch, size_t from, size_t to) {
    return aim_branch(arch, scheduled(arch->forms.branch, ALWAYS, BRANCH_STALL), from, to);
}

size_t emit_branch(struct emitter *out, uint8_t guard) {
    await(out, flag(guard), false);
    emit_word(out, scheduled(out->arch->forms.branch, guard, BRANCH_STALL));
    return out->code.count - 1;
}

void emit_aim(struct emitter *out, size_t branch, size_t to) {
    if (!out->out_of_memory)
        out->code.items[branch] = aim_branch(out->arch, out->code.items[branch], branch, to);
}

void emit_move(struct emitter *out, uint8_t to, uint32_t value) {
    emit_fixed(out, with(out->arch->forms.move_immediate, FIELD_IMMEDIATE, value),
               (struct uses){.writes = one(to)});
}

void emit_move_pair(struct emitter *out, uint8_t to, uint64_t value) {
    emit_move(out, to, value);
    emit_move(out, to + 1, value >> 32);
}

void emit_move_uniform(struct emitter *out, uint8_t to, uint8_t uniform) {
    emit_fixed(out, with(out->arch->forms.move_uniform, FIELD_RB, uniform),
               (struct uses){.writes = one(to)});
}

void emit_special(struct emitter *out, uint8_t to, enum special_register special) {
    emit_late(out, with(out->arch->forms.read_special, FIELD_SPECIAL_REGISTER, special), ALWAYS,
              (struct uses){.writes = one(to)});
}

void emit_clock(struct emitter *out, uint8_t to, bool is_long) {
    const struct sass_forms *forms = &out->arch->forms;
    emit_timed(out, is_long ? forms->read_clock_64 : forms->read_clock_32,
               (struct uses){.writes = is_long ? pair(to) : one(to)},
               is_long ? LONGEST_STALL : CLOCK_LATENCY);
}

void emit_to_uniform(struct emitter *out, uint8_t uniform, uint8_t from) {
    struct sass_word word = with(out->arch->forms.to_uniform, FIELD_RD, uniform);
    await(out, one(from), false);
    word = scheduled(with(word, FIELD_RA, from), ALWAYS, LONGEST_STALL);
    if (out->arch->sm >= FIRST_SM_WITH_TIMED_R2UR) {
        emit_word(out, word);
        return;
    }
    emit_word(out, with(word, FIELD_WRITE_SCOREBOARD, out->scoreboard));
    out->pending |= 1u << out->scoreboard;
}

static struct sass_word of_two(struct sass_word form, uint8_t a, uint32_t b) {
    return with(with(form, FIELD_RA, a), FIELD_IMMEDIATE, b);
}

void emit_add_to_uniform(struct emitter *out, uint8_t uniform, uint32_t value) {
    struct sass_word word = of_two(out->arch->forms.add_to_uniform, uniform, value);
    word = with(with(word, FIELD_RD, uniform), FIELD_RC, out->arch->zero_uniform);
    emit_word(out, scheduled(word, ALWAYS, FIXED_STALL));
}

void emit_binary(struct emitter *out, struct sass_word form, uint8_t to, uint8_t a, uint8_t b) {
    emit_fixed(out, with(with(form, FIELD_RA, a), FIELD_RB, b),
               (struct uses){one(to), {one(a), one(b)}});
}

void emit_immediate(struct emitter *out, struct sass_word form, uint8_t to, uint8_t a,
                    uint32_t value) {
    emit_fixed(out, of_two(form, a, value), (struct uses){one(to), {one(a)}});
}

void emit_shift(struct emitter *out, struct sass_word form, uint8_t to, uint8_t from,
                unsigned bits) {
    emit_fixed(out, with(of_two(form, RZ, bits), FIELD_RC, from),
               (struct uses){one(to), {one(from)}});
}

void emit_shift_by(struct emitter *out, uint8_t to, uint8_t from, uint8_t bits, bool is_left) {
    const struct sass_forms *forms = &out->arch->forms;
    struct sass_word word = is_left ? with(forms->shift_left_by, FIELD_RA, from)
                                    : with(forms->shift_right_by, FIELD_RC, from);
    emit_fixed(out, with(word, FIELD_RB, bits), (struct uses){one(to), {one(from), one(bits)}});
}

void emit_subtract_uniform(struct emitter *out, uint8_t to, uint8_t a, uint8_t uniform) {
    emit_fixed(out, with(with(out->arch->forms.subtract_uniform, FIELD_RA, a), FIELD_RB, uniform),
               (struct uses){one(to), {one(a)}});
}

void emit_scale(struct emitter *out, uint8_t to, uint8_t a, uint32_t factor, uint8_t addend) {
    emit_fixed(out, with(of_two(out->arch->forms.multiply_add, a, factor), FIELD_RC, addend),
               (struct uses){one(to), {one(a), one(addend)}});
}

void emit_bit_scan(struct emitter *out, struct sass_word form, uint8_t to, uint8_t from) {
    emit_late(out, with(form, FIELD_RB, from), ALWAYS, (struct uses){one(to), {one(from)}});
}

void emit_select(struct emitter *out, uint8_t to, uint8_t condition, uint8_t from,
                 uint32_t otherwise) {
    struct sass_word word = of_two(out->arch->forms.select_immediate, from, otherwise);
    emit_fixed(out, with(word, FIELD_PREDICATE_IN, condition),
               (struct uses){one(to), {one(from), flag(condition)}});
}

void emit_multiply(struct emitter *out, uint8_t to, uint8_t a, uint8_t b) {
    emit_fixed(out, of_two(out->arch->forms.multiply_wide, a, b),
               (struct uses){pair(to), {one(a), one(b)}});
}

void emit_multiply_add(struct emitter *out, struct sass_word form, uint8_t to, uint8_t a,
                       uint32_t factor, uint8_t addend) {
    emit_fixed(out, with(of_two(form, a, factor), FIELD_RC, addend),
               (struct uses){pair(to), {one(a), pair(addend)}});
}

void emit_compare(struct emitter *out, struct sass_word form, uint8_t predicate, uint8_t also,
                  uint8_t a, enum test test, uint32_t b) {
    struct sass_word word = with(of_two(form, a, b), FIELD_TEST, test);
    struct run second = one(field_get(form, FIELD_FORM) == FORM_REGISTERS ? b : RZ);
    emit_fixed(out, with(with(word, FIELD_PREDICATE_OUT, predicate), FIELD_PREDICATE_IN, also),
               (struct uses){flag(predicate), {one(a), second, flag(also)}});
}

void emit_copy_uniform_predicate(struct emitter *out, uint8_t predicate, uint8_t uniform) {
    struct sass_word word =
        with(out->arch->forms.copy_uniform_predicate, FIELD_UNIFORM_PREDICATE, uniform);
    emit_fixed(out, with(word, FIELD_PREDICATE_OUT, predicate),
               (struct uses){.writes = flag(predicate)});
}

void emit_save_predicates(struct emitter *out, uint8_t to, unsigned mask) {
    emit_fixed(out, of_two(out->arch->forms.save_predicates, RZ, mask),
               (struct uses){one(to), {all_flags}});
    /* The probe may overwrite them next. */
    stall_until(out, out->last_ready);
}

void emit_restore_predicates(struct emitter *out, uint8_t from, unsigned mask) {
    emit_fixed(out, of_two(out->arch->forms.restore_predicates, from, mask),
               (struct uses){all_flags, {one(from)}});
}

void emit_ballot(struct emitter *out, uint8_t to, uint8_t condition) {
    emit_fixed(out, with(out->arch->forms.vote, FIELD_PREDICATE_IN, condition),
               (struct uses){one(to), {flag(condition)}});
}

void emit_any(struct emitter *out, uint8_t predicate, uint8_t condition) {
    struct sass_word word = with(out->arch->forms.vote, FIELD_PREDICATE_IN, condition);
    emit_fixed(out, with(with(word, FIELD_RD, RZ), FIELD_PREDICATE_OUT, predicate),
               (struct uses){flag(predicate), {flag(condition)}});
}

void emit_all(struct emitter *out, uint8_t predicate, uint8_t condition) {
    struct sass_word word = with(out->arch->forms.vote_all, FIELD_PREDICATE_IN, condition);
    emit_fixed(out, with(word, FIELD_PREDICATE_OUT, predicate),
               (struct uses){flag(predicate), {flag(condition)}});
}

void emit_shuffle(struct emitter *out, uint8_t to, uint8_t value, uint8_t lane) {
    emit_late(out, with(with(out->arch->forms.shuffle, FIELD_RA, value), FIELD_RB, lane), ALWAYS,
              (struct uses){one(to), {one(value), one(lane)}});
}

void emit_match(struct emitter *out, uint8_t guard, uint8_t to, uint8_t value) {
    emit_late(out, with(out->arch->forms.match, FIELD_RA, value), guard,
              (struct uses){one(to), {one(value)}});
}

static struct sass_word at(struct sass_word form, struct place place) {
    return with(with(form, FIELD_RA, place.base), FIELD_MEMORY_OFFSET, place.offset);
}

/* The registers that an instruction of global memory moves. */
static struct run data_of(const struct emitter *out, struct sass_word form, uint8_t first) {
    const struct access_form *access = out->arch->opcodes[field_get(form, FIELD_OPERATION)]->access;
    return access->bytes[field_get(form, access->size)] > 4 ? pair(first) : one(first);
}

void emit_load(struct emitter *out, struct sass_word form, uint8_t guard, uint8_t to,
               struct place from) {
    emit_late(out, at(form, from), guard, (struct uses){data_of(out, form, to), {pair(from.base)}});
}

void emit_load_by_uniform(struct emitter *out, uint8_t guard, uint8_t to_pair, uint8_t uniform,
                          int32_t offset) {
    emit_load(out, with(out->arch->forms.load_64_by_uniform, FIELD_RB, uniform), guard, to_pair,
              (struct place){RZ, offset});
}

void emit_store(struct emitter *out, struct sass_word form, uint8_t guard, struct place to,
                uint8_t value) {
    emit_late(out, with(at(form, to), FIELD_RB, value), guard,
              (struct uses){.reads = {pair(to.base), data_of(out, form, value)}});
}

void emit_fetch_add(struct emitter *out, uint8_t guard, struct place word, uint8_t value) {
    emit_late(out, with(at(out->arch->forms.fetch_add_32, word), FIELD_RB, value), guard,
              (struct uses){one(value), {pair(word.base)}});
}

void emit_spill(struct emitter *out, uint8_t uniform, int32_t offset, uint8_t from) {
    const struct sass_forms *forms = &out->arch->forms;
    struct sass_word word = uniform == out->arch->zero_uniform
                                ? with(forms->store_local_64, FIELD_RA, STACK_POINTER)
                                : with(forms->store_local_by_uniform, FIELD_RC, uniform);
    emit_late(out, with(with(word, FIELD_MEMORY_OFFSET, offset), FIELD_RB, from), ALWAYS,
              (struct uses){.reads = {pair(from)}});
}

void emit_unspill(struct emitter *out, uint8_t to, uint8_t uniform, int32_t offset) {
    const struct sass_forms *forms = &out->arch->forms;
    struct sass_word word = uniform == out->arch->zero_uniform
                                ? with(forms->load_local_64, FIELD_RA, STACK_POINTER)
                                : with(forms->load_local_by_uniform, FIELD_RB, uniform);
    emit_late(out, with(word, FIELD_MEMORY_OFFSET, offset), ALWAYS,
              (struct uses){.writes = pair(to)});
}

void emit_store_fence(struct emitter *out) {
    struct sass_word word = with(out->arch->forms.store_local_64, FIELD_RA, RZ);
    emit_late(out, with(word, FIELD_RB, RZ), NEVER, (struct uses){0});
}

void emit_load_stack_top(struct emitter *out, uint8_t uniform) {
    struct sass_word word =
        scheduled(with(out->arch->forms.load_stack_top, FIELD_RD, uniform), ALWAYS, LATE_STALL);
    bool is_late = out->arch->opcodes[field_get(word, FIELD_OPERATION)]->role == ROLE_UNIFORM_LOAD;
    emit_word(out, is_late ? with(word, FIELD_WRITE_SCOREBOARD, out->scoreboard) : word);
}
