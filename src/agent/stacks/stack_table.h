/* Numbers the stacks of a process. A stack is a frame on top of another stack, or of 0. */
#pragma once

#include "spool/format.h"

/* Quicker than hash_pair, for keys that never leave the process. */
static inline uint64_t stack_key(uint64_t key, uint64_t word) {
    __uint128_t product = (__uint128_t)(key ^ word ^ 0x2d358dccaa6c78a5u) * 0x9e3779b97f4a7c15u;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* 0 once the table is full. The frame's own `id` and `caller` are ignored. */
uint32_t stack_table_push(uint32_t caller, struct spool_stack frame);

/* Remembers, and returns, the stack that a caller and a cheap key stand for. */
uint32_t stack_table_alias(uint32_t caller, uint64_t key, uint32_t stack);
/* False if that is still to be worked out. */
bool stack_table_find(uint32_t caller, uint64_t key, uint32_t *stack);

/* In a forked child, whose spool knows none of them. */
void stack_table_forget(void);
