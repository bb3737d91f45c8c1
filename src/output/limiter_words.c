#include "output/limiter_words.h"

#include "analysis/occupancy.h"
#include "text/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define PERCENT(share) units_percent(share).text
#define BYTES(amount) units_scaled((amount), "B").text

const char *limiter_title(enum limiter limiter) {
    static const char *const titles[LIMITER_COUNT] = {
        [LIMITER_UNKNOWN] = "-",
        [LIMITER_DRAM] = "DRAM",
        [LIMITER_L2] = "L2",
        [LIMITER_L1] = "L1",
        [LIMITER_SHARED] = "shared memory",
        [LIMITER_ISSUE] = "issue slots",
        [LIMITER_FP32] = "fp32 pipe",
        [LIMITER_FP64] = "fp64 pipe",
        [LIMITER_FP16] = "fp16 pipe",
        [LIMITER_INT] = "integer pipe",
        [LIMITER_SFU] = "SFU pipe",
        [LIMITER_TENSOR] = "tensor cores",
        [LIMITER_UNCOALESCED] = "uncoalesced",
        [LIMITER_BANK_CONFLICTS] = "bank conflicts",
        [LIMITER_DIVERGENCE] = "divergence",
        [LIMITER_SPILLS] = "spills",
        [LIMITER_MEMORY_LATENCY] = "memory latency",
        [LIMITER_DEPENDENCY] = "dependency",
        [LIMITER_BARRIER] = "barrier",
        [LIMITER_ATOMICS] = "atomics",
        [LIMITER_TAIL] = "tail",
        [LIMITER_SMALL_GRID] = "small grid",
        [LIMITER_LAUNCH_RATE] = "launch rate",
    };
    return titles[limiter];
}

const char *unit_title(enum gpu_unit unit) {
    return unit == UNIT_COUNT ? "-" : limiter_title(limiter_of_unit(unit));
}

const char *wait_title(enum wait_cause cause) {
    static const char *const titles[WAIT_COUNT] = {"global memory", "shared memory", "barriers",
                                                   "earlier results", "a turn or a queue"};
    return titles[cause];
}

struct sentences sentences_format(const char *pattern, ...) {
    struct sentences sentences;
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(sentences.text, sizeof sentences.text, pattern, arguments);
    va_end(arguments);
    return sentences;
}

/* Launches of one variant, and the work of one of them. */
struct subject {
    const struct variant *variant;
    const struct report_device *device;
    struct work work;
    struct bottleneck bottleneck;
};

static double value(const struct subject *subject, enum metric_id metric) {
    return work_value(&subject->work, metric);
}

static double busy(const struct subject *subject, enum gpu_unit unit) {
    return unit == UNIT_COUNT ? NAN : subject->bottleneck.loads.busy[unit];
}

static double blocks_of(const struct subject *subject) {
    return subject->variant->shape ? shape_volume(subject->variant->shape->grid) : NAN;
}

static struct units blocks_in_words(const struct subject *subject) {
    double blocks = blocks_of(subject);
    return isnan(blocks) ? units_format("blocks")
                         : units_plural(as_whole(blocks), "block", "blocks");
}

static struct sentences unit_load(const struct subject *subject) {
    enum gpu_unit unit = subject->bottleneck.unit;
    if (unit == UNIT_L1 && subject->bottleneck.limiter == LIMITER_SHARED)
        return sentences_format(
            "Shuffles, which pass through shared memory, load it to %s of the limit.",
            PERCENT(busy(subject, unit)));
    if (unit == UNIT_L2 && busy(subject, UNIT_DRAM) > 1)
        return sentences_format("The data comes at %s of DRAM's rate, so L2 still holds it.",
                                PERCENT(busy(subject, UNIT_DRAM)));
    return sentences_format("The load on %s is %s of the limit.", unit_title(unit),
                            PERCENT(busy(subject, unit)));
}

static struct sentences uncoalesced(const struct subject *subject) {
    static const struct {
        const char *accesses;
        enum metric_id coalescing, sectors;
    } ways[] = {{"Reads", METRIC_READ_COALESCING, METRIC_SECTOR_READ},
                {"Writes", METRIC_WRITE_COALESCING, METRIC_SECTOR_WRITE},
                {"Reads and writes", METRIC_COALESCING, METRIC_SECTOR_BYTES}};
    bool reads = value(subject, METRIC_READ_COALESCING) < 0.8;
    bool writes = value(subject, METRIC_WRITE_COALESCING) < 0.8;
    double lines = value(subject, METRIC_GLOBAL_WAVEFRONTS) /
                   (value(subject, METRIC_GLOBAL_LOADS) + value(subject, METRIC_GLOBAL_STORES) +
                    value(subject, METRIC_ATOMIC_REQUESTS));
    if (!reads && !writes && lines > 1)
        return sentences_format("A warp's access touches %s cache lines, and uses little of each.",
                                units_ratio(lines).text);
    size_t access = reads == writes ? 2 : writes;
    double coalescing = value(subject, ways[access].coalescing);
    double sectors = value(subject, ways[access].sectors);
    return sentences_format("%s use %s of the sectors that they touch: %s of %s in a launch.",
                            ways[access].accesses, PERCENT(coalescing), BYTES(sectors * coalescing),
                            BYTES(sectors));
}

static struct sentences bank_conflicts(const struct subject *subject) {
    return sentences_format(
        "Conflicts take %s of shared memory's passes, and it is busy for %s of the time.",
        PERCENT(loads_wasted(&subject->work, WASTE_BANK_CONFLICTS, UNIT_SHARED)),
        PERCENT(busy(subject, UNIT_SHARED)));
}

static struct sentences divergence(const struct subject *subject) {
    double sparse = loads_sparse_lanes(&subject->work);
    double lanes =
        fmin(value(subject, METRIC_ACTIVE_LANES), value(subject, METRIC_WORKING_LANE_MEAN));
    return sentences_format("%s has %.1f of its 32 lanes at work, and issue slots are %s full.",
                            sparse < lanes ? "A memory access" : "An instruction",
                            fmin(sparse, lanes), PERCENT(busy(subject, UNIT_ISSUE)));
}

static struct sentences spills(const struct subject *subject) {
    const struct report_shape *shape = subject->variant->shape;
    struct units registers = {""};
    if (shape && shape->registers != UNKNOWN)
        registers =
            units_format(", with %s registers a thread", units_count(shape->registers).text);
    return sentences_format(
        "A launch moves %s of local memory and %s of global memory%s.",
        BYTES(value(subject, METRIC_LOCAL_READ) + value(subject, METRIC_LOCAL_WRITE)),
        BYTES(value(subject, METRIC_SECTOR_BYTES)), registers.text);
}

static struct sentences waiting(const struct subject *subject, enum wait_cause cause) {
    const struct work *work = &subject->work;
    if (cause == WAIT_DEPENDENCY &&
        wait_share(work, ROLE_CONSUMER, WAIT_SHARED) > wait_share(work, ROLE_CONSUMER, cause))
        cause = WAIT_SHARED;
    enum gpu_unit unit = subject->bottleneck.loads.busiest;
    if (isnan(wait_share(work, ROLE_CONSUMER, cause)))
        return sentences_format("No unit is over %s busy. Waits were not measured, but the usual "
                                "latency of %s would fill most of the warps' time.",
                                PERCENT(fmax(busy(subject, unit), 0.01)),
                                cause == WAIT_MEMORY ? "its loads" : "its instructions");
    return sentences_format("%s wait for %s for %s of their time, and no unit is over %s busy.",
                            value(subject, METRIC_PRODUCER_CYCLES) > 0 ? "Consumer warps" : "Warps",
                            wait_title(cause), PERCENT(wait_share(work, ROLE_CONSUMER, cause)),
                            PERCENT(fmax(busy(subject, unit), 0.01)));
}

static struct sentences atomics(const struct subject *subject) {
    if (subject->bottleneck.unit == UNIT_SHARED)
        return sentences_format(
            "Atomics take %s of shared memory's passes, and it is busy for %s of the time.",
            PERCENT(value(subject, METRIC_SHARED_ATOMIC_WAVEFRONTS) /
                    value(subject, METRIC_SHARED_WAVEFRONTS)),
            PERCENT(busy(subject, UNIT_SHARED)));
    double turns = value(subject, METRIC_ATOMIC_TURNS);
    double requests = value(subject, METRIC_ATOMIC_REQUESTS);
    struct units collisions = {""};
    if (turns >= 1.5 * requests)
        collisions = units_format("; %.0f lanes share an address", turns / requests);
    return sentences_format("Atomics take %s turns in a launch that writes %s%s.",
                            units_count(as_whole(turns)).text,
                            BYTES(value(subject, METRIC_UNIQUE_WRITE)), collisions.text);
}

static struct sentences tail(const struct subject *subject) {
    double waves = occupancy_of(subject->variant->shape, subject->device).waves;
    return sentences_format("The mean SM has work for %s of the launch, whose %s make %s waves.",
                            PERCENT(value(subject, METRIC_SM_BALANCE)),
                            blocks_in_words(subject).text, units_ratio(waves).text);
}

static struct sentences small_grid(const struct subject *subject) {
    const struct variant *variant = subject->variant;
    return sentences_format(
        "A launch has %s of %s for %s SMs, and takes %s.", blocks_in_words(subject).text,
        units_plural(as_whole(shape_volume(variant->shape->block)), "thread", "threads").text,
        units_count(subject->device->sm_count).text, units_time(variant_launch_ns(variant)).text);
}

static struct sentences launch_rate(const struct subject *subject) {
    double launch_ns = variant_launch_ns(subject->variant);
    if (launch_ns < 2 * SHORTEST_LAUNCH_NS)
        return sentences_format("A launch takes %s, which is mostly its start and end.",
                                units_time(launch_ns).text);
    return sentences_format(
        "Its %s end as fast as the GPU can start them, so only %s of the warp slots are filled.",
        blocks_in_words(subject).text, PERCENT(value(subject, METRIC_ACHIEVED_OCCUPANCY)));
}

struct sentences limiter_evidence(enum limiter limiter, const struct variant *variant,
                                  const struct report_device *device) {
    static struct sentences (*const writers[LIMITER_COUNT])(const struct subject *) = {
        [LIMITER_UNCOALESCED] = uncoalesced, [LIMITER_BANK_CONFLICTS] = bank_conflicts,
        [LIMITER_DIVERGENCE] = divergence,   [LIMITER_SPILLS] = spills,
        [LIMITER_ATOMICS] = atomics,         [LIMITER_TAIL] = tail,
        [LIMITER_SMALL_GRID] = small_grid,   [LIMITER_LAUNCH_RATE] = launch_rate,
    };
    struct subject subject = {variant, device, variant_launch_work(variant)};
    subject.bottleneck =
        bottleneck_of(&subject.work, variant_launch_ns(variant), variant->shape, device);
    switch (limiter) {
    case LIMITER_UNKNOWN:
        return (struct sentences){""};
    case LIMITER_MEMORY_LATENCY:
        return waiting(&subject, WAIT_MEMORY);
    case LIMITER_DEPENDENCY:
        return waiting(&subject, WAIT_DEPENDENCY);
    case LIMITER_BARRIER:
        return waiting(&subject, WAIT_BARRIER);
    default:
        return (writers[limiter] ? writers[limiter] : unit_load)(&subject);
    }
}

struct sentences occupancy_evidence(const struct variant *variant,
                                    const struct report_device *device) {
    const struct report_shape *shape = variant->shape;
    struct occupancy fit = occupancy_of(shape, device);
    if (fit.limit == LIMIT_COUNT)
        return (struct sentences){""};
    double threads = shape_volume(shape->block), warps = fit.warps_per_sm;
    struct sentences cap;
    if (fit.waves < 0.75) {
        warps = ceil(fit.waves * fit.blocks_per_sm) * ceil(threads / 32);
        cap = sentences_format(
            "the grid's %s",
            units_plural(as_whole(shape_volume(shape->grid)), "block", "blocks").text);
    } else if (fit.share == 1) {
        return sentences_format("Nothing caps occupancy: an SM can hold all its %.0f warps.",
                                warps);
    } else if (fit.limit == LIMIT_REGISTERS) {
        cap = sentences_format("%s registers a thread", units_count(shape->registers).text);
    } else if (fit.limit == LIMIT_SHARED_MEMORY) {
        cap = sentences_format("%s of shared memory a block",
                               BYTES(shape->static_shared + shape->dynamic_shared));
    } else {
        cap = sentences_format("blocks of %.0f threads", threads);
    }
    return sentences_format("Occupancy is capped at %.0f of an SM's %s warps by %s.", warps,
                            units_count(fit.max_warps_per_sm).text, cap.text);
}

struct sentences missing_passes(const struct report *report, const struct counts *counts) {
    struct sentences all = {""};
    for (enum metric_pass pass = 0; counts && pass < METRIC_PASS_COUNT; pass++) {
        const char *reason = samples_why_missing(report, counts, pass);
        const char *later = NULL;
        for (enum metric_pass next = pass + 1; !later && next < METRIC_PASS_COUNT; next++)
            later = samples_why_missing(report, counts, next);
        if (reason && is_word(later, reason))
            all = sentences_format("%s%s, ", all.text, metric_pass_names[pass]);
        else if (reason)
            all = sentences_format("%s%s: %s%s", all.text, metric_pass_names[pass], reason,
                                   later ? "; " : "");
    }
    return all;
}
