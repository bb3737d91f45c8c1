#include "analysis/work.h"

#include "analysis/timing.h"
#include "base/device.h"

#include <math.h>
#include <sys/param.h>

/* Of a launch's time, no SM has work for so long. */
static const double LEAST_IDLE_NS = 1500, MOST_IDLE_NS = 5000;
/* Of the clock that is measured after a copy. Tensor cores at full load lower it most. */
static const double LEAST_CLOCK_SHARE = 0.8;
static const double USUAL_STRETCH = 1.5, USUAL_DELAY_NS = 10000;

bool launch_is_varying(const struct report_launch *launch) {
    return launch->counts && is_word(launch->counts_source, "varying");
}

bool launch_outlasts_copy(double launch_ns, double copy_ns) {
    return copy_ns > 0 && launch_ns > USUAL_STRETCH * copy_ns + USUAL_DELAY_NS;
}

void batch_add(struct batch *batch, const struct report_launch *launch) {
    batch->counts = launch->counts;
    batch->launches++;
    batch->timed += launch->time_ns != UNKNOWN;
    batch->varying += launch_is_varying(launch);
    add_known(&batch->time_ns, launch->time_ns);
}

void coverage_add(struct coverage *coverage, const struct batch *batch) {
    if (!batch->counts)
        return;
    bool is_partial = false;
    for (enum metric_id metric = 0; metric_is_stored(metric); metric++)
        is_partial |= metric_table[metric].identifies_work &&
                      batch->counts->certainty[metric] == VALUE_LOWER_BOUND;
    if (is_partial)
        coverage_join(coverage, &(struct coverage){0, 0, batch->launches, batch->time_ns});
    else
        coverage_join(coverage, &(struct coverage){batch->launches, batch->time_ns});
}

void coverage_join(struct coverage *coverage, const struct coverage *other) {
    coverage->whole += other->whole;
    coverage->partial += other->partial;
    add_known(&coverage->whole_ns, other->whole_ns);
    add_known(&coverage->partial_ns, other->partial_ns);
}

static void add_to_sum(struct work_sum *sum, const struct batch *batch, enum certainty certainty,
                       long double value, long double divisor) {
    if (certainty == VALUE_UNKNOWN) {
        sum->absent = true;
        sum->absent_ns += batch->time_ns;
        return;
    }
    sum->present = true;
    sum->partial |= certainty == VALUE_LOWER_BOUND;
    sum->total += value * batch->launches;
    sum->divisor += divisor * batch->launches;
    sum->timed_total += (double)value * batch->timed;
}

static const enum metric_id stretched[] = {METRIC_ACTIVE_CYCLES, METRIC_SM_CYCLES,
                                           METRIC_ELAPSED_CYCLES, METRIC_ELAPSED_NS};

/* Probes lengthen a copy, and warm caches shorten it. The launch's own time bounds its cycles. */
static struct counts fitted_to_time(const struct batch *batch) {
    struct counts counts = *batch->counts;
    double copy_ns = counts.value[METRIC_ELAPSED_NS];
    double own_ns = batch->timed ? (double)batch->time_ns / batch->timed : 0;
    double most_ns = own_ns - MIN(LEAST_IDLE_NS, own_ns / 2);
    double least_ns =
        launch_outlasts_copy(own_ns, copy_ns) ? 0 : (own_ns - MOST_IDLE_NS) * LEAST_CLOCK_SHARE;
    double fitted_ns = MAX(least_ns, MIN(copy_ns, most_ns));
    for (size_t i = 0; own_ns > 0 && copy_ns > 0 && fitted_ns != copy_ns && i < COUNT_OF(stretched);
         i++)
        counts.value[stretched[i]] *= fitted_ns / copy_ns;
    return counts;
}

/* Only the occupancy pass keeps the pace that decides them. Whole warps try. */
static void add_register_tries(struct counts *counts) {
    uint64_t *value = counts->value, tries = value[METRIC_REGISTER_TRIES];
    if (counts->certainty[METRIC_WARP_INSTRUCTIONS] == VALUE_UNKNOWN)
        return;
    value[METRIC_WARP_INSTRUCTIONS] += tries;
    value[METRIC_WORKING_WARPS] += tries;
    value[METRIC_CONTROL_PIPE] += tries;
    value[METRIC_LANE_INSTRUCTIONS] += WARP_LANES * tries;
    value[METRIC_WORKING_LANES] += WARP_LANES * tries;
}

void work_add(struct work *work, const struct batch *batch) {
    struct batch *times = batch->counts ? &work->with_counts : &work->without_counts;
    times->timed += batch->timed;
    add_known(&times->time_ns, batch->time_ns);
    if (!batch->counts) {
        work->uncounted += batch->launches;
        return;
    }
    work->counted += batch->launches;
    work->varying += batch->varying;
    work->timed_ns += batch->time_ns;
    work->gaps |= batch->counts->gaps;
    struct counts counts = fitted_to_time(batch);
    add_register_tries(&counts);
    long double values[METRIC_COUNT] = {0};
    enum certainty certainties[METRIC_COUNT] = {0};
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_definition *definition = &metric_table[metric];
        enum metric_id dividend = definition->dividend, divisor = definition->divisor;
        if (metric_is_total(metric)) {
            certainties[metric] = counts_evaluate(&counts, metric, &values[metric]);
            add_to_sum(&work->of[metric], batch, certainties[metric], values[metric], 0);
        } else if (definition->form == FORM_RATIO) {
            add_to_sum(&work->of[metric], batch, MAX(certainties[dividend], certainties[divisor]),
                       values[dividend], values[divisor]);
        }
    }
}

struct work work_of_batch(const struct batch *batch) {
    struct work work = {0};
    work_add(&work, batch);
    return work;
}

struct work work_of_launch(const struct report_launch *launch) {
    struct batch batch = {0};
    batch_add(&batch, launch);
    return work_of_batch(&batch);
}

struct timed_metrics timed_metrics(void) {
    struct timed_metrics timed = {0};
    bool is_timed[METRIC_COUNT] = {0};
    for (size_t i = 0; i < COUNT_OF(stretched); i++)
        is_timed[stretched[i]] = true;
    /* A sum's terms may stand below it, so each round finds one more level. */
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
            const struct metric_definition *row = &metric_table[metric];
            bool follows =
                row->form == FORM_RATE ||
                (row->form == FORM_RATIO && (is_timed[row->dividend] || is_timed[row->divisor]));
            for (const struct metric_term *term = row->terms; term && term->weight; term++)
                follows |= is_timed[term->metric];
            has_grown |= follows && !is_timed[metric];
            is_timed[metric] |= follows;
        }
    }
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        if (is_timed[metric])
            timed.ids[timed.count++] = metric;
    return timed;
}

void work_retime(struct work *work, const struct report_launch *launch,
                 const struct timed_metrics *timed) {
    work->timed_ns = work->with_counts.time_ns = launch->time_ns;
    struct counts counts = fitted_to_time(&(struct batch){launch->counts, 1, 1, launch->time_ns});
    for (size_t i = 0; i < timed->count; i++) {
        const struct metric_definition *row = &metric_table[timed->ids[i]];
        struct work_sum *sum = &work->of[timed->ids[i]];
        if (!sum->present)
            continue;
        if (row->form == FORM_RATIO) {
            sum->total = work->of[row->dividend].total;
            sum->divisor = work->of[row->divisor].total;
        } else {
            counts_evaluate(&counts, timed->ids[i], &sum->total);
        }
        sum->timed_total = (double)sum->total;
    }
}

bool batch_is_unrepresentative(const struct batch *with, const struct batch *without) {
    return without->time_ns > with->time_ns &&
           (double)without->time_ns * with->timed > 2.0 * with->time_ns * without->timed;
}

bool work_is_unrepresentative(const struct work *work) {
    return batch_is_unrepresentative(&work->with_counts, &work->without_counts);
}

bool work_is_partial(const struct work *work, enum metric_id metric) {
    const struct work_sum *sum = &work->of[metric];
    return metric_is_total(metric) && (sum->partial || (sum->present && sum->absent));
}

bool work_is_lower_bound(const struct work *work, enum metric_id metric) {
    return work_is_partial(work, metric) || (work->of[metric].present && work->uncounted);
}

double work_total(const struct work *work, enum metric_id metric) {
    return work->of[metric].present ? (double)work->of[metric].total : NAN;
}

double work_value(const struct work *work, enum metric_id metric) {
    const struct work_sum *sum = &work->of[metric];
    if (metric_table[metric].form == FORM_RATE)
        return work_rate(work, metric_table[metric].dividend);
    if (sum->partial)
        return NAN;
    if (metric_table[metric].form == FORM_RATIO)
        return sum->divisor > 0 ? (double)sum->total / (double)sum->divisor : NAN;
    return work_total(work, metric);
}

double work_ops_per_byte(const struct work *work, enum metric_id bytes) {
    double rate = work_rate(work, bytes);
    return rate > 0 ? work_rate(work, METRIC_OPS) / rate : NAN;
}
