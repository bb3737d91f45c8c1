/*
 * The GPU memory that probes work on.
 *
 * A slot is a 64-bit counter. SMs add to rows of slots of their own, since additions to one
 * address take turns, and a kernel sums the rows afterwards.
 *
 * The sector map has a mark for every 32-byte sector of every live allocation. An address finds
 * its mark as through a page table: bits 32-48 pick a directory from the root, bits 21-31 an entry,
 * and bits 5-20 a byte in the entry's page. Every entry is valid, so a probe needs no branch:
 * unknown addresses share one page.
 *
 * A bulk copy or TMA transfer touches too many sectors for the one thread that starts it, so its
 * probe only describes it in a log. kernels/bulk.ptx marks and counts the log afterwards.
 */
#pragma once

#include "sass/decode.h"

enum {
    MAX_SLOTS = 1 << 17,
    MAX_SLOT_ROWS = 128,
    SLOT_ROWS_BYTES = 4 << 20,
    CACHE_LINE_BYTES = 128,

    SECTOR_SHIFT = 5,
    SECTOR_BYTES = 1 << SECTOR_SHIFT,
    GRANULE_SHIFT = 21,
    ROOT_ENTRIES = 1 << 17,
    DIRECTORY_ENTRIES = 1 << (32 - GRANULE_SHIFT),
    PAGE_MARKS = 1 << (GRANULE_SHIFT - SECTOR_SHIFT),
    PAGE_BYTES = 2 * PAGE_MARKS, /* marks of reads, then of writes; a mark is 1 */

    TENSOR_MAP_BYTES = 64, /* the half of a CUtensorMap that describes the tensor */
};

struct slot_rows {
    uint32_t count, bytes; /* a power of two; of one row */
};

static inline struct slot_rows slot_rows_for(uint32_t slot_count) {
    uint32_t lines = slot_count * sizeof(uint64_t) / CACHE_LINE_BYTES + 1;
    struct slot_rows rows = {MAX_SLOT_ROWS, lines * CACHE_LINE_BYTES};
    while (rows.count * rows.bytes > SLOT_ROWS_BYTES)
        rows.count /= 2;
    return rows;
}

enum memory_space {
    SPACE_SHARED,
    SPACE_GLOBAL,
    SPACE_LOCAL,
    SPACE_COUNT,
};

struct directory_entry {
    uint64_t page;
    uint64_t space;
};

/* A logged transfer has three slots in a row. */
enum bulk_slot {
    BULK_BYTES,
    BULK_SECTORS,
    BULK_STRANGE, /* transfers whose tensor map made no sense */
    BULK_SLOT_COUNT,
};

struct bulk_record {
    uint8_t map[TENSOR_MAP_BYTES]; /* copied, since a kernel may change it and parameters vanish */
    uint32_t slot;
    uint8_t directions, rank, is_im2col, is_unicast_read;
    /* Coordinates, and last the im2col offsets. With rank 0: the address, and the bytes / 16. */
    uint32_t operands[MAX_TENSOR_RANK + 1];
};

struct bulk_log {
    uint64_t records;
    uint32_t capacity;
    /* Apart, so that the additions leave the above in L1. It may pass the capacity. */
    _Alignas(CACHE_LINE_BYTES) uint32_t count;
};

/* The occupancy pass has these slots for each seat: a place for one warp on one SM. */
enum seat_slot {
    SEAT_LAST_EXIT,
    SEAT_FIRST_ENTRY, /* inverted, so that the largest wins here too */
    SEAT_WARP_CYCLES,
    SEAT_TRIES, /* instructions of tries for registers */
    SEAT_SLOT_COUNT = SECTOR_BYTES / sizeof(uint64_t),
};

enum {
    MAX_SMS = 256,
    MAX_SEATS = 64, /* of an SM */
    LINE_SHIFT = 7,
    MAX_TOUCHES = 1 << 19,
    /* As a `size`. The first two are loads that leave just after another for the same place. */
    TOUCH_FOLLOWS_IN_PAIR = 5, /* of sectors */
    TOUCH_FOLLOWS_IN_SECTOR,
    TOUCH_BY_TRANSFER,
};
#define LINE_HASH_FACTOR 0x9e3779b1u /* the golden ratio, which spreads neighbours evenly */

enum touch_kind {
    TOUCH_LOAD,
    TOUCH_LOAD_PAST_L1,
    TOUCH_STORE,
    TOUCH_ATOMIC,
};

/* One request's use of one sector. A transfer has its place in time in `sm` and `lanes`. */
__extension__ struct touch {
    uint64_t kind : 2, size : 3; /* the logarithm of each lane's bytes */
    uint64_t sector : 44, sm : 8, lanes : 7;
};

/* The cache pass logs the lines whose hash is below their SM's limit. Transfers take the last. */
struct touch_log {
    uint32_t limits[MAX_SMS];
    _Alignas(CACHE_LINE_BYTES) uint32_t count; /* it may pass MAX_TOUCHES */
    _Alignas(CACHE_LINE_BYTES) struct touch touches[MAX_TOUCHES];
};

/* Of the clock pass. */
struct clock_pace {
    uint32_t period;     /* cycles between a warp's samples: a power of two */
    uint32_t scout_bits; /* one block in 2^scout_bits is sampled, and the rest run untouched code */
};

/* GPU addresses, but for the last. */
struct probe_memory {
    uint64_t slots, root, log, touches;
    struct clock_pace pace;
};
