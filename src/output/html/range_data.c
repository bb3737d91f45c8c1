/* The viewer's rows by NVTX range and by PyTorch operator, each with its longest kernels. */
#include "output/html/range_data.h"

#include "analysis/ranges.h"
#include "output/records/figures.h"
#include "output/records/json.h"

#include <sys/param.h>

enum {
    MOST_ROWS = 1000,
    MOST_KERNELS = 8,
};

static void describe_launches(struct record *record, const struct profile *profile,
                              const struct range_row *row, const struct range_figures *figures) {
    record_text(record, "name", row->name);
    record_whole(record, "launches", row->launches);
    record_whole(record, "counted_launches", row->counted);
    record_whole(record, "time_ns", row->kernel_ns);
    record_real(record, "time_share", as_real(row->kernel_ns) / as_real(profile->kernel_ns));
    record_doubts(record, &figures->work);
    record_main_figures(record, &figures->work);
}

static void write_row(FILE *json, const struct profile *profile, const struct range_row *row,
                      const range_rows *kernels) {
    struct range_figures figures = range_figures_of(row);
    struct record record = {0};
    describe_launches(&record, profile, row, &figures);
    record_text(&record, "domain", row->domain);
    record_whole(&record, "depth", row->depth);
    record_whole(&record, "count", row->count);
    record_whole(&record, "paused_count", row->paused);
    record_whole(&record, "wall_ns", row->wall_ns);
    record_whole(&record, "span_ns", row->span_ns);
    record_real(&record, "energy_joules", row->joules);
    record_real(&record, "peak_share", figures.peak_share);
    record_real(&record, "peak_dram_share", figures.peak_dram_share);
    record_real(&record, "counted_time_share", figures.counted_share);
    record_verdict(&record, &figures.verdict);
    record_whole(&record, "kernel_count", kernels->count);
    json_open_object(json, &record);
    json_start_list(json, "kernels");
    for (size_t i = 0; i < MIN(kernels->count, MOST_KERNELS); i++) {
        figures = range_figures_of(&kernels->items[i]);
        record.count = 0;
        describe_launches(&record, profile, &kernels->items[i], &figures);
        record_whole(&record, "device",
                     profile_device_number(profile, kernels->items[i].parts->device));
        json_write_item(json, &record, i);
    }
    fputs("]}", json);
}

/* False when memory runs out. */
static bool write_rows(FILE *json, const struct profile *profile, const struct ranges *ranges) {
    bool *is_shown = range_rows_choose(&ranges->rows, MOST_ROWS), done = is_shown;
    range_rows kernels = {0};
    int64_t position = 0;
    json_start_list(json, "rows");
    for (size_t i = 0; done && i < ranges->rows.count; i++) {
        if (!is_shown[i])
            continue;
        done = range_row_kernels(&ranges->rows.items[i], profile, &kernels);
        json_start_item(json, position++);
        write_row(json, profile, &ranges->rows.items[i], &kernels);
    }
    fputc(']', json);
    VEC_FREE(&kernels);
    free(is_shown);
    return done;
}

static bool write_table(FILE *json, const char *name, const struct profile *profile,
                        enum range_grouping grouping, struct error *error) {
    struct ranges ranges;
    bool done = ranges_make(&ranges, profile, grouping, error);
    if (done) {
        struct record record = {0};
        record_whole(&record, "row_count", ranges.rows.count);
        record_whole(&record, "outside_launches", ranges.outside_launches);
        record_whole(&record, "outside_ns", ranges.outside_ns);
        fprintf(json, ",\n\"%s\": ", name);
        json_open_object(json, &record);
        done = write_rows(json, profile, &ranges) || FAIL_NO_MEMORY(error);
        fputc('}', json);
    }
    ranges_free(&ranges);
    return done;
}

bool html_write_ranges(FILE *json, const struct profile *profile, struct error *error) {
    return (!profile->events[EVENTS_RANGES].count ||
            write_table(json, "ranges", profile, GROUP_RANGES, error)) &&
           (!profile->has_operators ||
            write_table(json, "operators", profile, GROUP_OPERATORS, error));
}
