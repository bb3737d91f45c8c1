#include "output/records/line_records.h"

#include "analysis/line_work.h"
#include "output/records/figures.h"

#include <math.h>
#include <string.h>

struct line_subject {
    int64_t kernel, launches;
    const char *short_name, *source;
    const struct report_line *instruction; /* NULL for a line */
};

static void describe_line(struct record *record, const struct line_subject *subject,
                          const struct line_row *row) {
    record->count = 0;
    record_whole(record, "kernel", subject->kernel);
    record_text(record, "short_name", subject->short_name);
    struct report_line line = {row->file, row->line, UNKNOWN};
    record_place(record, subject->instruction ? subject->instruction : &line);
    record_whole(record, "launches", subject->launches);
    record_real(record, "warp_time_share", row->warp_time_share);
    record_whole(record, "time_ns", as_whole(row->time_ns));
    record_doubts(record, &row->work);
    record_metrics(record, &row->work, OF_INSTRUCTION);
    record_text(record, "source", subject->source);
}

void lines_blank_record(struct record *record) {
    describe_line(record, &(struct line_subject){0}, &(struct line_row){0});
}

static bool write_instructions(const struct profile *profile, const struct kernel_row *kernel,
                               record_writer *write, FILE *out, int64_t *position,
                               struct error *error) {
    const struct batch *batch = &kernel->typical->batch;
    struct record record = {0};
    hot_spots spots = {0};
    bool done = lines_stand_ins(profile, kernel, &spots, error);
    VEC_EACH (spot, &spots) {
        struct line_row row = {
            .work = work_of_batch(&(struct batch){&spot->place.counts, batch->launches}),
            .warp_time_share = spot->share,
            .time_ns = batch->timed ? spot->share * batch->time_ns : NAN};
        row.work.uncounted = kernel->timing.count - batch->launches;
        row.work.varying = batch->varying;
        describe_line(&record,
                      &(struct line_subject){kernel - profile->kernels.items, batch->launches,
                                             kernel->names->short_name, NULL, &spot->place},
                      &row);
        write(out, &record, (*position)++);
    }
    VEC_FREE(&spots);
    return done;
}

bool lines_write_records(const struct profile *profile, record_writer *write, FILE *out,
                         struct error *error) {
    struct record record = {0};
    int64_t position = 0;
    VEC_EACH (kernel, &profile->kernels) {
        struct kernel_lines lines;
        if (!write_instructions(profile, kernel, write, out, &position, error) ||
            !lines_of(profile, kernel, &lines, error))
            return false;
        bool done = true;
        for (size_t i = 0; done && i < lines.rows.count; i++) {
            const struct line_row *row = &lines.rows.items[i];
            char *source = strndup(row->text.start, phrase_length(row->text));
            struct line_subject subject = {kernel - profile->kernels.items, lines.launches,
                                           kernel->names->short_name,
                                           row->file->text ? source : NULL};
            describe_line(&record, &subject, row);
            write(out, &record, position++);
            done = source;
            free(source);
        }
        lines_free(&lines);
        if (!done)
            return FAIL_NO_MEMORY(error);
    }
    return true;
}
