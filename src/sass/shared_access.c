#include "sass/shared_access.h"

#include "sass/tables.h"

#define FIELD_OFFSET BITS(40, 63)
#define FIELD_SCALE BITS(78, 79)
#define FIELD_ATOMIC_OPERATION BITS(87, 90)

enum {
    MATRIX_ROW_BYTES = 16,
    COUNTS_LANES = 11, /* ATOMS.POPC.INC */
};

struct shared_access sass_shared_access_of(const struct sass_instruction *instruction) {
    static const uint8_t scales[] = {1, 4, 8, 16};
    struct sass_word word = instruction->word;
    unsigned operation = field_get(word, FIELD_OPERATION), bytes = instruction->work[0].amount;
    struct shared_access access = {
        .base = field_get(word, FIELD_RA),
        .scale = scales[field_get(word, FIELD_SCALE)],
        .offset = field_get_signed(word, FIELD_OFFSET),
        .bytes = bytes,
        .lanes = WARP_LANES,
        .is_plain_load = operation == LDS,
        .stores = operation != LDS && operation != LDSM,
    };
    switch (operation) {
    case LDS:
    case STS:
        return access;
    case ATOMS:
    case ATOMS_CAS:
        access.takes_turns = field_get(word, FIELD_ATOMIC_OPERATION) != COUNTS_LANES;
        return access;
    case LDSM:
    case STSM:
        access.scale = 1;
        access.lanes = WARP_LANES * bytes / MATRIX_ROW_BYTES;
        access.bytes = MATRIX_ROW_BYTES;
        return access;
    case LDGSTS:
        access.base = field_get(word, FIELD_RD);
        access.scale = 1;
        access.offset = 0;
        return access;
    default:
        return (struct shared_access){0};
    }
}
