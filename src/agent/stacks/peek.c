#include "agent/stacks/peek.h"

#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

void peek_reset(struct peek *peek) {
    peek->failed = false;
    memset(peek->starts, 0, sizeof peek->starts);
}

static const uint8_t *block_at(struct peek *peek, uintptr_t start) {
    size_t slot = start / PEEK_BLOCK_BYTES % PEEK_BLOCKS;
    if (!peek->failed && start && peek->starts[slot] != start) {
        struct iovec to = {peek->blocks[slot], PEEK_BLOCK_BYTES};
        struct iovec from = {(void *)start, PEEK_BLOCK_BYTES};
        peek->failed = process_vm_readv(getpid(), &to, 1, &from, 1, 0) != PEEK_BLOCK_BYTES;
        peek->starts[slot] = start;
    }
    peek->failed |= !start;
    return peek->failed ? NULL : peek->blocks[slot];
}

void peek_bytes(struct peek *peek, void *to, uintptr_t from, size_t size) {
    for (uint8_t *next = to; size;) {
        size_t offset = from % PEEK_BLOCK_BYTES, part = MIN(size, PEEK_BLOCK_BYTES - offset);
        const uint8_t *block = block_at(peek, from - offset);
        if (block)
            memcpy(next, block + offset, part);
        else
            memset(next, 0, part);
        next += part;
        from += part;
        size -= part;
    }
}
