#include "elf/image.h"

#include "elf/cubin.h"
#include "elf/fatbin.h"

#include <elf.h>
#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zstd.h>

/* How the runtime points to the fat binary of a source file. */
struct wrapper {
    uint32_t magic, version;
    const uint8_t *container;
    const uint8_t *const *parts; /* from version 2 */
};
#define WRAPPER_MAGIC "\xb1\x43\x62\x46"

static size_t size_of_elf(const uint8_t *image) {
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    size_t size = MAX(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                      header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, image + header.e_shoff + i * sizeof section, sizeof section);
        if (cubin_section_has_bytes(&section))
            size = MAX(size, section.sh_offset + section.sh_size);
    }
    return size;
}

static bool has_magic(const uint8_t *image, const char *magic) {
    return !strncmp((const char *)image, magic, strlen(magic));
}

const uint8_t *image_extent(const void *image, size_t *size) {
    const uint8_t *start = image;
    if (has_magic(start, WRAPPER_MAGIC))
        start = ((const struct wrapper *)image)->container;
    if (has_magic(start, FATBIN_MAGIC))
        *size = fatbin_size(start);
    else
        *size = has_magic(start, ELFMAG) ? size_of_elf(start) : strlen((const char *)start);
    return start;
}

const uint8_t *const *image_linked_parts(const void *image) {
    const struct wrapper *wrapper = image;
    return has_magic(image, WRAPPER_MAGIC) && wrapper->version == 2 ? wrapper->parts : NULL;
}

static bool expand(const struct fatbin_part *part, uint8_t *to, size_t size) {
    if (part->packing == PACKED_ZSTD)
        return ZSTD_decompress(to, size, part->bytes, part->size) == size;
    if (part->packing == PACKED_LZ4)
        return LZ4_decompress_safe((const char *)part->bytes, (char *)to, (int)part->size,
                                   (int)size) == (int)size;
    memcpy(to, part->bytes, size);
    return true;
}

static bool unpack(const struct fatbin_part *part, struct unpacked_code *code,
                   struct error *error) {
    if (MAX(part->size, part->unpacked_size) > MAX_UNPACKED_BYTES)
        return FAIL(error, "its code is larger than %d MiB", MAX_UNPACKED_BYTES >> 20);
    uint8_t *unpacked = malloc(part->unpacked_size + 1);
    if (!unpacked)
        return FAIL_NO_MEMORY(error);
    if (!expand(part, unpacked, part->unpacked_size)) {
        free(unpacked);
        return FAIL(error, "its packed code is damaged");
    }
    unpacked[part->unpacked_size] = '\0';
    *code = (struct unpacked_code){unpacked, part->unpacked_size, part->is_ptx};
    return true;
}

static bool is_kind(const uint8_t *bytes, size_t size, const char *magic) {
    return size >= SELFMAG && has_magic(bytes, magic);
}

bool image_unpack(const uint8_t *bytes, size_t size, uint32_t sm, struct unpacked_code *code,
                  struct error *error) {
    struct fatbin_part part = {bytes, size, size, .is_ptx = !is_kind(bytes, size, ELFMAG)};
    *code = (struct unpacked_code){0};
    if (is_kind(bytes, size, FATBIN_MAGIC) && !fatbin_choose(bytes, size, sm, &part))
        return FAIL(error, "its fat binary is damaged, or has no code for sm_%u", sm);
    return unpack(&part, code, error);
}

bool image_unpack_ptx(const uint8_t *bytes, size_t size, uint32_t sm, uint32_t virtual_sm,
                      struct unpacked_code *code, struct error *error) {
    struct fatbin_part part = {bytes, size, size, .is_ptx = true};
    *code = (struct unpacked_code){0};
    if (is_kind(bytes, size, ELFMAG) || (is_kind(bytes, size, FATBIN_MAGIC) &&
                                         !fatbin_choose_ptx(bytes, size, sm, virtual_sm, &part)))
        return FAIL(error, "its binary carries no PTX for compute_%u", virtual_sm);
    return unpack(&part, code, error);
}
