/* Draws the roofline. Only plain attributes are used, as some viewers drop style sheets. */
#include "output/chart/chart.h"
#include "output/chart/labels.h"
#include "output/formats.h"
#include "output/limiter_words.h"
#include "output/wording.h"
#include "text/printable.h"

#include <math.h>
#include <string.h>

#define INK "#1f2328"
#define FAINT_INK "#59636e"
#define ROOF_INK "#3d444d"
#define GRID "#e8ebee"
#define FRAME "#c5ccd3"

enum {
    TITLE_COLUMNS = 60,
    COMMAND_COLUMNS = 110,
};

/* Okabe and Ito's colours, which colour-blind readers can tell apart. In the legend's order. */
static const struct {
    enum bound bound;
    const char *colour, *meaning;
} palette[BOUND_COUNT] = {
    {BOUND_COMPUTE, "#d55e00", "compute"}, {BOUND_DRAM, "#0072b2", "DRAM"},
    {BOUND_L1, "#009e73", "L1"},           {BOUND_L2, "#cc79a7", "L2"},
    {BOUND_NONE, "#9aa0a6", "no roof"},    {BOUND_UNKNOWN, "#f0e442", "unknown"},
};

static void write_escaped(FILE *out, const char *text) {
    printable_write(out, text, "&<>", (const char *[]){"&amp;", "&lt;", "&gt;"});
}

static void write_cut(FILE *out, const char *text, size_t columns) {
    size_t length = text_head(text, columns);
    char *start = strndup(text, length);
    write_escaped(out, start ? start : "");
    free(start);
    if (text[length])
        fputs("..", out);
}

/* Opens a text element, for the caller to fill and close. */
static void open_text(FILE *out, double x, double y, const char *attributes) {
    fprintf(out, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
}

static void draw_text(FILE *out, double x, double y, const char *attributes, const char *text) {
    open_text(out, x, y, attributes);
    write_escaped(out, text);
    fputs("</text>\n", out);
}

static void draw_line(FILE *out, struct line line, const char *attributes) {
    fprintf(out, "<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' %s/>\n", line.x1, line.y1, line.x2,
            line.y2, attributes);
}

static void draw_box(FILE *out, struct box box, const char *attributes) {
    fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' %s/>\n", box.left, box.top,
            box.right - box.left, box.bottom - box.top, attributes);
}

static void draw_heading(FILE *out, const struct chart *chart, const struct profile *profile) {
    open_text(out, chart->plot.left, 32, "font-size='18' font-weight='bold'");
    fputs("Roofline on ", out);
    write_cut(out, wording_device(chart->device), TITLE_COLUMNS);
    fputs("</text>\n", out);
    open_text(out, chart->plot.left, 54, "font-size='12' fill='" FAINT_INK "'");
    write_cut(out, profile->report->run.command ? profile->report->run.command : "",
              COMMAND_COLUMNS);
    fputs("</text>\n", out);
}

static struct units tick_label(int power) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    if (power < -4 || power >= 3 * (int)COUNT_OF(prefixes))
        return units_format("1e%d", power);
    return power < 4 ? units_format("%g", pow(10, power))
                     : units_format("%g %s", pow(10, power % 3), prefixes[power / 3]);
}

static void draw_axes(FILE *out, const struct chart *chart) {
    struct box plot = chart->plot;
    for (int power = ceil(chart->x.low); power <= chart->x.high; power++) {
        double x = axis_place(&chart->x, pow(10, power));
        draw_line(out, (struct line){x, plot.top, x, plot.bottom}, "stroke='" GRID "'");
        draw_text(out, x, plot.bottom + 16, "text-anchor='middle' fill='" FAINT_INK "'",
                  tick_label(power).text);
    }
    for (int power = ceil(chart->y.low); power <= chart->y.high; power++) {
        double y = axis_place(&chart->y, pow(10, power));
        draw_line(out, (struct line){plot.left, y, chart->strip.right, y}, "stroke='" GRID "'");
        draw_text(out, plot.left - 6, y + 4, "text-anchor='end' fill='" FAINT_INK "'",
                  tick_label(power).text);
    }
    draw_box(out, plot, "fill='none' stroke='" FRAME "'");
    draw_text(out, (plot.left + plot.right) / 2, plot.bottom + 35,
              "text-anchor='middle' font-size='12'",
              chart->has_int_ops ? "Operations per unique byte" : "FLOPs per unique byte");
    draw_text(out, -(plot.top + plot.bottom) / 2, 20,
              "transform='rotate(-90)' text-anchor='middle' font-size='12'",
              chart->has_int_ops ? "Operations per second" : "FLOP/s");
}

static void draw_strip(FILE *out, const struct chart *chart) {
    bool any_without_bytes = false;
    VEC_EACH (point, &chart->points)
        any_without_bytes |= isinf(point->intensity);
    double middle = (chart->strip.left + chart->strip.right) / 2;
    const char *style = "text-anchor='middle' fill='" FAINT_INK "'";
    draw_box(out, chart->strip, "fill='#f6f8fa' stroke='" FRAME "'");
    draw_text(out, middle, chart->strip.bottom + 16, style,
              any_without_bytes ? "bytes 0 or" : "bytes");
    draw_text(out, middle, chart->strip.bottom + 29, style, "unknown");
}

static void draw_roofs(FILE *out, const struct chart *chart) {
    for (const struct chart_roof *roof = chart->roofs; roof < chart->roofs + chart->roof_count;
         roof++) {
        bool is_cache = roof->kind == ROOF_L1 || roof->kind == ROOF_L2;
        draw_line(out, roof->line,
                  is_cache ? "stroke='#818b98' stroke-dasharray='5 4'"
                           : "stroke='" ROOF_INK "' stroke-width='1.6' stroke-linecap='round'");
        fprintf(out,
                "<text transform='translate(%.1f %.1f) rotate(%.1f)' font-style='italic' "
                "fill='%s'>%s</text>\n",
                roof->label_x, roof->label_y, roof->label_degrees, is_cache ? FAINT_INK : ROOF_INK,
                roof->label);
    }
}

static void write_hover_text(FILE *out, const struct chart *chart, const struct kernel_row *row) {
    write_escaped(out, row->names->short_name);
    fprintf(out, "\n%s in %s\n", units_plural(row->timing.count, "launch", "launches").text,
            units_time(as_real(row->timing.total_ns)).text);
    fprintf(out, "%s, ", units_scaled(work_rate(&row->work, METRIC_FLOPS), "FLOP/s").text);
    write_escaped(out, units_ratio(work_value(&row->work, METRIC_INTENSITY)).text);
    fprintf(out, " FLOP/B\nbound: %s, ", wording_bound(&row->verdict).text);
    write_escaped(out, wording_share(&row->verdict).text);
    if (chart->has_limiters && row->bottleneck.limiter)
        fprintf(out, "\nlimiter: %s", limiter_title(row->bottleneck.limiter));
    if (row->work.varying)
        fputs("\nsome counts are estimates", out);
    if (row->work.uncounted)
        fputs("\nof the counted launches alone", out);
}

/* Leaves the element open. */
static void open_disc(FILE *out, double x, double y, double radius, enum bound bound) {
    size_t entry = 0;
    while (palette[entry].bound != bound)
        entry++;
    fprintf(out,
            "<circle cx='%.1f' cy='%.1f' r='%.1f' fill='%s' fill-opacity='0.8' stroke='%s' "
            "stroke-width='0.8'",
            x, y, radius, palette[entry].colour, bound == BOUND_UNKNOWN ? FAINT_INK : "#fff");
}

/* A square, a diamond or a triangle. Leaves the element open. */
static void open_mark(FILE *out, double x, double y, enum memory_level level) {
    static const char *const outlines[LEVEL_COUNT] = {"m-3-3h6v6h-6z", "m0-4l4 4-4 4-4-4z",
                                                      "m0-4l4 7h-8z"};
    fprintf(out, "<path d='M%.1f %.1f%s' fill='#fff' stroke='" ROOF_INK "'", x, y, outlines[level]);
}

static void draw_levels_of(FILE *out, const struct chart *chart, const struct chart_point *point) {
    double x[LEVEL_COUNT], left = point->x, right = point->x;
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++) {
        double place = axis_place(&chart->x, point->at_level[level]);
        bool is_seen = chart->is_measured || fabs(place - point->x) > point->radius;
        x[level] = is_seen && place >= chart->plot.left && place <= chart->plot.right ? place : NAN;
        left = fmin(left, x[level]);
        right = fmax(right, x[level]);
    }
    if (left < right)
        draw_line(out, (struct line){left, point->y, right, point->y}, "stroke='" FRAME "'");
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++) {
        if (isnan(x[level]))
            continue;
        open_mark(out, x[level], point->y, level);
        fputs("><title>", out);
        write_escaped(out, point->row->names->short_name);
        fprintf(out, "\n%s at %s</title></path>\n", chart->is_measured ? "measured" : "modelled",
                level_title(level));
    }
}

static void draw_levels(FILE *out, const struct chart *chart) {
    VEC_EACH (point, &chart->points)
        draw_levels_of(out, chart, point);
    double right = chart->plot.right, y = chart->plot.bottom + 35;
    for (int level = LEVEL_COUNT; level--;) {
        if (!chart->has_level[level])
            continue;
        right -= chart_text_width(level_title(level));
        draw_text(out, right, y, "", level_title(level));
        open_mark(out, right - 9, y - 4, level);
        fputs("/>\n", out);
        right -= 24;
    }
    if (right < chart->plot.right)
        draw_text(out, right + 4, y, "text-anchor='end' fill='" FAINT_INK "'",
                  chart->is_measured ? "Measured at" : "Modelled at");
}

static void draw_points(FILE *out, const struct chart *chart) {
    VEC_EACH (point, &chart->points) {
        open_disc(out, point->x, point->y, point->radius, point->row->verdict.bound);
        fputs("><title>", out);
        write_hover_text(out, chart, point->row);
        fputs("</title></circle>\n", out);
    }
    fputs("<g id='labels' stroke='#fff' stroke-width='3' stroke-linejoin='round' "
          "paint-order='stroke'>\n",
          out);
    VEC_EACH (point, &chart->points) {
        struct box box = point->label_box;
        if (!point->label)
            continue;
        if (point->has_leader)
            draw_line(out, point->leader, "stroke='" FAINT_INK "' stroke-width='0.7'");
        /* Anchored on the point's side, so that a narrower font leaves no gap there. */
        double y = box.bottom - 3;
        if (box.left >= point->x)
            draw_text(out, box.left + 2, y, "text-anchor='start'", point->label);
        else if (box.right <= point->x)
            draw_text(out, box.right - 2, y, "text-anchor='end'", point->label);
        else
            draw_text(out, (box.left + box.right) / 2, y, "text-anchor='middle'", point->label);
    }
    fputs("</g>\n", out);
}

static void draw_legend(FILE *out, const struct chart *chart) {
    double right = chart->strip.right;
    for (size_t entry = BOUND_COUNT; entry--;) {
        bool used = false;
        VEC_EACH (point, &chart->points)
            used |= point->row->verdict.bound == palette[entry].bound;
        if (!used)
            continue;
        right -= chart_text_width(palette[entry].meaning);
        draw_text(out, right, 32, "", palette[entry].meaning);
        open_disc(out, right - 9, 28, 5, palette[entry].bound);
        fputs("/>\n", out);
        right -= 26;
    }
    if (chart->points.count)
        draw_text(out, right + 4, 32, "text-anchor='end' fill='" FAINT_INK "'", "Bound by");
}

static void draw_note(FILE *out, const struct chart *chart) {
    const struct {
        struct omission omission;
        const char *why;
    } parts[] = {
        {chart->without_ops, "with no FLOPs"},
        {chart->without_figures, "not measured"},
        {chart->only_bounded, "with only lower bounds"},
        {chart->off_axes, "off the axes"},
        {chart->elsewhere, "on other GPUs"},
    };
    open_text(out, chart->plot.left, CHART_HEIGHT - 14, "font-size='10.5' fill='" FAINT_INK "'");
    fprintf(out, "Area is time.%s%s", chart->has_estimates ? " Some counts are estimates." : "",
            !chart->roof_count    ? " No roofs were measured."
            : chart->device->busy ? " Roofs are from a busy GPU."
                                  : "");
    bool first = true;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct omission omission = parts[i].omission;
        if (!omission.kernels)
            continue;
        fprintf(out, "%s%s %s (", first ? " Not drawn: " : ", ",
                first ? units_plural(omission.kernels, "kernel", "kernels").text
                      : units_count(omission.kernels).text,
                parts[i].why);
        write_escaped(out, units_percent(omission.time_share).text);
        fputs(first ? " of the time)" : ")", out);
        first = false;
    }
    fputs(first ? "</text>\n" : ".</text>\n", out);
}

static void draw_chart(FILE *out, const struct chart *chart, const struct profile *profile) {
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "role='img' aria-label='Roofline' font-family='Helvetica, Arial, sans-serif' "
            "font-size='%d' fill='" INK "'>\n",
            CHART_WIDTH, CHART_HEIGHT, CHART_WIDTH, CHART_HEIGHT, CHART_LABEL_SIZE);
    draw_box(out, (struct box){0, 0, CHART_WIDTH, CHART_HEIGHT}, "rx='6' fill='#fff'");
    draw_heading(out, chart, profile);
    draw_legend(out, chart);
    if (chart->has_strip)
        draw_strip(out, chart);
    draw_axes(out, chart);
    draw_roofs(out, chart);
    draw_levels(out, chart);
    draw_points(out, chart);
    draw_note(out, chart);
    fputs("</svg>\n", out);
}

bool output_svg(const struct profile *profile, struct view view, FILE *out, struct error *error) {
    (void)view;
    struct chart chart;
    bool done = chart_make(&chart, profile, error);
    if (done)
        draw_chart(out, &chart, profile);
    chart_free(&chart);
    return done;
}
