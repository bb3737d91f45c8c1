#include "sass/flow.h"

#include <math.h>

enum {
    OUTSIDE, /* a junction; the others are 1 + 2 * block at its start, and one more at its end */
    LOOP_TRIPS = 8,
    DEEPEST_LOOP = 10,
};

static const float LANDING_SHARE = 0.1f;
/* A probe is cheap where an access has a trampoline anyway. */
static const float SHARED_SITE_COST = 0.3f;
/* To move a branch is worth it only to spare a much hotter block. */
static const float LAST_RESORT_COST = 4;

struct ranked_block {
    float cost; /* of a probe there */
    uint32_t block;
    int loops_opened; /* less those closed */
};

struct junction {
    uint32_t parent;                     /* in a union-find forest */
    uint32_t derived_count, derived_xor; /* of the unsolved blocks that start or end here */
};

struct builder {
    const struct sass_program *program;
    struct sass_flow *flow;
    uint32_t *block_at; /* for each instruction */
    struct ranked_block *ranks;
    struct junction *junctions;
};

static size_t junction_count(const struct sass_flow *flow) {
    return 1 + 2 * flow->blocks.count;
}

static uint32_t find(struct junction *junctions, uint32_t junction) {
    while (junctions[junction].parent != junction)
        junction = junctions[junction].parent = junctions[junctions[junction].parent].parent;
    return junction;
}

/* False if they were one already. The lower number stays, and so does OUTSIDE. */
static bool join(struct junction *junctions, uint32_t a, uint32_t b) {
    a = find(junctions, a), b = find(junctions, b);
    junctions[a > b ? a : b].parent = a > b ? b : a;
    return a != b;
}

static uint32_t site_of(const struct sass_program *program, const struct sass_block *block) {
    uint32_t site = NO_SITE;
    for (uint32_t i = block->first; i < block->end; i++) {
        if (sass_has_own_probe(&program->steps[i]))
            return i;
        if (site == NO_SITE && program->steps[i].movable)
            site = i;
    }
    return site == NO_SITE && program->steps[block->end - 1].moves_if_need_be ? block->end - 1
                                                                              : site;
}

static bool polls(const struct sass_program *program, const struct sass_block *block) {
    bool does = false;
    for (uint32_t i = block->first; i < block->end; i++) {
        const struct sass_step *step = &program->steps[i];
        if (step->instruction.work_count || step->instruction.constant.size ||
            (step->instruction.role > ROLE_WORK && step->instruction.role != ROLE_BRANCH))
            return false;
        does |= step->instruction.traits & POLLS;
    }
    return does;
}

/* A loop on a barrier, the lone branch after one, or the branch to itself that ends all code. */
static bool waits(const struct sass_program *program, const struct sass_flow *flow,
                  const struct sass_block *block) {
    const struct sass_instruction *last = &program->steps[block->end - 1].instruction;
    if (last->role != ROLE_BRANCH || !flow->blocks.count)
        return false;
    bool loops = sass_target_of(program, block->end - 1) == block->first;
    if (block->end - block->first > 1 || last->falls_through)
        return loops && polls(program, block);
    return loops || flow->blocks.items[flow->blocks.count - 1].counting == BLOCK_WAITS;
}

static bool cut_blocks(struct builder *builder) {
    const struct sass_program *program = builder->program;
    struct sass_flow *flow = builder->flow;
    for (uint32_t first = 0, number = 0; first < program->count; number++) {
        struct sass_block block = {.first = first, .end = sass_block_end(program, first)};
        block.site = site_of(program, &block);
        block.counting = waits(program, flow, &block) ? BLOCK_WAITS : BLOCK_PROBED;
        if (!VEC_PUSH(&flow->blocks, block))
            return false;
        for (; first < block.end; first++)
            builder->block_at[first] = number;
    }
    return true;
}

static void join_neighbours(struct builder *builder, const struct sass_block *block) {
    const struct sass_program *program = builder->program;
    const struct sass_block *blocks = builder->flow->blocks.items;
    const struct sass_instruction *last = &program->steps[block->end - 1].instruction;
    if (!block->first || program->steps[block->first].is_landing)
        join(builder->junctions, block->from, OUTSIDE);
    if (last->role > ROLE_BRANCH || (last->falls_through && block->end == program->count))
        join(builder->junctions, block->to, OUTSIDE);
    if (last->falls_through && block->end < program->count)
        join(builder->junctions, block->to, block[1].from);
    for (uint32_t i = block->first; i < block->end; i++)
        if (program->steps[i].instruction.has_jump)
            join(builder->junctions, block->to,
                 blocks[builder->block_at[sass_target_of(program, i)]].from);
}

/* Guesses the share of threads that reach each block: a branch forward goes either way. */
static void share_out(const struct builder *builder, size_t number) {
    const struct sass_block *block = &builder->flow->blocks.items[number];
    const struct sass_step *steps = builder->program->steps;
    const struct sass_instruction *last = &steps[block->end - 1].instruction;
    struct ranked_block *ranks = builder->ranks;
    ranks[number].cost += !number ? 1 : steps[block->first].is_landing ? LANDING_SHARE : 0;
    float share = ranks[number].cost;
    size_t target =
        last->has_jump ? builder->block_at[sass_target_of(builder->program, block->end - 1)] : 0;
    bool is_choice = last->role == ROLE_BRANCH && last->falls_through;
    if (target > number) {
        share /= is_choice ? 2 : 1;
        ranks[target].cost += share;
    } else if (is_choice) {
        ranks[target].loops_opened++;
        ranks[number + 1].loops_opened--;
    }
    if (last->falls_through)
        ranks[number + 1].cost += share;
}

static int dearest_first(const void *left, const void *right) {
    const struct ranked_block *a = left, *b = right;
    return a->cost != b->cost ? ORDER_OF(b->cost, a->cost) : ORDER_OF(b->block, a->block);
}

static void rank_blocks(const struct builder *builder) {
    size_t count = builder->flow->blocks.count;
    for (size_t i = 0; i < count; i++)
        share_out(builder, i);
    int depth = 0;
    for (size_t i = 0; i < count; i++) {
        struct ranked_block *rank = &builder->ranks[i];
        uint32_t site = builder->flow->blocks.items[i].site;
        depth += rank->loops_opened;
        rank->block = i;
        for (int level = 0; level < depth && level < DEEPEST_LOOP; level++)
            rank->cost *= LOOP_TRIPS;
        if (site == NO_SITE)
            rank->cost = INFINITY;
        else if (!builder->program->steps[site].movable)
            rank->cost *= LAST_RESORT_COST;
        else if (sass_has_own_probe(&builder->program->steps[site]))
            rank->cost *= SHARED_SITE_COST;
    }
    qsort(builder->ranks, count, sizeof *builder->ranks, dearest_first);
}

static bool is_counted(const struct sass_block *block) {
    return block->counting == BLOCK_PROBED || block->counting == BLOCK_DERIVED;
}

static void make_junctions(struct builder *builder) {
    struct sass_flow *flow = builder->flow;
    for (size_t i = 0; i < junction_count(flow); i++)
        builder->junctions[i] = (struct junction){.parent = i};
    for (size_t i = 0; i < flow->blocks.count; i++) {
        flow->blocks.items[i].from = 1 + 2 * i;
        flow->blocks.items[i].to = 2 + 2 * i;
    }
    VEC_EACH (block, &flow->blocks) {
        join_neighbours(builder, block);
        if (!is_counted(block))
            join(builder->junctions, block->from, block->to);
    }
    VEC_EACH (block, &flow->blocks) {
        block->from = find(builder->junctions, block->from);
        block->to = find(builder->junctions, block->to);
    }
}

/* Kruskal's way. False if a block that has no site is left off the tree. */
static bool grow_tree(struct builder *builder) {
    make_junctions(builder);
    for (size_t i = 0; i < builder->flow->blocks.count; i++) {
        struct sass_block *block = &builder->flow->blocks.items[builder->ranks[i].block];
        if (!block->first || !is_counted(block))
            continue;
        bool is_on_tree = join(builder->junctions, block->from, block->to);
        block->counting = is_on_tree ? BLOCK_DERIVED : BLOCK_PROBED;
        if (!is_on_tree && block->site == NO_SITE)
            return false;
    }
    return true;
}

static void toggle_unsolved(struct builder *builder, uint32_t number, int change) {
    const struct sass_block *block = &builder->flow->blocks.items[number];
    struct junction *ends[] = {&builder->junctions[block->from], &builder->junctions[block->to]};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        ends[i]->derived_count += change;
        ends[i]->derived_xor ^= number;
    }
}

/* Takes the tree apart from its leaves. */
static bool order_derivations(struct builder *builder) {
    struct sass_flow *flow = builder->flow;
    for (size_t i = 0; i < flow->blocks.count; i++)
        if (flow->blocks.items[i].counting == BLOCK_DERIVED)
            toggle_unsolved(builder, i, 1);
    for (uint32_t start = 0; start < junction_count(flow); start++) {
        for (uint32_t leaf = start;
             leaf != OUTSIDE && builder->junctions[leaf].derived_count == 1;) {
            uint32_t number = builder->junctions[leaf].derived_xor;
            if (!VEC_PUSH(&flow->derivations, (struct derivation){number, leaf}))
                return false;
            toggle_unsolved(builder, number, -1);
            leaf ^= flow->blocks.items[number].from ^ flow->blocks.items[number].to;
        }
    }
    return true;
}

static bool choose_probes(struct builder *builder) {
    rank_blocks(builder);
    if (!grow_tree(builder)) {
        VEC_EACH (block, &builder->flow->blocks)
            if (block->first && block->site == NO_SITE && is_counted(block))
                block->counting = BLOCK_UNCOUNTED;
        grow_tree(builder);
    }
    return order_derivations(builder);
}

bool sass_flow_make(const struct sass_program *program, struct sass_flow *flow) {
    *flow = (struct sass_flow){0};
    struct builder builder = {program, flow, .block_at = calloc(program->count, sizeof(uint32_t))};
    bool done = builder.block_at && cut_blocks(&builder) &&
                (builder.ranks = calloc(flow->blocks.count + 1, sizeof *builder.ranks)) &&
                (builder.junctions = calloc(junction_count(flow), sizeof *builder.junctions)) &&
                choose_probes(&builder);
    free(builder.block_at);
    free(builder.ranks);
    free(builder.junctions);
    return done;
}

void sass_flow_clear(struct sass_flow *flow) {
    VEC_FREE(&flow->blocks);
    VEC_FREE(&flow->derivations);
}

static void book(uint64_t *surplus, const struct sass_block *block, uint64_t threads) {
    surplus[block->from] -= threads;
    surplus[block->to] += threads;
}

bool sass_flow_solve(const struct sass_flow *flow, uint64_t *threads, struct error *error) {
    uint64_t *surplus = calloc(junction_count(flow), sizeof *surplus), all = 0;
    if (!surplus)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < flow->blocks.count; i++)
        if (flow->blocks.items[i].counting == BLOCK_PROBED)
            book(surplus, &flow->blocks.items[i], threads[i]);
    VEC_EACH (step, &flow->derivations) {
        const struct sass_block *block = &flow->blocks.items[step->block];
        uint64_t spare = surplus[step->junction];
        threads[step->block] = step->junction == block->from ? spare : -spare;
        book(surplus, block, threads[step->block]);
        all |= threads[step->block];
    }
    free(surplus);
    return all <= INT64_MAX || FAIL(error, "the counts of its basic blocks do not add up");
}

bool sass_block_asks_for_registers(const struct sass_program *program,
                                   const struct sass_block *block) {
    const struct sass_step *steps = program->steps;
    bool asks = false;
    for (uint32_t site = block->first; site < block->end; site++)
        asks |= steps[site].instruction.role == ROLE_SET_REGISTER_LIMIT;
    bool loops = steps[block->end - 1].instruction.role == ROLE_BRANCH &&
                 sass_target_of(program, block->end - 1) == block->first;
    return asks && loops && !steps[block->first].is_sealed;
}

size_t sass_block_at(const struct sass_flow *flow, size_t index) {
    size_t low = 0, high = flow->blocks.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (flow->blocks.items[middle].first <= index)
            low = middle;
        else
            high = middle;
    }
    return low;
}
