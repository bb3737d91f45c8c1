#include "probes/banks.h"

#include "probes/access_code.h"
#include "sass/shared_access.h"

#include <sys/param.h>

enum {
    WORD_BYTES = 4,
    MATRIX_ROWS = 16, /* of a wgmma, for each warp */
    MATRIX_DEPTH_BYTES = 32,
};

/* A shared access comes first, while a borrowed register still holds its address. */
enum {
    PROBE_SHARED,
    PROBE_GLOBAL,
    PROBE_MATRIX,
};

enum request_slot {
    REQUEST_PASSES,
    REQUEST_COUNT,
    REQUEST_OTHER, /* the ideal passes of a shared access; the turns of a global atomic */
    REQUEST_SLOT_COUNT,
};

static bool is_atomic(const struct sass_access *access) {
    return access->directions == (READS | WRITES);
}

/* That of a generic access lacks its address, which the probe works out. */
static struct shared_access shared_side_of(const struct sass_instruction *instruction) {
    const struct sass_access *access = &instruction->access;
    if (instruction->role != ROLE_ACCESS || !access->generic)
        return sass_shared_access_of(instruction);
    return (struct shared_access){.scale = 1,
                                  .bytes = access->bytes,
                                  .lanes = WARP_LANES,
                                  .is_plain_load = access->directions == READS,
                                  .stores = access->directions & WRITES,
                                  .takes_turns = is_atomic(access)};
}

static void plan_shared(struct probe_plan *plan, uint32_t site, uint8_t guard,
                        struct shared_access access) {
    uint32_t slot =
        plan_add_probe(plan, (struct probe){site, 0, guard, PROBE_SHARED}, REQUEST_SLOT_COUNT);
    uint32_t ideal = slot + (access.bytes > WORD_BYTES ? REQUEST_OTHER : REQUEST_COUNT);
    plan_add_value(plan, site, slot + REQUEST_COUNT, METRIC_SHARED_REQUESTS, 1);
    plan_add_value(plan, site, slot + REQUEST_PASSES, METRIC_SHARED_WAVEFRONTS, 1);
    plan_add_value(plan, site, ideal, METRIC_SHARED_IDEAL, 1);
    plan_add_value(plan, site, slot + REQUEST_PASSES, METRIC_SHARED_STORE_WAVEFRONTS,
                   access.stores);
    plan_add_value(plan, site, slot + REQUEST_PASSES, METRIC_SHARED_ATOMIC_WAVEFRONTS,
                   access.takes_turns);
    plan_add_value(plan, site, ideal, METRIC_SHARED_STORE_IDEAL, access.stores);
}

static void plan_global(struct probe_plan *plan, uint32_t site, uint8_t guard,
                        const struct sass_access *access) {
    static const enum metric_id requests[] = {[READS] = METRIC_GLOBAL_LOADS,
                                              [WRITES] = METRIC_GLOBAL_STORES,
                                              [READS | WRITES] = METRIC_ATOMIC_REQUESTS};
    uint32_t slot =
        plan_add_probe(plan, (struct probe){site, 0, guard, PROBE_GLOBAL}, REQUEST_SLOT_COUNT);
    plan_add_value(plan, site, slot + REQUEST_COUNT, requests[access->directions], 1);
    plan_add_value(plan, site, slot + REQUEST_PASSES, METRIC_GLOBAL_WAVEFRONTS, 1);
    plan_add_value(plan, site, slot + REQUEST_OTHER, METRIC_ATOMIC_TURNS, is_atomic(access));
}

/* The four warps of a wgmma each read their rows of A, and a quarter of B, without conflicts. */
static void plan_matrix(struct probe_plan *plan, uint32_t site,
                        const struct sass_instruction *instruction) {
    unsigned width = sass_matrix_width(plan->study->program.arch, instruction->word);
    unsigned rows = field_get(instruction->word, FIELD_MATRIX_A_IN_REGISTERS) ? 0 : MATRIX_ROWS;
    unsigned passes = howmany((rows + width / 4) * MATRIX_DEPTH_BYTES, CACHE_LINE_BYTES);
    uint32_t slot = plan_add_probe(plan, (struct probe){site, 0, instruction->guard, PROBE_MATRIX},
                                   REQUEST_SLOT_COUNT);
    plan_add_value(plan, site, slot + REQUEST_COUNT, METRIC_SHARED_WAVEFRONTS, passes);
    plan_add_value(plan, site, slot + REQUEST_COUNT, METRIC_SHARED_IDEAL, passes);
}

bool banks_plan(struct probe_plan *plan, struct error *error) {
    const struct sass_program *program = &plan->study->program;
    for (uint32_t site = 0; site < program->count; site++) {
        const struct sass_instruction *instruction = &program->steps[site].instruction;
        struct shared_access shared = shared_side_of(instruction);
        if (instruction->traits & ASYNC_MATRIX && program->steps[site].movable)
            plan_matrix(plan, site, instruction);
        if (instruction->guard == NEVER || (!shared.bytes && instruction->role != ROLE_ACCESS))
            continue;
        if (!program->steps[site].movable)
            return FAIL(error, "it has an access where no probe can stand");
        if (shared.bytes)
            plan_shared(plan, site, instruction->guard, shared);
        if (instruction->role == ROLE_ACCESS)
            plan_global(plan, site, instruction->guard, &instruction->access);
    }
    return true;
}

/* to = the lanes that give an address, of those in which `condition` holds. */
static void emit_givers(struct prober *prober, uint8_t to, uint8_t condition,
                        const struct shared_access *access) {
    emit_ballot(prober->out, to, condition);
    if (access->lanes < WARP_LANES)
        emit_immediate(prober->out, FORMS->and_immediate, to, to, (1u << access->lanes) - 1);
}

/* `test` = whether any lane finds its partner, lane ^ distance, in the mask `strangers`. */
static void emit_any_stranger(struct prober *prober, uint8_t guard, uint8_t strangers,
                              unsigned distance) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    emit_special(out, r.lanes, SPECIAL_LANE);
    emit_immediate(out, FORMS->xor_immediate, r.lanes, r.lanes, distance);
    emit_shift_by(out, r.lanes, strangers, r.lanes, false);
    emit_immediate(out, FORMS->and_immediate, r.lanes, r.lanes, 1);
    emit_test(prober, r.test, guard, r.lanes, IS_UNEQUAL, 0);
    emit_any(out, r.test, r.test);
}

/*
 * b + 1 = the first lane of each one's group. A wide access is served in groups of 128 bytes. Those
 * of a load go in twos if all neighbours, or all neighbours but one, read the same.
 */
static void emit_group_start(struct prober *prober, uint8_t guard,
                             const struct shared_access *access, unsigned group_lanes) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    uint8_t same = r.a + 1, givers = r.b, start = r.b + 1;
    if (access->is_plain_load) {
        emit_immediate(out, FORMS->xor_immediate, start, same, UINT32_MAX);
        emit_binary(out, FORMS->and, start, start, givers);
        emit_any_stranger(prober, guard, start, 1);
        emit_select(out, start, r.test, start, 0);
        emit_any_stranger(prober, guard, start, 2);
    }
    emit_special(out, r.lanes, SPECIAL_LANE);
    emit_move(out, start, -group_lanes);
    if (access->is_plain_load)
        emit_select(out, start, r.test, start, -2 * group_lanes);
    emit_binary(out, FORMS->and, start, start, r.lanes);
}

/*
 * A lane's rank is the number of other words in its bank that lower lanes of its group want. Each
 * distinct rank of each group is one pass.
 */
static void emit_shared(struct prober *prober, uint8_t guard, const struct shared_access *access,
                        uint32_t slot) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    uint8_t same_bank = r.a, same = r.a + 1, earlier = r.b, start = r.b + 1, firsts = r.a + 1;
    unsigned unit = access->bytes > WORD_BYTES ? access->bytes : WORD_BYTES;
    unsigned group_lanes = CACHE_LINE_BYTES / unit;
    bool has_groups = group_lanes < WARP_LANES;
    emit_scale(out, r.a, access->base, access->scale, RZ);
    if (access->bytes < WORD_BYTES)
        emit_immediate(out, FORMS->add_immediate, r.a, r.a, access->offset);
    emit_shift(out, FORMS->shift_right, r.a, r.a, __builtin_ctz(unit));
    emit_immediate(out, FORMS->and_immediate, start, r.a, group_lanes - 1);
    emit_givers(prober, earlier, guard, access);
    if (!access->takes_turns)
        emit_match(out, ALWAYS, same, r.a);
    emit_match(out, ALWAYS, same_bank, start);
    if (has_groups)
        emit_group_start(prober, guard, access, group_lanes);
    emit_special(out, r.lanes, SPECIAL_LOWER_LANES);
    emit_binary(out, FORMS->and, earlier, earlier, r.lanes);
    if (has_groups) {
        emit_shift_by(out, earlier, earlier, start, false);
        emit_shift_by(out, earlier, earlier, start, true);
    }
    emit_binary(out, FORMS->and, same, access->takes_turns ? RZ : same, earlier);
    emit_test(prober, r.test, guard, same, IS_EQUAL, 0);
    emit_binary(out, FORMS->and, r.a, same_bank, earlier);
    emit_givers(prober, firsts, r.test, access);
    emit_binary(out, FORMS->and, r.a, r.a, firsts);
    emit_bit_scan(out, FORMS->count_bits, r.a, r.a);
    emit_binary(out, FORMS->and, firsts, firsts, r.lanes);
    if (has_groups)
        emit_binary(out, FORMS->add, r.a, r.a, start);
    emit_match(out, ALWAYS, r.a, r.a);
    emit_ballot(out, start, guard);
    emit_binary(out, FORMS->and, start, start, r.lanes);
    emit_binary(out, FORMS->and, r.a, r.a, firsts);
    emit_special(out, r.a + 1, SPECIAL_SM);
    emit_test(prober, r.test, r.test, r.a, IS_EQUAL, 0);
    emit_givers(prober, r.a, r.test, access);
    if (has_groups) {
        emit_test(prober, r.test, guard, earlier, IS_EQUAL, 0);
        emit_givers(prober, r.lanes, r.test, access);
    }
    emit_first_addition(prober, guard, start, slot + REQUEST_PASSES);
    emit_increment(prober, REQUEST_COUNT);
    if (has_groups) {
        emit_bit_scan(out, FORMS->count_bits, r.a, r.lanes);
        emit_addition(prober, REQUEST_OTHER);
    }
}

/* The most lanes with one address are as many as there are distinct ranks among such lanes. */
static void emit_turns(struct prober *prober, uint8_t guard, const struct sass_access *access,
                       uint32_t slot) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    emit_match(out, ALWAYS, r.b, emit_address(prober, access));
    emit_special(out, r.lanes, SPECIAL_LOWER_LANES);
    emit_ballot(out, r.b + 1, guard);
    emit_binary(out, FORMS->and, r.b, r.b, r.b + 1);
    emit_binary(out, FORMS->and, r.b, r.b, r.lanes);
    emit_bit_scan(out, FORMS->count_bits, r.b, r.b);
    emit_count_distinct(prober, guard, r.b, slot);
}

static void emit_global(struct prober *prober, uint8_t guard, const struct sass_access *access,
                        uint32_t slot) {
    struct emitter *out = prober->out;
    struct scratch r = prober->scratch;
    emit_special(out, r.lanes, SPECIAL_LOWER_LANES);
    uint8_t address = emit_address(prober, access);
    emit_shift(out, FORMS->shift_right, r.b, address, LINE_SHIFT);
    emit_scale(out, r.b, address + 1, 1u << (32 - LINE_SHIFT), r.b);
    emit_count_distinct(prober, guard, r.b, slot + REQUEST_PASSES);
    emit_increment(prober, REQUEST_COUNT);
    if (is_atomic(access))
        emit_turns(prober, guard, access, slot + REQUEST_OTHER);
}

void banks_emit(struct prober *prober, const struct probe *probe,
                const struct sass_instruction *instruction) {
    const struct sass_access *access = &instruction->access;
    if (probe->kind == PROBE_MATRIX) {
        emit_count(prober, probe->guard, probe->slot);
        emit_increment(prober, REQUEST_COUNT);
        return;
    }
    if (probe->kind == PROBE_GLOBAL) {
        emit_global(prober, emit_guard_of_space(prober, probe->guard, access, SPACE_GLOBAL), access,
                    probe->slot);
        return;
    }
    struct shared_access shared = shared_side_of(instruction);
    uint8_t guard = probe->guard;
    if (instruction->role == ROLE_ACCESS && access->generic) {
        guard = emit_guard_of_space(prober, guard, access, SPACE_SHARED);
        shared.base = emit_address(prober, access);
    }
    emit_shared(prober, guard, &shared, probe->slot);
}
