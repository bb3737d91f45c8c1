/* A report as one object, with each row on a line of its own. */
#include "output/records/figures.h"
#include "output/records/footprint_records.h"
#include "output/records/json.h"
#include "output/records/json_advice.h"
#include "output/records/json_power.h"
#include "output/records/launch_records.h"
#include "output/records/line_records.h"
#include "output/records/rows.h"
#include "output/records/site_records.h"
#include "text/printable.h"

static void write_run(FILE *out, const struct profile *profile) {
    const struct report_run *run = &profile->report->run;
    struct record record = {0};
    record_text(&record, "mode", run->mode);
    record_text(&record, "command", run->command);
    record_text(&record, "cuprobe_version", run->cuprobe_version);
    record_whole(&record, "started_at", run->started_at);
    record_whole(&record, "wall_ns", run->wall_ns);
    record_whole(&record, "exit_code", run->exit_code);
    record_whole(&record, "signal", run->signal);
    record_whole(&record, "launches", profile->launches);
    record_whole(&record, "timed_launches", profile->timed);
    record_whole(&record, "counted_launches", profile->counted);
    record_whole(&record, "inherited_launches", profile->inherited);
    record_whole(&record, "varying_launches", profile->varying);
    record_whole(&record, "partial_launches", profile->coverage.partial);
    record_whole(&record, "kernel_time_ns", profile->kernel_ns);
    record_real(&record, "counted_time_share",
                profile->coverage.whole_ns / as_real(profile->kernel_ns));
    record_real(&record, "diagnosed_time_share", profile->diagnosed_share);
    fputs("\"run\": ", out);
    json_open_object(out, &record);
    fputc('}', out);
}

static void write_device(FILE *out, const struct report_device *device, int64_t position) {
    struct record record = {0}, roofs = {0};
    record_whole(&record, "device", position);
    record_text(&record, "name", device->name);
    record_text(&record, "uuid", device->uuid);
    record_whole(&record, "compute_major", device->major);
    record_whole(&record, "compute_minor", device->minor);
    record_whole(&record, "sm_count", device->sm_count);
    record_whole(&record, "sm_clock_khz", device->sm_clock_khz);
    record_whole(&record, "memory_clock_khz", device->memory_clock_khz);
    record_whole(&record, "memory_bytes", device->memory_bytes);
    record_whole(&record, "cuda_version", device->cuda_version);
    record_flag(&record, "busy", device->busy);
    record_text(&record, "self_test", device->self_test);
    if (device->self_test)
        record_flag(&record, "checked_on_hardware", device->checked_on_hardware);
    else
        record_whole(&record, "checked_on_hardware", UNKNOWN);
    for (size_t i = 0; i < ROOF_COUNT; i++)
        record_real(&roofs, roof_names[i],
                    device->roof[i] > 0 ? device->roof[i] : as_real(UNKNOWN));
    json_start_item(out, position);
    json_open_object(out, &record);
    fputs(", \"roofs\": ", out);
    json_open_object(out, &roofs);
    fputs("}}", out);
}

static void write_process(FILE *out, const struct report_process *process, int64_t position) {
    struct record record = {0};
    record_whole(&record, "pid", process->pid);
    record_whole(&record, "parent_pid", process->parent_pid);
    record_whole(&record, "rank", process->rank);
    record_text(&record, "host", process->host);
    record_text(&record, "command", process->command);
    record_text(&record, "backend", process->backend);
    record_whole(&record, "dropped_records", process->dropped_records);
    record_flag(&record, "complete", !process->cut_short);
    json_write_item(out, &record, position);
}

static void write_context(FILE *out, const struct report *report) {
    json_start_list(out, "devices");
    for (size_t i = 0; i < report->devices.count; i++)
        write_device(out, &report->devices.items[i], i);
    fputc(']', out);
    json_start_list(out, "processes");
    for (size_t i = 0; i < report->processes.count; i++)
        write_process(out, &report->processes.items[i], i);
    fputc(']', out);
    json_start_list(out, "metrics");
    VEC_EACH (metric, &report->metrics) {
        struct record record = {0};
        record_text(&record, "name", metric->name);
        record_text(&record, "unit", metric->unit);
        json_write_item(out, &record, metric - report->metrics.items);
    }
    fputc(']', out);
    json_start_list(out, "warnings");
    for (size_t i = 0; i < report->warnings.count; i++) {
        json_start_item(out, i);
        printable_write_json(out, report->warnings.items[i]);
    }
    fputc(']', out);
}

static void write_provenance(FILE *out) {
    struct record record = {0};
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        record_text(&record, metric_name(metric), metric_origin_names[metric_origin_of(metric)]);
    fputs(",\n\"provenance\": ", out);
    json_open_object(out, &record);
    fputc('}', out);
}

static void write_events(FILE *out, const event_rows *rows, enum event_table kind) {
    static const char *const names[EVENT_TABLE_COUNT] = {"transfers", "calls", "ranges"};
    struct record record = {0};
    json_start_list(out, names[kind]);
    VEC_EACH (row, rows) {
        record.count = 0;
        record_text(&record, kind == EVENTS_TRANSFERS ? "kind" : "name", row->name);
        if (kind == EVENTS_TRANSFERS) {
            record_flag(&record, "pageable", row->detail);
            record_whole(&record, "bytes", row->bytes);
        } else if (kind == EVENTS_RANGES) {
            record_text(&record, "domain", row->detail);
        }
        record_timing(&record, "count", &row->timing);
        json_write_item(out, &record, row - rows->items);
    }
    fputc(']', out);
}

static bool write_lines(FILE *out, const struct profile *profile, struct error *error) {
    struct record record = {0};
    json_start_list(out, "files");
    VEC_EACH (file, &profile->report->files) {
        record.count = 0;
        record_text(&record, "file", file->path);
        record_text(&record, "text", file->text);
        json_write_item(out, &record, file - profile->report->files.items);
    }
    fputc(']', out);
    json_start_list(out, "lines");
    bool done = lines_write_records(profile, json_write_item, out, error);
    fputc(']', out);
    return done;
}

bool output_json(const struct profile *profile, struct view view, FILE *out, struct error *error) {
    static const char *const lists[] = {
        [BY_KERNEL] = "kernels", [BY_LAUNCH] = "launches",       [BY_LINE] = "kernels",
        [BY_RANGE] = "ranges",   [BY_OPERATOR] = "operators",    [BY_SITE] = "sites",
        [BY_IDLE] = "idle",      [BY_ALLOCATION] = "allocations"};
    fputs("{\n", out);
    write_run(out, profile);
    write_context(out, profile->report);
    json_write_memory(out, profile);
    json_write_power(out, profile);
    write_provenance(out);
    for (enum event_table kind = 0; kind < EVENT_TABLE_COUNT; kind++)
        if (kind != EVENTS_RANGES || view.by != BY_RANGE)
            write_events(out, &profile->events[kind], kind);
    if (!json_write_advice(out, profile, error) || !write_lines(out, profile, error))
        return false;
    for (enum grouping by = BY_SITE; by <= BY_IDLE; by++) {
        if (by == view.by)
            continue;
        json_start_list(out, lists[by]);
        sites_write_records(profile, by, json_write_item, out);
        fputc(']', out);
    }
    json_start_list(out, lists[view.by]);
    enum grouping by = view.by == BY_LINE ? BY_KERNEL : view.by;
    if (by == BY_LAUNCH ? !launches_write_rows(profile, &json_row_form, out, error)
                        : !records_write(profile, by, json_write_item, out, error))
        return false;
    fputs("]\n}\n", out);
    return true;
}
