/* A profiler inside the program, which uses CUPTI as PyTorch's does. */
#include "fakes/fake_cuda.h"

#include "base/clock.h"

#include <stdio.h>

#pragma GCC visibility push(default)
#define X(member, parameters) cupti_result member parameters;
CUPTI_FUNCTIONS(X)
#undef X
cupti_result cuptiActivityRegisterTimestampCallback(uint64_t (*clock)(void));
LATER_CUPTI_FUNCTIONS
void rival_start(void);
void rival_start_later(void);
void rival_stop(void);
#pragma GCC visibility pop

#define TICKS_PER_NS 3

static _Alignas(8) uint8_t own_buffer[1 << 16];
static cupti_subscriber subscriber;
static bool buffer_is_out;
static unsigned kernels, calls;
static uint64_t start_ticks;

static uint64_t own_clock(void) {
    return TICKS_PER_NS * clock_now_ns();
}

static void lend(uint8_t **buffer, size_t *size, size_t *max_records) {
    buffer_is_out = true;
    *buffer = own_buffer;
    *size = sizeof own_buffer;
    *max_records = 0;
}

static void take(cu_context context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
    (void)context, (void)stream, (void)size;
    buffer_is_out = false;
    if (buffer != own_buffer)
        puts("rival got a foreign buffer");
    for (void *record = NULL; !cuptiActivityGetNextRecord(buffer, used, &record);) {
        const struct cupti_kernel *kernel = record;
        kernels += kernel->kind == CUPTI_KIND_KERNEL && kernel->start > start_ticks &&
                   kernel->end < own_clock();
    }
}

static void on_call(void *user, uint32_t domain, uint32_t id, const void *data) {
    (void)user, (void)domain, (void)id;
    calls += ((const struct cupti_call *)data)->site == CUPTI_ON_EXIT;
}

void rival_start(void) {
    kernels = calls = 0;
    start_ticks = own_clock();
    if (!cuptiSubscribe(&subscriber, on_call, NULL) &&
        !cuptiEnableCallback(1, subscriber, CUPTI_DOMAIN_RUNTIME, 1) &&
        !cuptiActivityRegisterTimestampCallback(own_clock) &&
        !cuptiActivityRegisterCallbacks(lend, take))
        cuptiActivityEnable(CUPTI_KIND_KERNEL);
}

static void take_later(uint8_t *buffer, size_t size, size_t used, const size_t *info) {
    take(NULL, 0, buffer, size, *info ? used : 0);
}

void rival_start_later(void) {
    kernels = calls = 0;
    start_ticks = own_clock();
    if (!cuptiSubscribe_v2(&subscriber, on_call, NULL, NULL) &&
        !cuptiEnableCallback(1, subscriber, CUPTI_DOMAIN_RUNTIME, 1) &&
        !cuptiActivityRegisterTimestampCallback(own_clock) &&
        !cuptiActivityRegisterCallbacks_v2(subscriber, (void *)lend, (void *)take_later))
        cuptiActivityEnable_v2(subscriber, CUPTI_KIND_KERNEL, NULL);
}

void rival_stop(void) {
    cuptiActivityDisable(CUPTI_KIND_KERNEL);
    if (buffer_is_out)
        cuptiActivityFlushAll(CUPTI_FLUSH_FORCED);
    cuptiUnsubscribe(subscriber);
    printf("rival saw %u launches and %u kernels\n", calls, kernels);
}
