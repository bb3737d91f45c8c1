#include "agent/wiring.h"

#include "agent/code/graphs.h"
#include "agent/code/memory.h"
#include "agent/code/used_gpus.h"
#include "agent/count/classifier.h"
#include "agent/count/station.h"
#include "agent/hardware/measure.h"
#include "agent/launches.h"
#include "agent/process/window.h"
#include "agent/queue/gate.h"
#include "agent/queue/pause.h"
#include "agent/queue/queues.h"
#include "agent/replay/replay.h"
#include "agent/stacks/call_stack.h"
#include "agent/stacks/captures.h"
#include "agent/trace/holdings.h"
#include "agent/trace/tensors.h"
#include "agent/trace/tracer.h"

static void on_launch_refused(const char *name, cu_result result) {
    tracer_refusal(name, NULL, result);
}

static void on_allocation_begin(cu_context context, uint64_t size) {
    if (!session_counts() || capture_is_open())
        return;
    struct own_calls calls = own_calls_begin();
    replay_make_room(context, size);
    own_calls_end(calls);
}

static void on_allocated(struct allocation allocation) {
    if (session.run != RUN_TRACE)
        memory_allocated(allocation);
    /* A program may copy and never launch. */
    struct own_calls calls = own_calls_begin();
    used_gpus_describe_current();
    own_calls_end(calls);
    tensors_look_for_pytorch();
    holdings_allocated(allocation);
}

static void on_allocation_failed(uint64_t size) {
    tensors_look_for_pytorch();
    holdings_allocation_failed(size);
}

static void on_freed(uint64_t address, uint64_t size) {
    memory_freed(address, size);
    holdings_freed(address, size);
}

static void on_handle_seen(uint64_t handle, bool is_exposed) {
    memory_handle_seen(handle, is_exposed);
    holdings_handle_seen(handle, is_exposed);
}

static void on_imported(cu_context context, uint64_t address) {
    if (!session_counts())
        return;
    struct own_calls calls = own_calls_begin();
    memory_imported(context, address);
    own_calls_end(calls);
}

static void on_enqueuing(cu_context context, bool begins) {
    if (begins && (session_awaits_gpu() || session.standby.command))
        queues_note_context(context);
    if (session_counts())
        gate_pass(begins);
}

static void on_event_recorded(cu_event event) {
    if (session_counts())
        pause_event_recorded(event);
}

static void on_context_ending(cu_context context) {
    queues_context_ending(context);
    station_context_ending(context);
    measure_context_ending(context);
    images_context_ending(context);
    memory_context_ending(context);
    holdings_context_ending(context);
}

static void on_kernel_run(const char *name, struct spool_kernel_run *run) {
    if (session.run == RUN_REPLAY && !run->graph_node)
        classifier_note_time(run->correlation, run->end_ns - run->start_ns);
    tracer_kernel_run(name, run);
}

static void on_capture(bool begins, cu_graph graph) {
    queues_note_capture(begins);
    if (begins)
        captures_begin();
    else
        captures_end(graph);
}

static void on_graph_built(cu_context context, cu_graph_exec exec, cu_graph graph, bool is_update) {
    captures_graph_built(exec, graph);
    graphs_built(context, exec, graph, is_update);
}

static void on_graph_dropped(cu_graph_exec exec) {
    captures_drop(exec);
    graphs_dropped(exec);
}

const struct hooks agent_hooks = {
    .launch_begin = launches_begin,
    .launch_end = launches_end,
    .launch_refused = on_launch_refused,
    .faulted = tracer_fault,
    .graph_launch_begin = launches_begin_graph,
    .graph_launch_end = launches_end_graph,
    .graph_built = on_graph_built,
    .graph_node_changed = graphs_node_changed,
    .graph_dropped = on_graph_dropped,
    .module_loaded = images_loaded,
    .module_identified = images_identified,
    .module_unloading = images_unloading,
    .context_ending = on_context_ending,
    .allocation_begin = on_allocation_begin,
    .allocated = on_allocated,
    .allocation_failed = on_allocation_failed,
    .freed = on_freed,
    .exported = memory_exported,
    .attached = memory_attached,
    .imported = on_imported,
    .handle_seen = on_handle_seen,
    .enqueuing = on_enqueuing,
    .holding_stream = launches_hold_stream,
    .event_recorded = on_event_recorded,
    .events_compared = pause_events_compared,
    .capture = on_capture,
    .profiler_switched = window_switch,
    .admits = window_admits,
    .call_begins = call_stack_call_begins,
    .call = tracer_call,
    .kernel_run = on_kernel_run,
    .transfer = tracer_transfer,
    .dropped = tracer_dropped,
};
