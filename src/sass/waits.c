#include "sass/waits.h"

#include "sass/shared_access.h"
#include "sass/tables.h"

#include <stdlib.h>

#define FIELD_AWAITS_PRODUCTS BIT(47)

enum tie {
    BEFORE_PRODUCT = 1,
    BEFORE_FETCH = 2,
    AFTER_PRODUCT = 4,
    AFTER_FETCH = 8,
};

struct state {
    uint8_t pending[SCOREBOARD_COUNT]; /* enum wait_kind, just before the instruction */
    uint8_t ties;
};

static enum wait_kind kind_of_result(const struct sass_instruction *instruction) {
    unsigned operation = field_get(instruction->word, FIELD_OPERATION);
    enum opcode_role role = instruction->role;
    if (role == ROLE_ACCESS || (role >= ROLE_BULK_READ && role <= ROLE_UNSEEN_WRITE) ||
        operation == LDL || operation == STL || instruction->traits & POLLS)
        return WAIT_MEMORY;
    return operation == SHFL || sass_shared_access_of(instruction).bytes ? WAIT_SHARED
                                                                         : WAIT_DEPENDENCY;
}

static enum wait_kind kind_of_blocking(const struct sass_instruction *instruction) {
    switch (field_get(instruction->word, FIELD_OPERATION)) {
    case BAR:
    case UCGABAR:
        return WAIT_BARRIER;
    case DEPBAR:
        return WAIT_MEMORY;
    case WARPGROUP: /* it awaits its products, or else the group's other warps */
        return field_get(instruction->word, FIELD_AWAITS_PRODUCTS) ? WAIT_DEPENDENCY : WAIT_BARRIER;
    case MEMBAR:
    case NANOSLEEP:
        return WAIT_OTHER;
    default:
        return WAIT_NONE;
    }
}

static unsigned ties_of(const struct sass_instruction *instruction) {
    if (instruction->traits & (ASYNC_MATRIX | MATRIX_UNIT) || instruction->role == ROLE_PRODUCT)
        return BEFORE_PRODUCT | AFTER_PRODUCT;
    bool fetches = instruction->role == ROLE_BULK_READ ||
                   field_get(instruction->word, FIELD_OPERATION) == LDGSTS;
    return fetches ? BEFORE_FETCH | AFTER_FETCH : 0;
}

static struct state state_after(const struct sass_instruction *instruction, struct state state) {
    struct sass_word word = instruction->word;
    for (unsigned i = 0; i < SCOREBOARD_COUNT; i++) {
        if (field_get(word, FIELD_WAIT_MASK) >> i & 1)
            state.pending[i] = WAIT_NONE;
        bool is_set = field_get(word, FIELD_WRITE_SCOREBOARD) == i ||
                      field_get(word, FIELD_READ_SCOREBOARD) == i;
        if (is_set && kind_of_result(instruction) > state.pending[i])
            state.pending[i] = kind_of_result(instruction);
    }
    return state;
}

static bool raise_to(uint8_t *value, unsigned least) {
    bool is_lower = *value < least;
    *value = is_lower ? least : *value;
    return is_lower;
}

/* Both ways along the edges that leave an instruction. True if that brought news. */
static bool spread(const struct sass_program *program, size_t index, struct state *states) {
    struct state *own = &states[index];
    struct state after = state_after(&program->steps[index].instruction, *own);
    size_t next[2];
    bool has_news = false;
    for (unsigned count = sass_successors(program, index, next); count--;) {
        struct state *later = &states[next[count]];
        for (unsigned i = 0; i < SCOREBOARD_COUNT; i++)
            has_news |= raise_to(&later->pending[i], after.pending[i]);
        has_news |=
            raise_to(&later->ties, later->ties | (own->ties & (AFTER_PRODUCT | AFTER_FETCH)));
        has_news |=
            raise_to(&own->ties, own->ties | (later->ties & (BEFORE_PRODUCT | BEFORE_FETCH)));
    }
    return has_news;
}

static void settle(const struct sass_program *program, struct state *states) {
    for (bool has_news = true; has_news;) {
        has_news = false;
        for (size_t i = 0; i < program->count; i++)
            has_news |= spread(program, i, states);
        for (size_t i = program->count; i-- > 0;)
            has_news |= spread(program, i, states);
    }
}

struct sass_wait *sass_waits_of(const struct sass_program *program) {
    struct state *states = calloc(program->count, sizeof *states);
    struct sass_wait *waits = states ? calloc(program->count, sizeof *waits) : NULL;
    for (size_t i = 0; waits && i < program->count; i++)
        states[i].ties = ties_of(&program->steps[i].instruction);
    if (waits)
        settle(program, states);
    for (size_t i = 0; waits && i < program->count; i++) {
        const struct sass_instruction *instruction = &program->steps[i].instruction;
        for (unsigned board = 0; board < SCOREBOARD_COUNT; board++)
            if (field_get(instruction->word, FIELD_WAIT_MASK) >> board & 1)
                raise_to(&waits[i].before, states[i].pending[board]);
        waits[i].within = kind_of_blocking(instruction);
        waits[i].is_producer = states[0].ties & BEFORE_PRODUCT && states[i].ties &&
                               !(states[i].ties & (BEFORE_PRODUCT | AFTER_PRODUCT));
    }
    free(states);
    return waits;
}
