/* All that is known of one kernel. The figures are of one launch of its typical variant. */
#include "analysis/occupancy.h"
#include "output/kernel_advice.h"
#include "output/site_words.h"
#include "output/terminal/parts.h"
#include "output/wording.h"

#include <math.h>

enum {
    BAR_WIDTH = 20,
    TOP_SPOTS = 8,
};

#define PERCENT(share) units_percent(share).text
#define BYTES(amount) units_scaled((amount), "B").text

static struct units bar(double share) {
    int length = (int)lround(fmin(fmax(share, 0), 1) * BAR_WIDTH);
    return units_format("%.*s", length, "####################");
}

static void print_shape(struct page *page, const struct kernel_row *row) {
    const struct variant *typical = row->typical;
    const struct report_shape *shape = typical->shape;
    if (row->variants.count > 1)
        page_print(page, "The figures below are those of a typical launch.");
    if (!shape)
        return;
    page_print(page, "A launch takes %s: grid %s, block %s, %s registers, %s of shared memory.",
               units_time(variant_launch_ns(typical)).text, wording_extent(shape->grid).text,
               wording_extent(shape->block).text, wording_id(shape->registers).text,
               BYTES(as_real(shape->static_shared) + as_real(shape->dynamic_shared)));
}

static void print_limiter(struct page *page, const struct kernel_row *row) {
    enum limiter limiter = row->bottleneck.limiter;
    double all_ns = 0;
    if (!limiter)
        return;
    fputc('\n', page->out);
    page_print(page, "Limiter: %s. %s", limiter_title(limiter),
               limiter_evidence(limiter, row->typical, row->device).text);
    for (enum limiter other = 0; other < LIMITER_COUNT; other++)
        all_ns += row->limiter_ns[other];
    for (enum limiter other = LIMITER_UNKNOWN + 1; other < LIMITER_COUNT; other++)
        if (other != limiter && row->limiter_ns[other])
            page_print(page, "  In launches with %s of its time: %s.",
                       PERCENT(row->limiter_ns[other] / all_ns), limiter_title(other));
}

static const char *how_load_was_got(const struct work *work, enum gpu_unit unit) {
    if (unit == UNIT_DRAM || unit == UNIT_L2)
        return work->of[METRIC_L2_READ].present ? "modelled bytes, measured roof"
                                                : "a lower bound: unique bytes, measured roof";
    bool is_memory = unit == UNIT_L1 || unit == UNIT_SHARED;
    if (!work->of[is_memory ? METRIC_L1_WAVEFRONTS : METRIC_WARP_INSTRUCTIONS].present)
        return "exact count, measured roof";
    return work->of[METRIC_SM_CLOCK].present ? "exact count, measured clock"
                                             : "exact count, the roofs' clock";
}

static void print_loads(struct page *page, const struct work *work, const struct loads *loads) {
    struct table table = {.page = page,
                          .columns = {{.title = "Unit", .left = true},
                                      {.title = "Load"},
                                      {.title = "", .left = true, .spare = 1},
                                      {.title = "From", .left = true}}};
    for (enum gpu_unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (!(loads->busy[unit] > 0))
            continue;
        table_add(&table, "%s", unit == UNIT_L1 ? "L1 with shared memory" : unit_title(unit));
        table_add(&table, "%s", PERCENT(loads->busy[unit]));
        table_add(&table, "%s", bar(loads->busy[unit]).text);
        table_add(&table, "%s", how_load_was_got(work, unit));
    }
    table_print(&table);
}

static void print_mix(struct page *page, const struct work *work) {
    static const struct {
        enum metric_id metric;
        const char *title;
    } pipes[] = {{METRIC_FMA_PIPE, "fp32 and integer multiply"},
                 {METRIC_ALU_PIPE, "integer, logic and move"},
                 {METRIC_FP64_PIPE, "fp64"},
                 {METRIC_FP16_PIPE, "half precision"},
                 {METRIC_XU_PIPE, "special and conversion"},
                 {METRIC_TENSOR_PIPE, "tensor"},
                 {METRIC_LSU_PIPE, "memory and shuffle"},
                 {METRIC_UNIFORM_PIPE, "uniform"},
                 {METRIC_CONTROL_PIPE, "branch and barrier"}};
    struct table table = {
        .page = page,
        .columns = {{.title = "Warp instructions (exact)", .left = true}, {"Count"}, {"Share"}}};
    double all = work_value(work, METRIC_WARP_INSTRUCTIONS);
    if (!(all > 0))
        return;
    for (size_t i = 0; i < COUNT_OF(pipes); i++) {
        double count = work_value(work, pipes[i].metric);
        if (!(count > 0))
            continue;
        table_add(&table, "%s", pipes[i].title);
        table_add(&table, "%s", units_scaled(count, "").text);
        table_add(&table, "%s", PERCENT(count / all));
    }
    table_add(&table, "all");
    table_add(&table, "%s", units_scaled(all, "").text);
    table_end_row(&table);
    table_print(&table);
    page_print(page,
               "An instruction has %.1f of 32 lanes active. Lanes disagree on %s of %s branches.",
               work_value(work, METRIC_ACTIVE_LANES),
               units_scaled(work_value(work, METRIC_SPLIT_BRANCHES), "").text,
               units_scaled(work_value(work, METRIC_BRANCHES), "").text);
}

static void print_waits(struct page *page, const struct work *work) {
    bool has_roles = work_value(work, METRIC_PRODUCER_CYCLES) > 0;
    struct table table = {.page = page,
                          .columns = {{.title = "Warps wait for (measured)", .left = true},
                                      {.title = has_roles ? "Consumers" : "Time"},
                                      {.title = "", .left = true, .spare = 1},
                                      {.title = "Producer", .when_given = true}}};
    if (!(work_value(work, METRIC_WARP_CYCLES) > 0))
        return;
    for (enum wait_cause cause = 0; cause < WAIT_COUNT; cause++) {
        double share = wait_share(work, ROLE_CONSUMER, cause);
        table_add(&table, "%s", wait_title(cause));
        table_add(&table, "%s", PERCENT(share));
        table_add(&table, "%s", bar(share).text);
        table_add(&table, "%s", has_roles ? PERCENT(wait_share(work, ROLE_PRODUCER, cause)) : "");
    }
    table_print(&table);
}

static void print_occupancy(struct page *page, const struct kernel_row *row,
                            const struct work *work) {
    double achieved = work_value(work, METRIC_ACHIEVED_OCCUPANCY);
    struct sentences cap = occupancy_evidence(row->typical, row->device);
    if (*cap.text || !isnan(achieved))
        fputc('\n', page->out);
    page_print(page, "%s", cap.text);
    if (!isnan(achieved))
        page_print(page,
                   "Measured: %s of the warp slots are filled, the mean SM has work for %s of the "
                   "launch, and it runs at %.2f GHz.",
                   PERCENT(achieved), PERCENT(work_value(work, METRIC_SM_BALANCE)),
                   work_value(work, METRIC_SM_CLOCK));
}

static void print_memory(struct page *page, const struct work *work) {
    static const struct {
        const char *title;
        enum metric_id read, written, hit_rate;
    } levels[] = {
        {"asked of global memory", METRIC_REQUESTED_READ, METRIC_REQUESTED_WRITE, METRIC_COUNT},
        {"sectors at L1 and TMA", METRIC_SECTOR_READ, METRIC_SECTOR_WRITE, METRIC_L1_HIT_RATE},
        {"TMA's part", METRIC_TMA_READ, METRIC_TMA_WRITE, METRIC_COUNT},
        {"L2", METRIC_L2_READ, METRIC_L2_WRITE, METRIC_L2_HIT_RATE},
        {"DRAM", METRIC_DRAM_READ, METRIC_DRAM_WRITE, METRIC_COUNT},
        {"unique", METRIC_UNIQUE_READ, METRIC_UNIQUE_WRITE, METRIC_COUNT},
        {"shared memory", METRIC_SHARED_READ, METRIC_SHARED_WRITE, METRIC_COUNT},
        {"local memory", METRIC_LOCAL_READ, METRIC_LOCAL_WRITE, METRIC_COUNT},
    };
    struct table table = {.page = page,
                          .columns = {{.title = "Memory", .left = true},
                                      {.title = "Read"},
                                      {.title = "Written"},
                                      {.title = "Got", .left = true},
                                      {.title = "Hits (modelled)", .when_given = true}}};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        double hits =
            levels[i].hit_rate == METRIC_COUNT ? NAN : work_value(work, levels[i].hit_rate);
        if (levels[i].hit_rate == METRIC_L1_HIT_RATE &&
            work_value(work, METRIC_TMA_READ) > work_value(work, METRIC_L1_READ))
            hits = NAN;
        if (!(work_total(work, levels[i].read) > 0 || work_total(work, levels[i].written) > 0))
            continue;
        table_add(&table, "%s", levels[i].title);
        table_add(&table, "%s", wording_total(work, levels[i].read, "B").text);
        table_add(&table, "%s", wording_total(work, levels[i].written, "B").text);
        table_add(&table, "%s", metric_origin_names[metric_table[levels[i].read].origin]);
        table_add(&table, "%s", isnan(hits) ? "" : PERCENT(hits));
    }
    table_print(&table);
    if (work_value(work, METRIC_SHARED_WAVEFRONTS) > 0)
        page_print(page, "Shared memory takes %s passes, where %s would do (exact).",
                   units_scaled(work_value(work, METRIC_SHARED_WAVEFRONTS), "").text,
                   units_scaled(work_value(work, METRIC_SHARED_IDEAL), "").text);
}

static bool print_spots(struct page *page, const struct profile *profile,
                        const struct kernel_row *row, bool all_rows, struct error *error) {
    hot_spots spots = {0};
    bool done = hot_spots_find(profile, row, row->typical, heat_of_time, &spots, error);
    if (spots.count > TOP_SPOTS && !all_rows)
        spots.count = TOP_SPOTS;
    if (done && spots.count) {
        fputc('\n', page->out);
        text_hot_spots(page, &spots);
    }
    VEC_FREE(&spots);
    return done;
}

bool text_kernel_page(struct page *page, const struct profile *profile,
                      const struct kernel_row *row, bool all_rows, struct error *error) {
    struct work work = variant_launch_work(row->typical);
    fputc('\n', page->out);
    if (strcmp(row->names->name, row->names->short_name) != 0)
        page_print(page, "%s", row->names->name);
    else if (profile->kernels.count > 1)
        page_print(page, "%s", row->names->short_name);
    const struct report_frame *site = call_sites_of_kernel(&profile->sites, row->kernel);
    if (site)
        page_print(page, "Most of its time is launched from %s.", site_label(site).text);
    print_shape(page, row);
    print_limiter(page, row);
    print_loads(page, &work, &row->bottleneck.loads);
    print_mix(page, &work);
    print_waits(page, &work);
    print_occupancy(page, row, &work);
    print_memory(page, &work);
    return print_spots(page, profile, row, all_rows, error);
}
