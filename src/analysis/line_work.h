/* What each source line of a kernel did. Only kernels built with line info have any. */
#pragma once

#include "analysis/hot_spots.h"
#include "analysis/phrase.h"

struct line_row {
    const struct report_file *file;
    int64_t line;       /* from 1; 0 for the code that has none */
    struct phrase text; /* without its line end; empty if the report lacks it */
    struct work work;   /* without unique bytes and rates */
    /* Its share of the warps' time, and that share of the launches' time. NaN if unknown. */
    double warp_time_share, time_ns;
};

struct kernel_lines {
    VEC(struct line_row) rows; /* the lines that did counted work, by path and then line */
    int64_t launches, varying; /* how many of the kernel's launches they sum */
};

bool lines_of(const struct profile *profile, const struct kernel_row *row,
              struct kernel_lines *lines, struct error *error);
/* Empty if the report lacks it. `file` may be NULL. */
struct phrase line_text(const struct report_file *file, int64_t line);

/* In place of lines: the few instructions with most of the warps' time, if that was measured. */
bool lines_stand_ins(const struct profile *profile, const struct kernel_row *row, hot_spots *spots,
                     struct error *error);
void lines_free(struct kernel_lines *lines);
