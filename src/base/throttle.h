/* Why a GPU lowers its clocks while it has work. */
#pragma once

enum throttle {
    THROTTLE_POWER_CAP,
    THROTTLE_HEAT,
    THROTTLE_POWER_BRAKE,
    THROTTLE_HARDWARE, /* a slowdown for which the GPU gives neither of the last two */
    THROTTLE_COUNT
};
