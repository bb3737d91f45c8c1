/* One 128-bit instruction, and the fields that lie alike on every architecture from sm_75. */
#pragma once

#include "base/device.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    SASS_WORD_BYTES = 16,
    RZ = 255, /* the register that reads as zero */
    STACK_POINTER = 1,
    ALWAYS = 7,  /* as a guard: PT */
    NEGATED = 8, /* added to a guard */
    NEVER = 15,  /* !PT */
    NO_SCOREBOARD = 7,
    SCOREBOARD_COUNT = 6,
    ALL_SCOREBOARDS = 0x3f,
};

struct sass_word {
    uint64_t low, high;
};

/* A run of bits. With width 0 it is absent and reads as 0. */
struct field {
    uint8_t first, width;
};

#define BITS(first, last) ((struct field){(first), (last) - (first) + 1})
#define BIT(number) BITS(number, number)

#define FIELD_OPERATION BITS(0, 8)
#define FIELD_FORM BITS(9, 11)
#define FIELD_MATRIX_A_IN_REGISTERS BIT(10) /* of a wgmma */
#define FIELD_GUARD BITS(12, 15)            /* a predicate, and 8 to negate it */
#define FIELD_RD BITS(16, 23)
#define FIELD_RA BITS(24, 31)
#define FIELD_RB BITS(32, 39)
#define FIELD_IMMEDIATE BITS(32, 63)
#define FIELD_RC BITS(64, 71)
#define FIELD_SPECIAL_REGISTER BITS(72, 79)
#define FIELD_MEMORY_ORDER BITS(77, 80)
#define FIELD_PREDICATE_OUT BITS(81, 83)
#define FIELD_SECOND_PREDICATE_OUT BITS(84, 86)
#define FIELD_PREDICATE_IN BITS(87, 90)
#define FIELD_HAS_UNIFORM BIT(91)
#define FIELD_SCHEDULING BITS(105, 127) /* all of the following */
#define FIELD_STALL BITS(105, 108)
#define FIELD_NO_YIELD BIT(109)
#define FIELD_WRITE_SCOREBOARD BITS(110, 112)
#define FIELD_READ_SCOREBOARD BITS(113, 115)
#define FIELD_WAIT_MASK BITS(116, 121)
#define FIELD_REUSE BITS(122, 125)

__extension__ typedef unsigned __int128 sass_bits;

static inline uint64_t field_get(struct sass_word word, struct field field) {
    sass_bits bits = (sass_bits)word.high << 64 | word.low;
    return bits >> field.first & (((sass_bits)1 << field.width) - 1);
}

static inline int64_t field_get_signed(struct sass_word word, struct field field) {
    uint64_t sign = field.width ? UINT64_C(1) << (field.width - 1) : 0;
    return (int64_t)((field_get(word, field) ^ sign) - sign);
}

static inline void field_set(struct sass_word *word, struct field field, uint64_t value) {
    sass_bits mask = (((sass_bits)1 << field.width) - 1) << field.first;
    sass_bits bits = (sass_bits)word->high << 64 | word->low;
    bits = (bits & ~mask) | ((sass_bits)value << field.first & mask);
    *word = (struct sass_word){(uint64_t)bits, (uint64_t)(bits >> 64)};
}
