#include "agent/stacks/forward_stacks.h"

#include "agent/process/session.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    RECENT_OPERATORS = 1 << 19 /* only touched pages cost memory */
};

struct forward {
    uint32_t sequence, thread, stack;
    uint32_t rival; /* the stack that another thread gave this number, if no node has used it */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct forward *recent;

static struct forward *place_of(uint64_t sequence, bool is_nested) {
    if (!recent)
        recent = calloc(2 * RECENT_OPERATORS, sizeof *recent);
    return recent ? &recent[is_nested * RECENT_OPERATORS + sequence % RECENT_OPERATORS] : NULL;
}

/* Of a thread's operators with one number, the last made the node. */
void forward_stacks_keep(uint64_t sequence, bool is_nested, uint32_t stack) {
    struct forward latest = {sequence, session_thread(), stack};
    pthread_mutex_lock(&lock);
    struct forward *place = place_of(sequence, is_nested);
    if (place && place->thread && place->sequence == latest.sequence)
        latest.rival = place->thread == latest.thread ? place->rival : place->stack;
    if (place)
        *place = latest;
    pthread_mutex_unlock(&lock);
}

uint32_t forward_stacks_find(uint64_t sequence, bool is_nested) {
    pthread_mutex_lock(&lock);
    struct forward *place = place_of(sequence, is_nested);
    uint32_t stack = 0;
    if (place && place->sequence == (uint32_t)sequence) {
        stack = !place->rival || place->rival == place->stack ? place->stack : 0;
        place->thread = 0;
    }
    pthread_mutex_unlock(&lock);
    return stack;
}

void forward_stacks_forget(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    free(recent);
    recent = NULL;
}
