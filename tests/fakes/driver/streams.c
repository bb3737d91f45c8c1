/* Streams, events and capture. One lock guards them all; work runs outside it. */
#include "fakes/driver/driver.h"

#include "base/clock.h"
#include "base/vec.h"

#include <signal.h>
#include <unistd.h>

struct CUstream_st {
    cu_context context;
    bool blocking; /* waits for the legacy stream, and the legacy stream for it */
    struct work *first, *last;
    uint64_t submitted, completed;
    uint64_t busy_ns;
    struct work last_hold;
    cu_graph capture;
};

struct CUevent_st {
    cu_context context;
    cu_stream stream;
    uint64_t position, busy_ns;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct CUstream_st streams[MAX_STREAMS];
static struct CUevent_st events[1 << 18];
static unsigned stream_count, event_count, open_captures;
static _Thread_local cu_stream per_thread_stream;
static _Thread_local int capture_mode;

static bool is_ready(const struct work *work) {
    for (unsigned i = 0; i < stream_count; i++)
        if (streams[i].completed < work->after[i])
            return false;
    return true;
}

static void perform(struct work *work) {
    work->start_ns = fake_timestamp();
    if (!work->context->fault)
        work->run(work);
    if (work->context->fault)
        return;
    while (work->time_ns == FAKE_FOREVER)
        pause();
    for (uint64_t spent;
         !work->skips_sleep && (spent = fake_timestamp() - work->start_ns) < work->time_ns;)
        clock_sleep_ns(work->time_ns - spent);
    if (work->report)
        work->report(work);
}

static void *serve(void *argument) {
    cu_stream stream = argument;
    pthread_mutex_lock(&lock);
    for (;;) {
        while (!stream->first || !is_ready(stream->first))
            pthread_cond_wait(&changed, &lock);
        struct work *work = stream->first;
        pthread_mutex_unlock(&lock);
        perform(work);
        pthread_mutex_lock(&lock);
        stream->first = work->next;
        stream->busy_ns += work->time_ns;
        stream->completed++;
        free(work);
        pthread_cond_broadcast(&changed);
    }
    return NULL;
}

cu_stream stream_new(cu_context context, bool blocking) {
    pthread_mutex_lock(&lock);
    if (stream_count == MAX_STREAMS)
        misuse("too many streams");
    cu_stream stream = &streams[stream_count++];
    stream->context = context;
    stream->blocking = blocking;
    pthread_mutex_unlock(&lock);
    pthread_t thread;
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    if (pthread_create(&thread, NULL, serve, stream) || pthread_detach(thread))
        misuse("no thread for a stream");
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return stream;
}

static cu_stream resolve(cu_stream stream) {
    if (!current_context())
        misuse("a stream is used without a context");
    if (stream == CU_PER_THREAD_STREAM)
        return per_thread_stream ? per_thread_stream
                                 : (per_thread_stream = stream_new(current_context(), true));
    return (uintptr_t)stream <= 1 ? current_context()->legacy_stream : stream;
}

static void order_with_legacy(cu_stream stream, struct work *work) {
    cu_stream legacy = current_context()->legacy_stream;
    for (unsigned i = 0; i < stream_count; i++) {
        cu_stream other = &streams[i];
        bool waits = stream == legacy ? other->blocking : stream->blocking && other == legacy;
        waits &= other->context == stream->context;
        if (waits && other->capture)
            misuse("the legacy stream was used during a blocking stream's capture");
        work->after[i] = waits ? other->submitted : work->after[i];
    }
}

uint32_t fake_stream_id(cu_stream stream) {
    return stream - streams + 1;
}

uint32_t fake_context_id(cu_context context) {
    return context->id;
}

static void enqueue(cu_stream stream, const struct work *original) {
    struct work *work = malloc(sizeof *work);
    if (!work)
        misuse("out of memory");
    *work = *original;
    work->next = NULL;
    work->correlation = call_correlation();
    work->context = current_context();
    work->stream_id = fake_stream_id(stream);
    order_with_legacy(stream, work);
    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->last = work;
    stream->submitted++;
    pthread_cond_broadcast(&changed);
}

cu_result stream_submit(cu_stream stream, const struct work *work) {
    stream = resolve(stream);
    if (stream->context->fault)
        return stream->context->fault;
    pthread_mutex_lock(&lock);
    if (!stream->capture)
        enqueue(stream, work);
    else
        graph_add(stream->capture, work);
    pthread_mutex_unlock(&lock);
    return CU_OK;
}

static void wait_for(cu_stream stream, uint64_t position) {
    if (stream->capture)
        misuse("a capturing stream was waited on");
    while (stream->completed < position)
        pthread_cond_wait(&changed, &lock);
}

cu_result stream_wait(cu_stream stream) {
    stream = resolve(stream);
    forbid_in_capture("waiting for a stream during a capture");
    pthread_mutex_lock(&lock);
    wait_for(stream, stream->submitted);
    pthread_mutex_unlock(&lock);
    return stream->context->fault;
}

cu_result streams_wait_for_all(void) {
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < stream_count; i++)
        wait_for(&streams[i], streams[i].submitted);
    pthread_mutex_unlock(&lock);
    return current_context() ? current_context()->fault : CU_OK;
}

cu_result cuCtxSynchronize(void) {
    return TRACED(NULL, streams_wait_for_all());
}

cu_result cuStreamCreate(cu_stream *stream, unsigned flags) {
    return TRACED(
        NULL, (*stream = stream_new(current_context(), flags != CU_NON_BLOCKING_STREAM), CU_OK));
}

cu_result cuStreamSynchronize(cu_stream stream) {
    return TRACED(&stream, stream_wait(stream));
}

cu_result cuStreamQuery(cu_stream stream) {
    cu_stream own = resolve(stream);
    pthread_mutex_lock(&lock);
    bool is_idle = own->completed == own->submitted;
    pthread_mutex_unlock(&lock);
    return TRACED(&stream, is_idle ? CU_OK : CU_NOT_READY);
}

cu_result cuStreamGetCtx(cu_stream stream, cu_context *context) {
    *context = resolve(stream)->context;
    return CU_OK;
}

bool stream_is_capturing(cu_stream stream) {
    stream = resolve(stream);
    pthread_mutex_lock(&lock);
    bool capturing = stream->capture;
    pthread_mutex_unlock(&lock);
    return capturing;
}

void forbid_in_capture(const char *what) {
    pthread_mutex_lock(&lock);
    if (open_captures && capture_mode != CU_RELAXED_CAPTURE)
        misuse(what);
    pthread_mutex_unlock(&lock);
}

cu_result cuStreamIsCapturing(cu_stream stream, int *status) {
    return TRACED(NULL, (*status = stream_is_capturing(stream), CU_OK));
}

cu_result cuThreadExchangeStreamCaptureMode(int *mode) {
    int previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return CU_OK;
}

/* Begins a capture if `ended` is NULL. */
static cu_result switch_capture(cu_stream stream, cu_graph *ended) {
    stream = resolve(stream);
    pthread_mutex_lock(&lock);
    if (!ended != !stream->capture)
        misuse("captures do not pair up");
    if (ended)
        *ended = stream->capture;
    stream->capture = ended ? NULL : graph_new();
    open_captures += ended ? -1 : 1;
    pthread_mutex_unlock(&lock);
    return CU_OK;
}

cu_result cuStreamBeginCapture_v2(cu_stream stream, int mode) {
    uintptr_t parameters[] = {(uintptr_t)stream, mode};
    return TRACED(parameters, switch_capture(stream, NULL));
}

cu_result cuStreamBeginRecaptureToGraph(cu_stream stream, int mode) {
    uintptr_t parameters[] = {(uintptr_t)stream, mode};
    return TRACED(parameters, switch_capture(stream, NULL));
}

cu_result fake_cuda_begin_capture_unseen(cu_stream stream) {
    return switch_capture(stream, NULL);
}

cu_result cuStreamEndCapture(cu_stream stream, cu_graph *graph) {
    void *parameters[] = {stream, graph};
    return TRACED(parameters, switch_capture(stream, graph));
}

cu_result cuEventCreate(cu_event *event, unsigned flags) {
    (void)flags;
    pthread_mutex_lock(&lock);
    if (event_count == COUNT_OF(events))
        misuse("too many events");
    *event = &events[event_count++];
    (*event)->context = current_context();
    pthread_mutex_unlock(&lock);
    return CU_OK;
}

static void reach_event(struct work *work) {
    cu_stream stream = &streams[work->stream_id - 1];
    pthread_mutex_lock(&lock);
    /* Only the latest record counts. */
    if (work->event->stream == stream && work->event->position == stream->completed + 1)
        work->event->busy_ns =
            fake_setting("FAKE_CUDA_REAL_EVENTS", 0) ? clock_now_ns() : stream->busy_ns;
    pthread_mutex_unlock(&lock);
}

static cu_result record_event(cu_event event, cu_stream stream) {
    stream = resolve(stream);
    pthread_mutex_lock(&lock);
    if (event->context && event->context != stream->context)
        misuse("an event was put into another context's stream");
    if (stream->capture)
        misuse("an event was put into a capturing stream");
    enqueue(stream, &(struct work){.run = reach_event, .event = event});
    event->stream = stream;
    event->position = stream->submitted;
    pthread_mutex_unlock(&lock);
    return CU_OK;
}

cu_result cuEventRecord(cu_event event, cu_stream stream) {
    void *parameters[] = {event, stream};
    return TRACED(parameters, record_event(event, stream));
}

static void do_nothing(struct work *work) {
    (void)work;
}

cu_result cuStreamWaitEvent(cu_stream stream, cu_event event, unsigned flags) {
    struct work work = {.run = do_nothing};
    work.after[event->stream - streams] = event->position;
    return flags ? CU_INVALID_VALUE : TRACED(&stream, stream_submit(stream, &work));
}

static bool is_held(const struct work *work) {
    return work->hold.word && (int32_t)(*work->hold.word - work->hold.value) < 0;
}

static void await_value(struct work *work) {
    while (is_held(work))
        clock_sleep_ns(NS_PER_MS / 50);
}

static cu_result hold(cu_stream stream, cu_address address, uint32_t value, unsigned flags) {
    if (flags != CU_WAIT_UNTIL_REACHED || !memory_is_mapped(address, sizeof value))
        return CU_INVALID_VALUE;
    if (stream_is_capturing(stream))
        misuse("a capturing stream was held");
    struct work work = {.run = await_value, .hold = {(const void *)(uintptr_t)address, value}};
    stream = resolve(stream);
    pthread_mutex_lock(&lock);
    stream->last_hold = work;
    pthread_mutex_unlock(&lock);
    return stream_submit(stream, &work);
}

cu_result cuStreamWaitValue32_v2(cu_stream stream, cu_address address, uint32_t value,
                                 unsigned flags) {
    return TRACED(&stream, hold(stream, address, value, flags));
}

static void call_host(struct work *work) {
    work->host.function(work->host.argument);
}

cu_result cuLaunchHostFunc(cu_stream stream, void (*function)(void *), void *argument) {
    struct work work = {.run = call_host, .host = {function, argument}};
    return TRACED(&stream, stream_submit(stream, &work));
}

void stream_lag(cu_stream stream, uint64_t ns) {
    stream = resolve(stream);
    pthread_mutex_lock(&lock);
    if (ns && !is_held(&stream->last_hold))
        enqueue(stream, &(struct work){.run = do_nothing, .time_ns = ns});
    pthread_mutex_unlock(&lock);
}

static cu_result check_event(cu_event event, bool wait) {
    forbid_in_capture("an event was queried during a capture");
    if (event->context && event->context->has_ended)
        misuse("an event outlived its context");
    pthread_mutex_lock(&lock);
    while (wait && event->stream && event->stream->completed < event->position)
        pthread_cond_wait(&changed, &lock);
    bool reached = !event->stream || event->stream->completed >= event->position;
    pthread_mutex_unlock(&lock);
    if (!reached)
        return CU_NOT_READY;
    return event->context ? event->context->fault : CU_OK;
}

cu_result cuEventQuery(cu_event event) {
    return TRACED(&event, check_event(event, false));
}

cu_result cuEventSynchronize(cu_event event) {
    return TRACED(&event, check_event(event, true));
}

/* Only the stream's busy time passes between events, so results repeat exactly. */
static cu_result compare_events(float *milliseconds, cu_event start, cu_event end) {
    if (check_event(start, false) || check_event(end, false))
        return CU_NOT_READY;
    *milliseconds = (float)(int64_t)(end->busy_ns - start->busy_ns) / NS_PER_MS;
    return CU_OK;
}

cu_result cuEventElapsedTime(float *milliseconds, cu_event start, cu_event end) {
    void *parameters[] = {milliseconds, start, end};
    return TRACED(parameters, compare_events(milliseconds, start, end));
}
