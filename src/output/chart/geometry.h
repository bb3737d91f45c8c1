/* The geometry of the roofline picture, in pixels from its top left corner. */
#pragma once

#include "analysis/profile.h"

#include <math.h>

enum {
    CHART_WIDTH = 900,
    CHART_HEIGHT = 520,
    CHART_LABEL_SIZE = 11, /* of the font */
};

struct box {
    double left, top, right, bottom;
};

struct line {
    double x1, y1, x2, y2;
};

/* From `low` to `high`, which are powers of ten, over the pixels `from` to `to`. */
struct axis {
    double low, high, from, to;
};

struct chart_roof {
    enum roof_kind kind;
    struct line line;
    char label[48];
    double label_x, label_y, label_degrees; /* where its text starts */
};

struct chart_point {
    const struct kernel_row *row;
    double rate, intensity; /* an intensity that is not finite puts it in the strip */
    double x, y, radius;
    double at_level[LEVEL_COUNT]; /* intensities by the traffic there, or NaN */
    char *label;                  /* NULL if it has none */
    struct box label_box;
    bool has_leader;
    struct line leader;
};

/* Kernels that are not drawn, for one reason. */
struct omission {
    int64_t kernels;
    double time_share;
};

struct chart {
    const struct report_device *device;
    struct box plot, strip;
    bool has_strip, has_int_ops, has_estimates, has_limiters;
    bool has_level[LEVEL_COUNT];
    bool is_measured; /* the traffic is from hardware counters, not from the model */
    struct axis x, y;
    struct chart_roof roofs[ROOF_COUNT];
    size_t roof_count;
    VEC(struct chart_point) points; /* the longest first */
    struct omission without_ops, without_figures, only_bounded, off_axes, elsewhere;
};

static inline double axis_place(const struct axis *axis, double value) {
    return axis->from +
           (log10(value) - axis->low) / (axis->high - axis->low) * (axis->to - axis->from);
}
