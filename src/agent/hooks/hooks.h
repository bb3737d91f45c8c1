/*
 * What a back end tells the agent. A back end knows how to watch the driver and nothing about
 * tracing or counting. Hooks come on the program's threads, and never for the agent's own calls.
 */
#pragma once

#include "count/arguments.h"
#include "cuda/driver.h"
#include "spool/format.h"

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
    bool drops_arguments; /* set with a function that takes none */
};

/* From the two ways in which the driver's calls take them. */
struct launch_arguments launch_arguments_of(void **each, void **extra);

struct hook_graph_launch {
    cu_context context;
    cu_stream stream;
    cu_graph_exec graph; /* the hook may put another in its place */
    uint32_t correlation;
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
    void (*launch_end)(const struct hook_launch *launch, bool accepted);

    /* `image` is a number that the back end chooses. The agent must not call the driver. */
    void (*module_loaded)(cu_context context, uint32_t image, const void *cubin, size_t size);
    void (*module_identified)(uint32_t image, cu_module module);
    void (*module_unloading)(uint32_t image);
    void (*context_ending)(cu_context context);

    /* Before a graph is launched, and after it was instantiated, updated or changed. */
    void (*graph_launch)(struct hook_graph_launch *launch);
    void (*graph_built)(cu_context context, cu_graph_exec exec, cu_graph graph, bool is_update);
    void (*graph_node_changed)(cu_graph_exec exec, const struct hook_node_change *change);
    void (*graph_dropped)(cu_graph_exec exec);

    /* With size 0, the program only asks how much is free. */
    void (*allocation_begin)(cu_context context, uint64_t size);
    void (*allocated)(struct allocation allocation);
    void (*freed)(uint64_t address, uint64_t size); /* size is 1 where the call names none */

    /* Around a call that may enqueue, allocate or free, outside its other hooks. It may block. */
    void (*enqueuing)(bool begins);
    /* The program has waited for the GPU. The agent may flush the back end. */
    void (*waited)(void);
    /* Before a capture begins, and after it has ended or failed to begin. */
    void (*capture)(bool begins);
    void (*profiler_switched)(bool on, uint32_t correlation);

    /* Whether what this call enqueues will be recorded. */
    bool (*admits)(uint32_t correlation);
    /* A profiler in the program is about to need what the back end holds. */
    void (*rival_arriving)(void);

    /* Timed events, on any thread, if the back end was asked for times. A call's name stays. */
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
    bool launches;  /* and every other hook that a call causes, but for the profiler's and waits */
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
};

extern const struct backend cupti_backend, events_backend;

bool backend_start(const struct backend *backend, const struct hooks *hooks,
                   struct backend_wishes wishes, struct backend_info *info, struct error *error);
/* No hook is called afresh from now on. Safe in a forked child. */
void backend_stop(void);

/* Set by the agent around its own driver calls. Back ends report only modules meanwhile. */
extern _Thread_local bool inside_agent;

/* Set by the agent: what back ends put in place of whatever it launches itself, as a trial. */
extern _Thread_local struct own_swap {
    cu_function function;
    cu_graph_exec graph;
} own_swap;

/* Raised by the agent when it holds a thread up. Back ends leave it out of a call's time. */
extern _Thread_local uint64_t held_up_ns;

/* A kernel that does nothing, whose runs are not reported. */
#define DUMMY_KERNEL_NAME "cuprobe_do_nothing"
