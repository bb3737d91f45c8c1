/* Reads memory that another thread may be changing or freeing, with no risk of a fault. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PEEK_BLOCK_BYTES = 512, /* divides a page, so a block is readable whole or not at all */
    PEEK_BLOCKS = 16,
};

/* Remembers what it has read, so it serves for one moment. Begin with peek_reset. */
struct peek {
    bool failed;
    uintptr_t starts[PEEK_BLOCKS];
    uint8_t blocks[PEEK_BLOCKS][PEEK_BLOCK_BYTES];
};

void peek_reset(struct peek *peek);
/* Gives zeros, and sets `failed`, for what cannot be read. */
void peek_bytes(struct peek *peek, void *to, uintptr_t from, size_t size);
