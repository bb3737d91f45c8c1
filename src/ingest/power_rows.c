#include "ingest/power_rows.h"

#include <string.h>

static const struct used_device *metered_device(const struct recording *recording,
                                                const uint8_t uuid[16]) {
    VEC_EACH (metered, &recording->metered)
        if (!memcmp(metered->device.uuid, uuid, sizeof metered->device.uuid))
            return metered;
    return NULL;
}

void power_rows_watch(struct recording *recording, const struct used_device *device) {
    if (!metered_device(recording, device->device.uuid) && VEC_PUSH(&recording->metered, *device))
        power_meter_watch(&recording->meter, device->device.uuid);
}

void power_rows_store(struct recording *recording, uint64_t origin_ns) {
    power_readings readings = power_meter_stop(&recording->meter);
    VEC_EACH (reading, &readings) {
        const struct used_device *device = metered_device(recording, reading->uuid);
        if (!device)
            continue;
        struct store_power row = {
            .device = device->row,
            .start_ns = (int64_t)(reading->at_ns - origin_ns),
            .energy_mj = reading->energy_mj,
            .power_mw = reading->power_mw,
            .limit_mw = reading->limit_mw,
            .sm_clock_khz = reading->sm_clock_mhz * 1000,
            .memory_clock_khz = reading->memory_clock_mhz * 1000,
            .throttles = reading->throttles,
        };
        store_add_power(recording->store, &row);
    }
    VEC_FREE(&readings);
}
