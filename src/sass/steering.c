#include "sass/steering.h"

#include "sass/operands.h"
#include "sass/tables.h"

#include <string.h>

enum {
    MAX_BLOCKS = 1 << 15,
    USER_CONSTANT_BANK = 3,
    LOCAL_MEMORY = ALL_OPERANDS, /* stands for the whole stack */
    PLACES,
};

enum origin {
    LOADED = 1,
    /* Not through shared memory or an atomic: those hand out tiles, and the sum stays the same. */
    LOADED_PLAINLY = 2 | LOADED,
};

typedef struct {
    uint8_t of[PLACES];
} origins;

struct block_state {
    origins at_start;
    bool is_reached, is_stale;
};

/* Within a block, a value that was set under a guard is all that readers with that guard see. */
struct walk {
    origins now, if_guard_held;
    uint8_t guard_of[PLACES]; /* ALWAYS where there is none */
};

struct follower {
    const struct sass_program *program;
    const struct sass_flow *flow;
    const uint64_t *threads;
    struct operand_reader reader;
    struct block_state *blocks;
    uint32_t *loop_ends; /* for each block: the last of the innermost loop around it, or 0 */
    origins returned;    /* by inner functions */
    size_t first_callee; /* they lie after the kernel's own code */
    bool has_news;
    struct sass_steering found;
};

static const struct sass_instruction *last_of(const struct follower *follower, size_t block) {
    return &follower->program->steps[follower->flow->blocks.items[block].end - 1].instruction;
}

static size_t target_of(const struct follower *follower, size_t block) {
    const struct sass_block *blocks = follower->flow->blocks.items;
    int64_t site = blocks[block].end + last_of(follower, block)->jump / SASS_WORD_BYTES;
    size_t low = 0, high = follower->flow->blocks.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(blocks[middle].first <= site ? &low : &high) = middle;
    }
    return low;
}

static bool always_leaves(const struct sass_instruction *last) {
    return last->role == ROLE_LEAVE && !last->falls_through;
}

/* Rare paths lie beyond the exit and jump back, which makes no loop. */
static void mark_loop(struct follower *follower, size_t first, size_t last) {
    for (size_t block = first; block < last && !last_of(follower, last)->falls_through; block++)
        if (always_leaves(last_of(follower, block)))
            return;
    for (size_t block = first; block <= last; block++)
        if (!follower->loop_ends[block])
            follower->loop_ends[block] = last;
}

static void survey(struct follower *follower) {
    follower->first_callee = follower->flow->blocks.count;
    for (size_t block = 0; block < follower->flow->blocks.count; block++) {
        const struct sass_instruction *last = last_of(follower, block);
        size_t target = last->has_jump ? target_of(follower, block) : SIZE_MAX;
        if (last->role == ROLE_BRANCH && target <= block)
            mark_loop(follower, target, block);
        if (last->role == ROLE_CALL && target < follower->first_callee)
            follower->first_callee = target;
    }
}

static bool ends_loop(const struct follower *follower, size_t block) {
    const struct sass_instruction *last = last_of(follower, block);
    size_t end = follower->loop_ends[block];
    if (!end || last->role != ROLE_BRANCH)
        return end && last->traits & ENDS_THREAD;
    size_t target = target_of(follower, block);
    return target <= block || target > end;
}

static unsigned origin_of(const struct walk *walk, unsigned place, unsigned guard) {
    return (guard != ALWAYS && walk->guard_of[place] == guard ? walk->if_guard_held : walk->now)
        .of[place];
}

static void set_result(struct walk *walk, unsigned place, unsigned guard, unsigned origin) {
    unsigned kept = guard == ALWAYS ? 0 : origin_of(walk, place, guard ^ NEGATED);
    walk->now.of[place] = origin | kept;
    walk->if_guard_held.of[place] = origin;
    walk->guard_of[place] = guard;
    for (size_t i = 0; place >= PREDICATES && place < UNIFORM_PREDICATES && i < PLACES; i++)
        if (walk->guard_of[i] % NEGATED == place - PREDICATES)
            walk->guard_of[i] = ALWAYS;
}

static unsigned origin_of_load(const struct walk *walk,
                               const struct sass_instruction *instruction) {
    unsigned operation = field_get(instruction->word, FIELD_OPERATION);
    if (instruction->role == ROLE_ACCESS)
        return instruction->access.sees_others ? LOADED : LOADED_PLAINLY;
    if (instruction->constant.bank == USER_CONSTANT_BANK || instruction->role == ROLE_UNSEEN_READ)
        return LOADED_PLAINLY;
    if (operation == LDL)
        return walk->now.of[LOCAL_MEMORY];
    bool is_shared = operation == LDS || operation == LDSM || operation == ATOMS ||
                     operation == ATOMS_CAS || instruction->traits & ASYNC_MATRIX;
    return is_shared ? LOADED : 0;
}

static unsigned origin_of_address(const struct walk *walk,
                                  const struct sass_instruction *instruction) {
    const struct sass_access *access = &instruction->access;
    unsigned origin = origin_of(walk, REGISTERS + access->base, instruction->guard);
    for (size_t i = 0; instruction->bulk.directions && i <= MAX_TENSOR_RANK; i++)
        origin |= walk->now.of[UNIFORMS + instruction->bulk.operands[i]];
    if (instruction->role != ROLE_ACCESS || access->uniform == NO_UNIFORM)
        return origin;
    return origin | walk->now.of[UNIFORMS + access->uniform];
}

static void judge(struct follower *follower, const struct walk *walk,
                  const struct sass_instruction *instruction, unsigned condition) {
    enum opcode_role role = instruction->role;
    bool has_address = role == ROLE_ACCESS || instruction->bulk.directions;
    unsigned address = has_address ? origin_of_address(walk, instruction) : 0;
    if (role == ROLE_ACCESS)
        condition |= walk->now.of[PREDICATES + instruction->access.condition % NEGATED];
    follower->found.work |= address || (condition && (has_address || instruction->work_count));
    /* A tensor map or another function may hold an address of its own. */
    follower->found.writes |= (address && instruction->access.directions & WRITES) ||
                              role == ROLE_BULK_WRITE || role == ROLE_CALL_ABSOLUTE;
}

/* Returns the origin of all that the instruction depends on. */
static unsigned follow(struct follower *follower, struct walk *walk,
                       const struct sass_instruction *instruction, bool is_in_callee) {
    bool is_uniform = instruction->traits & UNIFORM_GUARD;
    unsigned guard = is_uniform ? ALWAYS : instruction->guard;
    unsigned condition =
        walk->now.of[(is_uniform ? UNIFORM_PREDICATES : PREDICATES) + instruction->guard % NEGATED];
    judge(follower, walk, instruction, condition);
    struct sass_operands operands = sass_operands_of(&follower->reader, instruction);
    unsigned origin = condition | origin_of_load(walk, instruction);
    for (size_t i = 0; i < operands.sources.count; i++)
        origin |= origin_of(walk, operands.sources.items[i], guard);
    for (size_t i = 0; i < operands.results.count; i++) {
        unsigned place = operands.results.items[i];
        set_result(walk, place, guard,
                   origin | (guard != instruction->guard ? walk->now.of[place] : 0));
        if (is_in_callee && origin & ~follower->returned.of[place]) {
            follower->returned.of[place] |= origin;
            follower->has_news = true;
        }
    }
    if (field_get(instruction->word, FIELD_OPERATION) == STL)
        walk->now.of[LOCAL_MEMORY] |=
            origin_of(walk, REGISTERS + field_get(instruction->word, FIELD_RB), guard);
    return origin;
}

static void pass_on(struct follower *follower, const origins *from, size_t block) {
    struct block_state *to = &follower->blocks[block];
    unsigned news = !to->is_reached;
    for (size_t i = 0; i < PLACES; i++) {
        news |= from->of[i] & ~to->at_start.of[i];
        to->at_start.of[i] |= from->of[i];
    }
    to->is_reached = true;
    to->is_stale |= news;
    follower->has_news |= news;
}

static bool is_known(const struct follower *follower, size_t block) {
    return follower->threads && follower->flow->blocks.items[block].counting <= BLOCK_DERIVED;
}

/* Where threads came to a branch that no data steers, they will never take another way. */
static bool is_ruled_out(const struct follower *follower, size_t from, unsigned origin, size_t to) {
    return !origin && is_known(follower, from) && follower->threads[from] &&
           is_known(follower, to) && !follower->threads[to];
}

static void follow_block(struct follower *follower, size_t number) {
    const struct sass_block *blocks = follower->flow->blocks.items;
    const struct sass_step *steps = follower->program->steps;
    size_t count = follower->flow->blocks.count;
    struct walk walk = {.now = follower->blocks[number].at_start};
    memset(walk.guard_of, ALWAYS, sizeof walk.guard_of);
    unsigned origin = 0;
    for (size_t i = blocks[number].first; i < blocks[number].end; i++)
        origin = follow(follower, &walk, &steps[i].instruction, number >= follower->first_callee);

    const struct sass_instruction *last = last_of(follower, number);
    if (last->role >= ROLE_BRANCH) {
        follower->found.work |= origin;
        follower->found.loops |= origin == LOADED_PLAINLY && ends_loop(follower, number);
    }
    if (last->has_jump && !is_ruled_out(follower, number, origin, target_of(follower, number)))
        pass_on(follower, &walk.now, target_of(follower, number));
    bool is_indirect =
        last->role == ROLE_TABLE_JUMP || (last->role == ROLE_CALL && !last->has_jump);
    for (size_t block = 0; is_indirect && block < count; block++)
        if (steps[blocks[block].first].is_landing && !is_ruled_out(follower, number, origin, block))
            pass_on(follower, &walk.now, block);
    if (last->falls_through && number + 1 < count &&
        !is_ruled_out(follower, number, origin, number + 1))
        pass_on(follower, &walk.now, number + 1);
}

static void sweep(struct follower *follower) {
    follower->has_news = false;
    for (size_t block = 0; block < follower->flow->blocks.count; block++) {
        if (block && last_of(follower, block - 1)->role == ROLE_CALL &&
            (!follower->threads || follower->blocks[block - 1].is_reached))
            pass_on(follower, &follower->returned, block);
        if (follower->blocks[block].is_stale) {
            follower->blocks[block].is_stale = false;
            follow_block(follower, block);
        }
    }
}

struct sass_steering sass_steering_of(const struct sass_program *program,
                                      const struct sass_flow *flow, const uint64_t *threads) {
    size_t count = flow->blocks.count;
    struct follower follower = {program, flow, threads, .reader.arch = program->arch};
    if (count <= MAX_BLOCKS && (follower.blocks = calloc(count, sizeof *follower.blocks)) &&
        (follower.loop_ends = calloc(count, sizeof *follower.loop_ends))) {
        survey(&follower);
        pass_on(&follower, &(origins){0}, 0);
        while (follower.has_news)
            sweep(&follower);
    } else {
        follower.found = (struct sass_steering){true, true, true};
    }
    free(follower.blocks);
    free(follower.loop_ends);
    return follower.found;
}
