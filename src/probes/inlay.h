/*
 * The other way to put probes into a kernel: a clone with the probes in line, so that they can
 * stand before any instruction and cost no branch. Each old instruction becomes a branch to its
 * place in the clone, so jump tables and return addresses stay right.
 */
#pragma once

#include "probes/rewriter.h"

struct inlay {
    /* Comes before the first instruction, where no register holds anything yet. */
    void (*start)(struct inlay *inlay, struct prober *prober);
    /* Emits the probes of `site`, of which there may be none, and inlay_instruction among them. */
    bool (*visit)(struct inlay *inlay, size_t site, const struct probe *probes, size_t count,
                  struct error *error);
    struct rewriter *rewriter;
    bool keeps_old_code;
};

bool inlay_run(struct inlay *inlay, struct error *error);
/* Whether nothing needs the old code to lead into the clone. Relocations must be asked apart. */
bool inlay_can_keep_old_code(const struct sass_program *program);
/* For `start`, where that is so: threads without the predicate run the old code instead. */
void inlay_leave_unless(struct inlay *inlay, uint8_t stays);

void inlay_instruction(struct inlay *inlay, size_t site);
/* Waits for what the instruction waits for, so that probes may read its operands. */
void inlay_await_operands(struct inlay *inlay, size_t site);

/* For a pass whose `emit` makes its probes. */
bool inlay_write(struct rewriter *rewriter, struct error *error);
