#include "output/terminal/parts.h"
#include "output/wording.h"

#include <inttypes.h>
#include <string.h>

static void print_run(struct page *page, const struct report_run *run) {
    page_print_line(page, "cuprobe %s%s%s", run->mode, run->command ? ": " : "",
                    run->command ? run->command : "");
    if (run->signal != UNKNOWN)
        page_print(page, "The program was ended by signal %" PRId64 ".", run->signal);
    else if (run->exit_code != UNKNOWN && run->exit_code)
        page_print(page, "The program exited with status %" PRId64 ".", run->exit_code);
}

static bool is_roof_met(const struct profile *profile, const struct report_device *device,
                        enum roof_kind roof) {
    VEC_EACH (row, &profile->kernels)
        if (row->device == device && row->verdict.roof == roof)
            return true;
    return roof == ROOF_DRAM || roof == ROOF_FP32;
}

static void print_roofs(struct page *page, const struct profile *profile,
                        const struct report_device *device) {
    char list[ROOF_COUNT * 2 * sizeof(struct units)] = "", *end = list;
    for (enum roof_kind roof = 0; roof < ROOF_COUNT; roof++)
        if (device->roof[roof] > 0 && is_roof_met(profile, device, roof))
            end += sprintf(end, "%s%s %s", end == list ? "" : ", ", wording_roof(roof),
                           wording_roof_value(device, roof).text);
    if (list[0])
        page_print(page, "Measured roofs: %s", list);
}

static void print_check(struct page *page, const struct report_device *device) {
    if (!device->self_test)
        return;
    bool passed = !strcmp(device->self_test, "passed");
    /* In the other cases nothing was counted, and a warning says why. */
    if (device->checked_on_hardware && strcmp(device->self_test, "failed") != 0)
        page_print(page, "Counting: this architecture was checked against ncu; %s",
                   passed ? "self-test passed" : "no self-test");
    else if (passed)
        page_print(page, "Counting: this architecture was checked only by the self-test");
    else if (!strcmp(device->self_test, "skipped"))
        page_print(page, "Counting: unchecked on this architecture, as the self-test was skipped");
}

static void print_device(struct page *page, const struct profile *profile,
                         const struct report_device *device) {
    int64_t kernels = 0, launches = 0, time_ns = UNKNOWN;
    VEC_EACH (row, &profile->kernels) {
        if (row->device != device)
            continue;
        kernels++;
        launches += row->timing.count;
        add_known(&time_ns, row->timing.total_ns);
    }
    struct units number = {""}, architecture = {""}, time = {""};
    if (profile->report->devices.count > 1)
        number = units_format("GPU %" PRId64 ", ", profile_device_number(profile, device));
    if (device->major != UNKNOWN && device->minor != UNKNOWN)
        architecture = units_format(" (sm_%" PRId64 "%" PRId64 ")", device->major, device->minor);
    if (time_ns != UNKNOWN)
        time = units_format(" in %s", units_time(time_ns).text);
    page_print(page, "%s%s%s: %s of %s%s", number.text, wording_device(device), architecture.text,
               units_plural(launches, "launch", "launches").text,
               units_plural(kernels, "kernel", "kernels").text, time.text);
    if (profile->counted) {
        print_check(page, device);
        print_roofs(page, profile, device);
    }
}

void text_heading(struct page *page, const struct profile *profile) {
    print_run(page, &profile->report->run);
    VEC_EACH (device, &profile->report->devices)
        print_device(page, profile, device);
    if (profile->is_narrowed)
        page_print(
            page, "These are the chosen launches, which take %s of all kernels' time.",
            units_percent(as_real(profile->kernel_ns) / as_real(profile->run_kernel_ns)).text);
    if (profile->has_diagnosis && profile->kernel_ns > 0)
        page_print(page,
                   "Diagnosis: %s of the kernels' time has a limiter, from exact counts, measured "
                   "waits and modelled caches",
                   units_percent(profile->diagnosed_share).text);
    if (!profile->launches && !profile->report->devices.count)
        page_print(page, "No kernel launch was recorded.");
}
