#include "store/samples.h"

#include "metrics/hardware.h"
#include "store/cursor.h"
#include "store/words.h"

#include <math.h>
#include <sys/param.h>

enum {
    MOST_READINGS = 1 << 28
};

static ptrdiff_t add_hardware_metric(struct report *report, struct cursor *row) {
    /* It becomes the name of a column. */
    const char *name = cursor_kept_text(row);
    cursor_require(row, name && *name && !name[strspn(name, METRIC_LETTERS)]);
    const char *unit = cursor_kept_text(row);
    cursor_require(row, unit);
    cursor_require_memory(row, VEC_PUSH(&report->metrics, (struct report_metric){name, unit}));
    return (ptrdiff_t)report->metrics.count - 1;
}

/* A metric of a later release is of neither kind. */
static void load_metric(struct report *report, struct cursor *row) {
    struct metric_places places = {-1, -1};
    cursor_id(row, TABLE_METRICS);
    if (is_word(cursor_text(row), metric_pass_names[METRIC_PASS_HARDWARE])) {
        places.hardware = add_hardware_metric(report, row);
    } else {
        const char *name = cursor_text(row);
        for (enum metric_id metric = 0; metric_is_stored(metric); metric++)
            if (is_word(name, metric_name(metric)))
                places.stored = metric;
    }
    cursor_require_memory(row, VEC_PUSH(&report->storage->metrics, places));
}

static struct metric_places read_metric(struct cursor *row) {
    const struct metric_places *places =
        CURSOR_REFERENCE(row, TABLE_METRICS, row->storage->metrics);
    cursor_require(row, places);
    return places ? *places : (struct metric_places){-1, -1};
}

static void load_set(struct report *report, struct cursor *row) {
    cursor_id(row, TABLE_SAMPLE_SETS);
    cursor_require_memory(row, VEC_PUSH(&report->counts, counts_unknown()) &&
                                   VEC_PUSH(&report->storage->reasons, (struct pass_reasons){0}));
}

static void load_gaps(struct report *report, struct cursor *row) {
    struct counts *counts = CURSOR_REFERENCE(row, TABLE_SAMPLE_SETS, report->counts);
    if (counts)
        counts->gaps |= words_parse(cursor_text(row), gap_words, GAP_COUNT);
}

static void load_reason(struct report *report, struct cursor *row) {
    struct pass_reasons *reasons = CURSOR_REFERENCE(row, TABLE_SAMPLE_SETS, row->storage->reasons);
    const char *name = cursor_text(row), *reason = cursor_kept_text(row);
    (void)report;
    for (size_t pass = 0; reasons && pass < METRIC_PASS_COUNT; pass++)
        if (is_word(name, metric_pass_names[pass]))
            reasons->of[pass] = reason;
}

static void load_value(struct report *report, struct cursor *row) {
    struct counts *counts = CURSOR_REFERENCE(row, TABLE_SAMPLE_SETS, report->counts);
    int metric = read_metric(row).stored;
    int64_t value = counts && metric >= 0 ? cursor_amount(row) : UNKNOWN;
    if (value == UNKNOWN)
        return;
    counts->value[metric] = value;
    counts->certainty[metric] = cursor_number(row) > 0 ? VALUE_LOWER_BOUND : VALUE_EXACT;
}

static void load_reading(struct report *report, struct cursor *row) {
    struct storage *storage = report->storage;
    ptrdiff_t position = map_position(&storage->reading_positions, cursor_number(row));
    ptrdiff_t metric = read_metric(row).hardware;
    size_t first = position * report->metrics.count, end = first + report->metrics.count;
    cursor_require_memory(row, position >= 0 && end < MOST_READINGS &&
                                   VEC_RESERVE(&storage->readings, end));
    if (row->failed)
        return;
    while (storage->readings.count < end)
        storage->readings.items[storage->readings.count++] = NAN;
    if (metric >= 0)
        storage->readings.items[first + metric] = cursor_real(row);
}

static void load_kernel_with_lines(struct report *report, struct cursor *row) {
    struct report_kernel *kernel = CURSOR_REFERENCE(row, TABLE_KERNELS, report->kernels);
    if (kernel)
        kernel->has_lines = true;
}

bool samples_load(struct report *report, struct error *error) {
    static const struct table_loader loaders[] = {
        {load_metric, "SELECT id, pass, name, unit FROM sample_metrics ORDER BY id"},
        {load_set, "SELECT id FROM sample_sets ORDER BY id"},
        {load_gaps, "SELECT set_id, gaps FROM sample_set_members JOIN samples ON id = sample_id"},
        {load_reason, "SELECT set_id, pass, reason FROM sample_set_members"
                      " JOIN samples ON id = sample_id WHERE reason NOTNULL"},
        {load_value, "SELECT set_id, metric_id, value, is_lower_bound"
                     " FROM sample_set_members JOIN sample_values USING (sample_id)"},
        {load_reading, "SELECT launch_id, metric_id, value"
                       " FROM launch_samples JOIN sample_values USING (sample_id)"},
        {load_kernel_with_lines, "SELECT DISTINCT kernel_id FROM sites WHERE file_id NOTNULL"},
    };
    return load_each(report, loaders, COUNT_OF(loaders), error);
}

const char *samples_why_missing(const struct report *report, const struct counts *launch,
                                enum metric_pass pass) {
    return report->storage->reasons.items[launch - report->counts.items].of[pass];
}

const double *samples_readings_of(const struct report *report, int64_t launch_id) {
    const uint64_t *position = map_find(&report->storage->reading_positions, launch_id);
    return position ? report->storage->readings.items + *position * report->metrics.count : NULL;
}

static void add_line_value(const struct report *report, struct cursor *row, report_lines *lines,
                           bool *pass_has_sites) {
    struct report_line line = {.file = CURSOR_REFERENCE(row, TABLE_FILES, report->files)};
    line.line = cursor_amount(row);
    cursor_require(row, !line.file || line.line != UNKNOWN);
    line.offset = cursor_amount(row);
    const char *opcode = cursor_text(row);
    if (opcode)
        memcpy(line.opcode, opcode, MIN(strspn(opcode, METRIC_LETTERS), sizeof line.opcode - 1));
    int metric = read_metric(row).stored;
    int64_t value = metric >= 0 ? cursor_amount(row) : UNKNOWN;
    const struct report_line *last = lines->count ? &lines->items[lines->count - 1] : NULL;
    if (!last || last->file != line.file || last->line != line.line || last->offset != line.offset)
        cursor_require_memory(row, VEC_PUSH(lines, line));
    if (row->failed || value == UNKNOWN)
        return;
    lines->items[lines->count - 1].counts.value[metric] += value;
    pass_has_sites[metric_table[metric].pass] = true;
}

static bool read_parts(const struct report *report, const struct report_kernel *kernel,
                       const char *sql, const struct counts *launch, report_lines *lines,
                       struct error *error) {
    struct storage *storage = report->storage;
    bool pass_has_sites[METRIC_PASS_COUNT] = {0};
    struct cursor row = cursor_open(storage, sql, error);
    sqlite3_bind_int64(row.statement, 1,
                       storage->tables[TABLE_SAMPLE_SETS].ids.items[launch - report->counts.items]);
    sqlite3_bind_int64(row.statement, 2,
                       storage->tables[TABLE_KERNELS].ids.items[kernel - report->kernels.items]);
    while (cursor_next_row(&row))
        add_line_value(report, &row, lines, pass_has_sites);
    for (enum metric_id metric = 0; metric_is_stored(metric); metric++) {
        bool is_divided = metric_table[metric].level == OF_INSTRUCTION &&
                          pass_has_sites[metric_table[metric].pass];
        VEC_EACH (line, lines)
            counts_doubt(&line->counts, metric,
                         is_divided ? launch->certainty[metric] : VALUE_UNKNOWN);
    }
    return cursor_close(&row);
}

#define VALUES_OF_SITES                                                                            \
    " metric_id, value FROM sample_set_members CROSS JOIN site_values USING (sample_id)"           \
    " CROSS JOIN sites ON id = site_id WHERE set_id = ? AND kernel_id = ?"

bool samples_read_lines(const struct report *report, const struct report_kernel *kernel,
                        const struct counts *launch, report_lines *lines, struct error *error) {
    return !kernel->has_lines || read_parts(report, kernel,
                                            "SELECT file_id, line, NULL, NULL," VALUES_OF_SITES
                                            " AND file_id NOTNULL ORDER BY file_id, line",
                                            launch, lines, error);
}

bool samples_read_sites(const struct report *report, const struct report_kernel *kernel,
                        const struct counts *launch, report_lines *sites, struct error *error) {
    return read_parts(report, kernel,
                      "SELECT file_id, line, offset, opcode," VALUES_OF_SITES
                      " ORDER BY offset, file_id, line",
                      launch, sites, error);
}
