/* Where a pass puts its probes in a kernel, and what their slots mean. */
#pragma once

#include "probes/layout.h"
#include "sass/scratch.h"
#include "sass/study.h"

enum {
    ENTRY_SLOT = 0, /* counts the threads that started: the proof that the copy ran */
};

struct probe {
    uint32_t site; /* the instruction that it precedes */
    uint32_t slot; /* the first of those that it adds to */
    uint8_t guard;
    uint8_t kind;    /* the pass's own number; at one site, lower ones run first */
    uint16_t detail; /* the pass's own too */
};

enum term_kind {
    TERM_VALUE,   /* adds the slot's total times `amount` to metric `what` */
    TERM_GAP,     /* if the slot was hit, something of role `what` ran that cannot be counted */
    TERM_PARTIAL, /* if the slot was hit, metric `what` may lack something */
};

struct term {
    enum term_kind kind;
    uint32_t slot, what, amount;
    uint32_t site; /* the instruction that it comes from */
};

struct probe_plan {
    const struct pass *pass;
    const struct sass_study *study;
    VEC(struct probe) probes; /* by site; the entry probe is implied */
    VEC(struct term) terms;   /* by site */
    uint32_t slot_count;
    bool out_of_memory;
};

struct prober;
struct rewriter;

/* One rewritten copy of a kernel, and the metrics that its run gives. */
struct pass {
    enum metric_pass id;
    /* Adds probes, terms and slots in any order. The error says why the kernel is refused. */
    bool (*plan)(struct probe_plan *plan, struct error *error);
    /* Puts the probes into the code: by trampolines_write, by inlay_write or in its own way. */
    bool (*write)(struct rewriter *rewriter, struct error *error);
    /* For those two. `instruction` is the one at the probe's site. */
    void (*emit)(struct prober *prober, const struct probe *probe,
                 const struct sass_instruction *instruction);
    /* Works out the totals of the slots that have no probe. May be NULL. */
    bool (*solve)(const struct probe_plan *plan, uint64_t *totals, struct error *error);
    /*
     * Its copy must run as the original would. So it does not count the threads that start, tries
     * BORROWED_REGISTERS first, and has probes that borrow in either mode.
     */
    bool keeps_pace;
};

/* Clear `plan` afterwards, whatever the result. `study` must outlive it. */
bool probe_plan_make(const struct pass *pass, const struct sass_study *study,
                     struct probe_plan *plan, struct error *error);
void probe_plan_clear(struct probe_plan *plan);

/* For passes. This gives the probe `slots` new slots, and returns the first. */
uint32_t plan_add_probe(struct probe_plan *plan, struct probe probe, unsigned slots);
void plan_add_term(struct probe_plan *plan, struct term term);
/* A term of TERM_VALUE, unless it would add nothing. */
void plan_add_value(struct probe_plan *plan, uint32_t site, uint32_t slot, enum metric_id metric,
                    uint32_t amount);
