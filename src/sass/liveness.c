#include "sass/liveness.h"

#include "sass/operands.h"

enum {
    ALL_PREDICATES = (1 << ALWAYS) - 1
};

static unsigned predicates_among(const struct operand_list *list) {
    unsigned mask = 0;
    for (const struct operand *each = list->items; each < list->items + list->count; each++)
        if (each->first >= PREDICATES && each->first < UNIFORM_PREDICATES)
            mask |= ((1u << each->count) - 1) << (each->first - PREDICATES);
    return mask;
}

struct predicate_effects sass_predicate_effects(struct operand_reader *reader,
                                                const struct sass_instruction *instruction) {
    struct sass_operands operands = sass_operands_of(reader, instruction);
    /* Barriers and others that compute nothing have their condition in the usual field. */
    unsigned reads = predicates_among(&operands.sources) |
                     1u << field_get(instruction->word, FIELD_PREDICATE_IN) % NEGATED;
    if (!(instruction->traits & UNIFORM_GUARD))
        reads |= 1u << instruction->guard % NEGATED;
    if (instruction->role == ROLE_ACCESS)
        reads |= 1u << instruction->access.condition % NEGATED;
    bool goes_elsewhere = instruction->role > ROLE_BRANCH && !(instruction->traits & ENDS_THREAD);
    bool is_sure = instruction->guard == ALWAYS && !operands.may_set_less &&
                   (instruction->role == ROLE_PLAIN || instruction->traits & POLLS);
    return (struct predicate_effects){goes_elsewhere ? ALL_PREDICATES : reads & ALL_PREDICATES,
                                      is_sure ? predicates_among(&operands.results) : 0};
}

/* One sweep from the end. True if it found more. */
static bool spread_liveness(const struct sass_program *program,
                            const struct predicate_effects *effects, uint8_t *live) {
    bool has_grown = false;
    for (size_t i = program->count; i-- > 0;) {
        size_t next[2];
        unsigned after = 0;
        for (unsigned count = sass_successors(program, i, next); count--;)
            after |= live[next[count]];
        uint8_t before = (after & ~effects[i].sets) | effects[i].reads;
        has_grown |= before != live[i];
        live[i] = before;
    }
    return has_grown;
}

uint8_t *sass_free_predicates(const struct sass_program *program) {
    struct operand_reader reader = {.arch = program->arch};
    struct predicate_effects *effects = malloc(program->count * sizeof *effects);
    uint8_t *live = effects ? calloc(program->count, 1) : NULL;
    unsigned written = 0;
    for (size_t i = 0; live && i < program->count; i++) {
        const struct sass_instruction *instruction = &program->steps[i].instruction;
        effects[i] = sass_predicate_effects(&reader, instruction);
        for (unsigned predicate = 0; predicate < ALWAYS; predicate++)
            written |= sass_may_write_predicate(instruction, predicate) << predicate;
    }
    while (live && spread_liveness(program, effects, live))
        continue;
    for (size_t i = 0; live && i < program->count; i++)
        live[i] = ~(live[i] & written) & ALL_PREDICATES;
    free(effects);
    return live;
}
