#include "probes/access_code.h"

uint8_t emit_address(struct prober *prober, const struct sass_access *access) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    uint8_t sum = access->base_is_pair ? access->base : RZ;
    if (access->offset || sum == RZ) {
        emit_move(out, r.a, access->offset);
        emit_multiply_add(out, FORMS->multiply_add_wide_signed, r.a, r.a, 1, sum);
        sum = r.a;
    }
    if (!access->base_is_pair)
        emit_multiply_add(out, FORMS->multiply_add_wide, r.a, access->base, 1, r.a);
    if (access->uniform == NO_UNIFORM)
        return sum;
    /* The access itself gets a fresh uniform register sooner than a move can. */
    emit_pause(out, LONGEST_STALL);
    emit_move_uniform(out, r.b, access->uniform);
    emit_move_uniform(out, r.b + 1, access->uniform + 1);
    emit_multiply_add(out, FORMS->multiply_add_wide, r.a, r.b, 1, sum);
    emit_binary(out, FORMS->add, r.a + 1, r.a + 1, r.b + 1);
    return r.a;
}

uint8_t emit_directory_entry(struct prober *prober, uint8_t guard,
                             const struct sass_access *access) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    uint8_t address = emit_address(prober, access), index = r.a + 1;
    emit_immediate(out, FORMS->and_immediate, index, address + 1, ROOT_ENTRIES - 1);
    emit_element(prober, prober->memory->root, index, sizeof(uint64_t));
    emit_load(out, FORMS->load_64, guard, r.b, (struct place){r.b, 0});
    emit_shift(out, FORMS->shift_right, index, address, GRANULE_SHIFT);
    emit_multiply_add(out, FORMS->multiply_add_wide, r.b, index, sizeof(struct directory_entry),
                      r.b);
    return address;
}

uint8_t emit_condition(struct prober *prober, uint8_t guard, const struct sass_access *access) {
    struct scratch r = prober->scratch;
    prober->last.is_usable = false;
    if (access->condition == ALWAYS)
        return guard;
    emit_select(prober->out, r.a, access->condition, RZ, 1);
    emit_test(prober, r.guard, guard, r.a, IS_EQUAL, 0);
    return r.guard;
}

void emit_space(struct prober *prober, uint8_t guard, const struct sass_access *access) {
    struct scratch r = prober->scratch;
    emit_move(prober->out, r.lanes, SPACE_COUNT);
    emit_directory_entry(prober, guard, access);
    emit_load(prober->out, FORMS->load_8, guard, r.lanes,
              (struct place){r.b, offsetof(struct directory_entry, space)});
}

uint8_t emit_guard_of_space(struct prober *prober, uint8_t guard, const struct sass_access *access,
                            enum memory_space space) {
    struct scratch r = prober->scratch;
    guard = emit_condition(prober, guard, access);
    if (!access->generic)
        return guard;
    emit_space(prober, guard, access);
    emit_test(prober, r.guard, ALWAYS, r.lanes, IS_EQUAL, space);
    return r.guard;
}

/*
 * a + 1 = a mask that has some lower lane if and only if one has the same key. MATCH takes a turn
 * for each distinct key, so it runs only where keys do not rise with the lanes. Where they do, a
 * look at the nearest lower lane is enough.
 */
static void emit_equal_lanes(struct prober *prober, uint8_t guard, uint8_t key) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    uint8_t gap = r.a, equal = r.a + 1;
    emit_bit_scan(out, FORMS->highest_bit, gap, r.lanes);
    emit_test(prober, r.test, guard, r.lanes, IS_UNEQUAL, 0);
    emit_shuffle(out, gap, key, gap);
    emit_binary(out, FORMS->subtract, gap, key, gap);
    emit_test(prober, r.test, r.test, gap, IS_LESS, 0);
    emit_immediate(out, FORMS->add_immediate, gap, gap, UINT32_MAX);
    emit_shift(out, FORMS->shift_right_signed, equal, gap, 31);
    emit_any(out, r.test, r.test);
    emit_match(out, r.test, equal, key);
}

void emit_count_distinct(struct prober *prober, uint8_t guard, uint8_t key, uint32_t slot) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    emit_ballot(out, r.a, guard);
    emit_binary(out, FORMS->and, r.lanes, r.lanes, r.a);
    emit_equal_lanes(prober, guard, key);
    emit_binary(out, FORMS->and, r.a, r.a + 1, r.lanes);
    emit_special(out, r.a + 1, SPECIAL_SM);
    emit_test(prober, r.test, guard, r.a, IS_EQUAL, 0);
    emit_ballot(out, r.a, r.test);
    emit_first_addition(prober, guard, r.lanes, slot);
}
