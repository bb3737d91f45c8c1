/*
 * The CUPTI back end: a launch through the runtime brings four callbacks, and each costs time. In a
 * storm of kernels that have all been seen before, the runtime's two are switched off. The driver's
 * call then goes by the name of the runtime's call that last launched the same kernel.
 */
#include "agent/hooks/cupti_parts.h"
#include "base/debug.h"

#include <pthread.h>

enum {
    STORM_LAUNCHES = 1000, /* between two reviews */
    SLOT_BITS = 14,
};

/* A kernel's hash, with the runtime's callback id or 0 in the low bits. */
static _Atomic uint64_t launchers[1 << SLOT_BITS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* around switching */
static atomic_bool is_raging, has_news;
static atomic_uint launches; /* roughly: threads may overwrite each other's */

static void switch_locked(bool rages) {
    if (rages == is_raging)
        return;
    /* So that it is never false while a callback is off. */
    is_raging = true;
    cupti_watch_runtime_launches(!rages);
    is_raging = rages;
    debug("a storm of launches %s", rages ? "begins" : "ends");
}

bool cupti_storm_rages(void) {
    return is_raging;
}

uint32_t cupti_storm_note(cu_function kernel, uint32_t seen_id) {
    uint64_t hash = (uintptr_t)kernel * UINT64_C(0x9e3779b97f4a7c15);
    _Atomic uint64_t *slot = &launchers[hash >> (64 - SLOT_BITS)];
    uint64_t known = *slot, key = hash / MAX_CALLBACK_ID * MAX_CALLBACK_ID;
    atomic_store_explicit(&launches, launches + 1, memory_order_relaxed);
    if (known == key + seen_id)
        return seen_id;
    if (!seen_id && is_raging && known - key < MAX_CALLBACK_ID)
        return known - key;
    *slot = key + seen_id;
    has_news = true;
    /* Whoever has the lock may be waiting for this callback to return. */
    if (!pthread_mutex_trylock(&lock)) {
        switch_locked(false);
        pthread_mutex_unlock(&lock);
    }
    return seen_id;
}

void cupti_storm_review(void) {
    pthread_mutex_lock(&lock);
    bool is_steady = !atomic_exchange(&has_news, false);
    switch_locked(atomic_exchange(&launches, 0) >= STORM_LAUNCHES && is_steady);
    pthread_mutex_unlock(&lock);
}
