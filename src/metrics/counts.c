#include "metrics/counts.h"

#include "base/hash.h"

#include <string.h>

struct counts counts_unknown(void) {
    struct counts counts = {0};
    memset(counts.certainty, VALUE_UNKNOWN, STORED_METRIC_COUNT);
    return counts;
}

struct counts counts_of_pass(enum metric_pass pass) {
    struct counts counts = counts_unknown();
    for (enum metric_id metric = 0; metric_is_stored(metric); metric++)
        if (metric_table[metric].pass == pass)
            counts.certainty[metric] = VALUE_EXACT;
    return counts;
}

void counts_take_pass(struct counts *counts, const struct counts *from, enum metric_pass pass) {
    counts->gaps |= from->gaps;
    for (enum metric_id metric = 0; metric_is_stored(metric); metric++) {
        if (metric_table[metric].pass != pass)
            continue;
        counts->value[metric] = from->value[metric];
        counts->certainty[metric] = from->certainty[metric];
    }
}

void counts_doubt(struct counts *counts, enum metric_id metric, enum certainty certainty) {
    if (certainty > counts->certainty[metric])
        counts->certainty[metric] = certainty;
    if (certainty == VALUE_UNKNOWN)
        counts->value[metric] = 0;
}

// NOLINTNEXTLINE(misc-no-recursion): no formula leads back to itself
enum certainty counts_evaluate(const struct counts *counts, enum metric_id metric,
                               long double *value) {
    enum certainty worst = VALUE_EXACT;
    long double sum = 0;
    if (metric_is_stored(metric)) {
        worst = counts->certainty[metric];
        sum = counts->value[metric];
    }
    for (const struct metric_term *term = metric_table[metric].terms; term && term->weight;
         term++) {
        long double part;
        enum certainty certainty = counts_evaluate(counts, term->metric, &part);
        sum += part * term->weight;
        if (term->weight > 0 && certainty > worst)
            worst = certainty;
    }
    *value = worst < VALUE_UNKNOWN && sum > 0 ? sum : 0;
    return worst;
}

uint64_t work_hash(const struct counts *counts) {
    struct counts steady = {.gaps = counts->gaps};
    for (enum metric_id metric = 0; metric_is_stored(metric); metric++) {
        if (!metric_table[metric].identifies_work)
            continue;
        steady.value[metric] = counts->value[metric];
        steady.certainty[metric] = counts->certainty[metric];
    }
    return hash_bytes(&steady, sizeof steady, 0) | 1;
}
