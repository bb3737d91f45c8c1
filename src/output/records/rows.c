#include "output/records/rows.h"

#include "analysis/advice.h"
#include "output/records/figures.h"
#include "output/records/footprint_records.h"
#include "output/records/line_records.h"
#include "output/records/range_records.h"
#include "output/records/site_records.h"

static void add_identity(struct record *record, const struct report_kernel *kernel,
                         const struct kernel_names *names, int64_t device) {
    record_text(record, "short_name", names->short_name);
    record_text(record, "name", names->name);
    record_text(record, "mangled_name", kernel->mangled);
    record_text(record, "code_hash", kernel->code_hash);
    record_whole(record, "device", device);
}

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
    add_identity(record, row->kernel, row->names, device);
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

static void describe_launch(struct record *record, const struct report_launch *launch,
                            const struct kernel_names *names, int64_t device, int64_t position) {
    struct work work = work_of_launch(launch);
    struct verdict verdict = verdict_of(&work, launch->device);
    struct bottleneck bottleneck = bottleneck_of_launch(&work, launch);
    record->count = 0;
    record_whole(record, "launch", position);
    add_identity(record, launch->kernel, names, device);
    record_whole(record, "pid", launch->process ? launch->process->pid : UNKNOWN);
    record_whole(record, "rank", launch->process ? launch->process->rank : UNKNOWN);
    record_text(record, "host", launch->process ? launch->process->host : NULL);
    record_whole(record, "thread", launch->thread);
    record_whole(record, "stream", launch->stream);
    record_whole(record, "graph", launch->graph);
    record_shape(record, launch->shape);
    record_whole(record, "start_ns", launch->start_ns);
    record_whole(record, "time_ns", launch->time_ns);
    record_sources(record, launch);
    record_work(record, &work, &verdict);
    record_text(record, "reason", launch->reason);
    record_occupancy(record, launch->shape, launch->device);
    record_bottleneck(record, &bottleneck);
    record_missing_passes(record, record->report, launch->counts);
    record_stack(record, launch->stack);
}

void record_blank(struct record *record, const struct report *report, enum grouping by) {
    static const struct report_kernel kernel;
    static const struct kernel_names names;
    if (by == BY_LAUNCH)
        describe_launch(record, &(struct report_launch){.kernel = &kernel}, &names, 0, 0);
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

struct stream {
    const struct profile *profile;
    record_writer *write;
    FILE *out;
    int64_t position;
    struct record record;
};

static bool write_launch(void *context, const struct report_launch *launch, struct error *error) {
    struct stream *stream = context;
    describe_launch(&stream->record, launch, profile_names(stream->profile, launch->kernel),
                    profile_device_number(stream->profile, launch->device), stream->position);
    stream->record.readings = launch->readings;
    stream->write(stream->out, &stream->record, stream->position++);
    return !ferror(stream->out) || FAIL(error, "cannot write the launches");
}

bool records_write(const struct profile *profile, enum grouping by, record_writer *write, FILE *out,
                   struct error *error) {
    struct stream stream = {
        .profile = profile, .write = write, .out = out, .record.report = profile->report};
    if (by == BY_LAUNCH)
        return report_walk_launches(profile->report, LAUNCHES_IN_ORDER, write_launch, &stream,
                                    error);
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
    stream.record.readings = means;
    VEC_EACH (row, &profile->kernels) {
        describe_kernel(&stream.record, row, profile_device_number(profile, row->device),
                        advice_best_saving(&advice, row),
                        call_sites_of_kernel(&profile->sites, row->kernel));
        for (size_t i = 0; i < profile->report->metrics.count; i++)
            means[i] = measured_mean(row->measured, i);
        write(out, &stream.record, stream.position++);
    }
    free(means);
    advice_free(&advice);
    return true;
}
