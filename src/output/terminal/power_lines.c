#include "output/terminal/parts.h"
#include "text/units.h"

#include <math.h>

static struct units watts(double value) {
    return units_scaled(value, "W");
}

static void print_energy(struct page *page, const char *name, const struct gpu_power *gpu,
                         bool was_counted) {
    struct units peak = {""}, work = {""};
    if (!isnan(gpu->peak_watts))
        peak = units_format(", %s at most", watts(fmax(gpu->peak_watts, gpu->mean_watts)).text);
    if (gpu->work_joules < 0.95 * gpu->joules)
        work = units_format(", %s of it", units_scaled(gpu->work_joules, "J").text);
    page_print(page, "%s used %s in %s (%s on average%s)%s%s%s.", name,
               units_scaled(gpu->joules, "J").text, units_time(gpu->measured_ns).text,
               watts(gpu->mean_watts).text, peak.text, work.text,
               work.text[0] ? " from its first work to its last" : "",
               was_counted ? ", counting included" : "");
}

static void print_throttling(struct page *page, const char *name, const struct gpu_power *gpu) {
    static const char *const causes[THROTTLE_COUNT] = {
        [THROTTLE_POWER_CAP] = "its power limit",
        [THROTTLE_HEAT] = "heat",
        [THROTTLE_POWER_BRAKE] = "the power supply's brake",
        [THROTTLE_HARDWARE] = "its hardware, for heat or power,",
    };
    const struct throttling *throttling = &gpu->throttling;
    struct units limit = {""};
    if (throttling->main_cause == THROTTLE_POWER_CAP && !isnan(gpu->limit_watts))
        limit = units_format(" of %s", watts(gpu->limit_watts).text);
    page_print(page,
               "%s was throttled by %s%s for %s of the time from its first work to its last. Its "
               "SMs then ran at %s instead of %s, so kernels took up to %s longer.",
               name, causes[throttling->main_cause], limit.text,
               units_percent(throttling->share).text,
               units_scaled(throttling->sm_clock_khz * 1e3, "Hz").text,
               units_scaled(throttling->top_khz * 1e3, "Hz").text,
               units_percent(throttling->top_khz / throttling->sm_clock_khz - 1).text);
}

void text_power(struct page *page, const struct profile *profile) {
    size_t count = profile->report->devices.count;
    bool has_started = false;
    for (size_t i = 0; i < count; i++) {
        const struct gpu_power *gpu = &profile->power.gpus[i];
        struct units name = count > 1 ? units_format("GPU %zu", i) : units_format("The GPU");
        if (isnan(gpu->joules) && !gpu->throttling.has_slowed)
            continue;
        if (!has_started)
            fputc('\n', page->out);
        has_started = true;
        if (!isnan(gpu->joules))
            print_energy(page, name.text, gpu, profile->activity.gpus[i].paused_ns);
        if (gpu->throttling.has_slowed)
            print_throttling(page, name.text, gpu);
    }
}
