#include "analysis/power.h"

#include "analysis/timing.h"

#include <math.h>
#include <sys/param.h>

/* A reading of power or of the clock speaks for this long at most. */
#define LONGEST_GAP_NS INT64_C(1000000000)
#define LEAST_COVERED_SHARE 0.9
/* Of the SM's cycles. */
#define NOTABLE_LOSS 0.02

static double joules_between(const struct report_power *from, const struct report_power *to) {
    int64_t gap_ns = to->start_ns - from->start_ns;
    if (from->energy_mj != UNKNOWN && to->energy_mj >= from->energy_mj)
        return (to->energy_mj - from->energy_mj) / 1e3;
    double watts = (as_real(from->power_mw) + as_real(to->power_mw)) / 2e3;
    return gap_ns <= LONGEST_GAP_NS ? watts * gap_ns / 1e9 : NAN;
}

static void mark_energy(const struct report_power *samples, struct energy_mark *marks,
                        size_t count) {
    for (size_t i = 1; i < count; i++) {
        double joules = joules_between(&samples[i - 1], &samples[i]);
        marks[i] = marks[i - 1];
        if (isnan(joules))
            marks[i].unknown_ns += samples[i].start_ns - samples[i - 1].start_ns;
        else
            marks[i].joules += joules;
    }
}

/* `at_ns` lies among the samples, of which there are at least two. */
static struct energy_mark mark_at(const struct gpu_power *gpu, int64_t at_ns) {
    size_t low = 0, high = gpu->count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (gpu->samples[middle].start_ns <= at_ns)
            low = middle;
        else
            high = middle;
    }
    const struct energy_mark *from = &gpu->marks[low], *to = &gpu->marks[high];
    int64_t gap_ns = gpu->samples[high].start_ns - gpu->samples[low].start_ns;
    double part = gap_ns ? (double)(at_ns - gpu->samples[low].start_ns) / gap_ns : 0;
    return (struct energy_mark){from->joules + part * (to->joules - from->joules),
                                from->unknown_ns + part * (to->unknown_ns - from->unknown_ns)};
}

double power_joules(const struct gpu_power *gpu, int64_t start_ns, int64_t end_ns) {
    if (gpu->count < 2 || !is_plausible_time(start_ns) || !is_plausible_time(end_ns))
        return NAN;
    int64_t from_ns = MAX(start_ns, gpu->samples[0].start_ns);
    int64_t to_ns = MIN(end_ns, gpu->samples[gpu->count - 1].start_ns);
    if (to_ns <= from_ns)
        return start_ns == end_ns ? 0 : NAN;
    struct energy_mark from = mark_at(gpu, from_ns), to = mark_at(gpu, to_ns);
    double covered =
        (double)(to_ns - from_ns - (to.unknown_ns - from.unknown_ns)) / (double)(end_ns - start_ns);
    return covered >= LEAST_COVERED_SHARE ? (to.joules - from.joules) / covered : NAN;
}

static void sum_energy(struct gpu_power *gpu, const struct gpu_activity *work) {
    gpu->joules = gpu->measured_ns = gpu->mean_watts = gpu->work_joules = NAN;
    gpu->peak_watts = gpu->limit_watts = NAN;
    for (size_t i = 0; i < gpu->count; i++) {
        gpu->peak_watts = fmax(gpu->peak_watts, as_real(gpu->samples[i].power_mw) / 1e3);
        gpu->limit_watts = fmax(gpu->limit_watts, as_real(gpu->samples[i].limit_mw) / 1e3);
    }
    if (!gpu->count)
        return;
    const struct energy_mark *last = &gpu->marks[gpu->count - 1];
    int64_t measured_ns =
        gpu->samples[gpu->count - 1].start_ns - gpu->samples[0].start_ns - last->unknown_ns;
    if (measured_ns < POWER_SHORTEST_NS)
        return;
    gpu->joules = last->joules;
    gpu->measured_ns = measured_ns;
    gpu->mean_watts = gpu->joules / gpu->measured_ns * 1e9;
    if (work->span_ns >= POWER_SHORTEST_NS)
        gpu->work_joules = power_joules(gpu, work->start_ns, work->start_ns + work->span_ns);
}

/* The part of the work's span that a sample speaks for: the time since the one before. */
static int64_t weight_of(const struct report_power *sample, const struct gpu_activity *work) {
    int64_t since_ns = MAX(sample[-1].start_ns, sample->start_ns - LONGEST_GAP_NS);
    bool is_in_work = sample->start_ns <= work->start_ns + work->span_ns;
    return is_in_work ? MAX(0, sample->start_ns - MAX(since_ns, work->start_ns)) : 0;
}

/* A GPU that was throttled throughout has shown no such clock, and the driver's figure serves. */
static double top_clock(const struct gpu_power *gpu, double throttled_khz) {
    double seen_khz = NAN, stated_khz = NAN;
    for (size_t i = 0; i < gpu->count; i++) {
        const struct report_power *sample = &gpu->samples[i];
        stated_khz = as_real(sample->device->sm_clock_khz);
        if (!sample->throttles)
            seen_khz = fmax(seen_khz, as_real(sample->sm_clock_khz));
    }
    return seen_khz >= throttled_khz ? seen_khz : stated_khz;
}

static struct throttling sum_throttling(const struct gpu_power *gpu,
                                        const struct gpu_activity *work) {
    double known_ns = 0, throttled_ns = 0, cycles = 0, cause_ns[THROTTLE_COUNT] = {0};
    for (size_t i = 1; i < gpu->count; i++) {
        const struct report_power *sample = &gpu->samples[i];
        int64_t weight_ns = sample->throttles == UNKNOWN ? 0 : weight_of(sample, work);
        known_ns += weight_ns;
        if (!weight_ns || !sample->throttles)
            continue;
        throttled_ns += weight_ns;
        cycles += weight_ns * as_real(sample->sm_clock_khz);
        for (enum throttle cause = 0; cause < THROTTLE_COUNT; cause++)
            cause_ns[cause] += sample->throttles >> cause & 1 ? weight_ns : 0;
    }
    struct throttling result = {.share = known_ns ? throttled_ns / known_ns : NAN,
                                .sm_clock_khz = throttled_ns ? cycles / throttled_ns : NAN};
    result.top_khz = throttled_ns ? top_clock(gpu, result.sm_clock_khz) : NAN;
    for (enum throttle cause = 0; cause < THROTTLE_COUNT; cause++) {
        result.shares[cause] = known_ns ? cause_ns[cause] / known_ns : NAN;
        if (cause_ns[cause] > cause_ns[result.main_cause])
            result.main_cause = cause;
    }
    result.has_slowed = result.share * (1 - result.sm_clock_khz / result.top_khz) >= NOTABLE_LOSS;
    return result;
}

bool power_load(struct power *power, const struct activity *activity, struct error *error) {
    const struct report *report = activity->report;
    if (!report_read_power(report, &power->samples, error))
        return false;
    power->gpus = calloc(report->devices.count + 1, sizeof *power->gpus);
    power->marks = calloc(power->samples.count + 1, sizeof *power->marks);
    if (!power->gpus || !power->marks)
        return FAIL_NO_MEMORY(error);
    for (size_t first = 0, end = 0; first < power->samples.count; first = end) {
        const struct report_power *samples = &power->samples.items[first];
        while (end < power->samples.count && power->samples.items[end].device == samples->device)
            end++;
        mark_energy(samples, &power->marks[first], end - first);
        power->gpus[samples->device - report->devices.items] =
            (struct gpu_power){samples, &power->marks[first], end - first};
    }
    for (size_t i = 0; i < report->devices.count; i++) {
        sum_energy(&power->gpus[i], &activity->gpus[i]);
        power->gpus[i].throttling = sum_throttling(&power->gpus[i], &activity->gpus[i]);
    }
    return true;
}

void power_free(struct power *power) {
    free(power->gpus);
    free(power->marks);
    VEC_FREE(&power->samples);
}
