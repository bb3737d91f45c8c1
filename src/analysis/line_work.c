#include "analysis/line_work.h"

#include "base/hash.h"
#include "base/map.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STAND_INS = 12
};

static int by_place(const void *left, const void *right) {
    const struct line_row *a = left, *b = right;
    int order = strcmp(a->file->path, b->file->path);
    return order ? order : ORDER_OF(a->line, b->line);
}

struct phrase line_text(const struct report_file *file, int64_t line) {
    if (!file || line < 1 || (uint64_t)line > file->line_starts.count)
        return phrase_of("");
    const char *start = file->line_starts.items[line - 1];
    return (struct phrase){start, start + strcspn(start, "\r\n")};
}

static bool add_line(struct kernel_lines *lines, struct map *positions,
                     const struct report_line *line, const struct batch *batch) {
    ptrdiff_t position =
        map_position(positions, hash_pair(hash_text(line->file->path), line->line));
    if (position < 0)
        return false;
    if ((size_t)position == lines->rows.count &&
        !VEC_PUSH(&lines->rows,
                  (struct line_row){line->file, line->line, line_text(line->file, line->line),
                                    .time_ns = NAN}))
        return false;
    struct line_row *row = &lines->rows.items[position];
    work_add(&row->work, &(struct batch){&line->counts, batch->launches});
    double share = counts_total(&line->counts, METRIC_WARP_CYCLES) /
                   counts_total(batch->counts, METRIC_WARP_CYCLES);
    if (batch->timed && isfinite(share))
        row->time_ns = fmax(row->time_ns, 0) + share * batch->time_ns;
    return true;
}

/* Each pass has its own limit of results, so a launch may keep a later pass's lines alone. */
static bool lacks_work(const report_lines *found, const struct counts *launch) {
    VEC_EACH (line, found)
        if (counts_total(&line->counts, METRIC_INSTRUCTIONS) > 0)
            return false;
    return counts_total(launch, METRIC_INSTRUCTIONS) > 0;
}

bool lines_of(const struct profile *profile, const struct kernel_row *row,
              struct kernel_lines *lines, struct error *error) {
    *lines = (struct kernel_lines){0};
    struct map positions = {0};
    bool done = true;
    for (size_t i = 0; done && i < row->variants.count; i++) {
        const struct batch *batch = &row->variants.items[i].batch;
        report_lines found = {0};
        done = !batch->counts ||
               samples_read_lines(profile->report, row->kernel, batch->counts, &found, error);
        if (found.count && lacks_work(&found, batch->counts))
            found.count = 0;
        lines->launches += found.count ? batch->launches : 0;
        lines->varying += found.count ? batch->varying : 0;
        VEC_EACH (line, &found)
            done = done && (add_line(lines, &positions, line, batch) || FAIL_NO_MEMORY(error));
        VEC_FREE(&found);
    }
    map_free(&positions);
    double warp_cycles = 0;
    VEC_EACH (line, &lines->rows)
        warp_cycles += fmax(work_total(&line->work, METRIC_WARP_CYCLES), 0);
    VEC_EACH (line, &lines->rows) {
        line->warp_time_share = work_total(&line->work, METRIC_WARP_CYCLES) / warp_cycles;
        line->work.uncounted = row->timing.count - lines->launches;
        line->work.varying = lines->varying;
    }
    VEC_SORT(&lines->rows, by_place);
    if (!done)
        lines_free(lines);
    return done;
}

bool lines_stand_ins(const struct profile *profile, const struct kernel_row *row, hot_spots *spots,
                     struct error *error) {
    if (row->kernel->has_lines || !row->work.of[METRIC_WARP_CYCLES].present)
        return true;
    bool done = hot_spots_find(profile, row, row->typical, heat_of_time, spots, error);
    if (spots->count && isnan(counts_total(&spots->items->place.counts, METRIC_WARP_CYCLES)))
        spots->count = 0;
    spots->count = spots->count < MOST_STAND_INS ? spots->count : MOST_STAND_INS;
    return done;
}

void lines_free(struct kernel_lines *lines) {
    VEC_FREE(&lines->rows);
}
