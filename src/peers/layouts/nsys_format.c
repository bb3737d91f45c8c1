#include "peers/layouts/nsys_format.h"

#include "base/files.h"
#include "text/units.h"

#include <math.h>
#include <string.h>

enum {
    USUAL_WIDTH_LIMIT = 100
};

static const struct nsys_form forms[] = {
    {"column", "txt", SHEET_PADDED}, {"table", "txt", SHEET_BOXED}, {"csv", "csv", SHEET_CSV},
    {"tsv", "tsv", SHEET_TSV},       {"json", "json", SHEET_JSON},  {"hdoc", "html", SHEET_HTML},
    {"htable", "html", SHEET_HTML},
};

static const struct nsys_unit times[] = {
    {"ns", 1, 0}, {"us", 1e3, 3}, {"ms", 1e6, 4}, {"sec", 1e9, 4}, {NULL}};
static const struct nsys_unit sizes[] = {
    {"B", 1, 0},         {"MB", 1e6, 3},      {"KB", 1e3, 2},      {"GB", 1e9, 3},
    {"KiB", 1 << 10, 2}, {"MiB", 1 << 20, 3}, {"GiB", 1 << 30, 3}, {NULL}};

static bool read_time_unit(struct nsys_format *format, const char *name, struct error *error) {
    static const char *const names[][2] = {{"nsec", "nanoseconds"},
                                           {"usec", "microseconds"},
                                           {"msec", "milliseconds"},
                                           {"sec", "seconds"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (starts_with(names[i][0], name) || starts_with(names[i][1], name)) {
            format->units[NSYS_MOMENT] = format->units[NSYS_DURATION] = &times[i];
            return true;
        }
    }
    return FAIL(error, "--timeunit cannot be '%.200s'; choose nsec, usec, msec or seconds", name);
}

static bool read_unit(struct nsys_format *format, const char *argument, struct error *error) {
    static const struct {
        const char *start;
        enum nsys_measure first, last;
        const struct nsys_unit *units;
    } categories[] = {
        {"ts=", NSYS_MOMENT, NSYS_MOMENT, times},
        {"dur=", NSYS_DURATION, NSYS_DURATION, times},
        {"time=", NSYS_MOMENT, NSYS_DURATION, times},
        {"mem=", NSYS_SIZE, NSYS_SIZE, sizes},
        {"thru=", NSYS_THROUGHPUT, NSYS_THROUGHPUT, sizes},
        {"bytes=", NSYS_SIZE, NSYS_THROUGHPUT, sizes},
    };
    for (size_t i = 0; i < COUNT_OF(categories); i++) {
        if (!starts_with(argument, categories[i].start))
            continue;
        const struct nsys_unit *unit = categories[i].units;
        while (unit->name && strcmp(unit->name, argument + strlen(categories[i].start)) != 0)
            unit++;
        if (!unit->name)
            return FAIL(error, "the format's argument %.200s names no such unit", argument);
        format->units[categories[i].first] = format->units[categories[i].last] = unit;
    }
    return true;
}

/* As in nsys, an argument that means nothing is passed over. */
static bool read_argument(struct nsys_format *format, const char *argument, struct error *error) {
    if (!strcmp(argument, "nohdr"))
        format->hides_header = true;
    else if (!strcmp(argument, "nohdrunit"))
        format->hides_units = true;
    else if (!strcmp(argument, "nofmt"))
        format->groups_digits = false;
    else if (starts_with(argument, "colmax="))
        format->width_limit = strtoul(strchr(argument, '=') + 1, NULL, 10);
    else if (!strcmp(argument, "noconv"))
        return read_unit(format, "time=ns", error) && read_unit(format, "bytes=B", error);
    return read_unit(format, argument, error);
}

bool nsys_format_parse(struct nsys_format *format, const char *text, const char *time_unit,
                       struct error *error) {
    *format = (struct nsys_format){.units = {times, times, &sizes[1], &sizes[1]},
                                   .width_limit = USUAL_WIDTH_LIMIT};
    size_t length = strcspn(text, ":");
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (!strncmp(forms[i].name, text, length) && !forms[i].name[length])
            format->form = &forms[i];
    if (!format->form)
        return FAIL(error,
                    "--format cannot be '%.200s'; choose column, table, csv, tsv, json, hdoc or "
                    "htable",
                    text);
    format->groups_digits = nsys_format_is_for_reading(format);
    bool done = !time_unit || read_time_unit(format, time_unit, error);
    for (const char *at = text + length; done && *at; at += length) {
        length = strcspn(++at, ":");
        done = read_argument(format, units_format("%.*s", (int)length, at).text, error);
    }
    return done;
}

const struct nsys_unit *nsys_format_add_title(const struct nsys_format *format, const char *title,
                                              struct sheet *sheet) {
    const char *ending = strstr(title, " (");
    bool is_moment = strstr(title, "Start (") || strstr(title, "End (");
    const struct nsys_unit *unit = NULL;
    if (ending && starts_with(ending, " (ns"))
        unit = format->units[is_moment ? NSYS_MOMENT : NSYS_DURATION];
    else if (ending && starts_with(ending, " (MB"))
        unit = format->units[strchr(ending, '/') ? NSYS_THROUGHPUT : NSYS_SIZE];
    int length = ending ? (int)(ending - title) : 0;
    if (ending && format->hides_units)
        sheet_titles(sheet, units_format("%.*s", length, title).text);
    else if (unit)
        sheet_titles(
            sheet,
            units_format("%.*s (%s%s", length, title, unit->name, strpbrk(ending, "/)")).text);
    else
        sheet_titles(sheet, title);
    return unit;
}

void nsys_format_add_number(const struct nsys_format *format, const struct nsys_unit *unit,
                            long double value, bool is_whole, struct sheet *sheet) {
    int decimals = !is_whole;
    /* nsys rounds a half up, to tenths, before it changes the unit. */
    if (!is_whole)
        value = round(10 * (double)value) / 10;
    if (unit && unit->decimals) {
        decimals = unit->decimals;
        value = (double)value / unit->size;
    }
    if (format->groups_digits)
        sheet_local_figure(sheet, decimals, value);
    else
        sheet_figure(sheet, "%.*Lf", decimals, value);
}

bool nsys_format_write(const struct nsys_format *format, const char *title, struct sheet *sheet,
                       FILE *out, struct error *error) {
    bool is_page = !strcmp(format->form->name, "hdoc");
    sheet->hides_header = format->hides_header;
    sheet->width_limit = format->width_limit;
    if (is_page)
        fprintf(out,
                "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n  <meta charset=\"UTF-8\">\n"
                "  <title>cuprobe</title>\n</head>\n<body>\n<h1>%s</h1>\n",
                title);
    bool done = sheet_write(sheet, format->form->form, 0, out, error);
    if (is_page)
        fputs("</body>\n</html>\n", out);
    return done;
}
