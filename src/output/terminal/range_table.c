#include "analysis/ranges.h"
#include "output/terminal/parts.h"
#include "output/wording.h"

#include <math.h>
#include <sys/param.h>

enum {
    TOP_RANGES = 30,
    TOP_OPERATORS = 20,
    TOP_OPERATORS_IN_SUMMARY = 8,
    KERNELS_UNDER_OPERATOR = 2,
    DEEPEST_INDENT = 8,
};

#define TIME(ns) units_time(as_real(ns)).text

struct range_listing {
    struct table table;
    const struct profile *profile;
    struct marks marks;
    bool has_adopted, has_paused, has_only_paused; /* among the rows shown */
};

static void add_name(struct range_listing *listing, const struct range_row *row) {
    bool has_domain = row->domain && row->domain[0];
    table_add(&listing->table, "%*s%s%s%s%s", 2 * MIN(row->depth, DEEPEST_INDENT), "",
              row->name[0] ? row->name : "(unnamed)", has_domain ? " (" : "",
              has_domain ? row->domain : "", has_domain ? ")" : "");
    table_add(&listing->table, "%s", row->count ? units_count(row->count).text : "");
}

static void add_launches(struct range_listing *listing, const struct range_row *row) {
    table_add(&listing->table, "%s",
              wording_launches(row->launches, row->counted, row->varying).text);
    table_add(&listing->table, "%s", row->launches ? TIME(row->kernel_ns) : "");
    double share = as_real(row->kernel_ns) / as_real(listing->profile->kernel_ns);
    table_add(&listing->table, "%s", row->launches ? units_percent(share).text : "");
}

static void add_totals(struct range_listing *listing, const struct work *work) {
    marks_add_totals(&listing->marks, work);
    table_add(&listing->table, "%s", wording_total(work, METRIC_FLOPS, "").text);
    table_add(&listing->table, "%s",
              work_total(work, METRIC_INT_OPS) > 0 ? wording_total(work, METRIC_INT_OPS, "").text
                                                   : "");
    table_add(&listing->table, "%s", wording_total(work, METRIC_UNIQUE_BYTES, "B").text);
}

static void add_peak(struct range_listing *listing, const struct range_row *row, double share,
                     bool has_lower_bound) {
    bool is_slowed = !row->unpaused_launches && share > 0;
    struct units text =
        has_lower_bound || is_slowed ? units_percent_at_least(share) : units_percent(share);
    listing->marks.lower_bound |= text.text[0] == '>';
    table_add(&listing->table, "%s", text.text);
}

static void add_range(struct range_listing *listing, const struct range_row *row) {
    struct table *table = &listing->table;
    listing->has_adopted |= row->adopted > 0;
    listing->has_paused |= row->paused > 0;
    listing->has_only_paused |= row->launches && !row->unpaused_launches;
    add_name(listing, row);
    table_add(table, "%s", TIME(row->wall_ns));
    table_add(table, "%s", row->span_ns ? TIME(row->span_ns) : "");
    table_add(table, "%s", isnan(row->joules) ? "" : units_scaled(row->joules, "J").text);
    add_launches(listing, row);
    if (listing->profile->counted && row->launches) {
        struct range_figures figures = range_figures_of(row);
        add_totals(listing, &figures.work);
        add_peak(listing, row, figures.peak_share, work_is_lower_bound(&figures.work, METRIC_OPS));
        add_peak(listing, row, figures.peak_dram_share,
                 work_is_lower_bound(&figures.work, METRIC_UNIQUE_BYTES));
        table_add(table, "%s", units_percent(figures.counted_share).text);
    }
    table_end_row(table);
}

static void add_operator(struct range_listing *listing, const struct range_row *row) {
    struct table *table = &listing->table;
    add_name(listing, row);
    add_launches(listing, row);
    if (listing->profile->counted) {
        struct range_figures figures = range_figures_of(row);
        add_totals(listing, &figures.work);
        marks_add_verdict(&listing->marks, &figures.verdict);
        table_add(table, "%s", wording_bound(&figures.verdict).text);
        table_add(table, "%s", wording_share(&figures.verdict).text);
    }
    table_end_row(table);
}

/* An operator's only kernel has the same figures. */
static void add_kernel(struct range_listing *listing, const struct range_row *kernel) {
    if (kernel->launches < kernel->parent->launches) {
        add_operator(listing, kernel);
    } else {
        add_name(listing, kernel);
        table_end_row(&listing->table);
    }
}

static void add_rest(struct range_listing *listing, const struct ranges *ranges, size_t shown,
                     const char *outside, int blank_cells) {
    struct table *table = &listing->table;
    if (shown < ranges->rows.count) {
        table_add(table, "(%zu more; see --all)", ranges->rows.count - shown);
        table_end_row(table);
    }
    if (ranges->outside_launches) {
        table_add(table, "(%s)", outside);
        for (int i = 0; i < blank_cells; i++)
            table_add(table, "%s", "");
        add_launches(listing, &(struct range_row){.launches = ranges->outside_launches,
                                                  .kernel_ns = ranges->outside_ns});
        table_end_row(table);
    }
}

#define LAUNCH_COLUMNS                                                                             \
    {.title = "Launches"}, {.title = "Time"}, {                                                    \
        .title = "%", .spare = 2                                                                   \
    }
#define WORK_COLUMNS                                                                               \
    {.title = "FLOPs", .when_given = true}, {.title = "Int ops", .when_given = true}, {            \
        .title = "Bytes", .when_given = true                                                       \
    }

static void explain_ranges(struct page *page, const struct range_listing *listing) {
    fputc('\n', page->out);
    page_print(page,
               "Wall is the time on the host, and Time that of the kernels launched meanwhile.");
    if (listing->has_adopted)
        page_print(
            page, "Ranges include the launches of threads that work for them, such as autograd's.");
    if (listing->profile->counted)
        page_print(page, "Peak is the share of the compute roofs from a range's start to its end, "
                         "idle time included.");
    if (listing->has_only_paused)
        page_print(page, "Counting slows a range even without its pauses, and some rows have no "
                         "other range: their Wall is too long and their Peak too low. Run more "
                         "steps, or use --replay application.");
    else if (listing->has_paused)
        page_print(page, "Counting slowed some ranges; Peak is taken from the others.");
}

static bool print_ranges(struct range_listing *listing, const struct ranges *ranges,
                         bool all_rows) {
    struct page *page = listing->table.page;
    bool *is_shown = range_rows_choose(&ranges->rows, all_rows ? SIZE_MAX : TOP_RANGES);
    if (!is_shown)
        return false;
    listing->table = (struct table){.page = page,
                                    .columns = {{.title = "Range", .left = true},
                                                {.title = "Count"},
                                                {.title = "Wall"},
                                                {.title = "GPU span", .spare = 1},
                                                {.title = "Energy", .when_given = true},
                                                LAUNCH_COLUMNS,
                                                WORK_COLUMNS,
                                                {.title = "Peak", .when_given = true},
                                                {.title = "DRAM", .when_given = true, .spare = 3},
                                                {.title = "Counted", .when_given = true}}};
    size_t shown = 0;
    VEC_EACH (row, &ranges->rows) {
        if (is_shown[row - ranges->rows.items]) {
            add_range(listing, row);
            shown++;
        }
    }
    free(is_shown);
    add_rest(listing, ranges, shown, "in no range", 4);
    table_print(&listing->table);
    explain_ranges(page, listing);
    return true;
}

static bool print_operators(struct range_listing *listing, const struct ranges *ranges, size_t top,
                            size_t top_kernels) {
    listing->table =
        (struct table){.page = listing->table.page,
                       .columns = {{.title = "Operator", .left = true},
                                   {.title = "Calls", .spare = 1},
                                   LAUNCH_COLUMNS,
                                   WORK_COLUMNS,
                                   {.title = "Bound", .left = true, .when_given = true},
                                   {.title = "Roof", .when_given = true}}};
    range_rows kernels = {0};
    size_t shown = ranges->rows.count - 1 <= top ? ranges->rows.count : top;
    bool done = true;
    for (size_t i = 0; i < shown; i++) {
        add_operator(listing, &ranges->rows.items[i]);
        done &= range_row_kernels(&ranges->rows.items[i], listing->profile, &kernels);
        for (size_t k = 0; k < MIN(kernels.count, top_kernels); k++)
            add_kernel(listing, &kernels.items[k]);
    }
    VEC_FREE(&kernels);
    add_rest(listing, ranges, shown, "in no operator", 1);
    table_print(&listing->table);
    return done;
}

static bool print_rows(struct range_listing *listing, const struct ranges *ranges,
                       struct view view) {
    if (ranges->rows.count && view.by == BY_RANGE)
        return print_ranges(listing, ranges, view.all_rows);
    if (ranges->rows.count)
        return view.all_rows
                   ? print_operators(listing, ranges, SIZE_MAX, SIZE_MAX)
                   : print_operators(listing, ranges, TOP_OPERATORS, KERNELS_UNDER_OPERATOR);
    fputc('\n', listing->table.page->out);
    page_print(listing->table.page, "%s",
               view.by == BY_RANGE
                   ? "The program opened no NVTX range. Mark its phases with nvtxRangePush or "
                     "torch.cuda.nvtx.range."
                   : "No kernel has an operator. Record PyTorch's operators with --pytorch.");
    return true;
}

bool text_ranges(struct page *page, const struct profile *profile, struct view view,
                 struct error *error) {
    struct range_listing listing = {.table.page = page, .profile = profile};
    struct ranges ranges;
    bool done = ranges_make(&ranges, profile, view.by == BY_RANGE ? GROUP_RANGES : GROUP_OPERATORS,
                            error) &&
                (print_rows(&listing, &ranges, view) || FAIL_NO_MEMORY(error));
    ranges_free(&ranges);
    if (done)
        text_notes(page, profile, listing.marks, view.all_rows);
    return done;
}

bool text_top_operators(struct page *page, const struct profile *profile, struct marks *marks,
                        struct error *error) {
    struct range_listing listing = {.table.page = page, .profile = profile, .marks = *marks};
    struct ranges ranges;
    bool done =
        ranges_make(&ranges, profile, GROUP_OPERATORS, error) &&
        (!ranges.rows.count || print_operators(&listing, &ranges, TOP_OPERATORS_IN_SUMMARY, 0) ||
         FAIL_NO_MEMORY(error));
    ranges_free(&ranges);
    *marks = listing.marks;
    return done;
}
