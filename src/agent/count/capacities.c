#include "agent/count/capacities.h"

#include "agent/process/session.h"
#include "sass/word.h"
#include "spool/settings.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    KIB = 1024,
    LEAST_L1_BYTES = 28 * KIB,
    CARVEOUT_STEP = 32 * KIB,
};

static int attribute(int number) {
    int value = 0;
    cu_device device;
    if (session.driver.cuCtxGetDevice(&device) == CU_OK)
        session.driver.cuDeviceGetAttribute(&value, number, device);
    return value;
}

/* Unless it was measured: the large GPUs have two halves, and each keeps a copy of what it reads.
 */
static uint64_t usable_l2(unsigned sm) {
    int bytes = attribute(CU_DEVICE_L2_BYTES);
    char key[64];
    snprintf(key, sizeof key, USABLE_L2_KEY, sm, (unsigned)bytes);
    const char *measured = getenv(SETTING_USABLE_L2),
               *found = measured ? strstr(measured, key) : NULL;
    if (found)
        return strtoull(found + strlen(key), NULL, 10);
    return sm == 80 || (sm >= 90 && sm < 110) ? bytes / 2 : bytes;
}

struct capacities capacities_of_gpu(void) {
    unsigned sm = driver_current_sm(&session.driver);
    return (struct capacities){attribute(CU_DEVICE_SM_COUNT),
                               attribute(CU_DEVICE_SM_THREADS) / WARP_LANES, usable_l2(sm)};
}

unsigned capacity_in_blocks(cu_function function, const struct hook_launch *launch) {
    int blocks = 0, threads = (int)(launch->block[0] * launch->block[1] * launch->block[2]);
    cu_result result = session.driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, function, threads, launch->dynamic_shared);
    return result == CU_OK ? blocks : 0;
}

/* The driver sets aside just enough for as many blocks as fit, in steps. */
uint64_t capacity_of_l1(cu_function function, const struct hook_launch *launch) {
    int fixed = 0;
    session.driver.cuFuncGetAttribute(&fixed, CU_FUNCTION_STATIC_SHARED, function);
    uint64_t most = attribute(CU_DEVICE_SM_SHARED);
    uint64_t needed =
        capacity_in_blocks(function, launch) * ((uint64_t)fixed + launch->dynamic_shared + KIB);
    return most + LEAST_L1_BYTES - MIN(roundup(needed, CARVEOUT_STEP), most);
}
