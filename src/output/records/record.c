#include "output/records/record.h"

#include "text/digits.h"

#include <assert.h>
#include <math.h>

static void add(struct record *record, bool known, struct record_field field) {
    assert(record->count < RECORD_MAX_FIELDS);
    record->fields[record->count++] = known ? field : (struct record_field){.name = field.name};
}

void record_text(struct record *record, const char *name, const char *text) {
    add(record, text, (struct record_field){name, FIELD_TEXT, text, 0});
}

void record_whole(struct record *record, const char *name, int64_t number) {
    add(record, number != UNKNOWN, (struct record_field){name, FIELD_WHOLE, NULL, number});
}

void record_total(struct record *record, const char *name, long double number) {
    add(record, !isnan(number), (struct record_field){name, FIELD_WHOLE, NULL, number});
}

void record_real(struct record *record, const char *name, double number) {
    add(record, isfinite(number), (struct record_field){name, FIELD_REAL, NULL, number});
}

void record_flag(struct record *record, const char *name, bool flag) {
    add(record, true, (struct record_field){name, FIELD_FLAG, NULL, flag});
}

void field_write_number(FILE *out, const struct record_field *field) {
    if (field->kind == FIELD_FLAG)
        fputs(field->number ? "true" : "false", out);
    else if (field->kind == FIELD_REAL)
        digits_write_real(out, (double)field->number);
    else if (field->number >= 0 && field->number <= INT64_MAX)
        digits_write_whole(out, (int64_t)field->number);
    else
        fprintf(out, "%.0Lf", field->number);
}

size_t record_field_count(const struct record *record) {
    return record->count + (record->report ? record->report->metrics.count : 0);
}

struct record_field record_field(const struct record *record, size_t position) {
    if (position < record->count)
        return record->fields[position];
    size_t metric = position - record->count;
    double value = record->readings ? record->readings[metric] : NAN;
    struct record_field field = {record->report->metrics.items[metric].name, FIELD_UNKNOWN, NULL,
                                 value};
    /* Six digits would not do for a count of bytes. */
    if (isfinite(value))
        field.kind = value == floor(value) && fabs(value) < 1e18 ? FIELD_WHOLE : FIELD_REAL;
    return field;
}
