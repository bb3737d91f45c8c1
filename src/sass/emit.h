/*
 * Appends single instructions, and schedules them: each waits, by stalls or on a scoreboard, for
 * just the earlier ones whose registers it needs. So independent instructions overlap.
 */
#pragma once

#include "base/vec.h"
#include "sass/arch.h"

enum {
    SCOREBOARD_STALL = 2, /* a scoreboard shows only so long after the instruction that sets it */
    LONGEST_STALL = 15,
    CLOCK_LATENCY = 12,
    PREDICATE_LATENCY = 13,
    BRANCH_STALL = 5,
    FIRST_PREDICATE = RZ + 1,
    OPERAND_COUNT = FIRST_PREDICATE + ALWAYS,
};

enum special_register {
    SPECIAL_LANE = 0x00,
    SPECIAL_PLACE = 0x03,   /* its second byte has the warp's number on its SM */
    SPECIAL_BLOCK_X = 0x25, /* y and z follow */
    SPECIAL_LOWER_LANES = 0x39,
    SPECIAL_SM = 0x43,
};

/* As ISETP encodes them. */
enum test {
    IS_BELOW = 1 << 3, /* unsigned */
    IS_LESS = IS_BELOW | 1,
    IS_EQUAL = 2 << 3,
    IS_UNEQUAL = 5 << 3,
    IS_NOT_BELOW = 6 << 3,
};

/* What is still on its way to or from a register or predicate. */
struct operand_state {
    uint64_t ready_at;            /* a cycle */
    uint64_t written_in, read_in; /* late; busy if this is the emitter's `round` */
};

struct emitter {
    const struct sass_arch *arch;
    VEC(struct sass_word) code;
    unsigned scoreboard; /* may change only after emit_settle and the instruction that follows */
    unsigned pending;    /* the scoreboards that the next instruction must wait on */
    uint64_t cycle;      /* the earliest at which the next instruction issues */
    uint64_t last_ready;
    uint64_t round; /* counts the waits on our scoreboard, from 1 */
    bool is_late;   /* something of this round has not finished */
    struct operand_state operands[OPERAND_COUNT];
    bool out_of_memory;
};

/* An instruction with its own scheduling bits. */
void emit_word(struct emitter *out, struct sass_word word);
void emit_pause(struct emitter *out, unsigned cycles);
/* Whatever comes next will find all that was emitted finished. */
void emit_settle(struct emitter *out);

/* Points a branch that will stand at instruction `from` to another. */
struct sass_word aim_branch(const struct sass_arch *arch, struct sass_word word, size_t from,
                            size_t to);
struct sass_word make_branch(const struct sass_arch *arch, size_t from, size_t to);

/* Returns where it stands, for emit_aim. */
size_t emit_branch(struct emitter *out, uint8_t guard);
void emit_aim(struct emitter *out, size_t branch, size_t to);

void emit_move(struct emitter *out, uint8_t to, uint32_t value);
void emit_move_pair(struct emitter *out, uint8_t to, uint64_t value);
void emit_move_uniform(struct emitter *out, uint8_t to, uint8_t uniform);
void emit_special(struct emitter *out, uint8_t to, enum special_register special);
/* The SM's cycles: a pair for `is_long`, or else their low half. */
void emit_clock(struct emitter *out, uint8_t to, bool is_long);
/* The value must be alike in all lanes. It has arrived when the next instruction issues. */
void emit_to_uniform(struct emitter *out, uint8_t uniform, uint8_t from);
/* Takes one issue slot and no register. The caller leaves 12 cycles before the sum is read. */
void emit_add_to_uniform(struct emitter *out, uint8_t uniform, uint32_t value);
/* to = a OP b and to = a OP value */
void emit_binary(struct emitter *out, struct sass_word form, uint8_t to, uint8_t a, uint8_t b);
void emit_immediate(struct emitter *out, struct sass_word form, uint8_t to, uint8_t a,
                    uint32_t value);
void emit_shift(struct emitter *out, struct sass_word form, uint8_t to, uint8_t from,
                unsigned bits);
/* to = from, moved by as many bits as the register `bits` says. */
void emit_shift_by(struct emitter *out, uint8_t to, uint8_t from, uint8_t bits, bool is_left);
/* to = a - uniform */
void emit_subtract_uniform(struct emitter *out, uint8_t to, uint8_t a, uint8_t uniform);
/* to = a * factor + addend, in 32 bits */
void emit_scale(struct emitter *out, uint8_t to, uint8_t a, uint32_t factor, uint8_t addend);
/* The count of set bits, or the position of the highest. */
void emit_bit_scan(struct emitter *out, struct sass_word form, uint8_t to, uint8_t from);
/* to = condition ? from : otherwise */
void emit_select(struct emitter *out, uint8_t to, uint8_t condition, uint8_t from,
                 uint32_t otherwise);
/* Pair to = a * b */
void emit_multiply(struct emitter *out, uint8_t to, uint8_t a, uint8_t b);
/* Pair to = a * factor + pair addend */
void emit_multiply_add(struct emitter *out, struct sass_word form, uint8_t to, uint8_t a,
                       uint32_t factor, uint8_t addend);

/* predicate = `also` && a TEST b, where `form` says whether b is a register or a value. */
void emit_compare(struct emitter *out, struct sass_word form, uint8_t predicate, uint8_t also,
                  uint8_t a, enum test test, uint32_t b);
void emit_copy_uniform_predicate(struct emitter *out, uint8_t predicate, uint8_t uniform);
/* `mask` has a bit for each predicate. */
void emit_save_predicates(struct emitter *out, uint8_t to, unsigned mask);
void emit_restore_predicates(struct emitter *out, uint8_t from, unsigned mask);

/* These see the lanes that run together, whichever they are. */
void emit_ballot(struct emitter *out, uint8_t to, uint8_t condition);
void emit_any(struct emitter *out, uint8_t predicate, uint8_t condition);
void emit_all(struct emitter *out, uint8_t predicate, uint8_t condition);
void emit_shuffle(struct emitter *out, uint8_t to, uint8_t value, uint8_t lane);
/* to = the lanes that hold the same value. */
void emit_match(struct emitter *out, uint8_t guard, uint8_t to, uint8_t value);

/* A register and an offset. The register is a pair for global memory. */
struct place {
    uint8_t base;
    int32_t offset;
};

void emit_load(struct emitter *out, struct sass_word form, uint8_t guard, uint8_t to,
               struct place from);
void emit_load_by_uniform(struct emitter *out, uint8_t guard, uint8_t to_pair, uint8_t uniform,
                          int32_t offset);
void emit_store(struct emitter *out, struct sass_word form, uint8_t guard, struct place to,
                uint8_t value);
/* Adds `value` to a 32-bit word, and leaves the word's old value in it. */
void emit_fetch_add(struct emitter *out, uint8_t guard, struct place word, uint8_t value);

/* A pair of registers, to and from the stack. Its pointer is R1 if `uniform` is URZ. */
void emit_spill(struct emitter *out, uint8_t uniform, int32_t offset, uint8_t from);
void emit_unspill(struct emitter *out, uint8_t to, uint8_t uniform, int32_t offset);
/* Stores nothing, but whatever waits for it finds that earlier stores have read their registers. */
void emit_store_fence(struct emitter *out);
/* The result takes long: wait as before borrowing registers. */
void emit_load_stack_top(struct emitter *out, uint8_t uniform);
