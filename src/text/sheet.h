/* A table of cells, filled row by row and then written in one of several ways. Zeroed, it is empty.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <stdio.h>

struct sheet {
    size_t columns; /* of the first row, which is the header */
    size_t cells;
    VEC(char) text; /* for each cell: its kind, its text and a NUL */
    bool lacks_memory;
    bool hides_header;  /* but in JSON */
    size_t width_limit; /* of a padded or boxed column; 0: none */
};

/* Text may be a user's, and stands on the left. NULL is empty. */
void sheet_text(struct sheet *sheet, const char *text);
/* The first cell of a row that has a ~ in its indent, where it has one. */
void sheet_marked_text(struct sheet *sheet, const char *text);
/* A figure is ours, and stands on the right. */
void sheet_figure(struct sheet *sheet, const char *format, ...) PRINTF_LIKE(2);
/* A figure with the separators of the user's locale. */
void sheet_local_figure(struct sheet *sheet, int decimals, long double value);
void sheet_blanks(struct sheet *sheet, size_t count);
/* A blank that is never quoted. */
void sheet_gap(struct sheet *sheet);
/* Adds to the header the titles, with | between. */
void sheet_titles(struct sheet *sheet, const char *titles);

enum sheet_form {
    SHEET_CSV,             /* quotes where they are needed */
    SHEET_CSV_TEXT_QUOTED, /* and around all text */
    SHEET_CSV_ALL_QUOTED,
    SHEET_TSV,
    SHEET_JSON,
    SHEET_HTML,
    SHEET_COLUMNS,
    SHEET_UNDERLINED, /* columns, with a rule under the header */
    SHEET_FRAMED,     /* and rules above and below */
    SHEET_PADDED,     /* underlined, with centred titles and rows of one length */
    SHEET_BOXED,      /* and a line around each column */
};

/* Empties the sheet. `indent` is for columns. */
bool sheet_write(struct sheet *sheet, enum sheet_form form, int indent, FILE *out,
                 struct error *error);

/* One cell of text in CSV. */
void sheet_write_cell(FILE *out, const char *text, bool is_always_quoted);
