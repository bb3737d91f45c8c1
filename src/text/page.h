/* Tables and paragraphs that fit a terminal. All text is made printable here. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <stdio.h>

struct page {
    FILE *out;
    size_t width;
    bool out_of_memory; /* so that callers need check only once */
};

enum {
    TABLE_MAX_COLUMNS = 16
};

struct column {
    const char *title;
    bool left;       /* alignment */
    int spare;       /* to make room for names, the highest goes first; 0 always stays */
    bool when_given; /* left out if all its cells are empty */
    VEC(char *) cells;
    size_t width;
};

/* Starts with only its page and columns set. The first column holds names, and is shortened. */
struct table {
    struct page *page;
    struct column columns[TABLE_MAX_COLUMNS];
    size_t next_column;
};

/* As wide as the terminal, if `out` is one. */
struct page page_for(FILE *out);

/* A paragraph, wrapped with a hanging indent. */
void page_print(struct page *page, const char *format, ...) PRINTF_LIKE(2);
/* One line, cut short if it must be. */
void page_print_line(struct page *page, const char *format, ...) PRINTF_LIKE(2);

/* How many of `count` rows to show. A last row that sums up a single other would hide it for
 * nothing. */
static inline size_t table_rows_shown(size_t count, size_t top, bool shows_all) {
    return shows_all || count <= top + 1 ? count : top;
}

/* Fills the next cell, row by row. */
void table_add(struct table *table, const char *format, ...) PRINTF_LIKE(2);
/* After the last row: a name that is not shown, but that no shortened name may stand for. */
void table_add_unshown(struct table *table, const char *name);
/* Leaves the rest of the row empty. */
void table_end_row(struct table *table);
/* Prints it after a blank line, unless it has no rows, and frees it. */
void table_print(struct table *table);
