#include "agent/stacks/stack_table.h"

#include "agent/process/session.h"
#include "base/hash.h"
#include "base/map.h"

#include <pthread.h>

enum {
    MOST_KEYS = 1 << 21
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map stack_by_key;
static uint32_t last_id;
static bool is_full;

bool stack_table_find(uint32_t caller, uint64_t key, uint32_t *stack) {
    pthread_mutex_lock(&lock);
    const uint64_t *known = map_find(&stack_by_key, hash_pair(caller, key));
    *stack = known ? *known : 0;
    bool is_settled = known || is_full;
    pthread_mutex_unlock(&lock);
    return is_settled;
}

static bool remember(uint64_t key, uint32_t stack) {
    if (!is_full && (stack_by_key.count >= MOST_KEYS || !map_put(&stack_by_key, key, stack))) {
        is_full = true;
        session_problem("a process had too many different call stacks, so its later ones are "
                        "unknown",
                        false);
    }
    return !is_full;
}

uint32_t stack_table_alias(uint32_t caller, uint64_t key, uint32_t stack) {
    pthread_mutex_lock(&lock);
    remember(hash_pair(caller, key), stack);
    pthread_mutex_unlock(&lock);
    return stack;
}

uint32_t stack_table_push(uint32_t caller, struct spool_stack frame) {
    frame.id = 0;
    frame.caller = caller;
    uint64_t key = hash_bytes(&frame, sizeof frame, 0);
    pthread_mutex_lock(&lock);
    const uint64_t *known = map_find(&stack_by_key, key);
    if (known) {
        frame.id = *known;
    } else if (remember(key, last_id + 1)) {
        frame.id = ++last_id;
        SPOOL_WRITE(session.spool, SPOOL_STACK, &frame);
    }
    pthread_mutex_unlock(&lock);
    return frame.id;
}

void stack_table_forget(void) {
    /* A thread that the child lacks may have been changing it. */
    if (!pthread_mutex_trylock(&lock))
        map_free(&stack_by_key);
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    stack_by_key = (struct map){0};
    last_id = 0;
    is_full = false;
}
