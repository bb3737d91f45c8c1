#include "agent/launches.h"

#include "agent/graphs.h"
#include "agent/idle.h"
#include "agent/measure.h"
#include "agent/own_calls.h"
#include "agent/sampler.h"
#include "agent/swap.h"
#include "agent/window.h"
#include "base/files.h"

#include <unistd.h>

static _Atomic uint32_t awaiting_time;

static _Thread_local struct {
    struct step step; /* has no record unless the launch is to be recorded */
    struct context_counter *swapped;
    bool is_measured;
    struct argument_room room;
} current;

uint32_t launches_recorded(void) {
    return awaiting_time;
}

static bool is_capturing(cu_stream stream) {
    if (!capture_is_open())
        return false;
    struct own_calls calls = own_calls_begin();
    int status = CU_NOT_CAPTURING;
    bool answered = session.driver.cuStreamIsCapturing(stream, &status) == CU_OK;
    own_calls_end(calls);
    return !answered || status != CU_NOT_CAPTURING;
}

/* Said at once, since the program may never get further. */
static void warn_of_mps(void) {
    static atomic_bool has_looked;
    if (session.backend != &cupti_backend || atomic_exchange(&has_looked, true))
        return;
    const char *folder = getenv("CUDA_MPS_PIPE_DIRECTORY");
    char *control = text_format("%s/control", folder ? folder : "/tmp/nvidia-mps");
    if (control && !access(control, F_OK))
        session_problem("under MPS, a cooperative launch can hang in CUPTI before 13.0 or on a GPU "
                        "before Hopper. If it does, use --backend events",
                        false);
    free(control);
}

void launches_begin(struct hook_launch *launch) {
    if (launch->is_cooperative)
        warn_of_mps();
    struct step *step = &current.step;
    step->room = &current.room;
    bool captured = is_capturing(launch->stream);
    /* A captured kernel is identified now, while its handle and its caller are at hand. */
    if (!launch->function || !(captured || window_admits(launch->correlation)) ||
        !step_describe(step, launch) || captured)
        return;
    step_open_record(step, launch->correlation, launch->call_ns);
    if (!step->is_chosen)
        return;
    if (session.pass == PASS_KIND_MEASURE) {
        current.is_measured = measure_begin(step, launch->context);
        return;
    }
    if (session.pass == PASS_KIND_COUNT) {
        current.swapped = swap_begin(step, launch);
        return;
    }
    struct work work = {launch->context, launch->stream, step, .count = 1};
    struct dummies dummies = sampler_visit(&work);
    if (dummies.function) {
        launch->function = dummies.function;
        launch->drops_arguments = true;
    }
}

void launches_end(const struct hook_launch *launch, bool accepted) {
    struct spool_launch *record = &current.step.record;
    if (accepted && record->id) {
        SPOOL_WRITE(session.spool, SPOOL_LAUNCH, record);
        awaiting_time += record->treatment != LAUNCH_STOOD_IN;
    }
    if (current.swapped)
        swap_end(current.swapped, launch->stream, accepted ? record->id : 0);
    if (current.is_measured)
        measure_end(accepted ? record->id : 0);
    current.swapped = NULL;
    current.is_measured = false;
    step_clear(&current.step);
}

void launches_graph(struct hook_graph_launch *launch) {
    if (session.pass == PASS_KIND_TRACE || !window_admits(launch->correlation) ||
        is_capturing(launch->stream))
        return;
    struct spool_graph refused = {.correlation = launch->correlation};
    struct work *work = graphs_find(launch->graph, launch->context, &refused.refusal);
    if (!work) {
        SPOOL_WRITE(session.spool, SPOOL_GRAPH, &refused);
        return;
    }
    uint64_t call_ns = clock_now_ns();
    work->stream = launch->stream;
    EACH_KERNEL_STEP(step, work)
    step_open_record(step, launch->correlation, call_ns);
    if (session.pass == PASS_KIND_MEASURE)
        sampler_refuse(work, "hardware counters are not read inside graphs");
    struct dummies dummies = session_counts() ? sampler_visit(work) : (struct dummies){0};
    work->was_timed_last = !dummies.graph;
    if (dummies.graph)
        launch->graph = dummies.graph;
    /* Before the call, so that the kernels' runs find these records waiting. */
    EACH_KERNEL_STEP(step, work)
    SPOOL_WRITE(session.spool, SPOOL_LAUNCH, &step->record);
}
