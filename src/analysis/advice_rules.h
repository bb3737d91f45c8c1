/* The rules about kernels. docs/reports.md states each for users. */
#pragma once

#include "analysis/advice_evidence.h"
#include "analysis/profile.h"

enum advice_rule {
    ADVICE_UNCOALESCED,
    ADVICE_SMALL_GRID,
    ADVICE_SPILLS,
    ADVICE_FP64,
    ADVICE_NO_TENSOR_CORES,
    ADVICE_BANK_CONFLICTS,
    ADVICE_DIVERGENCE,
    ADVICE_ATOMIC_COLLISIONS,
    ADVICE_ATOMIC_CONTENTION,
    ADVICE_LOW_OCCUPANCY,
    ADVICE_MEMORY_LATENCY,
    ADVICE_DEPENDENCY,
    ADVICE_BARRIER,
    ADVICE_TAIL,
    ADVICE_SHORT_BLOCKS,
    ADVICE_REREADS,
    ADVICE_SHARED_TRAFFIC,
    ADVICE_INSTRUCTIONS,
    ADVICE_SPECIAL_FUNCTIONS,
    ADVICE_KERNEL_RULES, /* how many rules are about a kernel; the rest are about a GPU */
    ADVICE_LAUNCH_BOUND = ADVICE_KERNEL_RULES,
    ADVICE_PAGEABLE,
    ADVICE_DATA_LOADER, /* from here on, they are about a line of the program */
    ADVICE_HOST_WORK,
    ADVICE_SYNCHRONISATION,
    ADVICE_BLOCKING_COPY,
    ADVICE_ALLOCATION,
    ADVICE_COMPILATION,
    ADVICE_OTHER_RANK,
    ADVICE_LAYOUT_COPY,
    ADVICE_ATTENTION,
    ADVICE_ELEMENTWISE_CHAIN,
    ADVICE_RULE_COUNT
};

/* The share of their time that following the rule might save: 0 where it does not hold. */
double advice_gain(enum advice_rule rule, const struct evidence *evidence);

/* The limiter that a rule answers, in launches that have `own`. */
enum limiter advice_limiter(enum advice_rule rule, enum limiter own);

/* Fills in what follows from the variant. The device, traits and alone_share must be set. */
void advice_weigh(struct evidence *evidence, const struct variant *variant);

/* False when memory runs out. */
bool advice_traits(const struct kernel_row *row, struct kernel_traits *traits);

/* The unit that does most of a matrix product's work, and the tensor cores that could. */
enum roof_kind advice_scalar_unit(const struct work *work);
enum roof_kind advice_tensor_unit(const struct report_device *device, enum roof_kind scalar);
