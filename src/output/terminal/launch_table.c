/* Launches are printed as they are read, so columns have fixed widths and the name comes last. */
#include "output/limiter_words.h"
#include "output/terminal/parts.h"
#include "output/wording.h"
#include "text/printable.h"

#define COMMON_CELLS "%9s %13s %8s"
#define TRACE_CELLS "  %-14s %-10s %6s"
#define WORK_CELLS " %8s %8s %7s"
#define BOUND_CELLS "  %-14s %5s"
#define LIMITER_CELLS "  %-13s %-14s"
#define GPU_CELL " %3s"

struct launch_listing {
    const struct profile *profile;
    FILE *out;
    int64_t next;
};

static void print_roofline_cells(FILE *out, const struct report_launch *launch, bool has_limiters) {
    struct work work = work_of_launch(launch);
    struct verdict verdict = verdict_of(&work, launch->device);
    fprintf(out, WORK_CELLS, wording_total(&work, METRIC_FLOPS, "").text,
            wording_total(&work, METRIC_UNIQUE_BYTES, "B").text,
            units_ratio(work_value(&work, METRIC_INTENSITY)).text);
    if (has_limiters)
        fprintf(out, LIMITER_CELLS, wording_nearest_roof(&verdict).text,
                limiter_title(bottleneck_of_launch(&work, launch).limiter));
    else
        fprintf(out, BOUND_CELLS, wording_bound(&verdict).text, wording_share(&verdict).text);
}

static bool print_launch(void *context, const struct report_launch *launch, struct error *error) {
    struct launch_listing *listing = context;
    const struct profile *profile = listing->profile;
    FILE *out = listing->out;
    fprintf(
        out, COMMON_CELLS,
        units_format("%s%s", launch_is_varying(launch) ? "~" : "", wording_id(listing->next++).text)
            .text,
        launch->start_ns == UNKNOWN ? "-" : units_format("%.3f", launch->start_ns / 1e6).text,
        units_time(as_real(launch->time_ns)).text);
    if (profile->counted)
        print_roofline_cells(out, launch, profile->has_diagnosis);
    else
        fprintf(out, TRACE_CELLS, wording_extent(launch->shape ? launch->shape->grid : NULL).text,
                wording_extent(launch->shape ? launch->shape->block : NULL).text,
                wording_id(launch->stream).text);
    if (profile->report->devices.count > 1)
        fprintf(out, GPU_CELL, wording_id(profile_device_number(profile, launch->device)).text);
    fputs("  ", out);
    printable_write(out, profile_names(profile, launch->kernel)->short_name, NULL, NULL);
    fputc('\n', out);
    return !ferror(out) || FAIL(error, "cannot write the launches");
}

bool text_launches(struct page *page, const struct profile *profile, struct error *error) {
    if (!profile->launches)
        return true;
    fprintf(page->out, "\n" COMMON_CELLS, "Launch", "Start (ms)", "Time");
    if (profile->has_diagnosis)
        fprintf(page->out, WORK_CELLS LIMITER_CELLS, "FLOPs", "Bytes", "FLOP/B", "Roof", "Limiter");
    else if (profile->counted)
        fprintf(page->out, WORK_CELLS BOUND_CELLS, "FLOPs", "Bytes", "FLOP/B", "Bound", "Roof");
    else
        fprintf(page->out, TRACE_CELLS, "Grid", "Block", "Stream");
    if (profile->report->devices.count > 1)
        fprintf(page->out, GPU_CELL, "GPU");
    fputs("  Kernel\n", page->out);
    return report_walk_launches(profile->report, LAUNCHES_IN_ORDER, print_launch,
                                &(struct launch_listing){profile, page->out, 0}, error);
}
