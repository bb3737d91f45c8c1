#include "output/records/rows.h"

#include "analysis/advice.h"
#include "output/records/figures.h"
#include "output/records/footprint_records.h"
#include "output/records/launch_records.h"
#include "output/records/line_records.h"
#include "output/records/range_records.h"
#include "output/records/site_records.h"

static void add_limiter_words(struct record *record, const struct kernel_row *row) {
    enum limiter limiter = row->bottleneck.limiter;
    if (limiter)
        record->evidence = limiter_evidence(limiter, row->typical, row->device);
    record_text(record, "limiter_title", limiter ? limiter_title(limiter) : NULL);
    record_text(record, "limiter_evidence", limiter ? record->evidence.text : NULL);
    record->occupancy =
        row->typical ? occupancy_evidence(row->typical, row->device) : (struct sentences){""};
    record_text(record, "occupancy_evidence",
                *record->occupancy.text ? record->occupancy.text : NULL);
}

static void describe_kernel(struct record *record, const struct kernel_row *row, int64_t device,
                            double best_saving_ns, const struct report_frame *site) {
    const struct refusal *commonest = NULL;
    VEC_EACH (refusal, &row->refusals)
        if (!commonest || refusal->launches > commonest->launches)
            commonest = refusal;
    record->count = 0;
    record_identity(record, row->kernel, row->names, device);
    record_timing(record, "launches", &row->timing);
    record_real(record, "time_share", row->time_share);
    record_whole(record, "timed_launches", row->timing.timed);
    record_whole(record, "counted_launches", row->work.counted);
    record_whole(record, "inherited_launches", row->inherited);
    record_doubts(record, &row->work);
    record_work(record, &row->work, &row->verdict);
    record_text(record, "reason", commonest ? commonest->reason : NULL);
    record_whole(record, "saving_ns", as_whole(row->saving_ns));
    record_occupancy(record, row->variants.count ? row->variants.items->shape : NULL, row->device);
    record_whole(record, "best_saving_ns", as_whole(best_saving_ns));
    record_bottleneck(record, &row->bottleneck);
    add_limiter_words(record, row);
    record_missing_passes(record, record->report, row->typical ? row->typical->batch.counts : NULL);
    record_call_site(record, site);
}

void record_blank(struct record *record, const struct report *report, enum grouping by) {
    static const struct report_kernel kernel;
    static const struct kernel_names names;
    if (by == BY_LAUNCH)
        launches_blank_record(record, report);
    else if (by == BY_SITE || by == BY_IDLE)
        sites_blank_record(record, by);
    else if (by == BY_LINE)
        lines_blank_record(record);
    else if (by == BY_RANGE || by == BY_OPERATOR)
        ranges_blank_record(record, by);
    else if (by == BY_ALLOCATION)
        footprints_blank_record(record);
    else
        describe_kernel(record, &(struct kernel_row){.kernel = &kernel, .names = &names}, 0, 0,
                        NULL);
    record->report = by == BY_LAUNCH || by == BY_KERNEL ? report : NULL;
}

bool records_write(const struct profile *profile, enum grouping by, record_writer *write, FILE *out,
                   struct error *error) {
    if (by == BY_SITE || by == BY_IDLE) {
        sites_write_records(profile, by, write, out);
        return true;
    }
    if (by == BY_LINE)
        return lines_write_records(profile, write, out, error);
    if (by == BY_RANGE || by == BY_OPERATOR)
        return ranges_write_records(profile, by, write, out, error);
    if (by == BY_ALLOCATION) {
        footprints_write_records(profile, write, out);
        return true;
    }
    struct advice_list advice;
    if (!advice_make(profile, &advice, error))
        return false;
    double *means = calloc(profile->report->metrics.count + 1, sizeof *means);
    if (!means) {
        advice_free(&advice);
        return FAIL_NO_MEMORY(error);
    }
    struct record record = {.report = profile->report, .readings = means};
    VEC_EACH (row, &profile->kernels) {
        describe_kernel(&record, row, profile_device_number(profile, row->device),
                        advice_best_saving(&advice, row),
                        call_sites_of_kernel(&profile->sites, row->kernel));
        for (size_t i = 0; i < profile->report->metrics.count; i++)
            means[i] = measured_mean(row->measured, i);
        write(out, &record, row - profile->kernels.items);
    }
    free(means);
    advice_free(&advice);
    return true;
}
