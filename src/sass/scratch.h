/* Finds the registers, predicates and scoreboard that a trampoline works with. */
#pragma once

#include "sass/program.h"

enum register_mode {
    SPARE_REGISTERS,    /* above the kernel's own: quick, but fewer blocks may fit on an SM */
    BORROWED_REGISTERS, /* the kernel's own, saved below its stack pointer */
};

enum {
    SCRATCH_PAIRS = 3,
};

struct scratch {
    uint8_t a, b;         /* the even register of each pair */
    uint8_t lanes, saved; /* single registers, and a pair when borrowed */
    uint8_t test, guard;  /* predicates; the same unless an access needs a guard made for it */
    uint8_t borrowed_predicates; /* a mask of those that the kernel uses too, kept in `saved` */
    uint8_t predicate_waits;     /* the scoreboards on which they may be awaited */
    uint8_t scoreboard;
};

struct predicate_use {
    bool is_written, is_barred;
    uint8_t waits;
};

struct scratch_plan {
    enum register_mode mode;
    unsigned registers; /* what the copy must declare */
    struct scratch spare;
    struct predicate_use predicates[ALWAYS];
    uint8_t *scoreboard_at; /* for each instruction */
    /* Stands in for the stack pointer, unless it is URZ. */
    uint8_t stack_uniform;
    /* For borrowing: the pairs that may not be touched anywhere, and before each instruction. */
    sass_bits barred, *barred_at;
};

/* Clear `plan` afterwards, whatever the result. */
bool scratch_plan_make(const struct sass_program *program, enum register_mode mode,
                       struct scratch_plan *plan, struct error *error);
void scratch_plan_clear(struct scratch_plan *plan);

/* Uniform registers that the kernel never writes, so diverged threads may share them. */
bool scratch_find_uniforms(const struct sass_program *program, uint8_t *found, unsigned wanted);

/* Takes one more register than the `registers` that a copy declares. */
bool scratch_add_register(const struct sass_program *program, unsigned *registers, uint8_t *added,
                          struct error *error);

bool scratch_choose(const struct scratch_plan *plan, const struct sass_program *program,
                    size_t site, struct scratch *scratch, struct error *error);
