/* Reads power and clocks through NVML, in a child process, while the program runs. */
#pragma once

#include "base/throttle.h"
#include "base/vec.h"

#include <stdint.h>
#include <sys/types.h>

/* Every figure is -1 where NVML gave none. */
struct power_reading {
    uint8_t uuid[16];
    uint64_t at_ns;    /* clock_now_ns() */
    int64_t energy_mj; /* since the driver was loaded */
    int64_t power_mw, limit_mw, sm_clock_mhz, memory_clock_mhz;
    int64_t throttles; /* a bit for each enum throttle */
};
typedef VEC(struct power_reading) power_readings;

/* Zeroed, it is not running, and reads nothing. */
struct power_meter {
    pid_t child;
    int requests, readings;
};

/* Every GPU is read once. Reading them all again and again would slow the users of the others. */
struct power_meter power_meter_start(void);
/* This one is read from now on. */
void power_meter_watch(const struct power_meter *meter, const uint8_t uuid[16]);
/* Takes a last reading and ends the meter. The caller frees the readings, which are in order. */
power_readings power_meter_stop(struct power_meter *meter);
