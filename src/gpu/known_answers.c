#include "gpu/known_answers.h"

#include "base/vec.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

extern const char self_test_ptx[], self_test_sm80_ptx[];

#define THREADS ((uint64_t)KNOWN_BLOCKS * KNOWN_BLOCK_THREADS)
#define WARPS (THREADS / 32)
enum {
    OUT = 49152 / 4
};

/* Small whole numbers, so that every result is exact in every precision. */
static union known_word initial(uint32_t index) {
    return (union known_word){.real = (float)(index % 13)};
}

static void add_one(union known_word *data, uint32_t i) {
    data[i].real += 1;
}

static void precisions(union known_word *data, uint32_t i) {
    float x = data[i].real, single = ((x * x + x) * x + x) * x + x;
    uint32_t dot = i;
    for (int byte = 0; byte < 4; byte++)
        dot += (data[i].bits >> 8 * byte & 0xff) * (4 - byte);
    data[OUT + 4 * i].real = single;
    data[OUT + 4 * i + 1].real = (single * x + x) * x + x;
    data[OUT + 4 * i + 2].real = x * x + x;
    data[OUT + 4 * i + 3].bits = dot;
}

static void divergent(union known_word *data, uint32_t i) {
    float x = data[i].real;
    if (i < KNOWN_LIMIT)
        data[i].real += (float)(i % 8 + 1) * (x * x + (i % 2 ? x : 0));
}

static void scattered(union known_word *data, uint32_t i) {
    uint32_t sum = initial(16 * i).bits + initial(16 * (i / 8)).bits +
                   (i % 4 ? 0 : initial(16 * i + 8).bits >> 24);
    data[OUT + 1024 + i].bits += sum;
    if (i % 2)
        data[OUT + i].bits = sum;
}

static void conflicting(union known_word *data, uint32_t i) {
    uint32_t thread = i % KNOWN_BLOCK_THREADS, first = i - thread;
    data[OUT + i].bits =
        initial(first + (thread ^ 1)).bits + initial(first).bits + initial(first + 1).bits;
}

static uint32_t generic_load(uint32_t i) {
    uint32_t thread = i % KNOWN_BLOCK_THREADS, mirror = KNOWN_BLOCK_THREADS - 1 - thread;
    return initial(i % 2 ? i - thread + mirror : 1024 + i).bits;
}

static void cooperating(union known_word *data, uint32_t i) {
    uint32_t remainder = ((uint64_t)data[i].bits << 32 | i) % KNOWN_LIMIT;
    data[OUT + i].bits =
        generic_load(i) + 2 * generic_load(i ^ 2) + remainder + (i % 4 ? KNOWN_LIMIT : i);
}

/* A product of ones and twos adds 2K to each accumulator. */
static void tensor_fp16(union known_word *data, uint32_t i) {
    for (uint32_t at = 4 * i; at < 4 * i + 4; at++)
        data[OUT + at].real = data[at].real + 2 * 8;
}

static void tensor_mixed(union known_word *data, uint32_t i) {
    for (uint32_t at = 4 * i; at < 4 * i + 4; at++) {
        data[OUT + at].real = data[at].real + 2 * 16 + 2 * 8;
        data[OUT + at].bits += 2 * 32;
    }
}

// clang-format off
#define BYTES(direction, requested, sector, unique) \
    [METRIC_REQUESTED_##direction] = (requested), [METRIC_SECTOR_##direction] = (sector), \
    [METRIC_UNIQUE_##direction] = (unique)
#define COALESCED(direction, each) BYTES(direction, (each) * THREADS, (each) * THREADS, (each) * THREADS)
#define PRODUCTS(k) (THREADS / 32 * 2 * 16 * 8 * (k))

/* The 500 threads of `divergent` are 62 groups of 8 and 4 more. They fill 62.5 sectors. */
#define ALL_TRIPS (62 * (1 + 2 + 3 + 4 + 5 + 6 + 7 + 8) + 1 + 2 + 3 + 4)
#define ODD_TRIPS (62 * (2 + 4 + 6 + 8) + 2 + 4)

const struct known_answer known_answers[] = {
    {"add_one", self_test_ptx, 50, add_one,
     .counts = {[METRIC_FADD] = THREADS, COALESCED(READ, 4), COALESCED(WRITE, 4),
                [METRIC_GLOBAL_WAVEFRONTS] = 2 * WARPS, [METRIC_L2_READ] = 4 * THREADS}},
    {"precisions", self_test_ptx, 61, precisions,
     .counts = {[METRIC_FADD] = THREADS, [METRIC_FMUL] = THREADS, [METRIC_FFMA] = 2 * THREADS,
                [METRIC_DADD] = THREADS, [METRIC_DMUL] = THREADS, [METRIC_DFMA] = THREADS,
                [METRIC_FP16_FLOPS] = 4 * THREADS, [METRIC_DP4A_OPS] = 8 * THREADS,
                COALESCED(READ, 4), COALESCED(WRITE, 16)}},
    {"divergent", self_test_ptx, 50, divergent,
     .counts = {[METRIC_FFMA] = ALL_TRIPS, [METRIC_FADD] = ODD_TRIPS,
                BYTES(READ, 2000, 2016, 2016), BYTES(WRITE, 2000, 0, 2016)},
     .unchecked = {[METRIC_SECTOR_WRITE] = true}, /* the lanes need not meet again */
     .unguarded_fadd = ALL_TRIPS},
    /* The reads are the strided, the common, the guarded and the atomic one. */
    {"scattered", self_test_ptx, 50, scattered,
     .counts = {BYTES(READ, (4 + 4 + 4) * THREADS + THREADS / 4, (32 + 4 + 8 + 4) * THREADS,
                      (32 + 0 + 8 + 4) * THREADS),
                BYTES(WRITE, (4 + 2) * THREADS, (4 + 4) * THREADS, (4 + 4) * THREADS),
                [METRIC_GLOBAL_WAVEFRONTS] = (16 + 2 + 8 + 1 + 1) * WARPS, [METRIC_ATOMIC_TURNS] = WARPS}},
    /* A store to every other word, a load of two words, and one of four that all lanes share. */
    {"conflicting", self_test_ptx, 50, conflicting,
     .counts = {COALESCED(READ, 4), COALESCED(WRITE, 4),
                [METRIC_SHARED_WAVEFRONTS] = (2 + 2 + 2) * WARPS, [METRIC_SHARED_IDEAL] = (1 + 2 + 2) * WARPS}},
    {"cooperating", self_test_ptx, 50, cooperating,
     .counts = {BYTES(READ, (4 + 2) * THREADS, (4 + 4) * THREADS, (4 + 4) * THREADS),
                COALESCED(WRITE, 4)},
     /* A remainder may be worked out in floating point. */
     .unchecked = {[METRIC_FADD] = true, [METRIC_FMUL] = true, [METRIC_FFMA] = true}},
    {"tensor_fp16", self_test_ptx, 75, tensor_fp16,
     .counts = {[METRIC_TENSOR_FP16_ACC32] = PRODUCTS(8), COALESCED(READ, 16), COALESCED(WRITE, 16)}},
    {"tensor_mixed", self_test_sm80_ptx, 80, tensor_mixed,
     .counts = {[METRIC_TENSOR_BF16] = PRODUCTS(16), [METRIC_TENSOR_TF32] = PRODUCTS(8),
                [METRIC_TENSOR_INT8] = PRODUCTS(32), COALESCED(READ, 16), COALESCED(WRITE, 16)}},
};
const size_t known_answer_count = COUNT_OF(known_answers);
// clang-format on

bool known_answer_applies(const struct known_answer *answer, const struct device *device,
                          const char *only) {
    return 10 * device->major + device->minor >= answer->least_sm &&
           (!only || !strcmp(only, answer->kernel));
}

static void blank_kernel(char *ptx, const char *kernel) {
    char head[64];
    snprintf(head, sizeof head, ".visible .entry %s(", kernel);
    char *start = strstr(ptx, head), *end = start ? strstr(start, "\n}") : NULL;
    if (end)
        memset(start, ' ', end + strlen("\n}") - start);
}

char *known_ptx_for(const struct known_answer *answer, unsigned sm) {
    static const char target[] = ".target sm_";
    char *ptx = strdup(answer->ptx), *digits = ptx ? strstr(ptx, target) : NULL;
    if (!digits || sm >= strtoul(digits += strlen(target), NULL, 10))
        return ptx;
    digits[0] = (char)('0' + sm / 10);
    digits[1] = (char)('0' + sm % 10);
    for (size_t i = 0; i < known_answer_count; i++)
        if (known_answers[i].least_sm > sm)
            blank_kernel(ptx, known_answers[i].kernel);
    return ptx;
}

void known_data_fill(union known_word *data) {
    for (uint32_t i = 0; i < KNOWN_WORDS; i++)
        data[i] = initial(i);
}

bool known_results_hold(const struct known_answer *answer, const union known_word *seen,
                        struct error *error) {
    static union known_word expected[KNOWN_WORDS];
    known_data_fill(expected);
    for (uint32_t i = 0; i < THREADS; i++)
        answer->run_thread(expected, i);
    for (size_t i = 0; i < KNOWN_WORDS; i++)
        if (seen[i].bits != expected[i].bits)
            return FAIL(error, "%s left %#" PRIx32 " in word %zu, where %#" PRIx32 " was expected",
                        answer->kernel, seen[i].bits, i, expected[i].bits);
    return true;
}

/* Compilers use half-precision instructions as moves, so only their FLOPs are known on paper. */
static bool is_checked(const struct known_answer *answer, enum metric_id counter) {
    return !(counter >= METRIC_HADD && counter <= METRIC_HFMA) && counter <= METRIC_UNIQUE_WRITE &&
           !answer->unchecked[counter];
}

bool known_counts_hold(const struct known_answer *answer, const struct counts *seen,
                       struct error *error) {
    for (enum metric_id i = 0; metric_is_stored(i); i++) {
        uint64_t value = seen->value[i];
        bool is_unsure = seen->certainty[i] != VALUE_EXACT;
        bool is_right = value == answer->counts[i] ||
                        (i == METRIC_FADD && value && value == answer->unguarded_fadd);
        if (is_checked(answer, i) && (is_unsure || !is_right))
            return FAIL(error, "%s counted %s%" PRIu64 " for %s, where %" PRIu64 " was expected",
                        answer->kernel, is_unsure ? "at least " : "", value, metric_name(i),
                        answer->counts[i]);
    }
    return true;
}
