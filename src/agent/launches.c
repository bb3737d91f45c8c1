#include "agent/launches.h"

#include "agent/code/graphs.h"
#include "agent/count/swap.h"
#include "agent/hardware/measure.h"
#include "agent/hardware/meter.h"
#include "agent/process/window.h"
#include "agent/queue/pause.h"
#include "agent/queue/queues.h"
#include "agent/replay/sampler.h"
#include "agent/stacks/call_stack.h"
#include "agent/stacks/captures.h"
#include "agent/trace/tracer.h"
#include "base/files.h"
#include "spool/settings.h"

#include <string.h>
#include <unistd.h>

#define EVENT_PASSAGE_NS 50000 /* one that was recorded just now needs a moment */

static _Atomic uint32_t awaiting_time;

static _Thread_local struct {
    struct step step; /* has no record unless the launch is to be recorded */
    struct station *swapped;
    bool is_measured;
    const struct submission *graph; /* NULL if it could not be read */
    struct marker *marker;          /* around work that may wait */
    cu_stream marked_stream;
    struct argument_room room;
} current;

uint32_t launches_recorded(void) {
    return awaiting_time;
}

static void mark(cu_context context, cu_stream stream) {
    current.marker = queue_mark(context, stream);
    current.marked_stream = stream;
}

static void unmark(uint64_t unaided_ns) {
    queue_unmark(current.marker, current.marked_stream, unaided_ns);
    current.marker = NULL;
}

void launches_hold_stream(cu_context context, cu_stream stream, bool begins) {
    if (!begins)
        unmark(0);
    else if (session_awaits_gpu() && !stream_is_capturing(stream))
        mark(context, stream);
}

/* Said at once, since the program may never get further. */
static void warn_of_mps(void) {
    static atomic_bool has_looked;
    if (strcmp(watch.backend->name, BACKEND_CUPTI) != 0 || atomic_exchange(&has_looked, true))
        return;
    const char *folder = getenv("CUDA_MPS_PIPE_DIRECTORY");
    char *control = text_format("%s/control", folder ? folder : "/tmp/nvidia-mps");
    if (control && !access(control, F_OK))
        session_problem("under MPS, a cooperative launch can hang in CUPTI before 13.0 or on a GPU "
                        "before Hopper. If it does, use --backend events",
                        false);
    free(control);
}

static void count(struct step *step, struct hook_launch *launch) {
    if (session.run == RUN_MEASURE) {
        current.is_measured = measure_begin(step, launch->context);
        return;
    }
    if (session.run == RUN_COUNT) {
        current.swapped = swap_begin(step, launch);
        return;
    }
    struct submission work = {launch->context, launch->stream, step, .count = 1};
    struct dummies dummies = sampler_visit(&work);
    if (dummies.function) {
        launch->function = dummies.function;
        launch->is_done = true;
    }
}

/* Finding a new kernel's code takes long, and on an idle stream a program's events would see it. */
static void note_idle_stream(const struct hook_launch *launch) {
    if (session.run != RUN_REPLAY || !pause_program_has_events() || kernels_recall(launch) ||
        capture_is_open())
        return;
    struct own_calls calls = own_calls_begin();
    uint64_t deadline_ns = clock_now_ns() + EVENT_PASSAGE_NS;
    cu_result state;
    do
        state = session.driver.cuStreamQuery(launch->stream);
    while (state == CU_NOT_READY && clock_now_ns() < deadline_ns);
    pause_note_idle_stream(state == CU_OK ? clock_now_ns() : 0);
    own_calls_end(calls);
}

void launches_begin(struct hook_launch *launch) {
    if (launch->is_cooperative)
        warn_of_mps();
    if (!launch->function)
        return;
    note_idle_stream(launch);
    struct step *step = &current.step;
    step->room = &current.room;
    bool is_captured = stream_is_capturing(launch->stream);
    bool is_recorded = !is_captured && window_admits(launch->correlation);
    /* A captured kernel is identified now, while its handle and its caller are at hand. */
    if (!is_recorded && !is_captured && session_awaits_gpu())
        step->kernel = step_kernel_of(launch);
    else if ((is_recorded || is_captured) && !step_describe(step, launch))
        return;
    if (!is_captured && step->kernel && step->kernel->may_wait)
        mark(launch->context, launch->stream);
    if (is_captured)
        captures_add_launch(launch);
    if (!is_recorded)
        return;
    step->record.stack = call_stack_here();
    step_open_record(step, launch->correlation, launch->call_ns);
    if (step->is_chosen)
        count(step, launch);
}

void launches_end(const struct hook_launch *launch, cu_result result) {
    struct spool_launch *record = &current.step.record;
    uint32_t id = result == CU_OK ? record->id : 0;
    if (id) {
        SPOOL_WRITE(session.spool, SPOOL_LAUNCH, record);
        awaiting_time += !launch_stood_in(record);
    }
    if (result != CU_OK)
        tracer_refusal(launch->name, launch, result);
    if (current.swapped)
        swap_end(current.swapped, launch->stream, id);
    if (current.is_measured)
        measure_end(id);
    unmark(current.marker ? current.step.kernel->unaided_ns : 0);
    current.swapped = NULL;
    current.is_measured = false;
    pause_note_idle_stream(0);
    step_clear(&current.step);
}

static uint64_t unaided_time(const struct submission *work) {
    uint64_t ns = 0;
    EACH_KERNEL_STEP (step, work)
        ns += step->kernel->unaided_ns;
    return ns;
}

static bool may_wait(const struct submission *work) {
    EACH_KERNEL_STEP (step, work)
        if (step->kernel->may_wait)
            return true;
    return false;
}

static void count_graph(struct submission *work, struct hook_graph_launch *launch) {
    uint64_t call_ns = clock_now_ns();
    work->stream = launch->stream;
    EACH_KERNEL_STEP (step, work)
        step_open_record(step, launch->correlation, call_ns);
    if (session.run == RUN_MEASURE)
        sampler_refuse(work, REFUSAL_COUNTERS_IN_GRAPH);
    struct dummies dummies = session_counts() ? sampler_visit(work) : (struct dummies){0};
    work->was_timed_last = !dummies.graph;
    if (dummies.graph) {
        launch->graph = dummies.graph;
        launch->is_done = true;
    }
    /* Before the call, so that the kernels' runs find these records waiting. */
    EACH_KERNEL_STEP (step, work)
        SPOOL_WRITE(session.spool, SPOOL_LAUNCH, &step->record);
}

void launches_begin_graph(struct hook_graph_launch *launch) {
    if (window_admits(launch->correlation))
        captures_graph_launched(launch->graph, launch->correlation);
    if (session.run == RUN_TRACE || stream_is_capturing(launch->stream))
        return;
    struct spool_graph refused = {.correlation = launch->correlation};
    struct submission *work = graphs_find(launch->graph, launch->context, &refused.refusal);
    if (session_awaits_gpu() && (!work || may_wait(work)))
        mark(launch->context, launch->stream);
    current.graph = work;
    if (!window_admits(launch->correlation))
        return;
    if (work)
        count_graph(work, launch);
    else
        SPOOL_WRITE(session.spool, SPOOL_GRAPH, &refused);
}

void launches_end_graph(cu_result result) {
    unmark(current.marker && current.graph ? unaided_time(current.graph) : 0);
    if (result != CU_OK)
        tracer_refusal("a graph", NULL, result);
}
