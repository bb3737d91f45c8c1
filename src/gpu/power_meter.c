#include "gpu/power_meter.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/files.h"
#include "cuda/nvml.h"
#include "gpu/devices.h"

#include <ctype.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PERIOD_MS = 100, /* the GPU's own figures change no faster */
    LAST_READING_SECONDS = 1,
    UUID_BYTES = 16,
};

struct metered_gpu {
    nvml_device handle;
    uint8_t uuid[UUID_BYTES];
    bool is_watched;
};

struct metering {
    struct nvml nvml;
    struct metered_gpu gpus[MAX_DEVICES];
    size_t count;
    int readings;
};

static bool parse_uuid(const char *text, uint8_t uuid[UUID_BYTES]) {
    text += strlen("GPU");
    for (size_t i = 0; i < UUID_BYTES; i++, text += 2) {
        text += *text == '-';
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
            return false;
        uuid[i] = strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
    return true;
}

static void find_gpus(struct metering *metering) {
    const struct nvml *nvml = &metering->nvml;
    unsigned count = 0;
    if (!nvml->nvmlDeviceGetCount || !nvml->nvmlDeviceGetHandleByIndex ||
        !nvml->nvmlDeviceGetUUID || nvml->nvmlInit() || nvml->nvmlDeviceGetCount(&count))
        return;
    for (unsigned i = 0; i < count && i < MAX_DEVICES; i++) {
        struct metered_gpu *gpu = &metering->gpus[metering->count];
        char text[NVML_UUID_SIZE] = "";
        metering->count += !nvml->nvmlDeviceGetHandleByIndex(i, &gpu->handle) &&
                           !nvml->nvmlDeviceGetUUID(gpu->handle, text, sizeof text) &&
                           parse_uuid(text, gpu->uuid);
    }
}

static int64_t read_figure(nvml_result (*get)(nvml_device, unsigned *), nvml_device gpu) {
    unsigned value;
    return get && get(gpu, &value) == NVML_OK ? (int64_t)value : -1;
}

static int64_t read_wide(nvml_result (*get)(nvml_device, unsigned long long *), nvml_device gpu) {
    unsigned long long value;
    return get && get(gpu, &value) == NVML_OK && value <= INT64_MAX ? (int64_t)value : -1;
}

static int64_t read_clock(const struct nvml *nvml, nvml_device gpu, int clock) {
    unsigned mhz;
    bool is_known = nvml->nvmlDeviceGetClockInfo && !nvml->nvmlDeviceGetClockInfo(gpu, clock, &mhz);
    return is_known ? (int64_t)mhz : -1;
}

/* On most GPUs the plain figure is a mean over the last second. */
static int64_t read_power(const struct nvml *nvml, nvml_device gpu) {
    struct nvml_field field = {.id = NVML_FIELD_INSTANT_POWER, .type = -1};
    if (nvml->nvmlDeviceGetFieldValues && !nvml->nvmlDeviceGetFieldValues(gpu, 1, &field) &&
        field.result == NVML_OK && field.type == NVML_TYPE_UNSIGNED)
        return field.value.as_unsigned;
    return read_figure(nvml->nvmlDeviceGetPowerUsage, gpu);
}

static int64_t read_throttles(const struct nvml *nvml, nvml_device gpu) {
    int64_t reasons = read_wide(nvml->nvmlDeviceGetCurrentClocksEventReasons, gpu);
    if (reasons < 0)
        reasons = read_wide(nvml->nvmlDeviceGetCurrentClocksThrottleReasons, gpu);
    if (reasons < 0)
        return -1;
    int64_t throttles = 0;
    if (reasons & (NVML_REASON_HEAT | NVML_REASON_GREAT_HEAT))
        throttles |= 1 << THROTTLE_HEAT;
    if (reasons & NVML_REASON_POWER_BRAKE)
        throttles |= 1 << THROTTLE_POWER_BRAKE;
    if (reasons & NVML_REASON_HARDWARE && !throttles)
        throttles |= 1 << THROTTLE_HARDWARE;
    if (reasons & NVML_REASON_POWER_CAP)
        throttles |= 1 << THROTTLE_POWER_CAP;
    return throttles;
}

static void read_gpu(const struct metering *metering, const struct metered_gpu *gpu) {
    const struct nvml *nvml = &metering->nvml;
    struct power_reading reading;
    memcpy(reading.uuid, gpu->uuid, sizeof reading.uuid);
    reading.energy_mj = read_wide(nvml->nvmlDeviceGetTotalEnergyConsumption, gpu->handle);
    reading.at_ns = clock_now_ns();
    reading.power_mw = read_power(nvml, gpu->handle);
    reading.limit_mw = read_figure(nvml->nvmlDeviceGetEnforcedPowerLimit, gpu->handle);
    reading.sm_clock_mhz = read_clock(nvml, gpu->handle, NVML_SM_CLOCK);
    reading.memory_clock_mhz = read_clock(nvml, gpu->handle, NVML_MEMORY_CLOCK);
    reading.throttles = read_throttles(nvml, gpu->handle);
    file_write_all(metering->readings, &reading, sizeof reading);
}

/* Waits for a period at most. False when it is time to stop. */
static bool take_request(struct metering *metering, int requests) {
    uint8_t uuid[UUID_BYTES];
    if (poll(&(struct pollfd){requests, POLLIN}, 1, PERIOD_MS) <= 0)
        return true;
    if (recv(requests, uuid, sizeof uuid, 0) != sizeof uuid)
        return false;
    for (size_t i = 0; i < metering->count; i++)
        metering->gpus[i].is_watched |= !memcmp(metering->gpus[i].uuid, uuid, sizeof uuid);
    return true;
}

static void run_meter(int requests, int readings) {
    struct metering metering = {.readings = readings};
    struct error ignored;
    if (!nvml_open(&metering.nvml, &ignored))
        return;
    find_gpus(&metering);
    for (size_t i = 0; i < metering.count; i++)
        read_gpu(&metering, &metering.gpus[i]);
    for (bool goes_on = metering.count; goes_on;) {
        goes_on = take_request(&metering, requests);
        for (size_t i = 0; i < metering.count; i++)
            if (metering.gpus[i].is_watched)
                read_gpu(&metering, &metering.gpus[i]);
    }
}

/* It outlives a Ctrl-C, as cuprobe does, and keeps none of the user's pipes open. */
static void detach(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int nowhere = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nowhere, fd);
}

struct power_meter power_meter_start(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return (struct power_meter){0};
    struct power_meter meter = {-1, ends[0], memfd_create("cuprobe-power", MFD_CLOEXEC)};
    if (meter.readings >= 0 && (meter.child = fork()) == 0) {
        close(meter.requests);
        detach();
        run_meter(ends[1], meter.readings);
        _exit(0);
    }
    close(ends[1]);
    if (meter.child > 0)
        return meter;
    close(meter.requests);
    if (meter.readings >= 0)
        close(meter.readings);
    return (struct power_meter){0};
}

void power_meter_watch(const struct power_meter *meter, const uint8_t uuid[UUID_BYTES]) {
    if (meter->child)
        send(meter->requests, uuid, UUID_BYTES, MSG_NOSIGNAL | MSG_DONTWAIT);
}

power_readings power_meter_stop(struct power_meter *meter) {
    power_readings readings = {0};
    struct power_reading reading;
    struct error ignored;
    int status;
    if (!meter->child)
        return readings;
    shutdown(meter->requests, SHUT_WR);
    /* A short run does not wait for NVML to start. */
    if (pread(meter->readings, &reading, sizeof reading, 0) <= 0)
        kill(meter->child, SIGKILL);
    child_await("NVML", meter->child, LAST_READING_SECONDS, &status, &ignored);
    for (off_t at = 0; pread(meter->readings, &reading, sizeof reading, at) == sizeof reading;
         at += sizeof reading)
        (void)VEC_PUSH(&readings, reading);
    close(meter->requests);
    close(meter->readings);
    *meter = (struct power_meter){0};
    return readings;
}
