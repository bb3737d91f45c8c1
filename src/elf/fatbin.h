/* Lists and chooses the GPU code in fat binaries, without unpacking any. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FATBIN_MAGIC "\x50\xed\x55\xba"

struct gpu_target {
    uint32_t sm;
    char variant; /* 'a': only this architecture; 'f': only its family; or 0 */
    bool is_ptx;
    uint32_t ptx_version; /* the lowest seen, 87 for ISA 8.7 */
};

enum {
    MAX_GPU_TARGETS = 64
};

/* Zeroed, it is empty. */
struct gpu_code {
    size_t count;
    struct gpu_target targets[MAX_GPU_TARGETS]; /* machine code first, each kind by architecture */
    uint32_t toolkit;                           /* the newest that left its mark: 12040, or 0 */
};

enum code_fit {
    FIT_NONE,
    FIT_PTX,
    FIT_MACHINE_CODE,
};

/* Adds the containers of a .nv_fatbin section. False at damage, after adding what came before. */
bool fatbin_read(struct gpu_code *code, const uint8_t *bytes, size_t size);

/* The best that the code offers a GPU. With FIT_PTX, a driver must serve `ptx_cuda` (12040). */
enum code_fit fatbin_fit(const struct gpu_code *code, uint32_t sm, uint32_t *ptx_cuda);

enum packing {
    PACKED_NOT,
    PACKED_LZ4,
    PACKED_ZSTD,
};

struct fatbin_part {
    const uint8_t *bytes;
    size_t size, unpacked_size;
    enum packing packing;
    bool is_ptx;
    char variant;
};

/* What the driver takes for a GPU: machine code before PTX, and the newest that suits it. */
bool fatbin_choose(const uint8_t *bytes, size_t size, uint32_t sm, struct fatbin_part *part);

/*
 * The PTX that is, or was compiled to, what the driver takes. That code is for `virtual_sm`. PTX
 * for any other may be another program, since sources test the architecture.
 */
bool fatbin_choose_ptx(const uint8_t *bytes, size_t size, uint32_t sm, uint32_t virtual_sm,
                       struct fatbin_part *part);

/* Of the container that starts here, by its own word. */
size_t fatbin_size(const uint8_t *container);
