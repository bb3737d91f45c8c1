#include "text/sheet.h"

#include "text/printable.h"

#include <locale.h>
#include <stdarg.h>
#include <string.h>

enum {
    TEXT = 't',
    MARKED_TEXT = 'm',
    FIGURE = 'f',
    GAP = 'g',
};

static void add_cell(struct sheet *sheet, char kind, const char *text, size_t length) {
    if (!VEC_RESERVE(&sheet->text, sheet->text.count + length + 2)) {
        sheet->lacks_memory = true;
        return;
    }
    char *cell = sheet->text.items + sheet->text.count;
    *cell = kind;
    *(char *)mempcpy(cell + 1, text, length) = '\0';
    sheet->text.count += length + 2;
    sheet->cells++;
}

void sheet_text(struct sheet *sheet, const char *text) {
    add_cell(sheet, TEXT, text ? text : "", text ? strlen(text) : 0);
}

void sheet_marked_text(struct sheet *sheet, const char *text) {
    add_cell(sheet, MARKED_TEXT, text, strlen(text));
}

void sheet_gap(struct sheet *sheet) {
    add_cell(sheet, GAP, "", 0);
}

void sheet_figure(struct sheet *sheet, const char *format, ...) {
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add_cell(sheet, FIGURE, text, strlen(text));
}

void sheet_local_figure(struct sheet *sheet, int decimals, long double value) {
    static locale_t users;
    static bool is_loaded;
    if (!is_loaded)
        users = newlocale(LC_NUMERIC_MASK, "", NULL);
    is_loaded = true;
    locale_t ours = uselocale(users); /* with NULL, nothing changes */
    sheet_figure(sheet, "%'.*Lf", decimals, value);
    uselocale(ours);
}

void sheet_blanks(struct sheet *sheet, size_t count) {
    while (count--)
        add_cell(sheet, FIGURE, "", 0);
}

void sheet_titles(struct sheet *sheet, const char *titles) {
    for (const char *end = titles; *end; titles = end + 1) {
        end = strchrnul(titles, '|');
        add_cell(sheet, TEXT, titles, end - titles);
    }
    sheet->columns = sheet->cells;
}

void sheet_write_cell(FILE *out, const char *text, bool is_always_quoted) {
    /* A spreadsheet would work out a cell that starts like a formula, quoted or not. */
    char first = text[strspn(text, " ")];
    bool like_formula = first && strchr("=+-@", first);
    bool quoted = is_always_quoted || strpbrk(text, "\",;");
    if (quoted)
        fputc('"', out);
    if (like_formula)
        fputc('\'', out);
    printable_write(out, text, "\"", (const char *[]){"\"\""});
    if (quoted)
        fputc('"', out);
}

static const char *next_cell(const char *cell) {
    return cell + strlen(cell) + 1;
}

static size_t first_row(const struct sheet *sheet) {
    return sheet->hides_header;
}

static const char *first_cell(const struct sheet *sheet) {
    const char *cell = sheet->text.items;
    for (size_t i = 0; i < first_row(sheet) * sheet->columns; i++)
        cell = next_cell(cell);
    return cell;
}

static void write_separated(const struct sheet *sheet, enum sheet_form form, FILE *out) {
    const char *cell = first_cell(sheet);
    for (size_t i = 1 + first_row(sheet) * sheet->columns; i <= sheet->cells;
         i++, cell = next_cell(cell)) {
        if (*cell == FIGURE)
            fprintf(out, form == SHEET_CSV_ALL_QUOTED ? "\"%s\"" : "%s", cell + 1);
        else if (*cell != GAP)
            sheet_write_cell(out, cell + 1, form != SHEET_CSV && form != SHEET_TSV);
        fputc(i % sheet->columns == 0 ? '\n' : form == SHEET_TSV ? '\t' : ',', out);
    }
}

static void write_json(const struct sheet *sheet, FILE *out) {
    const char *cell = sheet->text.items, *title = cell;
    fputc('[', out);
    for (size_t i = 0; i < sheet->cells; i++, cell = next_cell(cell), title = next_cell(title)) {
        size_t column = i % sheet->columns;
        title = column ? title : sheet->text.items;
        if (i < sheet->columns)
            continue;
        fputs(column ? ",\n    " : i == sheet->columns ? "\n  {\n    " : ",\n  {\n    ", out);
        printable_write_json(out, title + 1);
        fputs(": ", out);
        if (*cell != FIGURE || !cell[1])
            printable_write_json(out, cell + 1);
        else
            fputs(cell + 1, out);
        if (column + 1 == sheet->columns)
            fputs("\n  }", out);
    }
    fputs("\n]\n", out);
}

/* Returns the first cell of the next row. */
static const char *write_html_row(const struct sheet *sheet, const char *cell, const char *tag,
                                  FILE *out) {
    fputs("    <tr>\n", out);
    for (size_t i = 0; i < sheet->columns; i++, cell = next_cell(cell)) {
        fprintf(out, "      <%s>", tag);
        printable_write(out, cell + 1, "&<>", (const char *[]){"&amp;", "&lt;", "&gt;"});
        fprintf(out, "</%s>\n", tag);
    }
    fputs("    </tr>\n", out);
    return cell;
}

static void write_html(const struct sheet *sheet, FILE *out) {
    const char *cell = first_cell(sheet);
    fputs("<table>\n", out);
    if (!sheet->hides_header) {
        fputs("  <thead>\n", out);
        cell = write_html_row(sheet, cell, "th", out);
        fputs("  </thead>\n", out);
    }
    fputs("  <tbody>\n", out);
    for (size_t row = 1; row < sheet->cells / sheet->columns; row++)
        cell = write_html_row(sheet, cell, "td", out);
    fputs("  </tbody>\n</table>\n", out);
}

struct sheet_column {
    size_t width;
    bool has_figures;
};

/* As it will be printed. */
static size_t width_of(const char *cell) {
    char *shown = printable_copy(cell + 1);
    size_t width = shown ? text_width(shown) : 0;
    free(shown);
    return width;
}

static void write_rule(const struct sheet *sheet, const struct sheet_column *columns, int indent,
                       FILE *out) {
    fprintf(out, "%*s", indent, "");
    for (size_t i = 0; i < sheet->columns; i++) {
        for (size_t dash = 0; dash < columns[i].width; dash++)
            fputc('-', out);
        fputc(i + 1 < sheet->columns ? ' ' : '\n', out);
    }
}

/* Returns the first cell of the next row. */
static const char *write_row(const struct sheet *sheet, const struct sheet_column *columns,
                             const char *cell, int indent, int gap, FILE *out) {
    int owed = indent;
    if (*cell == MARKED_TEXT && indent > 1)
        owed -= fprintf(out, "%*s", indent - 1, "~");
    for (size_t i = 0; i < sheet->columns; i++, cell = next_cell(cell)) {
        int padding = (int)(columns[i].width - width_of(cell));
        owed += columns[i].has_figures ? padding : 0;
        if (cell[1]) {
            fprintf(out, "%*s", owed, "");
            printable_write(out, cell + 1, NULL, NULL);
            owed = 0;
        }
        owed += gap + (columns[i].has_figures ? 0 : padding);
    }
    fputc('\n', out);
    return cell;
}

static void write_ragged(const struct sheet *sheet, const struct sheet_column *columns,
                         enum sheet_form form, int indent, FILE *out) {
    const char *cell = first_cell(sheet);
    if (form == SHEET_FRAMED)
        write_rule(sheet, columns, indent, out);
    for (size_t row = first_row(sheet); row < sheet->cells / sheet->columns; row++) {
        cell = write_row(sheet, columns, cell, indent, form == SHEET_COLUMNS ? 2 : 1, out);
        if (!row && form != SHEET_COLUMNS)
            write_rule(sheet, columns, indent, out);
    }
    if (form == SHEET_FRAMED)
        write_rule(sheet, columns, indent, out);
}

/* What stands before, between and after the cells of a padded row. */
struct edges {
    const char *left, *between, *right;
};

static void write_padded_rule(const struct sheet *sheet, const struct sheet_column *columns,
                              struct edges edges, FILE *out) {
    for (size_t i = 0; i < sheet->columns; i++) {
        fputs(i ? edges.between : edges.left, out);
        for (size_t dash = 0; dash < columns[i].width; dash++)
            fputc('-', out);
    }
    fputs(edges.right, out);
}

static void write_padded_cell(const char *cell, size_t width, bool is_centred, FILE *out) {
    char *copy = printable_copy(cell + 1);
    const char *shown = copy ? copy : "";
    if (text_width(shown) > width) {
        fprintf(out, "%.*s…", (int)text_head(shown, width - 1), shown);
    } else {
        int padding = (int)(width - text_width(shown));
        int before = is_centred ? padding / 2 : *cell == FIGURE ? padding : 0;
        fprintf(out, "%*s%s%*s", before, "", shown, padding - before, "");
    }
    free(copy);
}

static void write_padded(const struct sheet *sheet, const struct sheet_column *columns,
                         bool is_boxed, FILE *out) {
    static const struct edges plain = {" ", "  ", "\n"}, bars = {"| ", " | ", " |\n"},
                              corners = {"+-", "-+-", "-+\n"};
    struct edges edges = is_boxed ? bars : plain;
    const char *cell = first_cell(sheet);
    if (is_boxed)
        write_padded_rule(sheet, columns, corners, out);
    for (size_t row = first_row(sheet); row < sheet->cells / sheet->columns; row++) {
        for (size_t i = 0; i < sheet->columns; i++, cell = next_cell(cell)) {
            fputs(i ? edges.between : edges.left, out);
            write_padded_cell(cell, columns[i].width, !row, out);
        }
        fputs(edges.right, out);
        if (!row)
            write_padded_rule(sheet, columns, is_boxed ? corners : plain, out);
    }
    if (is_boxed)
        write_padded_rule(sheet, columns, corners, out);
}

static bool write_columns(const struct sheet *sheet, enum sheet_form form, int indent, FILE *out) {
    struct sheet_column *columns = calloc(sheet->columns, sizeof *columns);
    if (!columns)
        return false;
    const char *cell = sheet->text.items;
    for (size_t i = 0; i < sheet->cells; i++, cell = next_cell(cell)) {
        struct sheet_column *column = &columns[i % sheet->columns];
        size_t width = width_of(cell);
        if (sheet->width_limit && width > sheet->width_limit)
            width = sheet->width_limit;
        column->width = width > column->width ? width : column->width;
        column->has_figures |= *cell == FIGURE && cell[1];
    }
    if (form >= SHEET_PADDED)
        write_padded(sheet, columns, form == SHEET_BOXED, out);
    else
        write_ragged(sheet, columns, form, indent, out);
    free(columns);
    return true;
}

bool sheet_write(struct sheet *sheet, enum sheet_form form, int indent, FILE *out,
                 struct error *error) {
    bool done = !sheet->lacks_memory;
    if (done && form >= SHEET_COLUMNS)
        done = write_columns(sheet, form, indent, out);
    else if (done && form == SHEET_JSON)
        write_json(sheet, out);
    else if (done && form == SHEET_HTML)
        write_html(sheet, out);
    else if (done)
        write_separated(sheet, form, out);
    VEC_FREE(&sheet->text);
    *sheet = (struct sheet){0};
    return done || FAIL_NO_MEMORY(error);
}
