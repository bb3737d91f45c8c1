#include "fakes/driver/driver.h"

#include "count/pieces.h"
#include "probes/layout.h"
#include "support/interpreter.h"

#include <string.h>

enum {
    SM_MEGAHERTZ = 1500,
    NS_PER_BLOCK_ITERATION = 2000,
};

static uint64_t argument(const struct work *work, size_t index) {
    struct parameter parameter = work->launch.function->native->parameters[index];
    uint64_t value = 0;
    memcpy(&value, work->launch.parameters + parameter.offset, parameter.size);
    return value;
}

static void *device_memory(uint64_t address, size_t bytes) {
    if (!memory_is_mapped(address, bytes))
        misuse("a kernel of cuprobe's reaches outside its memory");
    return (void *)(uintptr_t)address;
}

/* For what the real kernel reaches with accesses of `width` bytes. */
static void *aligned_memory(uint64_t address, size_t bytes, size_t width) {
    if (address % width)
        misuse("a kernel of cuprobe's has a misaligned address");
    return device_memory(address, bytes);
}

static void watch(struct work *work) {
    uint64_t *readings = device_memory(argument(work, 0), 3 * sizeof *readings);
    work->time_ns = argument(work, 1);
    readings[0] = work->time_ns * SM_MEGAHERTZ / 1000;
    readings[1] = work->time_ns;
    readings[2] = fake_setting("FAKE_CUDA_BUSY", 0) ? work->time_ns / 2 : 0;
}

static void greet(struct work *work) {
    uint32_t *answer = device_memory(argument(work, 0), sizeof *answer);
    *answer = argument(work, 1);
    work->time_ns = 1000;
}

static void roof(struct work *work) {
    work->time_ns = argument(work, 5) * work->launch.config.grid[0] * NS_PER_BLOCK_ITERATION *
                    memory_slowness();
}

static void find_windows(struct work *work) {
    uint64_t *windows = aligned_memory(argument(work, 0), 2 * sizeof *windows, 16);
    windows[0] = INTERPRETER_SHARED_WINDOW;
    windows[1] = INTERPRETER_LOCAL_WINDOW;
}

static void time_clock(struct work *work) {
    uint64_t *span = device_memory(argument(work, 0), 2 * sizeof *span);
    span[0] = SM_MEGAHERTZ;
    span[1] = 1000;
}

static void sweep_marks(struct work *work) {
    static const uint8_t unmarked[PAGE_MARKS];
    uint64_t *totals = device_memory(argument(work, 1), 2 * sizeof *totals);
    for (uint64_t half = 0; half < work->launch.config.grid[0]; half++) {
        uint8_t *marks = aligned_memory(argument(work, 0) + half * PAGE_MARKS, PAGE_MARKS, 16);
        if (!memcmp(marks, unmarked, PAGE_MARKS))
            continue;
        for (size_t i = 0; i < PAGE_MARKS; i++)
            totals[half % 2] += marks[i];
        memset(marks, 0, PAGE_MARKS);
    }
}

static void sum_rows(struct work *work) {
    size_t slots = argument(work, 3), bytes = slots * sizeof(uint64_t);
    uint64_t *totals = device_memory(argument(work, 1), bytes);
    for (uint64_t row = 0; row < work->launch.config.grid[1]; row++) {
        uint64_t *values = device_memory(argument(work, 0) + row * argument(work, 2), bytes);
        for (size_t slot = 0; slot < slots; slot++)
            totals[slot] += values[slot];
        memset(values, 0, bytes);
    }
}

static void mark_sector(const uint64_t *root, uint64_t address, unsigned directions) {
    const struct directory_entry *entries = device_memory(root[address >> 32], 1);
    uint8_t *mark = device_memory(entries[(uint32_t)address >> GRANULE_SHIFT].page +
                                      (address >> SECTOR_SHIFT) % PAGE_MARKS,
                                  1);
    mark[0] |= directions & 1;
    mark[PAGE_MARKS] |= directions >> 1;
}

/* Tests move so little that every line is sampled. */
static void log_sector(struct touch_log *log, uint64_t address, unsigned directions) {
    log->touches[log->count++] =
        (struct touch){directions, TOUCH_BY_TRANSFER, address >> SECTOR_SHIFT};
}

/* Only plain bulk copies: every tensor map is strange here. */
static void mark_transfers(struct work *work) {
    const struct bulk_log *log = device_memory(argument(work, 0), sizeof *log);
    uint64_t *lost = device_memory(argument(work, 3), sizeof *lost);
    uint32_t count = log->count < log->capacity ? log->count : log->capacity;
    *lost = log->count - count;
    for (uint32_t i = 0; i < count; i++) {
        const struct bulk_record *record =
            device_memory(log->records + i * sizeof *record, sizeof *record);
        uint64_t *slots = device_memory(argument(work, 2) + record->slot * sizeof *slots,
                                        BULK_SLOT_COUNT * sizeof *slots);
        uint64_t start = record->operands[0] | (uint64_t)record->operands[1] << 32,
                 end = record->rank ? 0 : start + 16 * (uint64_t)record->operands[2];
        slots[BULK_STRANGE] |= record->rank;
        slots[BULK_BYTES] += record->rank ? 0 : end - start;
        for (uint64_t at = start - start % SECTOR_BYTES; at < end;
             at += SECTOR_BYTES, slots[BULK_SECTORS]++)
            if (argument(work, 4))
                log_sector(device_memory(argument(work, 4), 1), at, record->directions);
            else
                mark_sector(device_memory(argument(work, 1), 1), at, record->directions);
    }
}

static void do_nothing(struct work *work) {
    (void)work;
}

static void raise_flag(struct work *work) {
    *(uint8_t *)device_memory(argument(work, 0), 1) = 1;
}

static struct piece *piece_at(const struct work *work, size_t index) {
    return device_memory(argument(work, 0) + index * sizeof(struct piece), sizeof(struct piece));
}

static void gather_writes(struct work *work) {
    uint64_t *total = device_memory(argument(work, 1), sizeof *total);
    for (size_t i = 0; i < work->launch.config.grid[0]; i++) {
        struct piece *piece = piece_at(work, i);
        const uint8_t *marks = aligned_memory(piece->marks, PAGE_MARKS, 16);
        uint8_t *bits = device_memory(piece->bits, PIECE_BITS_BYTES);
        for (size_t sector = piece->begin / SECTOR_BYTES; sector * SECTOR_BYTES < piece->end;
             sector++) {
            bits[sector / 8] |= marks[sector] << sector % 8;
            piece->is_dirty |= marks[sector];
            *total += marks[sector] && sector >= piece->first_own_sector;
        }
    }
}

static void restore_writes(struct work *work) {
    uint64_t unasked, *digest = argument(work, 1) ? device_memory(argument(work, 1), 8) : &unasked;
    unasked = 0;
    for (size_t i = 0; i < work->launch.config.grid[0]; i++) {
        const struct piece *piece = piece_at(work, i);
        const uint8_t *bits = aligned_memory(piece->bits, PIECE_BITS_BYTES, 4);
        if (piece->saved % 16)
            misuse("a saved piece is not aligned like its original");
        for (size_t at = piece->begin; piece->is_dirty && at < piece->end; at++) {
            if (!(bits[at / SECTOR_BYTES / 8] >> at / SECTOR_BYTES % 8 & 1))
                continue;
            uint8_t *byte = device_memory(piece->granule + at, 1);
            *digest += *byte * (piece->granule + at);
            *byte = *(const uint8_t *)device_memory(piece->saved + at, 1);
        }
    }
}

static void evict(struct work *work) {
    device_memory(argument(work, 0),
                  (size_t)32 * work->launch.config.grid[0] * work->launch.config.block[0]);
}

static const struct native natives[] = {
    {"cuprobe_do_nothing", 0, {{0}}, do_nothing},
    {"cuprobe_raise_flag", 1, {{0, 8}}, raise_flag},
    {"cuprobe_gather_writes", 2, {{0, 8}, {8, 8}}, gather_writes},
    {"cuprobe_restore_writes", 2, {{0, 8}, {8, 8}}, restore_writes},
    {"cuprobe_evict", 1, {{0, 8}}, evict},
    {"watch", 2, {{0, 8}, {8, 8}}, watch},
    {"greet", 2, {{0, 8}, {8, 4}}, greet},
    {"roof", 6, {{0, 8}, {8, 8}, {16, 8}, {24, 8}, {32, 4}, {36, 4}}, roof},
    {"cuprobe_find_windows", 1, {{0, 8}}, find_windows},
    {"cuprobe_sweep_marks", 2, {{0, 8}, {8, 8}}, sweep_marks},
    {"cuprobe_sum_rows", 4, {{0, 8}, {8, 8}, {16, 4}, {20, 4}}, sum_rows},
    {"cuprobe_time_clock", 1, {{0, 8}}, time_clock},
    {"cuprobe_mark_transfers", 5, {{0, 8}, {8, 8}, {16, 8}, {24, 8}, {32, 8}}, mark_transfers},
};

const struct native *native_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(natives); i++)
        if (!strcmp(natives[i].name, name))
            return &natives[i];
    return NULL;
}
