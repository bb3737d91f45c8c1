/* The stored metrics of a launch or of an instruction: what the rewriter, spool and report share.
 */
#pragma once

#include "metrics/table.h"

#include <stdint.h>

/* From the best to the worst. */
enum certainty {
    VALUE_EXACT,
    VALUE_LOWER_BOUND,
    VALUE_UNKNOWN,
};

/* Why some of a launch's figures are unknown or lower bounds. */
enum counts_gap {
    GAP_BULK_COPY = 1 << 0,       /* TMA and bulk copies: their bytes are unknown */
    GAP_TEXTURE = 1 << 1,         /* textures, surfaces and multicast loads are left out */
    GAP_OUTSIDE_ADDRESS = 1 << 2, /* an address lay outside every known allocation */
    GAP_NO_ROOM = 1 << 3,         /* the GPU had no memory left for the sector map */
    GAP_OUTSIDE_CALL = 1 << 4,    /* the kernel called separately compiled code */
    GAP_FROM_PTX = 1 << 5,        /* its PTX was counted, not its machine code */
};

/* Zeroed, every value is exactly 0. It has no padding, so that its bytes can be hashed. */
struct counts {
    uint64_t value[STORED_METRIC_COUNT];
    uint8_t certainty[(STORED_METRIC_COUNT + 7) / 8 * 8]; /* enum certainty */
    uint64_t gaps;                                        /* enum counts_gap */
};

struct counts counts_unknown(void);
/* The metrics of `pass` are exactly 0, and all others are unknown. */
struct counts counts_of_pass(enum metric_pass pass);

/* Copies the metrics of one pass, and adds its gaps. */
void counts_take_pass(struct counts *counts, const struct counts *from, enum metric_pass pass);

/* Makes a value less certain, never more. An unknown value becomes 0. */
void counts_doubt(struct counts *counts, enum metric_id metric, enum certainty certainty);

/* Of a stored metric or a sum. The value is 0 where it is unknown. */
enum certainty counts_evaluate(const struct counts *counts, enum metric_id metric,
                               long double *value);

/* Equal for launches that did the same work, whatever was timed or left to chance. Never 0. */
uint64_t work_hash(const struct counts *counts);
