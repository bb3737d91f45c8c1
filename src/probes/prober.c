#include "probes/prober.h"

void emit_test(struct prober *prober, uint8_t predicate, uint8_t also, uint8_t number,
               enum test test, uint32_t value) {
    emit_compare(prober->out, FORMS->compare_immediate, predicate, also, number, test, value);
}

void emit_element(struct prober *prober, uint64_t base, uint8_t index, uint32_t size) {
    uint8_t b = prober->scratch.b;
    emit_move_pair(prober->out, b, base);
    emit_multiply_add(prober->out, FORMS->multiply_add_wide, b, index, size, b);
}

void emit_row(struct prober *prober, uint32_t slot) {
    uint8_t row = prober->scratch.a + 1;
    emit_immediate(prober->out, FORMS->and_immediate, row, row, prober->rows.count - 1);
    emit_element(prober, prober->memory->slots + slot * sizeof(uint64_t), row, prober->rows.bytes);
}

void emit_addition(struct prober *prober, int32_t slots_further) {
    struct scratch r = prober->scratch;
    emit_store(prober->out, FORMS->reduce_add_64, r.test,
               (struct place){r.b, slots_further * (int32_t)sizeof(uint64_t)}, r.a);
}

void emit_first_addition(struct prober *prober, uint8_t guard, uint8_t lower, uint32_t slot) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    emit_bit_scan(out, FORMS->count_bits, r.a, r.a);
    emit_test(prober, r.test, guard, lower, IS_EQUAL, 0);
    emit_row(prober, slot);
    emit_move(out, r.a + 1, 0);
    emit_addition(prober, 0);
    prober->last.is_usable = guard % NEGATED != r.guard;
    prober->last.guard = guard;
    prober->last.slot = slot;
}

void emit_increment(struct prober *prober, int32_t slots_further) {
    emit_move(prober->out, prober->scratch.a, 1);
    emit_addition(prober, slots_further);
}

void emit_count(struct prober *prober, uint8_t guard, uint32_t slot) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    if (prober->last.is_usable && prober->last.guard == guard) {
        emit_ballot(out, r.a, guard);
        emit_bit_scan(out, FORMS->count_bits, r.a, r.a);
        emit_addition(prober, (int32_t)(slot - prober->last.slot));
        return;
    }
    emit_special(out, r.b, SPECIAL_LOWER_LANES);
    emit_special(out, r.a + 1, SPECIAL_SM);
    emit_ballot(out, r.a, guard);
    emit_binary(out, FORMS->and, r.b, r.b, r.a);
    emit_first_addition(prober, guard, r.b, slot);
}
