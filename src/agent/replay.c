/* When a replay may start, and how the program is held meanwhile. rehearsal.c does the rest. */
#include "agent/replay.h"

#include "agent/gate.h"
#include "agent/own_calls.h"
#include "agent/rehearsal.h"
#include "base/debug.h"

#define SHORT_WAIT_NS (250 * NS_PER_MS)
#define SHORTEST_PAUSE_NS 20000
#define KEEP_MEMORY_NS (1000 * NS_PER_MS)

enum {
    PATIENCE_LOSS = 4,
    OPTIONAL_PATIENCE_SHARE = 10,
};

static struct worker worker; /* used by whoever has closed the gate */

/* A program whose kernels wait for later launches would otherwise stall for long at each. */
static _Atomic unsigned timeouts;

static uint64_t patience_ns(bool is_optional) {
    uint64_t ns = session.wait_ns / (is_optional ? OPTIONAL_PATIENCE_SHARE : 1);
    for (unsigned i = 0; i < timeouts && ns > SHORT_WAIT_NS; i++)
        ns /= PATIENCE_LOSS;
    return ns;
}

static uint64_t record_pause(uint64_t start_ns) {
    struct spool_pause pause = {start_ns, clock_now_ns()};
    if (pause.end_ns - start_ns > SHORTEST_PAUSE_NS)
        SPOOL_WRITE(session.spool, SPOOL_PAUSE, &pause);
    return pause.end_ns - start_ns;
}

/* Leaves the gate closed and the context idle, or else the gate open. */
static bool quieten(struct context_counter *counter, cu_context context, uint64_t limit_ns,
                    struct error *why) {
    /* First with the gate open: the GPU's work may wait for another thread's next call. */
    uint64_t start = clock_now_ns(), passages = gate_passages();
    if (!idle_wait(&counter->idle, context, limit_ns, why))
        return false;
    limit_ns = 2 * (clock_now_ns() - start) + SHORT_WAIT_NS;
    if (!gate_close(clock_now_ns() + limit_ns))
        return FAIL(why, "another thread's call did not return");
    bool is_still_idle = gate_passages() == passages + 1 && session.pass == PASS_KIND_REPLAY;
    if (capture_is_open() ? FAIL(why, REFUSAL_CAPTURE)
                          : is_still_idle || idle_wait(&counter->idle, context, limit_ns, why))
        return true;
    gate_open();
    return false;
}

static bool prepare(struct rehearsal *rehearsal) {
    struct replay *replay = rehearsal->replay;
    if (!(rehearsal->counter = counter_enter(replay->work->context, &replay->why)))
        return false;
    bool planned = rehearsal_plan(rehearsal);
    bool is_ready = planned && counter_admits(replay->work, &replay->why) &&
                    counter_land(rehearsal->counter, &replay->why);
    replay->may_pass |= planned && !is_ready;
    counter_leave(rehearsal->counter);
    return is_ready;
}

static void rehearse(struct rehearsal *rehearsal) {
    struct replay *replay = rehearsal->replay;
    const struct work *work = replay->work;
    struct context_counter *counter = counter_enter(work->context, &replay->why);
    if (!counter)
        return;
    counter->is_idle = true;
    worker_run(&worker, work->context, rehearsal_run, rehearsal, NO_DEADLINE);
    counter->is_idle = false;
    timeouts += rehearsal->is_unfinished;
    if (rehearsal->is_unfinished || replay->dummies.graph)
        session.driver.cuStreamWaitEvent(work->stream, counter->workspace.finished, 0);
    counter_leave(counter);
}

bool replay_run(struct replay *replay) {
    struct rehearsal rehearsal = {.replay = replay};
    error_format(&replay->why, "cuprobe could not start a thread");
    uint64_t start = clock_now_ns(), held_up_before = held_up_ns;
    struct own_calls calls = own_calls_begin();
    bool is_ready = prepare(&rehearsal);
    replay->cost_ns = record_pause(start);
    uint64_t limit_ns = patience_ns(replay->is_optional), wait_start = clock_now_ns();
    if (is_ready && quieten(rehearsal.counter, replay->work->context, limit_ns, &replay->why)) {
        /* Until now the GPU was doing the program's work. */
        uint64_t idle_since = clock_now_ns();
        rehearse(&rehearsal);
        gate_open();
        replay->cost_ns += record_pause(idle_since);
        debug("%s replay: %.2f ms to plan, %.2f ms until idle, %.2f ms in it",
              replay->is_optional ? "optional" : "first", (double)(wait_start - start) / NS_PER_MS,
              (double)(idle_since - wait_start) / NS_PER_MS,
              (double)(clock_now_ns() - idle_since) / NS_PER_MS);
    } else if (is_ready) {
        replay->cost_ns = clock_now_ns() - start;
        timeouts += clock_now_ns() - wait_start >= limit_ns;
        replay->may_pass = capture_is_open();
    }
    own_calls_end(calls);
    held_up_ns = held_up_before + clock_now_ns() - start;
    return rehearsal.has_run;
}

static void give_back(void *counter) {
    counter_give_back(counter);
}

static void give_all_back(void *counter) {
    counter_give_all_back(counter);
}

void replay_tidy(bool for_good) {
    for (struct context_counter *counter = counter_first(); counter; counter = counter->next) {
        cu_context context = counter->context;
        uint64_t last_used = counter->snapshot.last_used_ns;
        struct error why;
        bool is_stale = last_used && clock_now_ns() >= last_used + KEEP_MEMORY_NS;
        if (!context || !(is_stale || for_good))
            continue;
        if (!quieten(counter, context, KEEP_MEMORY_NS, &why)) {
            counter->snapshot.last_used_ns = clock_now_ns() + session.wait_ns;
            continue;
        }
        uint64_t start = clock_now_ns();
        if (counter->context && counter_try_enter(counter, 0)) {
            worker_run(&worker, context, for_good ? give_all_back : give_back, counter,
                       NO_DEADLINE);
            counter_leave(counter);
        }
        gate_open();
        record_pause(start);
    }
}
