#include "output/perfetto/gauges.h"

#include "output/wording.h"

static void write_values(struct trace *trace, const struct report_process *process,
                         const struct report_device *device, int64_t at_ns, struct record *values) {
    struct units name =
        units_format("GPU %s", wording_id(profile_device_number(trace->profile, device)).text);
    trace_begin_event(trace, 'C', "counter", name.text, track_of_process(trace, process), at_ns);
    trace_end_event(trace, UNKNOWN, values);
    values->count = 0;
}

void trace_write_gauges(struct trace *trace) {
    const struct profile *profile = trace->profile;
    struct record values = {0};
    VEC_EACH (footprint, &profile->footprints) {
        VEC_EACH (level, &footprint->timeline) {
            record_whole(&values, "bytes", level->in_use);
            record_whole(&values, "reserved_bytes", level->reserved);
            write_values(trace, footprint->process, footprint->device, level->at_ns, &values);
        }
    }
    VEC_EACH (sample, &profile->power.samples) {
        record_real(&values, "watts", as_real(sample->power_mw) / 1e3);
        record_whole(&values, "sm_clock_khz", sample->sm_clock_khz);
        write_values(trace, profile->report->processes.items, sample->device, sample->start_ns,
                     &values);
    }
}
