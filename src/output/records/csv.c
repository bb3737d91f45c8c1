#include "output/records/launch_records.h"
#include "output/records/rows.h"
#include "text/sheet.h"

static void write_fields(FILE *out, const struct record *record) {
    size_t count = record_field_count(record);
    for (size_t i = 0; i < count; i++) {
        struct record_field field = record_field(record, i);
        if (field.kind == FIELD_TEXT)
            sheet_write_cell(out, field.text, false);
        else if (field.kind != FIELD_UNKNOWN)
            field_write_number(out, &field);
        if (i + 1 < count)
            fputc_unlocked(',', out);
    }
}

static void write_row(FILE *out, const struct record *record, int64_t position) {
    (void)position;
    write_fields(out, record);
    fputc('\n', out);
}

bool output_csv(const struct profile *profile, struct view view, FILE *out, struct error *error) {
    struct record header = {0};
    record_blank(&header, profile->report, view.by);
    size_t count = record_field_count(&header);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%c", record_field(&header, i).name, i + 1 < count ? ',' : '\n');
    if (view.by == BY_LAUNCH)
        return launches_write_rows(profile, &(struct row_form){"", "", ",", "\n", write_fields},
                                   out, error);
    return records_write(profile, view.by, write_row, out, error);
}
