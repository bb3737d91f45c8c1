#include "agent/stacks/captures.h"

#include "agent/stacks/call_stack.h"
#include "base/map.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map capture_by_handle;
static uint32_t last_capture, open_count;
/* Any thread may launch into a capture, so the launches of two at once cannot be told apart. */
static bool overlaps;

void captures_begin(void) {
    pthread_mutex_lock(&lock);
    overlaps = open_count++;
    last_capture++;
    pthread_mutex_unlock(&lock);
}

static void assign(const void *handle, uint32_t capture) {
    map_remove(&capture_by_handle, (uintptr_t)handle);
    if (capture)
        map_put(&capture_by_handle, (uintptr_t)handle, capture);
}

static uint32_t capture_of(const void *handle) {
    const uint64_t *capture = map_find(&capture_by_handle, (uintptr_t)handle);
    return capture ? *capture : 0;
}

void captures_end(cu_graph graph) {
    pthread_mutex_lock(&lock);
    open_count -= open_count > 0;
    assign(graph, graph && !overlaps ? last_capture : 0);
    pthread_mutex_unlock(&lock);
}

void captures_add_launch(const struct hook_launch *launch) {
    struct spool_captured record = {.stack = call_stack_here()};
    if (!record.stack)
        return;
    record.name = session_text(launch->name);
    memcpy(record.grid, launch->grid, sizeof record.grid);
    memcpy(record.block, launch->block, sizeof record.block);
    pthread_mutex_lock(&lock);
    record.capture = last_capture;
    pthread_mutex_unlock(&lock);
    SPOOL_WRITE(session.spool, SPOOL_CAPTURED, &record);
}

void captures_graph_built(cu_graph_exec exec, cu_graph graph) {
    pthread_mutex_lock(&lock);
    assign(exec, capture_of(graph));
    pthread_mutex_unlock(&lock);
}

void captures_graph_launched(cu_graph_exec exec, uint32_t correlation) {
    pthread_mutex_lock(&lock);
    struct spool_capture_run record = {correlation, capture_of(exec)};
    pthread_mutex_unlock(&lock);
    if (record.capture)
        SPOOL_WRITE(session.spool, SPOOL_CAPTURE_RUN, &record);
}

void captures_drop(const void *handle) {
    pthread_mutex_lock(&lock);
    assign(handle, 0);
    pthread_mutex_unlock(&lock);
}
