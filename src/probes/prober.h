/*
 * What the probes of every pass are made of. They write only their scratch registers and
 * predicates, and never branch or wait for another thread, so any subset of a warp may run them.
 */
#pragma once

#include "probes/layout.h"
#include "sass/emit.h"
#include "sass/scratch.h"

/* For the probes of one trampoline. */
struct prober {
    struct emitter *out;
    const struct probe_memory *memory;
    struct slot_rows rows;
    struct scratch scratch;
    /* After an addition, the next for the same lanes can use its address and its elected lane. */
    struct {
        bool is_usable;
        uint8_t guard;
        uint32_t slot;
    } last;
};

#define FORMS (&prober->out->arch->forms)

void emit_test(struct prober *prober, uint8_t predicate, uint8_t also, uint8_t number,
               enum test test, uint32_t value);

/* Pair b = base + index * size. Wide multiplies do the 64-bit sums without a carry. */
void emit_element(struct prober *prober, uint64_t base, uint8_t index, uint32_t size);

/* Pair b = the slot in the row of the SM whose number is in a + 1. */
void emit_row(struct prober *prober, uint32_t slot);

/* Once the elected lane is known and pair b points to a slot: adds the count in a. */
void emit_addition(struct prober *prober, int32_t slots_further);

/*
 * Adds the bits of the mask in a to the slot. `lower` has the lanes below each one whose guard
 * holds, so that the lowest can act for all. SPECIAL_SM must be on its way to a + 1.
 */
void emit_first_addition(struct prober *prober, uint8_t guard, uint8_t lower, uint32_t slot);

/* After that: adds 1 to a slot further on, unless no guard held. */
void emit_increment(struct prober *prober, int32_t slots_further);

/* Adds the number of threads whose guard holds to the slot. Keeps the register `lanes`. */
void emit_count(struct prober *prober, uint8_t guard, uint32_t slot);
