/* How `nsys stats` writes a table: a format, and its arguments after colons. */
#pragma once

#include "text/sheet.h"

#include <stdint.h>

enum nsys_measure {
    NSYS_MOMENT,
    NSYS_DURATION,
    NSYS_SIZE,
    NSYS_THROUGHPUT,
    NSYS_MEASURE_COUNT
};

struct nsys_unit {
    const char *name;
    double size; /* in nanoseconds or bytes */
    int decimals;
};

struct nsys_format {
    const struct nsys_form {
        const char *name, *ending;
        enum sheet_form form;
    } * form;
    const struct nsys_unit *units[NSYS_MEASURE_COUNT];
    bool hides_header, hides_units, groups_digits;
    size_t width_limit;
};

/* `time_unit` is the value of --timeunit, or NULL. */
bool nsys_format_parse(struct nsys_format *format, const char *text, const char *time_unit,
                       struct error *error);

static inline bool nsys_format_is_for_reading(const struct nsys_format *format) {
    return format->form->form >= SHEET_COLUMNS;
}

/* Adds the title of a column to the header, and returns the unit of its values, or NULL. */
const struct nsys_unit *nsys_format_add_title(const struct nsys_format *format, const char *title,
                                              struct sheet *sheet);
void nsys_format_add_number(const struct nsys_format *format, const struct nsys_unit *unit,
                            long double value, bool is_whole, struct sheet *sheet);

/* Empties the sheet. */
bool nsys_format_write(const struct nsys_format *format, const char *title, struct sheet *sheet,
                       FILE *out, struct error *error);
