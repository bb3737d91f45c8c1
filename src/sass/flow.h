/*
 * Chooses the basic blocks that need a probe, and works out the others' counts from theirs.
 *
 * Where blocks meet, as many threads arrive as leave. With these junctions as the nodes of a graph
 * and the blocks as its edges, the counts on any spanning tree follow from those off it (Knuth and
 * Stevenson, 1973). The tree takes the blocks that probably run most often. Threads come from and
 * go to one junction, OUTSIDE, that need not balance: so do calls, returns and table jumps.
 */
#pragma once

#include "base/vec.h"
#include "sass/program.h"

#define NO_SITE UINT32_MAX

enum block_counting {
    BLOCK_PROBED,
    BLOCK_DERIVED,
    BLOCK_WAITS, /* only polls a barrier, as often as timing has it: left out */
    BLOCK_UNCOUNTED,
};

struct sass_block {
    uint32_t first, end; /* instructions */
    uint32_t site;       /* where a probe could stand, or NO_SITE */
    uint32_t from, to;   /* junctions */
    enum block_counting counting;
};

/* By now the block is the only one at the junction whose count is not known. */
struct derivation {
    uint32_t block, junction;
};

struct sass_flow {
    VEC(struct sass_block) blocks;
    VEC(struct derivation) derivations;
};

/* False if memory runs out. Clear `flow` afterwards, whatever the result. */
bool sass_flow_make(const struct sass_program *program, struct sass_flow *flow);
void sass_flow_clear(struct sass_flow *flow);

/* It is the loop in which `setmaxnreg` spins until other warps give up their registers. */
bool sass_block_asks_for_registers(const struct sass_program *program,
                                   const struct sass_block *block);

/* The block that holds an instruction. */
size_t sass_block_at(const struct sass_flow *flow, size_t index);

/* Fills in the derived blocks of `threads`, which has a count for each block. */
bool sass_flow_solve(const struct sass_flow *flow, uint64_t *threads, struct error *error);
