/* The summary tables. */
#include "output/formats.h"
#include "output/limiter_words.h"
#include "output/terminal/parts.h"
#include "output/terminal/site_table.h"
#include "output/wording.h"

#include <inttypes.h>

enum {
    TOP_KERNELS = 20,
    TOP_EVENTS = 8,
};

#define TIME(ns) units_time(as_real(ns)).text

static void add_kernel_start(struct table *table, const struct profile *profile,
                             const struct kernel_row *row) {
    table_add(table, "%s", row->names->short_name);
    if (profile->report->devices.count > 1 && row->device)
        table_add(table, "%" PRId64, profile_device_number(profile, row->device));
    else
        table_add(table, "%s", "");
    table_add(table, "%s",
              wording_launches(row->timing.count, row->work.counted, row->work.varying).text);
    table_add(table, "%s", TIME(row->timing.total_ns));
    table_add(table, "%s", units_percent(row->time_share).text);
}

static void add_spread(struct table *table, const struct timing *timing) {
    table_add(table, "%s", TIME(timing->median_ns));
    table_add(table, "%s", TIME(timing->min_ns));
    table_add(table, "%s", TIME(timing->max_ns));
}

static void add_roofline(struct table *table, const struct kernel_row *row, bool has_limiters) {
    const struct work *work = &row->work;
    table_add(table, "%s", wording_total(work, METRIC_FLOPS, "").text);
    table_add(table, "%s",
              work_total(work, METRIC_INT_OPS) > 0 ? wording_total(work, METRIC_INT_OPS, "").text
                                                   : "");
    table_add(table, "%s", wording_total(work, METRIC_UNIQUE_BYTES, "B").text);
    table_add(table, "%s", units_ratio(work_value(work, METRIC_INTENSITY)).text);
    table_add(table, "%s", units_scaled(work_value(work, METRIC_FLOP_RATE), "").text);
    table_add(table, "%s",
              (has_limiters ? wording_nearest_roof : wording_bound)(&row->verdict).text);
    table_add(table, "%s",
              has_limiters ? limiter_title(row->bottleneck.limiter)
                           : wording_share(&row->verdict).text);
}

static void add_other_kernels(struct table *table, const struct profile *profile, size_t shown) {
    int64_t launches = 0, time_ns = UNKNOWN;
    for (size_t i = shown; i < profile->kernels.count; i++) {
        launches += profile->kernels.items[i].timing.count;
        add_known(&time_ns, profile->kernels.items[i].timing.total_ns);
    }
    table_add(table, "(%zu more; see --all)", profile->kernels.count - shown);
    table_add(table, "%s", "");
    table_add(table, "%s", units_count(launches).text);
    table_add(table, "%s", TIME(time_ns));
    table_add(table, "%s", units_percent(as_real(time_ns) / as_real(profile->kernel_ns)).text);
    table_end_row(table);
    for (size_t i = shown; i < profile->kernels.count; i++)
        table_add_unshown(table, profile->kernels.items[i].names->short_name);
}

#define KERNEL_COLUMNS                                                                             \
    {.title = "Kernel", .left = true}, {.title = "GPU", .when_given = true},                       \
        {.title = "Launches"}, {.title = "Time"}, {                                                \
        .title = "%", .spare = 2                                                                   \
    }
#define SPREAD_COLUMNS                                                                             \
    {.title = "Median"}, {.title = "Min", .spare = 4}, {                                           \
        .title = "Max", .spare = 3                                                                 \
    }

static void print_kernels(struct page *page, const struct profile *profile, size_t shown) {
    bool has_limiters = profile->has_diagnosis;
    struct table times = {.page = page, .columns = {KERNEL_COLUMNS, SPREAD_COLUMNS}};
    struct table roofline = {
        .page = page,
        .columns = {KERNEL_COLUMNS,
                    {.title = "FLOPs"},
                    {.title = "Int ops", .when_given = true},
                    {.title = "Bytes"},
                    {.title = "FLOP/B", .spare = has_limiters},
                    {.title = "FLOP/s", .spare = has_limiters ? 3 : 1},
                    {.title = has_limiters ? "Roof" : "Bound", .left = true},
                    {.title = has_limiters ? "Limiter" : "Roof", .left = has_limiters}}};
    struct table *table = profile->counted ? &roofline : &times;
    for (size_t i = 0; i < shown; i++) {
        const struct kernel_row *row = &profile->kernels.items[i];
        add_kernel_start(table, profile, row);
        if (profile->counted)
            add_roofline(table, row, has_limiters);
        else
            add_spread(table, &row->timing);
    }
    if (shown < profile->kernels.count)
        add_other_kernels(table, profile, shown);
    table_print(table);
}

static void add_event(struct table *table, enum event_table kind, const struct event_row *row) {
    const char *name = row->name && row->name[0] ? row->name : "(unnamed)";
    if (row->detail && row->detail[0])
        table_add(table, "%s (%s)", name, row->detail);
    else
        table_add(table, "%s", name);
    table_add(table, "%s", units_count(row->timing.count).text);
    table_add(table, "%s", TIME(row->timing.total_ns));
    add_spread(table, &row->timing);
    if (kind == EVENTS_TRANSFERS) {
        double seconds = row->timing.total_ns > 0 ? row->timing.total_ns / 1e9 : as_real(UNKNOWN);
        table_add(table, "%s", units_scaled(as_real(row->bytes), "B").text);
        table_add(table, "%s", units_scaled(as_real(row->timed_bytes) / seconds, "B/s").text);
    }
    table_end_row(table);
}

static void print_events(struct page *page, const struct profile *profile, enum event_table kind,
                         struct view view) {
    static const char *const titles[EVENT_TABLE_COUNT] = {"Copy or memset", "API call",
                                                          "NVTX range"};
    struct table table = {.page = page,
                          .columns = {{.title = titles[kind], .left = true},
                                      {.title = "Count"},
                                      {.title = "Time"},
                                      SPREAD_COLUMNS,
                                      {.title = "Bytes", .when_given = true},
                                      {.title = "Rate", .when_given = true}}};
    const event_rows *rows = &profile->events[kind];
    size_t shown = table_rows_shown(rows->count, TOP_EVENTS, view.all_rows);
    int64_t others = 0, others_ns = UNKNOWN;
    for (size_t i = 0; i < rows->count; i++) {
        if (i < shown) {
            add_event(&table, kind, &rows->items[i]);
        } else {
            others += rows->items[i].timing.count;
            add_known(&others_ns, rows->items[i].timing.total_ns);
        }
    }
    if (others) {
        table_add(&table, "(%zu more; see --all)", rows->count - shown);
        table_add(&table, "%s", units_count(others).text);
        table_add(&table, "%s", TIME(others_ns));
        table_end_row(&table);
    }
    table_print(&table);
}

static struct marks marks_of_kernels(const struct profile *profile, size_t shown) {
    struct marks marks = {0};
    for (size_t i = 0; i < shown; i++) {
        const struct kernel_row *row = &profile->kernels.items[i];
        marks_add_verdict(&marks, &row->verdict);
        marks_add_totals(&marks, &row->work);
    }
    marks.none &= !profile->has_diagnosis;
    marks.unknown &= !profile->has_diagnosis;
    return marks;
}

static bool print_pages(struct page *page, const struct profile *profile, struct view view,
                        struct error *error) {
    if (profile->kernels.count > 1 && !view.all_rows) {
        fputc('\n', page->out);
        page_print(page, "For a kernel's page, name it alone, or add --all for the page of each.");
        return true;
    }
    VEC_EACH (row, &profile->kernels)
        if (!text_kernel_page(page, profile, row, view.all_rows, error))
            return false;
    return true;
}

static bool print_summary(struct page *page, const struct profile *profile, struct view view,
                          struct error *error) {
    size_t shown = table_rows_shown(profile->kernels.count, TOP_KERNELS, view.all_rows);
    struct marks marks = marks_of_kernels(profile, shown);
    print_kernels(page, profile, shown);
    text_measured(page, profile, shown);
    if (view.has_pages && !print_pages(page, profile, view, error))
        return false;
    if (profile->has_operators && !text_top_operators(page, profile, &marks, error))
        return false;
    if (!profile->counted || view.all_rows)
        text_top_sites(page, profile);
    /* A roofline is about kernels, and its notes should stand right under them. */
    if (!profile->is_narrowed && (!profile->counted || view.all_rows))
        for (enum event_table kind = 0; kind < EVENT_TABLE_COUNT; kind++)
            print_events(page, profile, kind, view);
    text_notes(page, profile, marks, view.all_rows);
    if (!profile->is_narrowed) {
        text_memory_in_brief(page, profile, view.all_rows);
        text_power(page, profile);
    }
    return text_advice(page, profile, view.all_rows, error);
}

static bool print_body(struct page *page, const struct profile *profile, struct view view,
                       struct error *error) {
    switch (view.by) {
    case BY_LINE:
        return text_lines(page, profile, error);
    case BY_RANGE:
    case BY_OPERATOR:
        return text_ranges(page, profile, view, error);
    case BY_SITE:
        text_sites(page, profile, view);
        return true;
    case BY_IDLE:
        text_idle(page, profile, view);
        return true;
    case BY_ALLOCATION:
        text_memory(page, profile, view.all_rows);
        text_notes(page, profile, (struct marks){0}, view.all_rows);
        return true;
    case BY_LAUNCH:
        if (!text_launches(page, profile, error))
            return false;
        text_notes(page, profile, marks_of_kernels(profile, profile->kernels.count), view.all_rows);
        return true;
    default:
        return print_summary(page, profile, view, error);
    }
}

bool output_text(const struct profile *profile, struct view view, FILE *out, struct error *error) {
    struct page page = page_for(out);
    text_heading(&page, profile);
    return print_body(&page, profile, view, error) &&
           (!page.out_of_memory || FAIL_NO_MEMORY(error));
}
