#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    UTF8_MOST_BYTES = 4
};

/* Returns how many bytes it wrote. Not wcrtomb, which depends on the program's locale. */
static inline size_t utf8_encode(uint32_t code, char *bytes) {
    code = code > 0x10ffff ? '?' : code;
    int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    size_t at = 0;
    bytes[at++] = (char)(tail ? (0xf80 >> tail & 0xf0) | code >> 6 * tail : code);
    while (tail--)
        bytes[at++] = (char)(0x80 | (code >> 6 * tail & 0x3f));
    return at;
}
