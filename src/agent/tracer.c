#include "agent/tracer.h"

#include "agent/classifier.h"
#include "agent/kernels.h"
#include "agent/own_calls.h"
#include "agent/window.h"

static _Atomic uint64_t settled;
static _Thread_local uint64_t calls_of_thread;

/* By ordinal, which is also a GPU's handle. */
static struct { atomic_bool used, described; } devices[256];

static void note_use(uint32_t ordinal) {
    if (ordinal < COUNT_OF(devices) && !devices[ordinal].used)
        devices[ordinal].used = true;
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
    note_use(run->device);
    if (run->graph_node || !session.wishes.launches)
        kernels_announce(name);
    else
        settled++;
    if (session.pass == PASS_KIND_REPLAY && !run->graph_node)
        classifier_note_time(run->correlation, run->end_ns - run->start_ns);
    run->name = session_text(name);
    SPOOL_WRITE(session.spool, SPOOL_KERNEL_RUN, run);
}

void tracer_transfer(const struct spool_transfer *transfer) {
    if (!window_was_open(transfer->correlation))
        return;
    note_use(transfer->device);
    SPOOL_WRITE(session.spool, SPOOL_TRANSFER, transfer);
}

void tracer_dropped(uint64_t records) {
    struct spool_dropped dropped = {records};
    settled += records;
    SPOOL_WRITE(session.spool, SPOOL_DROPPED, &dropped);
}

static void tell_attributes(cu_device handle) {
    struct spool_attributes record = {.ordinal = handle};
    for (int i = 1; i < DEVICE_ATTRIBUTE_LIMIT; i++)
        record.attributes.is_known[i] =
            session.driver.cuDeviceGetAttribute(&record.attributes.value[i], i, handle) == CU_OK;
    SPOOL_WRITE(session.spool, SPOOL_ATTRIBUTES, &record);
}

static void describe(cu_device handle) {
    if ((size_t)handle >= COUNT_OF(devices) || atomic_exchange(&devices[handle].described, true))
        return;
    struct spool_device record = {.ordinal = handle};
    struct error error;
    if (!driver_describe_device(&session.driver, handle, &record.device, &error)) {
        session_problem(error.message, false);
        return;
    }
    SPOOL_WRITE(session.spool, SPOOL_DEVICE, &record);
    tell_attributes(handle);
}

void tracer_note_device(void) {
    cu_device handle;
    if (session.driver.cuCtxGetDevice(&handle) == CU_OK)
        describe(handle);
}

void tracer_note_used_devices(void) {
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (!devices[i].used || devices[i].described)
            continue;
        struct own_calls calls = own_calls_begin();
        describe((cu_device)i);
        own_calls_end(calls);
    }
}
