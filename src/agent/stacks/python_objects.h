/*
 * Reads Python's objects without the GIL, and touches none. With `peek` NULL they must be held by
 * the calling thread's own frames.
 */
#pragma once

#include "agent/stacks/interpreter.h"
#include "agent/stacks/peek.h"

#include <string.h>

static inline uint64_t python_read(struct peek *peek, uintptr_t address, size_t size) {
    uint64_t value = 0;
    if (peek) {
        uint64_t copy = 0;
        peek_bytes(peek, &copy, address, size);
        return copy;
    }
    memcpy(&value, (const void *)address, size);
    return value;
}

static inline uintptr_t python_word(struct peek *peek, uintptr_t address) {
    return python_read(peek, address, sizeof(uintptr_t));
}

/* As UTF-8, cut to fit. Empty for a kind of string that the compiler never makes. */
void python_text(struct peek *peek, uintptr_t string, char *text, size_t size);
void python_class_name(struct peek *peek, uintptr_t object, char *text, size_t size);

/* `position` is in bytes of bytecode. 0 where that has no line. */
uint32_t python_line(struct peek *peek, uintptr_t code, int64_t position);
