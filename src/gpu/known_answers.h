/* The self-test's kernels, and what each must compute and count, worked out on paper. */
#pragma once

#include "base/device.h"
#include "base/error.h"
#include "metrics/counts.h"

#include <stddef.h>

/* Each kernel takes (data, LIMIT), and is launched once on fresh data. */
enum {
    KNOWN_BLOCKS = 6,
    KNOWN_BLOCK_THREADS = 96,
    KNOWN_LIMIT = 500,
    KNOWN_WORDS = 1 << 14,
};

union known_word {
    float real;
    uint32_t bits;
};

struct known_answer {
    const char *kernel, *ptx;
    unsigned least_sm;
    /* Does on the host what thread `i` does. */
    void (*run_thread)(union known_word *data, uint32_t i);
    uint64_t counts[STORED_METRIC_COUNT];
    bool unchecked[STORED_METRIC_COUNT]; /* those that depend on the compiler */
    /* Not 0: as right as FADD's count, since a compiler may add in all lanes and then select. */
    uint64_t unguarded_fadd;
};

extern const struct known_answer known_answers[];
extern const size_t known_answer_count;

/* `only` is a kernel's name, or NULL for all. */
bool known_answer_applies(const struct known_answer *answer, const struct device *device,
                          const char *only);

/* The answer's module, with only what a GPU of this architecture can run. To be freed; or NULL. */
char *known_ptx_for(const struct known_answer *answer, unsigned sm);

void known_data_fill(union known_word *data);

/* Each error gives the figure seen and the one expected. */
bool known_results_hold(const struct known_answer *answer, const union known_word *seen,
                        struct error *error);
bool known_counts_hold(const struct known_answer *answer, const struct counts *seen,
                       struct error *error);
