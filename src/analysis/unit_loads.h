/* How busy each unit of the GPU was during some launches, and how much of that was waste. */
#pragma once

#include "analysis/work.h"

enum gpu_unit {
    UNIT_DRAM,
    UNIT_L2,
    UNIT_L1,     /* all passes through the array that L1 and shared memory share */
    UNIT_SHARED, /* shared memory's part of those */
    UNIT_ISSUE,
    UNIT_FP32,
    UNIT_FP64,
    UNIT_FP16,
    UNIT_INT,
    UNIT_SFU,
    UNIT_TENSOR,
    UNIT_COUNT
};

/* Shares of the whole GPU over the launches' whole time, so that they compare; NaN if unknown. */
struct loads {
    double busy[UNIT_COUNT];
    double l2_requests;    /* L2's load, if a request takes as long as a whole line */
    double atomic_turns;   /* of the time: atomics taking turns at the lines that were written */
    double serial_atomics; /* the same, were they all on one line */
    double sm_hz;          /* the cycles of all SMs in a second */
    enum gpu_unit busiest; /* UNIT_COUNT if none is known to have worked */
};

/* Without the passes that know better, it falls back on the roofs. `device` may be NULL. */
struct loads loads_of(const struct work *work, const struct report_device *device);

enum waste {
    WASTE_UNCOALESCED,
    WASTE_BANK_CONFLICTS,
    WASTE_DIVERGENCE,
    WASTE_SPILLS,
    WASTE_COUNT
};

/* The share of a unit's work that is this waste; 0 if that is unknown. */
double loads_wasted(const struct work *work, enum waste waste, enum gpu_unit unit);

/* The mean lanes of a memory access, if guards or branches leave most of them out; else NaN. */
double loads_sparse_lanes(const struct work *work);

/* The share of instructions that are scalar floating-point arithmetic; or NaN. */
double loads_arithmetic_share(const struct work *work);

/* Atomics take most of shared memory's passes. */
bool loads_are_shared_atomics(const struct work *work);

/* The mean lanes of an atomic that have one address, or in shared memory one bank; or NaN. */
double loads_colliding_lanes(const struct work *work, bool is_shared);
