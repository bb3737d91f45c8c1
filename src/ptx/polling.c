#include "ptx/polling.h"

#include "base/hash.h"

#define NO_LOOP UINT32_MAX

struct search {
    const struct ptx_routines *routines;
    struct map mentions;   /* how often instructions name each register */
    uint32_t *loop_starts; /* of each site: whither it may jump back, or NO_LOOP */
    bool *routine_polls;
};

static uint64_t key_of(const struct ptx_routine *routine, struct ptx_span name) {
    return hash_pair(span_hash(name), routine->first);
}

/* A label stands for the first of its name, since inner scopes may repeat it. */
static bool index_routine(struct search *search, const struct ptx_routine *routine) {
    struct map labels = {0};
    bool has_memory = true;
    for (uint32_t site = routine->first; has_memory && site < routine->end; site++) {
        const struct ptx_statement *statement = &search->routines->statements.items[site];
        const struct ptx_instruction *instruction = &statement->instruction;
        search->loop_starts[site] = NO_LOOP;
        if (statement->kind == PTX_LABEL && !map_find(&labels, span_hash(statement->text)))
            has_memory = map_put(&labels, span_hash(statement->text), site);
        if (statement->kind != PTX_INSTRUCTION)
            continue;
        const uint64_t *label = map_find(&labels, span_hash(ptx_operand(instruction, 0)));
        if (span_is(instruction->name, "brx"))
            search->loop_starts[site] = routine->first;
        else if (instruction->role == PTX_BRANCHES && label)
            search->loop_starts[site] = *label;
        for (struct ptx_span rest = statement->text, token; span_size(token = token_take(&rest));) {
            const uint64_t *count = map_find(&search->mentions, key_of(routine, token));
            has_memory &= !span_is_name(token) || map_put(&search->mentions, key_of(routine, token),
                                                          count ? *count + 1 : 1);
        }
    }
    map_free(&labels);
    return has_memory;
}

/* Compilers write `atom` also where nobody looks at the result. */
static bool polls(const struct search *search, const struct ptx_routine *routine, uint32_t site) {
    const struct ptx_statement *statement = &search->routines->statements.items[site];
    const struct ptx_instruction *instruction = &statement->instruction;
    if (statement->kind != PTX_INSTRUCTION)
        return false;
    EACH_CALLEE (callee, search->routines, instruction)
        if (search->routine_polls[callee - search->routines->all.items])
            return true;
    if (!ptx_may_reach_global(instruction) || !instruction->access.sees_others)
        return span_is_among(instruction->name, "membar fence");
    const uint64_t *count =
        map_find(&search->mentions, key_of(routine, ptx_operand(instruction, 0)));
    return !count || *count > 1;
}

static void find_polling_routines(struct search *search) {
    for (bool has_news = true; has_news;) {
        has_news = false;
        for (size_t i = search->routines->all.count; i-- > 0;) {
            const struct ptx_routine *routine = &search->routines->all.items[i];
            for (uint32_t site = routine->first; !search->routine_polls[i] && site < routine->end;
                 site++)
                has_news |= search->routine_polls[i] = polls(search, routine, site);
        }
    }
}

static void mark_loop(const struct search *search, uint32_t last, struct sass_program *program) {
    for (uint32_t site = search->loop_starts[last]; site <= last; site++) {
        const struct ptx_instruction *instruction =
            &search->routines->statements.items[site].instruction;
        program->steps[site].is_polling = true;
        program->works_in_polling |=
            (instruction->role == PTX_COMPUTES && instruction->work_count) ||
            (ptx_may_reach_global(instruction) && instruction->access.directions == WRITES);
    }
    program->may_spin = true;
}

/* Each poll's innermost loop ends at the first jump back over it. */
static void mark_loops(const struct search *search, const struct ptx_routine *routine,
                       uint32_t *open_polls, struct sass_program *program) {
    size_t count = 0;
    for (uint32_t site = routine->first; site < routine->end; site++) {
        if (polls(search, routine, site))
            open_polls[count++] = site;
        if (count && search->loop_starts[site] <= open_polls[count - 1])
            mark_loop(search, site, program);
        while (count && search->loop_starts[site] <= open_polls[count - 1])
            count--;
    }
}

bool ptx_find_polling(const struct ptx_routines *routines, struct sass_program *program) {
    size_t count = routines->statements.count;
    *program =
        (struct sass_program){.steps = calloc(count + 1, sizeof *program->steps), .count = count};
    struct search search = {routines, .loop_starts = calloc(count + 1, sizeof(uint32_t)),
                            .routine_polls = calloc(routines->all.count + 1, sizeof(bool))};
    uint32_t *open_polls = calloc(count + 1, sizeof *open_polls);
    bool has_memory = program->steps && search.loop_starts && search.routine_polls && open_polls;
    VEC_EACH (routine, &routines->all)
        has_memory = has_memory && index_routine(&search, routine);
    if (has_memory) {
        find_polling_routines(&search);
        VEC_EACH (routine, &routines->all)
            mark_loops(&search, routine, open_polls, program);
    }
    map_free(&search.mentions);
    free(search.loop_starts);
    free(search.routine_polls);
    free(open_polls);
    return has_memory;
}
