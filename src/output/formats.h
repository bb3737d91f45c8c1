/* The output formats. Each leaves write errors in `out`, for its caller to find. */
#pragma once

#include "analysis/profile.h"

#include <stdio.h>

enum grouping {
    BY_KERNEL,
    BY_LAUNCH,
    BY_LINE,
    BY_RANGE,
    BY_OPERATOR,
    BY_SITE,
    BY_IDLE,
    BY_ALLOCATION,
};

struct view {
    enum grouping by;
    bool all_rows;
    bool has_pages; /* kernels were asked for by name */
};

typedef bool output_format(const struct profile *profile, struct view view, FILE *out,
                           struct error *error);

output_format output_text, output_csv, output_json, output_svg, output_html, output_perfetto,
    output_nsys_sqlite, output_folded;
