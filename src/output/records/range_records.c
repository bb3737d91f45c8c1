#include "output/records/range_records.h"

#include "analysis/ranges.h"
#include "output/records/figures.h"

static void add_place(struct record *record, const struct range_row *row) {
    record_text(record, "domain", row->domain);
    record_text(record, "parent", row->parent ? row->parent->name : NULL);
    record_whole(record, "depth", row->depth);
}

static void add_spans(struct record *record, const struct range_row *row,
                      const struct range_figures *figures) {
    record_whole(record, "adopted_launches", row->adopted);
    record_whole(record, "paused_count", row->paused);
    record_whole(record, "wall_ns", row->wall_ns);
    record_whole(record, "span_ns", row->span_ns);
    record_whole(record, "elapsed_ns", row->elapsed_ns);
    record_real(record, "peak_share", figures->peak_share);
    record_real(record, "peak_dram_share", figures->peak_dram_share);
    record_real(record, "energy_joules", row->joules);
}

static void describe(struct record *record, const struct range_row *row, enum grouping by,
                     int64_t all_kernels_ns, const char *main_kernel) {
    struct range_figures figures = range_figures_of(row);
    record->count = 0;
    record_text(record, "name", row->name);
    if (by == BY_RANGE)
        add_place(record, row);
    record_whole(record, "count", row->count);
    record_whole(record, "launches", row->launches);
    record_whole(record, "counted_launches", row->counted);
    record_doubts(record, &figures.work);
    record_whole(record, "time_ns", row->kernel_ns);
    record_real(record, "time_share", as_real(row->kernel_ns) / as_real(all_kernels_ns));
    record_real(record, "counted_time_share", figures.counted_share);
    if (by == BY_RANGE)
        add_spans(record, row, &figures);
    record_text(record, "main_kernel", main_kernel);
    record_work(record, &figures.work, &figures.verdict);
    if (by == BY_RANGE && work_is_partial(&figures.work, METRIC_OPS))
        words_add(record->partial, "peak_share");
    if (by == BY_RANGE && work_is_partial(&figures.work, METRIC_UNIQUE_BYTES))
        words_add(record->partial, "peak_dram_share");
}

void ranges_blank_record(struct record *record, enum grouping by) {
    describe(record, &(struct range_row){0}, by, 0, NULL);
}

bool ranges_write_records(const struct profile *profile, enum grouping by, record_writer *write,
                          FILE *out, struct error *error) {
    struct ranges ranges;
    range_rows kernels = {0};
    struct record record = {0};
    bool done =
        ranges_make(&ranges, profile, by == BY_RANGE ? GROUP_RANGES : GROUP_OPERATORS, error);
    for (size_t i = 0; done && i < ranges.rows.count && !ferror(out); i++) {
        const struct range_row *row = &ranges.rows.items[i];
        done = range_row_kernels(row, profile, &kernels) || FAIL_NO_MEMORY(error);
        describe(&record, row, by, profile->kernel_ns, kernels.count ? kernels.items->name : NULL);
        write(out, &record, i);
    }
    VEC_FREE(&kernels);
    ranges_free(&ranges);
    return done;
}
