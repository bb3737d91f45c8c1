/* What the viewer shows of a kernel beyond its JSON row: its place in the roofline, a typical
 * launch and its shapes. */
#include "output/html/details.h"

#include "analysis/occupancy.h"
#include "output/limiter_words.h"
#include "output/records/figures.h"
#include "output/records/json.h"
#include "text/abbreviate.h"
#include "text/printable.h"

#include <math.h>
#include <sys/param.h>

enum {
    LABEL_COLUMNS = 36,
    MOST_VARIANTS = 24,
};

static void write_member(FILE *json, const char *name, const struct record *record) {
    fprintf(json, ", \"%s\": ", name);
    json_open_object(json, record);
    fputc('}', json);
}

static void write_intensities(FILE *json, const struct report *report,
                              const struct kernel_row *row) {
    const struct work *work = &row->work;
    struct record record = {0};
    record_real(&record, "unique", work_ops_per_byte(work, METRIC_UNIQUE_BYTES));
    record_real(&record, "sector", work_ops_per_byte(work, METRIC_SECTOR_BYTES));
    record_real(&record, "requested", work_ops_per_byte(work, METRIC_REQUESTED_BYTES));
    record_real(&record, "l2", work_ops_per_byte(work, METRIC_L2_BYTES));
    record_real(&record, "dram", work_ops_per_byte(work, METRIC_DRAM_BYTES));
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++)
        record_real(&record, level_title(level), measured_intensity(row->measured, report, level));
    write_member(json, "intensities", &record);
}

static void write_blocks_allowed(FILE *json, const struct kernel_row *row) {
    struct occupancy occupancy = occupancy_of(row->variants.items->shape, row->device);
    struct record record = {0};
    for (enum occupancy_limit limit = 0; limit < LIMIT_COUNT; limit++)
        record_whole(&record, occupancy_limit_name(limit), occupancy.blocks_allowed[limit]);
    write_member(json, "blocks_allowed", &record);
}

static const enum metric_id wait_metrics[WAIT_COUNT] = {METRIC_WAIT_MEMORY, METRIC_WAIT_SHARED,
                                                        METRIC_WAIT_BARRIER, METRIC_WAIT_DEPENDENCY,
                                                        METRIC_WAIT_OTHER};

static void write_waits(FILE *json, const char *name, const struct work *work,
                        enum warp_role role) {
    struct record record = {0};
    for (enum wait_cause cause = 0; cause < WAIT_COUNT; cause++)
        record_real(&record, metric_name(wait_metrics[cause]), wait_share(work, role, cause));
    write_member(json, name, &record);
}

/* The bytes on the way into each level of memory. TMA's pass L1 by. */
static void record_paths(struct record *record, const struct work *work) {
    static const enum metric_id plain[] = {
        METRIC_L1_READ,     METRIC_SHARED_READ,  METRIC_SHARED_WRITE,   METRIC_TMA_READ,
        METRIC_TMA_WRITE,   METRIC_DRAM_READ,    METRIC_DRAM_WRITE,     METRIC_L1_HIT_RATE,
        METRIC_L2_HIT_RATE, METRIC_UNIQUE_BYTES, METRIC_REQUESTED_BYTES};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        record_real(record, metric_name(plain[i]), work_value(work, plain[i]));
#define OF(metric) work_value(work, METRIC_##metric)
    record_real(record, "l1_write_bytes", OF(SECTOR_WRITE) - OF(TMA_WRITE));
    record_real(record, "l2_read_bytes", fdim(OF(L2_READ), OF(TMA_READ)));
    record_real(record, "l2_write_bytes", fdim(OF(L2_WRITE), OF(TMA_WRITE)));
    record_real(record, "local_bytes", OF(LOCAL_READ) + OF(LOCAL_WRITE));
    record_real(record, "passes_per_ideal", OF(SHARED_WAVEFRONTS) / OF(SHARED_IDEAL));
#undef OF
}

static void write_typical(FILE *json, const struct kernel_row *row) {
    struct work work = variant_launch_work(row->typical);
    enum gpu_unit unit = row->bottleneck.loads.busiest;
    struct record record = {0};
    record_whole(&record, "varying_launches", row->typical->batch.varying);
    record_real(&record, "time_ns", variant_launch_ns(row->typical));
    record_text(&record, "unit", unit == UNIT_COUNT ? NULL : limiter_names[limiter_of_unit(unit)]);
    record_paths(&record, &work);
    write_member(json, "typical", &record);
    write_waits(json, "consumer_waits", &work, ROLE_CONSUMER);
    write_waits(json, "producer_waits", &work, ROLE_PRODUCER);
}

static void write_variants(FILE *json, const struct kernel_row *row) {
    json_start_list(json, "variants");
    for (size_t i = 0; i < MIN(row->variants.count, MOST_VARIANTS); i++) {
        const struct variant *variant = &row->variants.items[i];
        const struct batch *batch = &variant->batch;
        struct work work = work_of_batch(&variant->batch);
        struct verdict verdict = verdict_of(&work, row->device);
        struct record record = {0};
        record_whole(&record, "launches", batch->launches);
        record_whole(&record, "time_ns", batch->timed ? batch->time_ns : UNKNOWN);
        record_whole(&record, "mean_ns", batch->timed ? batch->time_ns / batch->timed : UNKNOWN);
        record_shape(&record, variant->shape);
        record_occupancy(&record, variant->shape, row->device);
        record_whole(&record, "varying_launches", batch->varying);
        record_one_launch(&record, batch->counts);
        record_verdict(&record, &verdict);
        record_text(&record, "limiter", limiter_names[variant->limiter]);
        record_text(&record, "limiter_title",
                    variant->limiter ? limiter_title(variant->limiter) : NULL);
        json_write_item(json, &record, i);
    }
    fputc(']', json);
}

static void write_kernel(FILE *json, const struct report *report, const struct kernel_row *row,
                         const char *label) {
    const struct verdict *verdict = &row->verdict;
    double rate = work_rate(&row->work, METRIC_OPS);
    struct record record = {0};
    record_text(&record, "label", label);
    record_real(&record, "ops_per_second", rate);
    record_real(&record, "own_roof", rate / verdict->compute_share);
    record_text(&record, "unit", verdict->unit == ROOF_COUNT ? NULL : roof_names[verdict->unit]);
    record_whole(&record, "variant_count", row->variants.count);
    json_open_object(json, &record);
    write_intensities(json, report, row);
    write_blocks_allowed(json, row);
    write_typical(json, row);
    write_variants(json, row);
    fputc('}', json);
}

static void write_title(FILE *json, const char *id, const char *title, int64_t position) {
    struct record record = {0};
    record_text(&record, "id", id);
    record_text(&record, "title", title);
    json_write_item(json, &record, position);
}

static void write_titles(FILE *json) {
    json_start_list(json, "units");
    for (enum gpu_unit unit = 0; unit < UNIT_COUNT; unit++)
        write_title(json, limiter_names[limiter_of_unit(unit)], unit_title(unit), unit);
    fputc(']', json);
    json_start_list(json, "waits");
    for (enum wait_cause cause = 0; cause < WAIT_COUNT; cause++)
        write_title(json, metric_name(wait_metrics[cause]), wait_title(cause), cause);
    fputc(']', json);
}

bool html_write_details(FILE *json, const struct profile *profile, struct error *error) {
    size_t count = profile->kernels.count;
    char **labels = calloc(count + 1, sizeof *labels);
    bool done = labels;
    for (size_t i = 0; done && i < count; i++)
        done = (labels[i] = printable_copy(profile->kernels.items[i].names->short_name));
    done = done && abbreviate(labels, count, LABEL_COLUMNS);
    write_titles(json);
    json_start_list(json, "details");
    for (size_t i = 0; done && i < count; i++) {
        json_start_item(json, i);
        write_kernel(json, profile->report, &profile->kernels.items[i], labels[i]);
    }
    fputc(']', json);
    for (size_t i = 0; labels && i < count; i++)
        free(labels[i]);
    free(labels);
    return done || FAIL_NO_MEMORY(error);
}
