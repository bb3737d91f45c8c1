#include "output/diff_cause.h"
#include "output/diff_formats.h"
#include "output/terminal/site_table.h"
#include "output/wording.h"
#include "text/page.h"

#include <math.h>

enum {
    TOP_ROWS = 20,
    TOP_CAUSES = 8,
};

static struct units signed_percent(double change) {
    if (!isfinite(change))
        return units_format("-");
    if (change >= 9)
        return units_format("%sx", units_ratio(1 + change).text);
    return fabs(change) < 0.0005 ? units_format("0%%") : units_format("%+.1f%%", 100 * change);
}

/* Empty unless both sides have all of the figure, and it differs. */
static struct units figure_change(const struct diff_row *row, enum metric_id figure) {
    double totals[SIDE_COUNT];
    bool is_estimate = false;
    for (enum side each = 0; each < SIDE_COUNT; each++) {
        const struct diff_side *side = &row->sides[each];
        totals[each] =
            work_is_lower_bound(&side->work, figure) ? NAN : work_total(&side->work, figure);
        is_estimate |= side->work.varying > 0;
    }
    if (totals[SIDE_BEFORE] == 0 && totals[SIDE_AFTER] > 0)
        return units_format("%snew", is_estimate ? "~" : "");
    double change = totals[SIDE_AFTER] / totals[SIDE_BEFORE] - 1;
    if (!(fabs(change) >= 0.0005))
        return units_format("%s", "");
    return units_format("%s%s", is_estimate ? "~" : "", signed_percent(change).text);
}

static void add_row(struct table *table, const struct diff_row *row) {
    const struct diff_side *before = &row->sides[SIDE_BEFORE], *after = &row->sides[SIDE_AFTER];
    table_add(table, "%s", row->name);
    if (before->launches && after->launches && before->launches != after->launches)
        table_add(table, "%s -> %s", units_count(before->launches).text,
                  units_count(after->launches).text);
    else
        table_add(table, "%s",
                  units_count(after->launches ? after->launches : before->launches).text);
    for (const struct diff_side *side = before; side <= after; side++)
        table_add(table, "%s", side->launches ? units_time(as_real(side->time_ns)).text : "");
    bool is_paired = before->launches && after->launches;
    table_add(table, "%s", is_paired ? signed_percent(row->time_change).text : "");
    table_add(table, "%s", is_paired ? units_percent(row->noise).text : "");
    table_add(table, "%s", figure_change(row, METRIC_FLOPS).text);
    table_add(table, "%s", figure_change(row, METRIC_UNIQUE_BYTES).text);
    bool code_changed = row->pairing == PAIRED_BY_NAME && before->row->kernel->code_hash &&
                        after->row->kernel->code_hash;
    table_add(table, "%s", code_changed ? "changed" : "");
    table_add(table, "%s", row->regressed ? "REGRESSED" : change_words[row->change]);
}

static void print_table(struct page *page, const struct diff *diff, bool all_rows) {
    struct table table = {
        .page = page,
        .columns = {{.title = "Kernel", .left = true},
                    {.title = "Launches"},
                    {.title = "Before"},
                    {.title = "After"},
                    {.title = "Change"},
                    {.title = "Noise", .spare = 3},
                    {.title = "FLOPs", .when_given = true, .spare = 1},
                    {.title = "Bytes", .when_given = true, .spare = 1},
                    {.title = "Code", .left = true, .when_given = true, .spare = 2},
                    {.title = "Verdict", .left = true}}};
    size_t hidden = 0;
    all_rows |= diff->rows.count <= TOP_ROWS + 1;
    VEC_EACH (row, &diff->rows) {
        if (all_rows || row->regressed || row - diff->rows.items < TOP_ROWS)
            add_row(&table, row);
        else
            hidden++;
    }
    if (hidden) {
        table_add(&table, "(%zu more; see --all)", hidden);
        table_end_row(&table);
    }
    add_row(&table, &diff->total);
    table_print(&table);
}

static void print_causes(struct page *page, const struct diff *diff, bool all_rows) {
    size_t told = 0;
    VEC_EACH (row, &diff->rows) {
        struct sentences cause = diff_cause(row);
        if (!*cause.text || (told >= TOP_CAUSES && !all_rows && !row->regressed))
            continue;
        if (!told++)
            fputc('\n', page->out);
        page_print(page, "%s: %s", row->name, cause.text);
    }
}

static void print_verdict(struct page *page, const struct diff *diff) {
    int64_t regressed = 0;
    VEC_EACH (row, &diff->rows)
        regressed += row->regressed;
    double percent = 100 * diff->threshold;
    if (isnan(diff->total.time_change))
        page_print(page, "The times cannot be compared, as a report has none.");
    else if (!diff->regressed)
        page_print(page, "No regression beyond %g%% and the noise.", percent);
    else
        page_print(page, "Slower beyond %g%% and the noise: %s%s%s.", percent,
                   regressed ? units_plural(regressed, "kernel", "kernels").text : "",
                   regressed && diff->total.regressed ? ", and " : "",
                   diff->total.regressed ? "all kernels together" : "");
}

bool output_diff_text(const struct diff *diff, bool all_rows, FILE *out, struct error *error) {
    static const char *const labels[SIDE_COUNT] = {"Before:", "After: "};
    struct page page = page_for(out);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const char *command = diff->profiles[side]->report->run.command;
        page_print_line(&page, "%s %s (%s)", labels[side], diff->paths[side],
                        command ? command : "unknown command");
    }
    text_host_diff(&page, &diff->host, all_rows);
    print_table(&page, diff, all_rows);
    print_causes(&page, diff, all_rows);
    fputc('\n', out);
    page_print(&page, "Before and After are total times. Change leaves out stray slow launches.");
    VEC_EACH (note, &diff->notes)
        page_print(&page, "%s", *note);
    print_verdict(&page, diff);
    return !page.out_of_memory || FAIL_NO_MEMORY(error);
}
