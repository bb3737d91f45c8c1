#include "store/opcode_values.h"

#include "store/cursor.h"

#include <stdio.h>

bool opcode_values_read(const struct report *report, const struct report_launch *launch,
                        opcode_values *values, struct error *error) {
    struct storage *storage = report->storage;
    struct cursor row = cursor_open(
        storage,
        "SELECT opcode, metric_id, total(value)"
        " FROM sample_set_members CROSS JOIN site_values USING (sample_id)"
        " CROSS JOIN sites ON id = site_id"
        " WHERE set_id = ? AND kernel_id = ? AND opcode NOTNULL GROUP BY opcode, metric_id",
        error);
    sqlite3_bind_int64(
        row.statement, 1,
        storage->tables[TABLE_SAMPLE_SETS].ids.items[launch->counts - report->counts.items]);
    sqlite3_bind_int64(
        row.statement, 2,
        storage->tables[TABLE_KERNELS].ids.items[launch->kernel - report->kernels.items]);
    while (cursor_next_row(&row)) {
        struct opcode_value value;
        const char *opcode = cursor_text(&row);
        const struct metric_places *metric =
            CURSOR_REFERENCE(&row, TABLE_METRICS, storage->metrics);
        if (!opcode || !metric || metric->stored < 0)
            continue;
        snprintf(value.opcode, sizeof value.opcode, "%s", opcode);
        value.metric = metric->stored;
        value.value = cursor_real(&row);
        cursor_require_memory(&row, VEC_PUSH(values, value));
    }
    return cursor_close(&row);
}
