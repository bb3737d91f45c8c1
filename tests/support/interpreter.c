#include "support/warp.h"

#include <string.h>

enum {
    ALU_LATENCY = 6,
    PREDICATE_LATENCY = 13,
    UNGUARDED = 1 << SCOREBOARD_COUNT, /* a late result that no scoreboard covers yet */
    LOAD_LATENCY = 500,                /* only for the clock */
    MAX_STEPS = 10000000,
};

static bool exists(struct warp *warp, unsigned operand) {
    if (operand < RZ && operand + 2 >= warp->launch->registers)
        warp->fault = "a register beyond the kernel's count";
    return operand != RZ;
}

uint32_t get(struct warp *warp, unsigned operand) {
    if (!exists(warp, operand))
        return 0;
    if (warp->timing.being_written[operand] || warp->timing.ready_at[operand] > warp->timing.cycle)
        warp->fault = "a register is read before its value arrives";
    warp->effects.reads[operand] = true;
    return warp->lane->values[operand];
}

void set(struct warp *warp, unsigned operand, uint32_t value) {
    if (!exists(warp, operand))
        return;
    if (warp->timing.being_written[operand] || warp->timing.being_read[operand])
        warp->fault = "a register is written while an earlier instruction still uses it";
    warp->effects.writes[operand] = true;
    warp->lane->values[operand] = value;
}

bool holds(struct warp *warp, unsigned condition) {
    bool value = condition % NOT == ALWAYS || get(warp, PREDICATES + condition % NOT);
    return value != (condition >= NOT);
}

void observe(const struct warp *warp, enum metric_id counter, uint64_t amount) {
    if (warp->launch->observed)
        warp->launch->observed->value[counter] += amount;
}

static void wait_for_scoreboards(struct timing *timing, unsigned mask) {
    for (unsigned i = 0; i < SCOREBOARD_COUNT; i++)
        if (timing->cycle < timing->set_at[i] + 2)
            mask &= ~(1u << i);
    for (unsigned number = 0; mask && number < OPERANDS; number++) {
        if (timing->being_written[number] & mask)
            timing->being_written[number] = 0;
        if (timing->being_read[number] & mask)
            timing->being_read[number] = 0;
    }
}

static void apply_effects(struct warp *warp) {
    struct timing *timing = &warp->timing;
    unsigned write = field_get(warp->word, FIELD_WRITE_SCOREBOARD),
             read = field_get(warp->word, FIELD_READ_SCOREBOARD);
    unsigned written = write == NO_SCOREBOARD ? 0 : 1u << write;
    unsigned released = written | (read == NO_SCOREBOARD ? 0 : 1u << read);
    bool is_late = field_get(warp->word, FIELD_OPERATION) >= 0x100;
    for (unsigned number = 0; number < OPERANDS;
         number = number + 1 == warp->launch->registers ? PREDICATES : number + 1) {
        /* Global loads return in order, so an unguarded one ends with the next guarded one. */
        if (written && field_get(warp->word, FIELD_OPERATION) == 0x181 &&
            timing->being_written[number] == UNGUARDED)
            timing->being_written[number] = written;
        if (warp->effects.writes[number] && is_late)
            timing->being_written[number] = written ? written : UNGUARDED;
        else if (warp->effects.writes[number])
            timing->ready_at[number] =
                timing->cycle + (number < RZ ? ALU_LATENCY : PREDICATE_LATENCY);
        if (warp->effects.reads[number] && is_late && number < RZ)
            timing->being_read[number] |= released;
    }
    for (unsigned i = 0; i < SCOREBOARD_COUNT; i++)
        if (released >> i & 1)
            timing->set_at[i] = timing->cycle;
    timing->cycle += field_get(warp->word, FIELD_STALL);
}

static void pass_time(struct warp *warp) {
    for (unsigned i = 0; i < SCOREBOARD_COUNT; i++) {
        uint64_t now = warp->timing.cycle + warp->waited;
        if (field_get(warp->word, FIELD_WAIT_MASK) >> i & 1 && warp->loads_arrive[i] > now)
            warp->waited += warp->loads_arrive[i] - now;
    }
    unsigned write = field_get(warp->word, FIELD_WRITE_SCOREBOARD);
    if (field_get(warp->word, FIELD_OPERATION) == 0x181 && write != NO_SCOREBOARD)
        warp->loads_arrive[write] = warp->timing.cycle + warp->waited + LOAD_LATENCY;
}

static void step(struct warp *warp, size_t index) {
    memcpy(&warp->word, warp->launch->code + index * SASS_WORD_BYTES, sizeof warp->word);
    pass_time(warp);
    wait_for_scoreboards(&warp->timing, field_get(warp->word, FIELD_WAIT_MASK));
    warp->effects = (struct effects){0};
    warp->executing = 0;
    observe(warp, METRIC_WARP_INSTRUCTIONS, 1);
    for (unsigned i = 0; i < LANES; i++) {
        warp->lane = &warp->lanes[i];
        if (warp->lane->next != index)
            continue;
        warp->lane->next++;
        observe(warp, METRIC_INSTRUCTIONS, 1);
        unsigned guard = field_get(warp->word, FIELD_GUARD);
        if (is_uniform(warp->word) ? (guard % NOT == ALWAYS) == (guard >= NOT)
                                   : !holds(warp, guard))
            continue;
        warp->executing |= 1u << i;
        offer(warp);
    }
    for (unsigned i = 0; i < LANES; i++) {
        warp->lane = &warp->lanes[i];
        if (warp->executing >> i & 1)
            execute(warp);
    }
    apply_effects(warp);
}

/* Diverged lanes rejoin, because the earliest run first. */
static size_t next_index(struct warp *warp) {
    const struct lane *earliest = NULL;
    for (const struct lane *lane = warp->lanes; lane < warp->lanes + LANES; lane++)
        if (lane->next != EXITED && (!earliest || lane->rank < earliest->rank))
            earliest = lane;
    return earliest ? earliest->next : EXITED;
}

/* A copy begins with a branch to its first trampoline, or with branches into its clone. */
static size_t last_own_instruction(const struct interpreted_launch *launch) {
    struct sass_word word;
    memcpy(&word, launch->code, sizeof word);
    size_t last = jump_of(word) ? (size_t)jump_of(word) : EXITED;
    for (size_t i = 0; last != EXITED && i <= last && jump_of(word) > 0; i++) {
        if (i == last)
            return i + jump_of(word);
        memcpy(&word, launch->code + (i + 1) * SASS_WORD_BYTES, sizeof word);
    }
    return last;
}

static void start_warp(struct warp *warp, unsigned threads) {
    warp->started += warp->timing.cycle + warp->waited;
    warp->waited = 0;
    memset(warp->loads_arrive, 0, sizeof warp->loads_arrive);
    warp->timing = (struct timing){.cycle = 2};
    for (unsigned i = 0; i < LANES; i++) {
        warp->lanes[i] = (struct lane){.next = warp->first_thread + i < threads ? 0 : EXITED};
        memset(warp->lanes[i].values, 0xcd, RZ * sizeof(uint32_t));
    }
}

static bool run_warp(struct warp *warp, size_t last_original, struct error *error) {
    for (size_t steps = 0, index; (index = next_index(warp)) != EXITED; steps++) {
        if (index >= warp->launch->code_size / SASS_WORD_BYTES || steps > MAX_STEPS)
            return FAIL(error, "the kernel ran away, at instruction %zu", index);
        step(warp, index);
        if (warp->fault)
            return FAIL(error, "%s, at instruction %zu", warp->fault, index);
        for (struct lane *lane = warp->lanes; lane < warp->lanes + LANES; lane++)
            lane->rank = lane->next <= last_original ? lane->next : lane->rank;
    }
    return true;
}

bool interpret(const struct interpreted_launch *launch, struct error *error) {
    struct warp warp = {.launch = launch};
    memcpy(warp.bank, launch->block, sizeof launch->block);
    memcpy(warp.bank + 0x28, &(uint32_t){STACK_BYTES}, 4);
    memcpy(warp.bank + BLACKWELL_STACK_TOP, &(uint32_t){STACK_BYTES}, 4);
    memcpy(warp.bank + PARAMETER_BASE, launch->parameters, PARAMETER_BYTES);
    unsigned threads = launch->block[0] * launch->block[1] * launch->block[2];
    size_t last_original = last_own_instruction(launch);
    for (; warp.block < launch->grid[0] * launch->grid[1] * launch->grid[2]; warp.block++) {
        for (warp.first_thread = 0; warp.first_thread < threads; warp.first_thread += LANES) {
            start_warp(&warp, threads);
            if (!run_warp(&warp, last_original, error))
                return false;
        }
    }
    return true;
}
