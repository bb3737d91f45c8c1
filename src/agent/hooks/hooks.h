/*
 * What a back end tells the agent. A back end knows how to watch the driver and nothing about
 * tracing or counting. Hooks come on the program's threads, and never for the agent's own calls.
 */
#pragma once

#include "agent/process/own_calls.h"
#include "base/call_kinds.h"
#include "count/arguments.h"
#include "cuda/driver.h"
#include "spool/format.h"

#include <stdatomic.h>

struct hook_launch {
    cu_context context;
    cu_stream stream;     /* with the per-thread default stream made explicit */
    cu_function function; /* or a cu_kernel. launch_begin may put another in its place */
    const char *name;     /* mangled */
    uint32_t grid[3], block[3], dynamic_shared;
    uint32_t cluster[3]; /* 0 unless the launch gives one */
    bool is_cooperative;
    uint32_t correlation;
    uint64_t call_ns;
    struct launch_arguments arguments;
    /* Set with a function that takes no arguments: the work has been done. Should that have
     * faulted, the launch succeeds all the same, and the program's next call is told. */
    bool is_done;
};

/* From the two ways in which the driver's calls take them. */
struct launch_arguments launch_arguments_of(void **each, void **extra);

struct hook_graph_launch {
    cu_context context;
    cu_stream stream;
    cu_graph_exec graph; /* the hook may put another in its place */
    uint32_t correlation;
    bool is_done; /* as above */
};

/* With all three NULL, the change is of another kind. */
struct hook_node_change {
    cu_graph_node node;
    const struct cu_kernel_node *kernel;
    const struct cu_copy *copy;
    const struct cu_fill *fill;
};

struct hooks {
    /* Always in pairs, on one thread. The agent may call the driver in both. */
    void (*launch_begin)(struct hook_launch *launch);
    void (*launch_end)(const struct hook_launch *launch, cu_result result);
    /* The runtime has refused a launch before the driver saw it. `name` may be NULL. */
    void (*launch_refused)(const char *name, cu_result result);
    /* A call has told the program that a kernel faulted. */
    void (*faulted)(cu_result result);

    /* `image` is a number that the back end chooses. The agent must not call the driver. */
    void (*module_loaded)(cu_context context, uint32_t image, const void *cubin, size_t size);
    void (*module_identified)(uint32_t image, cu_module module);
    void (*module_unloading)(uint32_t image);
    void (*context_ending)(cu_context context);

    /* Around a graph's launch, and after it was instantiated, updated or changed. */
    void (*graph_launch_begin)(struct hook_graph_launch *launch);
    void (*graph_launch_end)(cu_result result);
    void (*graph_built)(cu_context context, cu_graph_exec exec, cu_graph graph, bool is_update);
    void (*graph_node_changed)(cu_graph_exec exec, const struct hook_node_change *change);
    void (*graph_dropped)(cu_graph_exec exec);

    void (*allocation_begin)(cu_context context, uint64_t size);
    void (*allocated)(struct allocation allocation);
    void (*allocation_failed)(uint64_t size);       /* for want of a GPU's memory */
    void (*freed)(uint64_t address, uint64_t size); /* size is 1 where the call names none */
    /* Others are about to get access to this memory; or the program has got access to theirs. */
    void (*exported)(uint64_t address);
    void (*imported)(cu_context context, uint64_t address);
    void (*attached)(void); /* managed memory, to a stream or to the host */
    /* Whether others can reach the memory behind a handle for cuMemMap. */
    void (*handle_seen)(uint64_t handle, bool is_exposed);

    /* Around a call that may enqueue, allocate or free, outside its other hooks. It may block. */
    void (*enqueuing)(cu_context context, bool begins);
    /* Around one that makes a stream wait for the host or another process. */
    void (*holding_stream)(cu_context context, cu_stream stream, bool begins);
    void (*event_recorded)(cu_event event);
    /* The agent may change the result. */
    void (*events_compared)(cu_event start, cu_event end, float *milliseconds);
    /* Before a capture begins, and after it has ended or failed to begin; `graph` is its result, or
     * NULL. */
    void (*capture)(bool begins, cu_graph graph);
    void (*profiler_switched)(bool on, uint32_t correlation);

    /* Whether what this call enqueues will be recorded. */
    bool (*admits)(uint32_t correlation);

    /* Timed events, on any thread, if the back end was asked for times. A call's name stays. */
    void (*call_begins)(enum call_kind kind, uint32_t correlation, uint64_t now_ns);
    void (*call)(const char *name, struct spool_call *call);
    void (*kernel_run)(const char *name, struct spool_kernel_run *run);
    void (*transfer)(const struct spool_transfer *transfer);
    void (*dropped)(uint64_t records);
};

struct backend_info {
    char library[4096];
    uint32_t version;
};

/* What the agent has a use for. A back end may tell it more. */
struct backend_wishes {
    bool times;     /* kernel_run and transfer */
    bool calls;     /* call */
    bool enqueuing; /* also for calls that have no other hook */
    bool launches;  /* and every other hook that a call causes, but for the profiler's and faults */
};

struct backend {
    const char *name;
    /* Makes no CUDA call: it runs inside cuInit. */
    bool (*start)(struct backend_info *info, struct error *error);
    /* Delivers finished events; with `final`, unfinished ones too. */
    void (*flush)(bool final);

    /* The rest may be NULL. */

    /* The agent's own work, which is all that this stream will get, is not to be reported. */
    bool (*hide_stream)(cu_context context, cu_stream stream, struct error *error);
    /* Where modules are reported only when needed: the one behind a launch's handle is. */
    void (*reveal_module)(cu_context context, cu_function handle, cu_module module);
    /* After backend_stop, in a program that runs on: costs it nothing more. */
    void (*withdraw)(void);
    /* While it is off, kernel_run and transfer need not be told. */
    void (*set_timing)(bool on);
};

struct watch {
    const struct backend *backend; /* NULL until one is started */
    const struct hooks *hooks;
    struct backend_wishes wishes;
    atomic_bool active;
};

extern struct watch watch;

bool backend_start(const struct backend *backend, const struct hooks *hooks,
                   struct backend_wishes wishes, struct backend_info *info, struct error *error);
/* No hook is called afresh from now on. Safe in a forked child. */
void backend_stop(void);

/* Set by the agent: what back ends put in place of whatever it launches itself, as a trial. */
extern _Thread_local struct own_swap {
    cu_function function;
    cu_graph_exec graph;
} own_swap;

/* A kernel that does nothing, whose runs are not reported. */
#define DUMMY_KERNEL_NAME "cuprobe_do_nothing"
