#include "output/records/json_power.h"

#include "output/records/json.h"

enum {
    MOST_SAMPLES = 2000
};

static void write_sample(FILE *out, const struct report_power *sample, int64_t position) {
    struct record record = {0};
    char words[WORDS_SIZE] = "";
    words_join(words, sample->throttles, throttle_words, THROTTLE_COUNT);
    record_whole(&record, "start_ns", sample->start_ns);
    record_real(&record, "watts", as_real(sample->power_mw) / 1e3);
    record_whole(&record, "sm_clock_khz", sample->sm_clock_khz);
    record_whole(&record, "memory_clock_khz", sample->memory_clock_khz);
    record_text(&record, "throttles", sample->throttles == UNKNOWN ? NULL : words);
    json_write_item(out, &record, position);
}

static void write_gpu(FILE *out, const struct gpu_power *gpu, int64_t device) {
    const struct throttling *throttling = &gpu->throttling;
    struct record record = {0};
    record_whole(&record, "device", device);
    record_real(&record, "energy_joules", gpu->joules);
    record_whole(&record, "measured_ns", as_whole(gpu->measured_ns));
    record_real(&record, "work_energy_joules", gpu->work_joules);
    record_real(&record, "mean_watts", gpu->mean_watts);
    record_real(&record, "peak_watts", gpu->peak_watts);
    record_real(&record, "limit_watts", gpu->limit_watts);
    record_real(&record, "throttled_share", throttling->share);
    record_text(&record, "throttle",
                throttling->share > 0 ? throttle_words[throttling->main_cause] : NULL);
    record_whole(&record, "throttled_sm_clock_khz", as_whole(throttling->sm_clock_khz));
    record_whole(&record, "unthrottled_sm_clock_khz", as_whole(throttling->top_khz));
    json_open_object(out, &record);
    fputs(", \"samples\": [", out);
    size_t stride = (gpu->count + MOST_SAMPLES - 1) / MOST_SAMPLES;
    for (size_t i = 0; i < gpu->count; i += stride)
        write_sample(out, &gpu->samples[i], i);
    fputs("]}", out);
}

void json_write_power(FILE *out, const struct profile *profile) {
    int64_t position = 0;
    json_start_list(out, "power");
    for (size_t i = 0; i < profile->report->devices.count; i++) {
        if (!profile->power.gpus[i].count)
            continue;
        json_start_item(out, position++);
        write_gpu(out, &profile->power.gpus[i], i);
    }
    fputc(']', out);
}
