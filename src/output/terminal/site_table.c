#include "output/terminal/site_table.h"

#include "output/site_words.h"
#include "text/printable.h"
#include "text/units.h"

#include <inttypes.h>
#include <math.h>

enum {
    TOP_ROWS = 20,
    TOP_IN_SUMMARY = 6,
    TOP_CAUSES = 4,
    TOP_PAIRS = 8,
    WIDEST_NOTE = 44,
};

/* Of a GPU's span. Less is not worth a sentence. */
static const double LEAST_IDLE_SHARE = 0.1;

#define TIME(ns) units_time(as_real(ns)).text

static void add_time(struct table *table, int64_t ns) {
    table_add(table, "%s", ns ? TIME(ns) : "");
}

static void add_count(struct table *table, int64_t count) {
    table_add(table, "%s", count ? units_count(count).text : "");
}

static void add_note(struct table *table, const char *text) {
    size_t length = text ? text_head(text, WIDEST_NOTE) : 0;
    table_add(table, "%.*s%s", (int)length, text ? text : "", text && text[length] ? ".." : "");
}

static void add_site(struct table *table, const struct profile *profile,
                     const struct call_site *site) {
    const struct report_stack *stack = site->main ? site->main->stack : NULL;
    const struct report_frame *outer = stack ? stack->outer_operator : NULL;
    table_add(table, "%s", site_label(site->frame).text);
    add_count(table, site->launches);
    add_time(table, site->time_ns);
    table_add(table, "%s",
              site->main ? units_percent(as_real(site->time_ns) / profile->sites.time_ns).text
                         : "");
    add_time(table, site->backward_ns > 0 ? site->backward_ns : 0);
    add_count(table, site->transfers);
    add_count(table, site->waits);
    add_time(table, site->idle_ns);
    add_note(table, site_module(site).text);
    add_note(table, outer ? outer->function : site->main ? use_label(profile, site->main) : NULL);
    add_note(table, outer ? stack->inner_operator->detail : NULL);
    add_note(table, site_source(site->frame).text);
}

static void print_sites(struct page *page, const struct profile *profile, size_t shown,
                        const char *hint) {
    struct table table = {.page = page,
                          .columns = {{.title = "Call site", .left = true},
                                      {.title = "Launches"},
                                      {.title = "GPU time"},
                                      {.title = "%"},
                                      {.title = "Backward", .when_given = true, .spare = 4},
                                      {.title = "Copies", .when_given = true, .spare = 7},
                                      {.title = "Waits", .when_given = true, .spare = 5},
                                      {.title = "Idle", .when_given = true},
                                      {.title = "Module", true, 2, .when_given = true},
                                      {.title = "Mostly", true, 1, .when_given = true},
                                      {.title = "Shapes", true, 3, .when_given = true},
                                      {.title = "Source", true, 6, .when_given = true}}};
    const struct call_sites *sites = &profile->sites;
    struct call_site rest = {0};
    for (size_t i = 0; i < sites->rows.count; i++) {
        const struct call_site *site = &sites->rows.items[i];
        if (i < shown) {
            add_site(&table, profile, site);
            continue;
        }
        rest.launches += site->launches;
        add_known(&rest.time_ns, site->time_ns);
    }
    if (shown < sites->rows.count) {
        table_add(&table, "(%zu more; see %s)", sites->rows.count - shown, hint);
        add_count(&table, rest.launches);
        add_time(&table, rest.time_ns);
        table_end_row(&table);
    }
    table_print(&table);
}

static void note_missing_lines(struct page *page, const struct call_sites *sites) {
    VEC_EACH (site, &sites->rows) {
        if (site->frame && !site->frame->path) {
            page_print(page, "A site with +0x has no line: compile its host code with -g.");
            return;
        }
    }
    if (!sites->has_frames && sites->rows.count)
        page_print(page, "No call site is known: the run had no call stacks, as with --no-api, or "
                         "only frameworks' frames in them.");
}

void text_sites(struct page *page, const struct profile *profile, struct view view) {
    const struct call_sites *sites = &profile->sites;
    print_sites(page, profile, table_rows_shown(sites->rows.count, TOP_ROWS, view.all_rows),
                "--all");
    fputc('\n', page->out);
    page_print(page, "GPU time is that of a line's kernels and copies, with its backward kernels. "
                     "Idle is what --by idle gives the line.");
    note_missing_lines(page, sites);
}

void text_top_sites(struct page *page, const struct profile *profile) {
    const struct call_sites *sites = &profile->sites;
    size_t lines = 0;
    VEC_EACH (site, &sites->rows)
        lines += site->frame && site->frame->path && site->launches;
    if (lines > 1)
        print_sites(page, profile, table_rows_shown(sites->rows.count, TOP_IN_SUMMARY, false),
                    "--by site");
}

static void add_idle(struct table *table, const struct profile *profile,
                     const struct idle_row *row) {
    int64_t number = profile_device_number(profile, row->device);
    const struct gpu_activity *gpu = &profile->activity.gpus[number];
    table_add(table, "%s%s%s", idle_row_title(row),
              !row->site       ? ""
              : row->is_before ? " before "
                               : " at ",
              row->site ? site_label(row->site).text : "");
    table_add(table, "%s", profile->activity.gpu_count > 1 ? units_count(number).text : "");
    add_count(table, row->count);
    add_time(table, row->idle_ns);
    table_add(table, "%s",
              units_percent(as_real(row->idle_ns) / (gpu->span_ns - gpu->busy_ns)).text);
    add_time(table, row->repeated_ns);
    add_note(table, site_source(row->site).text);
}

void text_idle(struct page *page, const struct profile *profile, struct view view) {
    struct table table = {.page = page,
                          .columns = {{.title = "Cause", .left = true},
                                      {.title = "GPU", .when_given = true},
                                      {.title = "Gaps"},
                                      {.title = "Idle"},
                                      {.title = "%"},
                                      {.title = "Repeated", .spare = 1},
                                      {.title = "Source", true, 2, .when_given = true}}};
    const struct idle *idle = &profile->idle;
    size_t shown = table_rows_shown(idle->rows.count, TOP_ROWS, view.all_rows);
    int64_t rest_ns = 0, all_ns = 0;
    for (size_t i = 0; i < idle->rows.count; i++) {
        if (i < shown)
            add_idle(&table, profile, &idle->rows.items[i]);
        else
            add_known(&rest_ns, idle->rows.items[i].idle_ns);
        add_known(&all_ns, idle->rows.items[i].idle_ns);
    }
    if (shown < idle->rows.count) {
        table_add(&table, "(%zu more; see --all)", idle->rows.count - shown);
        add_count(&table, 0);
        add_count(&table, 0);
        add_time(&table, rest_ns);
        table_end_row(&table);
    }
    table_print(&table);
    fputc('\n', page->out);
    if (!all_ns) {
        page_print(page, "No GPU was idle between its first work and its last.");
        return;
    }
    page_print(page,
               "In all, %s between each GPU's first work and its last. Repeated leaves out the "
               "time before work that ran for the first time.",
               TIME(all_ns));
    if (profile->sites.has_shapes)
        page_print(page, "--pytorch slows the host's operators. For exact gaps, trace without it.");
    if (idle_of_cause(idle, NULL, IDLE_UNKNOWN))
        page_print(page, "A cause is unknown where the calls are, as with --no-api.");
}

void text_idle_causes(struct page *page, const struct profile *profile, size_t position) {
    const struct gpu_activity *gpu = &profile->activity.gpus[position];
    int64_t causes[IDLE_CAUSE_COUNT] = {0};
    for (enum idle_cause cause = 0; cause < IDLE_CUPROBE; cause++)
        causes[cause] =
            idle_of_cause(&profile->idle, &profile->report->devices.items[position], cause);
    char list[256] = "";
    for (size_t count = 0, at = 0; count < TOP_CAUSES; count++) {
        enum idle_cause top = 0;
        for (enum idle_cause cause = 0; cause < IDLE_CUPROBE; cause++)
            top = causes[cause] > causes[top] ? cause : top;
        if (!causes[top] || causes[top] < gpu->idle_ns / 100)
            break;
        const char *title = idle_cause_title(top);
        at += snprintf(list + at, sizeof list - at, "%s%c%s %s", count ? ", " : "", *title | 0x20,
                       title + 1, TIME(causes[top]));
        causes[top] = 0;
    }
    if (*list && !activity_is_mostly_paused(gpu) &&
        gpu->idle_ns >= LEAST_IDLE_SHARE * (gpu->span_ns - gpu->paused_ns))
        page_print(page, "Idle for %s; see --by idle.", list);
}

static void add_change(struct table *table, const char *name, const int64_t ns[2]) {
    double difference = as_real(ns[1]) - as_real(ns[0]);
    table_add(table, "%s", name);
    table_add(table, "%s", TIME(ns[0]));
    table_add(table, "%s", TIME(ns[1]));
    table_add(table, "%s%s",
              difference > 0   ? "+"
              : difference < 0 ? "-"
                               : "",
              units_time(fabs(difference)).text);
}

static void print_time_changes(struct page *page, const struct host_diff *diff) {
    struct table table = {.page = page,
                          .columns = {{.title = "Time", .left = true},
                                      {.title = "Before"},
                                      {.title = "After"},
                                      {.title = "Difference"}}};
    if (diff->wall_ns[0] != UNKNOWN && diff->wall_ns[1] != UNKNOWN)
        add_change(&table, "Wall time", diff->wall_ns);
    if (diff->span_ns[0] && diff->span_ns[1]) {
        add_change(&table, "First GPU work to last", diff->span_ns);
        add_change(&table, "  Busy", diff->busy_ns);
        for (enum idle_cause cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
            if (diff->idle_ns[cause][0] || diff->idle_ns[cause][1])
                add_change(&table, units_format("  %s", idle_cause_title(cause)).text,
                           diff->idle_ns[cause]);
    }
    table_print(&table);
}

static void add_pair(struct table *table, const struct site_pair *pair) {
    const struct call_site *before = pair->sides[0], *after = pair->sides[1];
    struct site_words name = site_label((after ? after : before)->frame);
    struct site_words old_name = site_label((before ? before : after)->frame);
    bool has_moved = strcmp(name.text, old_name.text) != 0;
    table_add(table, "%s%s%s%s", name.text, has_moved ? " (was " : "",
              has_moved ? old_name.text : "", has_moved ? ")" : "");
    add_time(table, before ? before->time_ns : 0);
    add_time(table, after ? after->time_ns : 0);
    add_time(table, before ? before->idle_ns : 0);
    add_time(table, after ? after->idle_ns : 0);
}

void text_host_diff(struct page *page, const struct host_diff *diff, bool all_rows) {
    struct table table = {.page = page,
                          .columns = {{.title = "Call site", .left = true},
                                      {.title = "GPU before"},
                                      {.title = "GPU after"},
                                      {.title = "Idle before", .when_given = true},
                                      {.title = "Idle after", .when_given = true}}};
    size_t shown = table_rows_shown(diff->sites.count, TOP_PAIRS, all_rows);
    for (size_t i = 0; i < shown; i++)
        add_pair(&table, &diff->sites.items[i]);
    if (shown < diff->sites.count) {
        table_add(&table, "(%zu more; see --all)", diff->sites.count - shown);
        table_end_row(&table);
    }
    print_time_changes(page, diff);
    table_print(&table);
}
