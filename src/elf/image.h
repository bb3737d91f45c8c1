/* What a program hands the driver to load: a cubin, PTX text or a fat binary. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    MAX_UNPACKED_BYTES = 1 << 30
};

/* Finds where an image starts and ends. It trusts the image, so the driver must have accepted it.
 */
const uint8_t *image_extent(const void *image, size_t *size);

/* The fat binaries of the files that it was linked from, up to a NULL; or NULL. It trusts likewise.
 */
const uint8_t *const *image_linked_parts(const void *image);

struct unpacked_code {
    uint8_t *bytes; /* to be freed; a NUL follows them */
    size_t size;
    bool is_ptx;
};

/* The code that a GPU of architecture `sm` takes from an image. This trusts nothing. */
bool image_unpack(const uint8_t *bytes, size_t size, uint32_t sm, struct unpacked_code *code,
                  struct error *error);

/* The PTX behind that code, which was compiled for `virtual_sm`. */
bool image_unpack_ptx(const uint8_t *bytes, size_t size, uint32_t sm, uint32_t virtual_sm,
                      struct unpacked_code *code, struct error *error);
