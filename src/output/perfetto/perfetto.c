/* The JSON Trace Event Format, which Perfetto and Chrome's tools read, written as it is walked. */
#include "base/hash.h"
#include "output/formats.h"
#include "output/perfetto/gauges.h"
#include "output/perfetto/tracks.h"
#include "output/records/figures.h"
#include "output/wording.h"

#include <inttypes.h>

/* A flow needs both of its ends. Correlation numbers are dense, so each gets just a bit. */
struct flows {
    struct map has_call, has_work;
    struct map further_work; /* how much a call launched after the first, as a graph does */
};

struct trace_export {
    struct trace trace;
    struct flows flows;
    struct record arguments;
    int64_t launches;
};

struct call_id {
    const struct report_process *process;
    int64_t correlation;
};

static uint64_t word_key(struct call_id call) {
    return hash_pair((uintptr_t)call.process, (uint64_t)call.correlation / 64);
}

static uint64_t call_key(struct call_id call) {
    return hash_pair((uintptr_t)call.process, call.correlation);
}

static uint64_t value_at(const struct map *map, uint64_t key) {
    const uint64_t *value = map_find(map, key);
    return value ? *value : 0;
}

static bool has_bit(const struct map *bits, struct call_id call) {
    return value_at(bits, word_key(call)) >> (call.correlation & 63) & 1;
}

static bool set_bit(struct map *bits, struct call_id call) {
    uint64_t key = word_key(call);
    return map_put(bits, key, value_at(bits, key) | UINT64_C(1) << (call.correlation & 63));
}

static uint64_t flows_from(const struct flows *flows, struct call_id call) {
    return has_bit(&flows->has_work, call) ? 1 + value_at(&flows->further_work, call_key(call)) : 0;
}

static void write_flow_end(struct trace *trace, char phase, struct track track, int64_t at_ns,
                           struct call_id call, uint64_t position) {
    /* JavaScript's numbers are exact to 53 bits. */
    uint64_t id =
        hash_pair(
            hash_pair(call.process ? call.process - trace->profile->report->processes.items : -1,
                      call.correlation),
            position) >>
        11;
    trace_begin_event(trace, phase, "flow", "launch", track, at_ns);
    fprintf(trace->out, ",\"id\":%" PRIu64 "%s", id, phase == 'f' ? ",\"bp\":\"e\"" : "");
    trace_end_event(trace, UNKNOWN, NULL);
}

static bool check(const struct trace_export *export, struct error *error) {
    return (!export->trace.out_of_memory || FAIL_NO_MEMORY(error)) &&
           (!ferror(export->trace.out) || FAIL(error, "cannot write the trace"));
}

static bool has_span(int64_t start_ns, int64_t time_ns) {
    return is_plausible_time(start_ns) && is_plausible_time(time_ns);
}

static void write_gpu_work(struct trace_export *export, const struct gpu_work *work,
                           const char *name, int64_t correlation) {
    struct flows *flows = &export->flows;
    struct call_id call = {work->process, correlation};
    struct track track = track_of_stream(&export->trace, work);
    record_whole(&export->arguments, "correlation", correlation);
    trace_begin_event(&export->trace, 'X', work->is_transfer ? "copy" : "kernel", name, track,
                      work->start_ns);
    trace_end_event(&export->trace, work->time_ns, &export->arguments);
    if (!has_bit(&flows->has_call, call))
        return;
    uint64_t earlier = flows_from(flows, call);
    write_flow_end(&export->trace, 'f', track, work->start_ns, call, earlier);
    export->trace.out_of_memory |= earlier ? !map_put(&flows->further_work, call_key(call), earlier)
                                           : !set_bit(&flows->has_work, call);
}

static void describe_counts(struct record *record, const struct report_launch *launch) {
    static const enum metric_id figures[] = {METRIC_FLOPS,           METRIC_INT_OPS,
                                             METRIC_REQUESTED_BYTES, METRIC_SECTOR_BYTES,
                                             METRIC_UNIQUE_BYTES,    METRIC_INTENSITY};
    struct work work = work_of_launch(launch);
    struct verdict verdict = verdict_of(&work, launch->device);
    record_figures(record, &work, figures, COUNT_OF(figures));
    record_text(record, "roof", verdict.roof == ROOF_COUNT ? NULL : roof_names[verdict.roof]);
    record_real(record, "share", verdict.share);
    record_text(record, "counts_source", launch->counts_source);
}

static bool write_launch(void *context, const struct report_launch *launch, struct error *error) {
    struct trace_export *export = context;
    struct record *arguments = &export->arguments;
    int64_t position = export->launches++;
    if (!has_span(launch->start_ns, launch->time_ns))
        return true;
    const struct report_shape *shape = launch->shape;
    struct units grid = wording_extent(shape ? shape->grid : NULL);
    struct units block = wording_extent(shape ? shape->block : NULL);
    arguments->count = 0;
    record_whole(arguments, "launch", position);
    record_text(arguments, "grid", shape ? grid.text : NULL);
    record_text(arguments, "block", shape ? block.text : NULL);
    record_whole(arguments, "registers", shape ? shape->registers : UNKNOWN);
    record_whole(arguments, "graph", launch->graph);
    record_text(arguments, "time_source", launch_is_disturbed(launch) ? launch->time_source : NULL);
    record_text(arguments, "reason", launch->reason);
    if (launch->counts)
        describe_counts(arguments, launch);
    struct gpu_work work = {launch->process,  launch->device,  launch->stream,
                            launch->start_ns, launch->time_ns, false};
    write_gpu_work(export, &work, profile_names(export->trace.profile, launch->kernel)->short_name,
                   launch->correlation);
    return check(export, error);
}

static bool write_transfer(void *context, const struct report_event *event, struct error *error) {
    struct trace_export *export = context;
    if (!has_span(event->start_ns, event->time_ns))
        return true;
    export->arguments.count = 0;
    record_whole(&export->arguments, "bytes", event->bytes);
    record_flag(&export->arguments, "pageable", event->detail);
    struct gpu_work work = {event->process,  event->device,  event->stream,
                            event->start_ns, event->time_ns, true};
    write_gpu_work(export, &work, event->name, event->correlation);
    return check(export, error);
}

static bool note_call(void *context, const struct report_event *event, struct error *error) {
    struct trace_export *export = context;
    return !has_span(event->start_ns, event->time_ns) || event->correlation == UNKNOWN ||
           set_bit(&export->flows.has_call, (struct call_id){event->process, event->correlation}) ||
           FAIL_NO_MEMORY(error);
}

static bool write_call(void *context, const struct report_event *event, struct error *error) {
    struct trace_export *export = context;
    struct trace *trace = &export->trace;
    if (!has_span(event->start_ns, event->time_ns))
        return true;
    struct call_id call = {event->process, event->correlation};
    struct track track = track_of_thread(trace, event->process, event->thread, NULL);
    export->arguments.count = 0;
    record_whole(&export->arguments, "correlation", event->correlation);
    trace_begin_event(trace, 'X', "api", event->name, track, event->start_ns);
    trace_end_event(trace, event->time_ns, &export->arguments);
    for (uint64_t i = flows_from(&export->flows, call); i-- > 0;)
        write_flow_end(trace, 's', track, event->start_ns, call, i);
    return check(export, error);
}

/* These need not nest, so each is a pair of events that no thread's stack holds. */
static void write_start_end(struct trace *trace, const struct report_event *event,
                            struct track track) {
    int64_t id = trace->events;
    for (int end = 0; end < 2; end++) {
        trace_begin_event(trace, end ? 'e' : 'b', "nvtx", event->name, track,
                          event->start_ns + end * event->time_ns);
        fprintf(trace->out, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}", id);
        trace_end_event(trace, UNKNOWN, NULL);
    }
}

static bool write_range(void *context, const struct report_event *event, struct error *error) {
    struct trace_export *export = context;
    struct trace *trace = &export->trace;
    if (!has_span(event->start_ns, event->is_mark ? 0 : event->time_ns))
        return true;
    struct track track = track_of_thread(trace, event->process, event->thread,
                                         event->is_operator ? NULL : event->detail);
    if (event->is_start_end) {
        write_start_end(trace, event, track);
    } else {
        trace_begin_event(trace, event->is_mark ? 'i' : 'X',
                          event->is_operator ? "operator" : "nvtx", event->name, track,
                          event->start_ns);
        if (event->is_mark)
            fputs(",\"s\":\"t\"", trace->out);
        trace_end_event(trace, event->time_ns, NULL);
    }
    return check(export, error);
}

static bool write_pause(void *context, const struct report_event *pause, struct error *error) {
    struct trace_export *export = context;
    struct track track = track_of_pauses(&export->trace, pause->process);
    trace_begin_event(&export->trace, 'X', "cuprobe", "paused to count", track, pause->start_ns);
    trace_end_event(&export->trace, pause->time_ns, NULL);
    return check(export, error);
}

bool output_perfetto(const struct profile *profile, struct view view, FILE *out,
                     struct error *error) {
    (void)view;
    const struct report *report = profile->report;
    struct trace_export export = {.trace = {.profile = profile, .out = out}};
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    bool done = report_walk_events(report, EVENTS_CALLS, note_call, &export, error) &&
                report_walk_launches(report, LAUNCHES_IN_ORDER, write_launch, &export, error) &&
                report_walk_events(report, EVENTS_TRANSFERS, write_transfer, &export, error) &&
                report_walk_events(report, EVENTS_RANGES, write_range, &export, error) &&
                report_walk_events(report, EVENTS_CALLS, write_call, &export, error) &&
                report_walk_pauses(report, write_pause, &export, error);
    trace_write_gauges(&export.trace);
    fputs("\n]}\n", out);
    trace_free(&export.trace);
    map_free(&export.flows.has_call);
    map_free(&export.flows.has_work);
    map_free(&export.flows.further_work);
    return done;
}
