/* Each kernel's work by source line, with the source last so that a narrow page cuts only that. */
#include "analysis/line_work.h"
#include "output/kernel_advice.h"
#include "output/terminal/parts.h"
#include "output/wording.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

enum {
    COLUMN_WIDTH = 11,
    LONGEST_SOURCE = 512,
    NO_FIGURE = -1,
};

static const struct {
    const char *title, *unit;
    int figure, other_figure;
} columns[] = {
    {"FLOPs", "", METRIC_FLOPS, NO_FIGURE},
    {"Int ops", "", METRIC_INT_OPS, NO_FIGURE},
    {"Requested", "B", METRIC_REQUESTED_BYTES, NO_FIGURE},
    {"Sectors", "B", METRIC_SECTOR_BYTES, NO_FIGURE},
    {"Shared", "B", METRIC_SHARED_READ, METRIC_SHARED_WRITE},
    {"Local", "B", METRIC_LOCAL_READ, METRIC_LOCAL_WRITE},
};

static double amount(const struct work *work, size_t column) {
    int other = columns[column].other_figure;
    return work_total(work, columns[column].figure) +
           (other == NO_FIGURE ? 0 : work_total(work, other));
}

static const unsigned TIME_USED = 1 << COUNT_OF(columns);

/* A bit for each column in which the line has something. */
static unsigned columns_used(const struct line_row *row) {
    const struct work *work = &row->work;
    unsigned used = row->warp_time_share >= 0.005 ? TIME_USED : 0;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        used |= (amount(work, i) > 0) << i;
    return used;
}

static void flatten(struct phrase text, char source[LONGEST_SOURCE]) {
    while (text.start < text.end && isspace((unsigned char)*text.start))
        text.start++;
    size_t length = 0;
    for (; text.start < text.end && length < LONGEST_SOURCE - 1; text.start++)
        source[length++] = *text.start == '\t' ? ' ' : *text.start;
    source[length] = '\0';
}

static struct units cell(const struct line_row *row, size_t column) {
    double value = amount(&row->work, column);
    int other = columns[column].other_figure;
    if (value == 0)
        return units_format("%s", "");
    if (work_is_lower_bound(&row->work, columns[column].figure) ||
        (other != NO_FIGURE && work_is_lower_bound(&row->work, other)))
        return units_at_least(value, columns[column].unit);
    return units_scaled(value, columns[column].unit);
}

static void print_cells(struct page *page, const char *line, const struct line_row *row,
                        unsigned used, const char *source) {
    char cells[(COUNT_OF(columns) + 2) * sizeof(struct units)] = "", *end = cells;
    if (used & TIME_USED)
        end +=
            sprintf(end, "%*s%5s", COLUMN_WIDTH - 1, row ? units_time(row->time_ns).text : "Time",
                    row ? units_percent(row->warp_time_share).text : "%");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (used >> i & 1)
            end += sprintf(end, "%*s", COLUMN_WIDTH, row ? cell(row, i).text : columns[i].title);
    while (!source[0] && end > cells && end[-1] == ' ')
        *--end = '\0';
    page_print_line(page, "%6s%s%s%s", line, cells, source[0] ? "  " : "", source);
}

static void print_row(struct page *page, const struct line_row *row, unsigned used) {
    char source[LONGEST_SOURCE];
    flatten(row->text, source);
    if (row->line)
        print_cells(page, units_format("%" PRId64, row->line).text, row, used, source);
    else
        print_cells(page, "-", row, used, "(code without a line)");
}

static void print_title(struct page *page, const struct kernel_row *kernel, int64_t launches,
                        int64_t varying) {
    struct units part = {""};
    if (launches < kernel->timing.count)
        part = units_format("%s of its ", units_count(launches).text);
    fputc('\n', page->out);
    page_print(page, "%s (%s of the kernels' time), summed over %s%s%s", kernel->names->short_name,
               units_percent(kernel->time_share).text, varying ? "~" : "", part.text,
               units_plural(kernel->timing.count, "launch", "launches").text);
}

static const char *longest_wait(const struct counts *counts) {
    const char *title = "";
    double longest = 0;
    for (enum wait_cause cause = 0; cause < WAIT_COUNT; cause++) {
        if (counts_total(counts, METRIC_MEMORY_WAITS + cause) > longest) {
            longest = counts_total(counts, METRIC_MEMORY_WAITS + cause);
            title = wait_title(cause);
        }
    }
    return title;
}

void text_hot_spots(struct page *page, const hot_spots *spots) {
    bool is_timed = !isnan(counts_total(&spots->items->place.counts, METRIC_WARP_CYCLES));
    int width = 0, wait_width = is_timed ? 18 : 0;
    VEC_EACH (spot, spots)
        width = MAX(width, (int)strlen(place_in_words(&spot->place).text));
    page_print_line(page, "%12s  %-*s%s", is_timed ? "Warp time" : "Instructions", wait_width,
                    is_timed ? "Mostly waits for" : "", is_timed ? " Place" : "Place");
    VEC_EACH (spot, spots) {
        char source[LONGEST_SOURCE];
        flatten(line_text(spot->place.file, spot->place.line), source);
        page_print_line(page, "%12s  %-*s%-*s%s", units_percent(spot->share).text,
                        wait_width + is_timed, longest_wait(&spot->place.counts),
                        *source ? width + 2 : 0, place_in_words(&spot->place).text, source);
    }
}

static bool print_instructions(struct page *page, const struct profile *profile,
                               const struct kernel_row *kernel, struct error *error) {
    hot_spots spots = {0};
    bool done = lines_stand_ins(profile, kernel, &spots, error);
    if (done && spots.count) {
        print_title(page, kernel, kernel->typical->batch.launches, kernel->typical->batch.varying);
        text_hot_spots(page, &spots);
    }
    VEC_FREE(&spots);
    return done;
}

static void print_kernel(struct page *page, const struct kernel_row *kernel,
                         const struct kernel_lines *lines) {
    const struct report_file *file = NULL;
    unsigned used = 0;
    VEC_EACH (row, &lines->rows)
        used |= columns_used(row);
    print_title(page, kernel, lines->launches, lines->varying);
    VEC_EACH (row, &lines->rows) {
        if (!columns_used(row))
            continue;
        if (row->file != file) {
            page_print(page, "%s%s", row->file->path,
                       row->file->is_lost ? " (not here, or changed since the run)" : "");
            print_cells(page, "Line", NULL, used, "Source");
        }
        file = row->file;
        print_row(page, row, used);
    }
}

static void print_lack(struct page *page, int64_t kernels, const char *cause) {
    if (kernels)
        page_print(page, "No lines for %s: %s.", units_plural(kernels, "kernel", "kernels").text,
                   cause);
}

bool text_lines(struct page *page, const struct profile *profile, struct error *error) {
    int64_t uncounted = 0, without_info = 0;
    struct marks marks = {0};
    VEC_EACH (kernel, &profile->kernels) {
        struct kernel_lines lines;
        if (!print_instructions(page, profile, kernel, error) ||
            !lines_of(profile, kernel, &lines, error))
            return false;
        if (lines.rows.count)
            print_kernel(page, kernel, &lines);
        marks.varying |= lines.varying > 0;
        VEC_EACH (row, &lines.rows)
            marks.lower_bound |= work_is_lower_bound(&row->work, METRIC_SECTOR_BYTES);
        uncounted += !kernel->work.counted;
        without_info += kernel->work.counted && !lines.rows.count;
        lines_free(&lines);
    }
    text_marks(page, marks);
    if (uncounted || without_info)
        fputc('\n', page->out);
    print_lack(page, without_info, "built without -lineinfo");
    print_lack(page, uncounted,
               profile->has_roofline ? "not counted; `cuprobe report` says why"
                                     : "only `cuprobe roofline` counts them");
    return true;
}
