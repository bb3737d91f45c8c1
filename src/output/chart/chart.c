#include "output/chart/chart.h"

#include "output/chart/labels.h"
#include "output/wording.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    STRIP_WIDTH = 96,
    STRIP_GAP = 10,
    /* The axes reach this many kernels, and any other with a fair share of the time. */
    ALWAYS_IN_RANGE = 12,
    ROOF_LABEL_HEIGHT = 14,
};
static const double FAIR_TIME_SHARE = 0.005;
static const struct box FRAME = {66, 70, CHART_WIDTH - 20, CHART_HEIGHT - 72};

static const struct report_device *busiest_device(const struct profile *profile) {
    const struct report_device *busiest = NULL;
    double most = 0;
    VEC_EACH (device, &profile->report->devices) {
        struct coverage coverage = {0};
        VEC_EACH (row, &profile->kernels)
            if (row->device == device)
                coverage_join(&coverage, &row->coverage);
        double counted_ns = (double)coverage.whole_ns + (double)coverage.partial_ns;
        if (counted_ns > most) {
            most = counted_ns;
            busiest = device;
        }
    }
    return busiest;
}

static void omit(struct omission *omission, const struct kernel_row *row) {
    omission->kernels++;
    omission->time_share += isnan(row->time_share) ? 0 : row->time_share;
}

/* NULL if it is drawn. */
static struct omission *omission_of(struct chart *chart, const struct kernel_row *row,
                                    double rate) {
    if (row->device && row->device != chart->device)
        return &chart->elsewhere;
    if (row->work.of[METRIC_OPS].partial)
        return &chart->only_bounded;
    if (rate == 0)
        return &chart->without_ops;
    return row->device && rate > 0 ? NULL : &chart->without_figures;
}

static double modelled_intensity(const struct work *work, enum memory_level level) {
    return level == LEVEL_L1
               ? NAN
               : work_ops_per_byte(work, level == LEVEL_L2 ? METRIC_L2_BYTES : METRIC_DRAM_BYTES);
}

static bool has_measured_traffic(const struct profile *profile) {
    VEC_EACH (row, &profile->kernels)
        for (enum memory_level level = 0; level < LEVEL_COUNT; level++)
            if (measured_intensity(row->measured, profile->report, level) > 0)
                return true;
    return false;
}

static bool add_point(struct chart *chart, const struct report *report,
                      const struct kernel_row *row) {
    const struct work *work = &row->work;
    bool has_no_bytes = work_rate(work, METRIC_UNIQUE_BYTES) == 0;
    struct chart_point point = {
        .row = row,
        .rate = work_rate(work, METRIC_OPS),
        .intensity = has_no_bytes ? INFINITY : work_ops_per_byte(work, METRIC_UNIQUE_BYTES),
    };
    struct omission *omission = omission_of(chart, row, point.rate);
    if (omission) {
        omit(omission, row);
        return true;
    }
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++) {
        point.at_level[level] = chart->is_measured
                                    ? measured_intensity(row->measured, report, level)
                                    : modelled_intensity(work, level);
        chart->has_level[level] |= point.at_level[level] > 0;
    }
    chart->has_int_ops |= work_rate(work, METRIC_INT_OPS) > 0;
    chart->has_estimates |= work->varying > 0;
    chart->has_strip |= !isfinite(point.intensity);
    return VEC_PUSH(&chart->points, point);
}

static bool is_drawn(const struct chart *chart, enum roof_kind roof) {
    bool wanted = roof_is_memory(roof) || roof == ROOF_FP32;
    VEC_EACH (point, &chart->points)
        wanted |= point->row->verdict.unit == roof;
    return wanted && chart->device->roof[roof] > 0;
}

static void include(struct axis *axis, double value, double below, double above) {
    if (!isfinite(value) || value <= 0)
        return;
    axis->low = fmin(axis->low, log10(value) - below);
    axis->high = fmax(axis->high, log10(value) + above);
}

/* The highest compute roof that is drawn, or 0. */
static double ceiling_of(const struct chart *chart) {
    double ceiling = 0;
    for (enum roof_kind roof = 0; roof < ROOF_COUNT; roof++)
        if (!roof_is_memory(roof) && is_drawn(chart, roof))
            ceiling = fmax(ceiling, chart->device->roof[roof]);
    return ceiling;
}

static void choose_axes(struct chart *chart) {
    double dram = chart->device->roof[ROOF_DRAM];
    chart->x = (struct axis){-1, 2, chart->plot.left, chart->plot.right};
    chart->y = (struct axis){INFINITY, -INFINITY, chart->plot.bottom, chart->plot.top};
    VEC_EACH (point, &chart->points) {
        if (point - chart->points.items < ALWAYS_IN_RANGE ||
            point->row->time_share >= FAIR_TIME_SHARE) {
            include(&chart->x, point->intensity, 0.2, 0.2);
            for (enum memory_level level = 0; level < LEVEL_COUNT; level++)
                include(&chart->x, point->at_level[level], 0.1, 0.1);
            include(&chart->y, point->rate, 0.3, 0.3);
        }
    }
    for (enum roof_kind roof = 0; roof < ROOF_COUNT; roof++)
        if (!roof_is_memory(roof) && is_drawn(chart, roof))
            include(&chart->y, chart->device->roof[roof], 1, 0.5);
    /* The labels of the strip need room to the right of the ridge. */
    include(&chart->x, ceiling_of(chart) / dram, 1, chart->has_strip ? 1.5 : 1);
    include(&chart->y, dram, 1, 0);
    if (chart->y.low > chart->y.high)
        include(&chart->y, 1e12, 2, 2);
}

static void place_points(struct chart *chart) {
    size_t kept = 0, in_strip = 0;
    VEC_EACH (point, &chart->points) {
        double longest = chart->points.items[0].row->timing.total_ns;
        point->radius = fmax(3, 14 * sqrt(fmin(point->row->timing.total_ns / longest, 1)));
        point->y = axis_place(&chart->y, point->rate);
        /* Steps of the golden ratio spread any number of points evenly across the strip. */
        point->x = isfinite(point->intensity)
                       ? axis_place(&chart->x, point->intensity)
                       : chart->strip.left + 15 + (STRIP_WIDTH - 30) * fmod(in_strip++ * 0.618, 1);
        if (point->y < chart->plot.top || point->y > chart->plot.bottom ||
            (isfinite(point->intensity) &&
             (point->x < chart->plot.left || point->x > chart->plot.right)))
            omit(&chart->off_axes, point->row);
        else
            chart->points.items[kept++] = *point;
    }
    chart->points.count = kept;
}

/* How many points a label would hide that runs from (x, y) along the direction (dx, dy). */
static int points_under(const struct chart *chart, double x, double y, double dx, double dy,
                        double length) {
    int count = 0;
    VEC_EACH (point, &chart->points) {
        double along = (point->x - x) * dx + (point->y - y) * dy;
        double above = (point->x - x) * dy - (point->y - y) * dx - CHART_LABEL_SIZE / 2.0;
        count += along > -point->radius && along < length + point->radius &&
                 fabs(above) < point->radius + CHART_LABEL_SIZE / 2.0;
    }
    return count;
}

/* Slides the label along its line, from `start` towards `end`, to where it hides the least. */
static void label_roof(const struct chart *chart, struct chart_roof *roof, double start, double end,
                       double lift) {
    struct line line = roof->line;
    double angle = atan2(line.y2 - line.y1, line.x2 - line.x1), dx = cos(angle), dy = sin(angle);
    int fewest = INT32_MAX;
    for (int step = 0; step <= 20; step++) {
        double along = start + (end - start) * step / 20;
        double x = line.x1 + along * dx + lift * dy, y = line.y1 + along * dy - lift * dx;
        int hidden = points_under(chart, x, y, dx, dy, chart_text_width(roof->label));
        if (hidden < fewest) {
            fewest = hidden;
            roof->label_x = x;
            roof->label_y = y;
        }
    }
    roof->label_degrees = angle * 180 / M_PI;
}

static bool place_slope(const struct chart *chart, struct chart_roof *roof) {
    double rate = chart->device->roof[roof->kind], ceiling = ceiling_of(chart);
    double from = fmax(pow(10, chart->x.low), pow(10, chart->y.low) / rate);
    double to = fmin(pow(10, chart->x.high), (ceiling ? ceiling : pow(10, chart->y.high)) / rate);
    roof->line = (struct line){axis_place(&chart->x, from), axis_place(&chart->y, from * rate),
                               axis_place(&chart->x, to), axis_place(&chart->y, to * rate)};
    double length = hypot(roof->line.x2 - roof->line.x1, roof->line.y2 - roof->line.y1);
    label_roof(chart, roof, 16, fmax(16, length - chart_text_width(roof->label) - 30), 5);
    return from < to;
}

static bool place_level(const struct chart *chart, struct chart_roof *roof) {
    const double *roofs = chart->device->roof;
    double fastest = fmax(roofs[ROOF_DRAM], fmax(roofs[ROOF_L2], roofs[ROOF_L1]));
    double from = fmax(pow(10, chart->x.low), fastest ? roofs[roof->kind] / fastest : 0);
    double y = axis_place(&chart->y, roofs[roof->kind]);
    roof->line = (struct line){fmin(axis_place(&chart->x, from), chart->plot.right), y,
                               chart->has_strip ? chart->strip.right : chart->plot.right, y};
    /* Labels of roofs at nearly one height stand side by side. */
    double right = chart->plot.right;
    for (const struct chart_roof *other = chart->roofs; other < roof; other++)
        if (!roof_is_memory(other->kind) && fabs(other->line.y1 - y) < ROOF_LABEL_HEIGHT)
            right = fmin(right, other->label_x - 6);
    double start = right - 8 - chart_text_width(roof->label) - roof->line.x1, lift = 5;
    for (enum roof_kind other = 0; other < ROOF_COUNT; other++) {
        if (roof_is_memory(other) || !is_drawn(chart, other))
            continue;
        double higher_by = y - axis_place(&chart->y, roofs[other]);
        if (higher_by < ROOF_LABEL_HEIGHT)
            lift = fmax(lift, higher_by + 5);
    }
    label_roof(chart, roof, start, fmin(start, fmax(0, start - 200)), lift);
    return true;
}

static void place_roofs(struct chart *chart) {
    for (enum roof_kind kind = 0; kind < ROOF_COUNT; kind++) {
        if (!is_drawn(chart, kind))
            continue;
        struct chart_roof *roof = &chart->roofs[chart->roof_count];
        const char *name = wording_roof(kind), *tensor = strstr(name, "TC");
        roof->kind = kind;
        snprintf(roof->label, sizeof roof->label, "%.*s%s %.20s", tensor ? (int)(tensor - name) : 8,
                 name, tensor ? "tensor" : "", wording_roof_value(chart->device, kind).text);
        chart->roof_count += (roof_is_memory(kind) ? place_slope : place_level)(chart, roof);
    }
}

bool chart_make(struct chart *chart, const struct profile *profile, struct error *error) {
    *chart = (struct chart){.device = busiest_device(profile), .plot = FRAME, .strip = FRAME};
    if (!profile->has_roofline)
        return FAIL(error, "this report has times but no counts, so it has no roofline; record one "
                           "with `cuprobe roofline PROGRAM`");
    if (!chart->device)
        return FAIL(error, "no launch in this report has both counts and a time, so it has no "
                           "roofline; the text format says why");
    chart->has_limiters = profile->has_diagnosis;
    chart->is_measured = has_measured_traffic(profile);
    VEC_EACH (row, &profile->kernels)
        if (!add_point(chart, profile->report, row))
            return FAIL_NO_MEMORY(error);
    chart->strip.left = FRAME.right - STRIP_WIDTH;
    if (chart->has_strip)
        chart->plot.right = chart->strip.left - STRIP_GAP;
    choose_axes(chart);
    place_points(chart);
    place_roofs(chart);
    return chart_label_points(chart) || FAIL_NO_MEMORY(error);
}

void chart_free(struct chart *chart) {
    VEC_EACH (point, &chart->points)
        free(point->label);
    VEC_FREE(&chart->points);
}
