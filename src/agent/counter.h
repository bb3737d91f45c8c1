/*
 * What counting keeps for one context: its kernels' copies, and the memory that they count in.
 *
 * There is one set of slots and one sector map, so one counted launch is in flight, and the next
 * waits for it. That wait has a limit, after which the next launch runs untouched: kernels that
 * wait for each other still finish. Results arrive in pinned memory, and are picked up later.
 */
#pragma once

#include "agent/copies.h"
#include "agent/dummies.h"
#include "agent/idle.h"
#include "agent/snapshot.h"
#include "agent/steps.h"
#include "agent/workspace.h"

struct flight {
    struct kernel_copy *copy; /* NULL: nothing is in flight */
    struct launch_class *class;
    uint32_t launch_id;
    uint64_t threads, deadline_ns;
};

/* Never freed, so that the list can be walked without a lock. */
struct context_counter {
    struct context_counter *next;
    _Atomic(cu_context) context; /* NULL once it has ended */
    struct idle_watch idle;
    pthread_mutex_t lock; /* guards all below */
    bool is_idle;         /* a replay holds it so */
    struct workspace workspace;
    struct replay_kernels replay_kernels;
    struct snapshot snapshot;
    struct allocations reach; /* of the arguments of the work in hand */
    bool reach_suffices;      /* it is thought to write nowhere else */
    bool tries_reach;         /* the map covers nothing else, to be swept the sooner */
    bool must_repeat;         /* that was too little, so the last flight gave no counts */
    struct flight flight;
    struct spool_counts landed; /* the outcome of the last flight */
    VEC(struct kernel_copy *) copies;
};

struct context_counter *counter_first(void);

/* Takes the counter's lock, which each function from here to counter_give_back needs. */
struct context_counter *counter_enter(cu_context context, struct error *why);
bool counter_try_enter(struct context_counter *counter, uint64_t limit_ns);
void counter_leave(struct context_counter *counter);

/* NULL if the kernel is refused. Makes no driver call. */
struct kernel_copy *counter_plan(struct context_counter *counter, const struct known_kernel *kernel,
                                 struct error *why);
/* Whether no capture is open, and the stream is of this context. On the program's thread. */
bool counter_admits(const struct work *work, struct error *why);

/* Waits for the flight until its deadline. False if it still runs. */
bool counter_land(struct context_counter *counter, struct error *why);

/* These two may wait for the context to be idle. The second fills `reach`, and sizes the map. */
const struct loaded_copy *counter_load(struct context_counter *counter, struct kernel_copy *copy,
                                       const struct hook_launch *launch, struct error *why);
void counter_cover(struct context_counter *counter, const struct work *work, bool tries_reach);

/* These enqueue what comes before and after a copy. `gathers`: the snapshot notes its writes. */
bool counter_prepare(struct context_counter *counter, struct kernel_copy *copy,
                     const struct loaded_copy *loaded, const struct step *step, cu_stream stream,
                     struct error *why);
void counter_collect(struct context_counter *counter, cu_stream stream, bool gathers,
                     uint64_t limit_ns);

/* Frees the snapshot and the sector map. The context must be idle. */
void counter_give_back(struct context_counter *counter);
/* And the copies and the workspace. */
void counter_give_all_back(struct context_counter *counter);

/* Gives up as much as an allocation of `size` needs. With 0, any snapshot. */
void counter_make_room(cu_context context, uint64_t size);

/* These two make no driver call. With `final`, a launch in flight gets a moment to finish. */
void counter_pick_up(bool final);
void counter_context_ending(cu_context context);
