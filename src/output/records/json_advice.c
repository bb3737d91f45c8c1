/* The JSON lists of each GPU's activity, and of advice. */
#include "output/records/json_advice.h"

#include "output/advice_words.h"
#include "output/records/figures.h"
#include "output/records/json.h"
#include "output/records/site_records.h"

static void write_activity(FILE *out, const struct activity *activity) {
    json_start_list(out, "activity");
    for (size_t i = 0; i < activity->gpu_count; i++) {
        const struct gpu_activity *gpu = &activity->gpus[i];
        struct record record = {0};
        record_whole(&record, "device", i);
#define ADD(name) record_whole(&record, #name, gpu->span_ns ? gpu->name : UNKNOWN)
        ADD(start_ns), ADD(span_ns), ADD(busy_ns), ADD(idle_ns), ADD(paused_ns);
#undef ADD
        json_write_item(out, &record, i);
    }
    fputc(']', out);
}

static void write_stretches(FILE *out, const struct activity *activity) {
    struct record record = {0};
    int64_t position = 0;
    json_start_list(out, "launch_bound");
    for (size_t i = 0; i < activity->gpu_count; i++) {
        VEC_EACH (stretch, &activity->gpus[i].launch_bound) {
            record.count = 0;
            record_whole(&record, "device", i);
            record_whole(&record, "start_ns", stretch->start_ns);
            record_whole(&record, "time_ns", stretch->time_ns);
            record_whole(&record, "idle_ns", stretch->idle_ns);
            record_whole(&record, "launches", stretch->launches);
            json_write_item(out, &record, position++);
        }
    }
    fputc(']', out);
}

static void write_advice(FILE *out, const struct profile *profile, const struct advice *advice,
                         int64_t position) {
    struct advice_words words = advice_words(advice);
    struct record record = {0};
    record_text(&record, "rule", words.id);
    record_whole(&record, "stake_ns", as_whole(advice->stake_ns));
    record_whole(&record, "device", profile_device_number(profile, advice->device));
    record_whole(&record, "kernel", advice->row ? advice->row - profile->kernels.items : UNKNOWN);
    record_text(&record, "short_name", advice->row ? advice->row->names->short_name : NULL);
    record_whole(&record, "launches", advice->launches ? advice->launches : UNKNOWN);
    record_place(&record, advice->spot.heat ? &advice->spot.place : NULL);
    record_call_site(&record, advice->call_site);
    record_text(&record, "title", words.title);
    record_text(&record, "evidence", words.evidence);
    record_text(&record, "remedy", words.remedy);
    json_write_item(out, &record, position);
}

bool json_write_advice(FILE *out, const struct profile *profile, struct error *error) {
    struct advice_list list;
    if (!advice_make(profile, &list, error))
        return false;
    write_activity(out, &profile->activity);
    write_stretches(out, &profile->activity);
    json_start_list(out, "advice");
    VEC_EACH (advice, &list.items)
        write_advice(out, profile, advice, advice - list.items.items);
    fputc(']', out);
    advice_free(&list);
    return true;
}
