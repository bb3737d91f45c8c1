#include "agent/trace/tracer.h"

#include "agent/code/kernels.h"
#include "agent/code/used_gpus.h"
#include "agent/process/own_calls.h"
#include "agent/process/window.h"
#include "agent/stacks/call_stack.h"
#include "base/hash.h"

#include <stdio.h>
#include <string.h>

static _Atomic uint64_t settled;
static atomic_bool has_faulted;
static _Thread_local uint64_t calls_of_thread;

/* By kernel and shape. One that another has displaced is unknown. */
static struct last_time { _Atomic uint64_t key, ns, longest_ns; } last_times[4096];

static uint64_t time_key(uint32_t name, const uint32_t grid[3], const uint32_t block[3]) {
    return hash_bytes(grid, 3 * sizeof *grid, hash_bytes(block, 3 * sizeof *block, name));
}

static void remember_time(const struct spool_kernel_run *run) {
    uint64_t key = time_key(run->name, run->grid, run->block);
    struct last_time *last = &last_times[key % COUNT_OF(last_times)];
    last->ns = run->end_ns - run->start_ns;
    if (last->key != key || last->ns > last->longest_ns)
        last->longest_ns = last->ns;
    last->key = key;
}

static const struct last_time *times_of(const struct hook_launch *launch) {
    static const struct last_time unknown;
    uint64_t key = time_key(session_text(launch->name), launch->grid, launch->block);
    const struct last_time *last = &last_times[key % COUNT_OF(last_times)];
    return last->key == key ? last : &unknown;
}

uint64_t tracer_last_time(const struct hook_launch *launch) {
    return times_of(launch)->ns;
}

uint64_t tracer_longest_time(const struct hook_launch *launch) {
    return times_of(launch)->longest_ns;
}

uint64_t tracer_launches_settled(void) {
    return settled;
}

uint64_t tracer_calls_of_thread(void) {
    return calls_of_thread;
}

void tracer_call(const char *name, struct spool_call *call) {
    static _Thread_local struct {
        const char *name;
        uint32_t text;
    } last;
    calls_of_thread++;
    call->stack = call_stack_call_ends(call->end_ns);
    if (!window_admits(call->correlation))
        return;
    if (name != last.name)
        last.text = session_text(last.name = name);
    call->name = last.text;
    call->thread = session_thread();
    SPOOL_WRITE(session.spool, SPOOL_CALL, call);
}

void tracer_kernel_run(const char *name, struct spool_kernel_run *run) {
    if (!window_was_open(run->correlation))
        return;
    used_gpus_note_use(run->device);
    if (run->graph_node || !watch.wishes.launches)
        kernels_announce(name);
    else
        settled++;
    run->name = session_text(name);
    if (session.run == RUN_REPLAY)
        remember_time(run);
    SPOOL_WRITE(session.spool, SPOOL_KERNEL_RUN, run);
}

void tracer_transfer(const struct spool_transfer *transfer) {
    if (!window_was_open(transfer->correlation))
        return;
    used_gpus_note_use(transfer->device);
    SPOOL_WRITE(session.spool, SPOOL_TRANSFER, transfer);
}

void tracer_dropped(uint64_t records) {
    struct spool_dropped dropped = {records};
    settled += records;
    SPOOL_WRITE(session.spool, SPOOL_DROPPED, &dropped);
}

static uint32_t error_text(cu_result result) {
    const char *name = NULL;
    char number[32];
    snprintf(number, sizeof number, "error %d", result);
    struct own_calls calls = own_calls_begin();
    bool has_name = session.driver.cuGetErrorName(result, &name) == CU_OK && name;
    own_calls_end(calls);
    return session_text(has_name ? name : number);
}

void tracer_refusal(const char *name, const struct hook_launch *launch, cu_result result) {
    if (driver_tells_of_fault(result) || !window_is_open())
        return;
    struct spool_failure failure = {session_text(name && *name ? name : "a kernel"),
                                    error_text(result)};
    if (launch) {
        memcpy(failure.grid, launch->grid, sizeof failure.grid);
        memcpy(failure.block, launch->block, sizeof failure.block);
    }
    SPOOL_WRITE(session.spool, SPOOL_FAILURE, &failure);
}

void tracer_fault(cu_result result) {
    if (atomic_exchange(&has_faulted, true))
        return;
    struct spool_failure failure = {.error = error_text(result)};
    SPOOL_WRITE(session.spool, SPOOL_FAILURE, &failure);
}

bool tracer_has_seen_fault(void) {
    return has_faulted;
}
