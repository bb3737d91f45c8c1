/* The interpreter's state, shared by its scheduler (interpreter.c) and its instructions. */
#pragma once

#include "support/assembler.h"
#include "support/interpreter.h"

enum {
    LANES = 32,
    STACK_BYTES = 64,
    URZ = 63,
    PREDICATES = RZ + 1, /* they follow the registers, in arrays of both */
    OPERANDS = PREDICATES + ALWAYS,
};
#define EXITED SIZE_MAX

struct lane {
    size_t next;
    size_t rank; /* `next`, or in a trampoline the branch that led there */
    uint32_t values[OPERANDS];
    uint8_t stack[STACK_BYTES];
};

/* What the hardware tracks for a whole warp. */
struct timing {
    uint64_t cycle, set_at[SCOREBOARD_COUNT], ready_at[OPERANDS];
    uint8_t being_written[OPERANDS], being_read[OPERANDS]; /* masks of scoreboards */
};

/* The effects of an instruction apply once all its lanes have run. */
struct effects {
    bool reads[OPERANDS], writes[OPERANDS];
    uint64_t sectors[LANES];
    unsigned sector_count;
};

struct warp {
    const struct interpreted_launch *launch;
    uint8_t bank[BLACKWELL_STACK_TOP + 4];
    unsigned block, first_thread;
    struct lane lanes[LANES], *lane;
    uint32_t uniforms[URZ + 1]; /* the uniform predicates stay false */
    struct timing timing;
    uint64_t started, waited; /* cycles: the clock has these too */
    uint64_t loads_arrive[SCOREBOARD_COUNT];
    struct sass_word word;
    uint32_t executing;      /* lanes */
    uint32_t offered[LANES]; /* to the other lanes, before any of them writes */
    struct effects effects;
    const char *fault;
};

/* These act for `warp->lane`, and check the scheduling. */
uint32_t get(struct warp *warp, unsigned operand);
void set(struct warp *warp, unsigned operand, uint32_t value);
bool holds(struct warp *warp, unsigned condition);

void observe(const struct warp *warp, enum metric_id counter, uint64_t amount);

/* instructions.c */
bool is_uniform(struct sass_word word);
int64_t jump_of(struct sass_word word); /* in instructions; 0 unless it is a branch */
void offer(struct warp *warp);
void execute(struct warp *warp);
