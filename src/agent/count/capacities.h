/* What the current context's GPU holds at once, and how much of that a launch can use. */
#pragma once

#include "agent/hooks/hooks.h"

/* 0 where the driver does not say. */
struct capacities {
    unsigned sm_count, warp_slots;
    uint64_t l2_bytes; /* that data of all SMs can count on */
};

struct capacities capacities_of_gpu(void);

/* On one SM. */
unsigned capacity_in_blocks(cu_function function, const struct hook_launch *launch);
/* What the launch's shared memory leaves to it. */
uint64_t capacity_of_l1(cu_function function, const struct hook_launch *launch);
