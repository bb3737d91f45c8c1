#include "output/diff_cause.h"
#include "output/diff_formats.h"
#include "output/records/figures.h"
#include "output/records/json.h"
#include "output/records/site_records.h"
#include "text/printable.h"

static const char *const side_names[SIDE_COUNT] = {"before", "after"};

static void record_longest_wait(struct record *record, const struct kernel_row *row) {
    struct work work = variant_launch_work(row->typical);
    enum wait_cause longest = 0;
    for (enum wait_cause cause = 0; cause < WAIT_COUNT; cause++)
        if (wait_share(&work, ROLE_CONSUMER, cause) > wait_share(&work, ROLE_CONSUMER, longest))
            longest = cause;
    double share = wait_share(&work, ROLE_CONSUMER, longest);
    record_text(record, "longest_wait", share > 0 ? wait_title(longest) : NULL);
    record_real(record, "longest_wait_share", share);
}

static void write_side(FILE *out, const struct diff_side *side) {
    static const enum metric_id figures[] = {
        METRIC_FLOPS,        METRIC_INT_OPS,   METRIC_REQUESTED_BYTES, METRIC_SECTOR_BYTES,
        METRIC_UNIQUE_BYTES, METRIC_INTENSITY, METRIC_FLOP_RATE};
    struct record record = {0};
    if (side->row) {
        record_text(&record, "name", side->row->names->name);
        record_text(&record, "mangled_name", side->row->kernel->mangled);
        record_text(&record, "code_hash", side->row->kernel->code_hash);
        record_whole(&record, "median_ns", side->row->timing.median_ns);
        enum limiter limiter = side->row->bottleneck.limiter;
        record_text(&record, "limiter", limiter_names[limiter]);
        record_text(&record, "limiter_title", limiter ? limiter_title(limiter) : NULL);
        record_longest_wait(&record, side->row);
    }
    record_whole(&record, "launches", side->launches);
    record_whole(&record, "counted_launches", side->work.counted);
    record_whole(&record, "time_ns", side->time_ns);
    record_whole(&record, "steady_ns", as_whole(side->steady_ns));
    record_doubts(&record, &side->work);
    record_figures(&record, &side->work, figures, COUNT_OF(figures));
    record_real(&record, "share", side->row ? side->row->verdict.share : as_real(UNKNOWN));
    json_open_object(out, &record);
    fputc('}', out);
}

static void write_row(FILE *out, const struct diff_row *row) {
    static const char *const pairings[] = {[PAIRED_BY_CODE] = "code", [PAIRED_BY_NAME] = "name"};
    const struct kernel_row *kernel = row->sides[SIDE_AFTER].row;
    kernel = kernel ? kernel : row->sides[SIDE_BEFORE].row;
    struct sentences cause = diff_cause(row);
    struct record record = {0};
    if (kernel) {
        record_text(&record, "short_name", row->name);
        record_text(&record, "name", kernel->names->name);
        record_text(&record, "paired_by", pairings[row->pairing]);
        record_text(&record, "cause", *cause.text ? cause.text : NULL);
    }
    record_text(&record, "change", change_words[row->change]);
    record_real(&record, "time_change", row->time_change);
    record_real(&record, "noise", row->noise);
    record_flag(&record, "regressed", row->regressed);
    json_open_object(out, &record);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        fprintf(out, ", \"%s\": ", side_names[side]);
        if (kernel && !row->sides[side].row)
            fputs("null", out);
        else
            write_side(out, &row->sides[side]);
    }
    fputc('}', out);
}

static void write_report(FILE *out, const struct diff *diff, enum side side) {
    const struct report_run *run = &diff->profiles[side]->report->run;
    struct record record = {0};
    record_text(&record, "file", diff->paths[side]);
    record_text(&record, "mode", run->mode);
    record_text(&record, "command", run->command);
    record_text(&record, "gpu", diff_gpu_name(diff, side));
    record_whole(&record, "started_at", run->started_at);
    record_whole(&record, "wall_ns", run->wall_ns);
    fprintf(out, ",\n\"%s\": ", side_names[side]);
    json_open_object(out, &record);
    fputc('}', out);
}

bool output_diff_json(const struct diff *diff, bool all_rows, FILE *out, struct error *error) {
    (void)all_rows, (void)error;
    struct record record = {0};
    record_real(&record, "threshold", diff->threshold);
    record_flag(&record, "regressed", diff->regressed);
    json_open_object(out, &record);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        write_report(out, diff, side);
    sites_write_diff(out, &diff->host);
    json_start_list(out, "notes");
    VEC_EACH (note, &diff->notes) {
        json_start_item(out, note - diff->notes.items);
        printable_write_json(out, *note);
    }
    fputs("],\n\"total\": ", out);
    write_row(out, &diff->total);
    json_start_list(out, "kernels");
    VEC_EACH (row, &diff->rows) {
        json_start_item(out, row - diff->rows.items);
        write_row(out, row);
    }
    fputs("]\n}\n", out);
    return true;
}
