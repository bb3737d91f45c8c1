#include "elf/fatbin.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_ONE_ARCHITECTURE = 0x100000,
    FLAG_ONE_FAMILY = 0x200000,
    ABI_WITH_VERSION_IN_HEADER = 7,
    SMALL_CUBIN_BYTES = 16 << 10,
};

struct container {
    char magic[4];
    uint16_t version, header_size;
    uint64_t size;
};

struct entry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t packed_size, unused_20;
    uint16_t minor, major;
    uint32_t sm;
    uint64_t unused_32, flags, unused_48, unpacked_size;
};

typedef void entry_visitor(void *context, const struct entry *entry, const uint8_t *payload);

static uint32_t cuda_version_of_ptx(uint32_t ptx_version) {
    /* ISA 7.x is CUDA 11.x and so on, but for 8.5, which CUDA 12.6 kept, and what follows it. */
    uint32_t major = ptx_version / 10 + 4, minor = ptx_version % 10;
    return major * 1000 + 10 * (major == 12 && minor > 5 ? minor + 1 : minor);
}

static int compare_targets(const void *first, const void *second) {
    const struct gpu_target *a = first, *b = second;
    if (a->is_ptx != b->is_ptx)
        return a->is_ptx - b->is_ptx;
    return a->sm != b->sm ? (a->sm > b->sm) - (a->sm < b->sm) : a->variant - b->variant;
}

static void add_target(struct gpu_code *code, struct gpu_target target) {
    struct gpu_target *known =
        bsearch(&target, code->targets, code->count, sizeof target, compare_targets);
    if (known && target.ptx_version < known->ptx_version)
        known->ptx_version = target.ptx_version;
    if (known || code->count == MAX_GPU_TARGETS)
        return;
    code->targets[code->count++] = target;
    qsort(code->targets, code->count, sizeof target, compare_targets);
}

static uint32_t toolkit_of_cubin(const uint8_t *cubin, size_t size) {
    static const char mark[] = "Cuda compilation tools, release ";
    Elf64_Ehdr header;
    if (size < sizeof header)
        return 0;
    memcpy(&header, cubin, sizeof header);
    if (header.e_ident[EI_ABIVERSION] == ABI_WITH_VERSION_IN_HEADER && header.e_version >= 100 &&
        header.e_version < 130)
        return header.e_version / 10 * 1000 + header.e_version % 10 * 10;
    const uint8_t *found = memmem(cubin, size, mark, strlen(mark));
    char text[8] = "";
    unsigned major, minor;
    if (!found || (size_t)(cubin + size - found) < strlen(mark) + sizeof text)
        return 0;
    memcpy(text, found + strlen(mark), sizeof text - 1);
    return sscanf(text, "%2u.%1u", &major, &minor) == 2 ? major * 1000 + minor * 10 : 0;
}

static struct gpu_target target_of(const struct entry *entry) {
    struct gpu_target target = {.sm = entry->sm, .is_ptx = entry->kind == KIND_PTX};
    target.variant = entry->flags & FLAG_ONE_ARCHITECTURE ? 'a'
                     : entry->flags & FLAG_ONE_FAMILY     ? 'f'
                                                          : 0;
    return target;
}

static void add_entry(void *context, const struct entry *entry, const uint8_t *payload) {
    struct gpu_code *code = context;
    struct gpu_target target = target_of(entry);
    bool is_small_cubin = entry->kind == KIND_CUBIN && !(entry->flags & (FLAG_LZ4 | FLAG_ZSTD)) &&
                          entry->payload_size <= SMALL_CUBIN_BYTES;
    uint32_t toolkit = is_small_cubin ? toolkit_of_cubin(payload, entry->payload_size) : 0;
    if (target.is_ptx) {
        target.ptx_version = 10 * entry->major + entry->minor;
        toolkit = cuda_version_of_ptx(target.ptx_version);
    }
    if (toolkit > code->toolkit)
        code->toolkit = toolkit;
    /* The link step adds a cubin without code, for whatever architecture it was told. */
    if (is_small_cubin && !memmem(payload, entry->payload_size, ".text.", strlen(".text.")))
        return;
    if (target.is_ptx || entry->kind == KIND_CUBIN)
        add_target(code, target);
}

static bool visit_entries(const uint8_t *bytes, size_t size, entry_visitor *visit, void *context) {
    for (struct entry entry; size >= sizeof entry;) {
        memcpy(&entry, bytes, sizeof entry);
        if (entry.header_size < sizeof entry || entry.header_size > size ||
            entry.payload_size > size - entry.header_size)
            return false;
        visit(context, &entry, bytes + entry.header_size);
        bytes += entry.header_size + entry.payload_size;
        size -= entry.header_size + entry.payload_size;
    }
    return size == 0;
}

static bool visit_containers(const uint8_t *bytes, size_t size, entry_visitor *visit,
                             void *context) {
    const uint8_t *end = bytes + size;
    while (bytes < end) {
        struct container container;
        size_t left = end - bytes;
        if (!*bytes) { /* the linker's padding */
            bytes++;
            continue;
        }
        if (left < sizeof container)
            return false;
        memcpy(&container, bytes, sizeof container);
        if (memcmp(container.magic, FATBIN_MAGIC, sizeof container.magic) != 0 ||
            container.header_size < sizeof container || container.header_size > left ||
            container.size > left - container.header_size ||
            !visit_entries(bytes + container.header_size, container.size, visit, context))
            return false;
        bytes += container.header_size + container.size;
    }
    return true;
}

bool fatbin_read(struct gpu_code *code, const uint8_t *bytes, size_t size) {
    return visit_containers(bytes, size, add_entry, code);
}

size_t fatbin_size(const uint8_t *container) {
    struct container header;
    memcpy(&header, container, sizeof header);
    return header.header_size + header.size;
}

static bool suits(const struct gpu_target *target, uint32_t sm) {
    if (target->variant == 'a')
        return target->sm == sm;
    bool crosses_majors = target->is_ptx && !target->variant;
    return target->sm <= sm && (crosses_majors || target->sm / 10 == sm / 10);
}

enum code_fit fatbin_fit(const struct gpu_code *code, uint32_t sm, uint32_t *ptx_cuda) {
    *ptx_cuda = 0;
    for (const struct gpu_target *target = code->targets; target < code->targets + code->count;
         target++) {
        if (!suits(target, sm))
            continue;
        if (!target->is_ptx)
            return FIT_MACHINE_CODE;
        /* The driver takes the PTX for the highest architecture, which comes last. */
        *ptx_cuda = cuda_version_of_ptx(target->ptx_version);
    }
    return *ptx_cuda ? FIT_PTX : FIT_NONE;
}

struct choice {
    uint32_t sm;
    uint64_t rank; /* 0 until something suits */
    struct fatbin_part *part;
    const struct gpu_target *only; /* or NULL */
};

static void consider(void *context, const struct entry *entry, const uint8_t *payload) {
    struct choice *choice = context;
    struct gpu_target target = target_of(entry);
    uint64_t narrowness = target.variant == 'a' ? 3 : target.variant ? 2 : 1;
    uint64_t rank = (uint64_t)!target.is_ptx << 40 | (uint64_t)target.sm << 2 | narrowness;
    enum packing packing = entry->flags & FLAG_ZSTD  ? PACKED_ZSTD
                           : entry->flags & FLAG_LZ4 ? PACKED_LZ4
                                                     : PACKED_NOT;
    if ((!target.is_ptx && entry->kind != KIND_CUBIN) || !suits(&target, choice->sm) ||
        (choice->only && compare_targets(&target, choice->only)) || rank <= choice->rank ||
        (packing && entry->packed_size > entry->payload_size))
        return;
    choice->rank = rank;
    *choice->part = (struct fatbin_part){payload,
                                         packing ? entry->packed_size : entry->payload_size,
                                         packing ? entry->unpacked_size : entry->payload_size,
                                         packing,
                                         target.is_ptx,
                                         target.variant};
}

bool fatbin_choose(const uint8_t *bytes, size_t size, uint32_t sm, struct fatbin_part *part) {
    struct choice choice = {sm, .part = part};
    return visit_containers(bytes, size, consider, &choice) && choice.rank;
}

bool fatbin_choose_ptx(const uint8_t *bytes, size_t size, uint32_t sm, uint32_t virtual_sm,
                       struct fatbin_part *part) {
    if (!fatbin_choose(bytes, size, sm, part))
        return false;
    struct gpu_target source = {virtual_sm, part->variant, .is_ptx = true};
    struct choice choice = {sm, .part = part, .only = &source};
    return part->is_ptx || (visit_containers(bytes, size, consider, &choice) && choice.rank);
}
