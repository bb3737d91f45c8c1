#include "agent/counter.h"

#include "agent/classifier.h"
#include "agent/memory.h"
#include "agent/session.h"
#include "sass/tally.h"

#define ALLOCATION_MARGIN (UINT64_C(8) << 20) /* the driver rounds up, and needs page tables */

static _Atomic(struct context_counter *) counters;

struct context_counter *counter_first(void) {
    return counters;
}

static struct context_counter *find_counter(cu_context context) {
    struct context_counter *counter = context ? counters : NULL;
    while (counter && counter->context != context)
        counter = counter->next;
    return counter;
}

static struct context_counter *counter_of(cu_context context) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    struct context_counter *counter = find_counter(context);
    if (!counter && context && (counter = calloc(1, sizeof *counter))) {
        pthread_mutex_init(&counter->lock, NULL);
        counter->context = context;
        counter->snapshot.kernels = &counter->replay_kernels;
        counter->next = counters;
        counters = counter;
    }
    pthread_mutex_unlock(&lock);
    return counter;
}

/* The holder may be blocked in a launch that waits for ours, so this wait too has a limit. */
bool counter_try_enter(struct context_counter *counter, uint64_t limit_ns) {
    struct timespec deadline = wall_time_of(clock_now_ns() + limit_ns);
    return counter && pthread_mutex_timedlock(&counter->lock, &deadline) == 0;
}

struct context_counter *counter_enter(cu_context context, struct error *why) {
    struct context_counter *counter = counter_of(context);
    if (counter_try_enter(counter, 2 * session.wait_ns))
        return counter;
    error_format(why, "another thread's launch did not return");
    return NULL;
}

void counter_leave(struct context_counter *counter) {
    pthread_mutex_unlock(&counter->lock);
}

static void end_flight(struct context_counter *counter, struct spool_counts outcome) {
    outcome.launch = counter->flight.launch_id;
    outcome.class = counter->flight.class ? counter->flight.class->id : 0;
    if (outcome.launch)
        SPOOL_WRITE(session.spool, SPOOL_COUNTS, &outcome);
    counter->landed = outcome;
    counter->flight.copy = NULL;
}

static void fail_flight(struct context_counter *counter, const char *reason) {
    end_flight(counter, (struct spool_counts){.refusal = session_text(reason)});
}

static enum data_steering steering_of(const struct flight *flight, const uint64_t *cells) {
    const struct sass_plan *plan = &flight->copy->plan;
    struct sass_steering steers = plan->data_steers;
    /* Only a class's first sample decides. */
    if ((steers.work || steers.loops) && flight->class && !flight->class->samples)
        steers = sass_tally_steering(plan, cells);
    if (steers.loops)
        return DATA_STEERS_LOOPS;
    return steers.work || plan->may_spin ? DATA_STEERS_CHOICES : DATA_STEERS_NOTHING;
}

/* True if nothing is in flight any more. */
static bool pick_up(struct context_counter *counter) {
    struct kernel_copy *copy = counter->flight.copy;
    const struct copy_result *result = copy ? workspace_result(&counter->workspace) : NULL;
    if (!result)
        return !copy;
    bool left_map = result->outside.read || result->outside.written;
    copy->reads = left_map || copy->reads == BEYOND_REACH ? BEYOND_REACH : WITHIN_REACH;
    counter->must_repeat = counter->tries_reach && result->outside.read && !result->outside.written;
    if (counter->must_repeat) {
        counter->flight.launch_id = 0;
        counter->flight.class = NULL;
    }
    size_t size = copy->kernel->layout.parameter_bytes;
    uint8_t *arguments_read = calloc(size + 1, 1);
    struct spool_counts outcome = {0};
    struct error error = {"out of memory"};
    if (arguments_read &&
        copy_counts(&copy->plan, result, counter->flight.threads, counter->workspace.map_is_whole,
                    &outcome.counts, arguments_read, &error))
        outcome.arguments_read = spool_intern(session.spool, arguments_read, size);
    else
        outcome.refusal = session_text(error.message);
    if (!outcome.refusal && !counter->must_repeat)
        copy_lines_tell(&copy->lines, &copy->plan, result->cells, &outcome.counts);
    outcome.steering = steering_of(&counter->flight, result->cells);
    if (!outcome.refusal && counter->flight.class) {
        copy_add_unseen_arguments(&copy->plan, &copy->kernel->layout, &outcome.counts,
                                  arguments_read);
        classifier_learn(counter->flight.class, &outcome.counts, arguments_read,
                         outcome.steering != DATA_STEERS_NOTHING);
    }
    end_flight(counter, outcome);
    free(arguments_read);
    return true;
}

bool counter_land(struct context_counter *counter, struct error *why) {
    if (!counter->flight.copy)
        return true;
    cu_result result = await_event(counter->workspace.finished, counter->flight.deadline_ns);
    if (result == CU_NOT_READY) {
        /* Otherwise each of its launches would cost the whole wait. */
        counter->flight.copy->refused = true;
        error_format(
            &counter->flight.copy->refusal,
            "it outlasted the time limit of a counted launch, perhaps waiting for other work");
        return FAIL(why, REFUSAL_STILL_RUNNING);
    }
    if (!pick_up(counter)) {
        bool finished = driver_check(&session.driver, result, "its counted run", why);
        fail_flight(counter, finished ? "its counts did not arrive" : why->message);
    }
    return true;
}

/* A replay has done this already. */
static bool drain(struct context_counter *counter, struct error *why) {
    return counter->is_idle || idle_wait(&counter->idle, counter->context, session.wait_ns, why);
}

static void drop_copies_of_unloaded_modules(struct context_counter *counter) {
    size_t kept = 0;
    VEC_EACH (copy, &counter->copies) {
        const struct image *image = (*copy)->kernel->match.image;
        if (image && !image->live && !image->stands_in)
            kernel_copy_free(*copy, true);
        else
            counter->copies.items[kept++] = *copy;
    }
    counter->copies.count = kept;
}

static struct kernel_copy *copy_of(struct context_counter *counter,
                                   const struct known_kernel *kernel) {
    VEC_EACH (copy, &counter->copies)
        if ((*copy)->kernel == kernel)
            return *copy;
    struct kernel_copy *copy =
        VEC_RESERVE(&counter->copies, counter->copies.count + 1) ? kernel_copy_new(kernel) : NULL;
    if (copy)
        counter->copies.items[counter->copies.count++] = copy;
    return copy;
}

struct kernel_copy *counter_plan(struct context_counter *counter, const struct known_kernel *kernel,
                                 struct error *why) {
    struct kernel_copy *copy = copy_of(counter, kernel);
    if (copy && !copy->refused)
        return copy;
    error_format(why, "%s", copy ? copy->refusal.message : "out of memory");
    return NULL;
}

const struct loaded_copy *counter_load(struct context_counter *counter, struct kernel_copy *copy,
                                       const struct hook_launch *launch, struct error *why) {
    workspace_expect(&counter->workspace, &copy->plan);
    for (unsigned mode = session.always_borrows ? BORROWED_REGISTERS : SPARE_REGISTERS;
         mode <= BORROWED_REGISTERS; mode++) {
        if (!copy->by_mode[mode].tried) {
            if (!drain(counter, why) ||
                (!counter->workspace.is_open && !workspace_open(&counter->workspace, why)))
                return NULL;
            drop_copies_of_unloaded_modules(counter);
            kernel_copy_load(copy, mode, workspace_probe_memory(&counter->workspace));
        }
        if (kernel_copy_fits(copy, mode, launch, why))
            return &copy->by_mode[mode];
    }
    return NULL;
}

bool counter_admits(const struct work *work, struct error *why) {
    if (capture_is_open())
        return FAIL(why, REFUSAL_CAPTURE);
    cu_context context = work->context;
    return !session.driver.cuStreamGetCtx ||
           (session.driver.cuStreamGetCtx(work->stream, &context) == CU_OK &&
            context == work->context) ||
           FAIL(why, "its stream belongs to another context");
}

/* What is left out for want of memory lies outside the map, and is reported so. */
static void add_to_reach(struct allocations *reach, const struct step *step,
                         const struct kernel_copy *copy) {
    const struct allocations *all = memory_lock();
    uint64_t address, size = step_argument_bytes(step);
    if (size)
        allocations_reach(all, step->arguments, step->arguments + size, size, reach);
    if (step->kind != STEP_KERNEL && step_target(step, &address, &size))
        allocations_reach_address(all, address, reach);
    memory_unlock();
    for (size_t i = 0; copy && i < copy->variables.ranges.count; i++)
        allocations_add(reach, copy->variables.ranges.items[i]);
}

void counter_cover(struct context_counter *counter, const struct work *work, bool tries_reach) {
    struct error why;
    counter->reach.ranges.count = 0;
    counter->reach_suffices = true;
    for (const struct step *step = work->steps; step < work->steps + work->count; step++) {
        const struct kernel_copy *copy = step->is_chosen ? copy_of(counter, step->kernel) : NULL;
        add_to_reach(&counter->reach, step, copy);
        counter->reach_suffices &= !copy || copy->writes == WITHIN_REACH;
    }
    counter->tries_reach = tries_reach;
    if (tries_reach)
        workspace_cover_only(&counter->workspace, &counter->reach, counter->snapshot.capacity);
    else
        workspace_cover(&counter->workspace, &counter->reach, counter->snapshot.capacity);
    if (!workspace_map_should_grow(&counter->workspace, counter->snapshot.capacity) ||
        !drain(counter, &why))
        return;
    /* The map comes first: without it nothing can be restored. */
    if (!workspace_map_should_grow(&counter->workspace, 0))
        snapshot_release(&counter->snapshot, true);
    workspace_grow_map(&counter->workspace);
}

bool counter_prepare(struct context_counter *counter, struct kernel_copy *copy,
                     const struct loaded_copy *loaded, const struct step *step, cu_stream stream,
                     struct error *why) {
    if (!kernel_copy_send_constants(loaded, stream, why) ||
        !workspace_prepare(&counter->workspace, stream, &copy->plan, why))
        return false;
    counter->must_repeat = false;
    counter->flight = (struct flight){copy, step->class, step->record.id, .threads = 1};
    for (int axis = 0; axis < 3; axis++)
        counter->flight.threads *= (uint64_t)step->launch.grid[axis] * step->launch.block[axis];
    return true;
}

void counter_collect(struct context_counter *counter, cu_stream stream, bool gathers,
                     uint64_t limit_ns) {
    const struct sass_plan *plan = &counter->flight.copy->plan;
    counter->tries_reach &= gathers;
    counter->flight.deadline_ns = clock_now_ns() + limit_ns;
    struct error error;
    if (!workspace_finish_marks(&counter->workspace, stream, plan, &error) ||
        (gathers && !snapshot_gather(&counter->snapshot, &error)) ||
        !workspace_collect(&counter->workspace, stream, plan, &error))
        fail_flight(counter, error.message);
}

static bool is_short_of(uint64_t size) {
    size_t free_bytes = 0, total_bytes = 0;
    return session.driver.cuMemGetInfo(&free_bytes, &total_bytes) == CU_OK &&
           (size > free_bytes || free_bytes - size < ALLOCATION_MARGIN);
}

static void drop_copies(struct context_counter *counter, bool unload) {
    VEC_EACH (copy, &counter->copies)
        kernel_copy_free(*copy, unload);
    VEC_FREE(&counter->copies);
}

void counter_give_back(struct context_counter *counter) {
    snapshot_release(&counter->snapshot, true);
    workspace_release_map(&counter->workspace);
}

static void close_workspace(struct context_counter *counter) {
    drop_copies(counter, true);
    workspace_close(&counter->workspace);
}

void counter_give_all_back(struct context_counter *counter) {
    struct error why;
    if (!counter->workspace.device || !counter_land(counter, &why))
        return;
    counter_give_back(counter);
    close_workspace(counter);
}

void counter_make_room(cu_context context, uint64_t size) {
    struct context_counter *counter = find_counter(context);
    if (!counter || (size ? !is_short_of(size) : !counter->snapshot.last_used_ns) ||
        !counter_try_enter(counter, session.wait_ns))
        return;
    struct error why;
    if (counter->workspace.device && counter_land(counter, &why) && drain(counter, &why)) {
        counter_give_back(counter);
        if (size && is_short_of(size))
            close_workspace(counter);
    }
    counter_leave(counter);
}

static void pick_up_last(struct context_counter *counter) {
    for (uint64_t deadline = clock_now_ns() + FINAL_WAIT_NS; !pick_up(counter);) {
        if (clock_now_ns() > deadline)
            fail_flight(counter,
                        "its counted run failed, or had not finished when the program ended");
        clock_sleep_ns(NS_PER_MS);
    }
}

void counter_pick_up(bool final) {
    for (struct context_counter *counter = counters; counter; counter = counter->next) {
        if (!counter_try_enter(counter, final ? FINAL_WAIT_NS : 0))
            continue;
        if (final)
            pick_up_last(counter);
        else
            pick_up(counter);
        counter_leave(counter);
    }
}

void counter_context_ending(cu_context context) {
    struct context_counter *counter = find_counter(context);
    if (!counter)
        return;
    counter->context = NULL;
    if (!counter_try_enter(counter, session.wait_ns))
        return;
    pick_up_last(counter);
    drop_copies(counter, false);
    snapshot_release(&counter->snapshot, false);
    VEC_FREE(&counter->reach.ranges);
    VEC_FREE(&counter->workspace.mapped.ranges);
    counter->workspace = (struct workspace){0};
    counter_leave(counter);
}
