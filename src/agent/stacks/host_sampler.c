#include "agent/stacks/host_sampler.h"

#include "agent/process/session.h"
#include "agent/process/window.h"
#include "agent/process/worker.h"
#include "agent/stacks/interpreter.h"
#include "agent/stacks/python_frames.h"

#include <stdatomic.h>
#include <sys/param.h>

enum {
    MOST_THREADS = 64,
    PERIOD_NS = 500000,
    LEAST_QUIET_NS = 100000,
    LEAST_BREAK_NS = 200000, /* between two backward passes */
    LONGEST_PERIOD_NS = 10000000,
    LONGEST_SAMPLE_NS = 100000000, /* so that a killed process loses little */
    PRECISION = 50,                /* a long stretch is sampled this many times, or more */
    REST_FACTOR = 10,              /* the sampler takes at most this part of a core */
};

#define RELAXED memory_order_relaxed
#define IS_IN_BACKWARD (UINT64_C(1) << 32)

struct sampled_thread {
    _Alignas(64) _Atomic uint32_t id; /* 0: the place is free */
    _Atomic uintptr_t state;
    _Atomic uint64_t quiet_since; /* 0 in a call */
    _Atomic uint64_t whereabouts; /* since its last call: a stack and IS_IN_BACKWARD, or 0 */
};

static struct sampled_thread threads[MOST_THREADS];
static _Atomic size_t used_places;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* around the rest */
static bool is_running;
static struct peek peek;
static struct python_frames frames;
static struct open_sample {
    struct spool_host_sample record;
    uint64_t quiet_since;
} samples[MOST_THREADS];

struct sampled_thread *host_sampler_enrol(void) {
    for (size_t i = 0; i < MOST_THREADS; i++) {
        uint32_t nobody = 0;
        if (!atomic_compare_exchange_strong(&threads[i].id, &nobody, session_thread()))
            continue;
        for (size_t used = used_places;
             used <= i && !atomic_compare_exchange_weak(&used_places, &used, i + 1);) {
        }
        return &threads[i];
    }
    return NULL;
}

void host_sampler_dismiss(struct sampled_thread *thread) {
    thread->quiet_since = 0;
    thread->id = 0;
}

void host_sampler_call_begins(struct sampled_thread *thread) {
    atomic_store_explicit(&thread->quiet_since, 0, RELAXED);
}

void host_sampler_call_ends(struct sampled_thread *thread, uintptr_t state, uint64_t now_ns) {
    atomic_store_explicit(&thread->state, state, RELAXED);
    atomic_store_explicit(&thread->whereabouts, 0, RELAXED);
    atomic_store_explicit(&thread->quiet_since, now_ns, memory_order_release);
}

/* Its stack, or 0 if it has made a call meanwhile. */
static uint32_t look_at(struct sampled_thread *thread, uint64_t quiet_since) {
    peek_reset(&peek);
    python_frames_walk(&frames, thread->state, &peek);
    uint32_t stack = python_frames_stack(&frames, 0, &peek);
    if (thread->quiet_since != quiet_since)
        return 0;
    if ((uint32_t)thread->whereabouts == stack && stack)
        return stack;
    bool is_in_backward =
        python_frames_are_in(&frames, 1, "torch/autograd/graph.py", "_engine_run_backward", &peek);
    thread->whereabouts = (is_in_backward ? IS_IN_BACKWARD : 0) | stack;
    return stack;
}

static void close_sample(struct open_sample *sample) {
    if (sample->record.stack)
        SPOOL_WRITE(session.spool, SPOOL_HOST_SAMPLE, &sample->record);
    sample->record.stack = 0;
}

/* Returns how soon the thread is worth another look. */
static uint64_t sample_thread(struct sampled_thread *thread, struct open_sample *sample) {
    uint64_t since = thread->quiet_since, now = clock_now_ns();
    uint32_t id = thread->id;
    bool is_quiet = since && now > since + LEAST_QUIET_NS;
    bool is_due = since != sample->quiet_since ||
                  now - sample->record.end_ns >= MIN((now - since) / PRECISION, LONGEST_PERIOD_NS);
    if (is_quiet && !is_due)
        return (now - since) / PRECISION;
    uint32_t stack = is_quiet ? look_at(thread, since) : 0;
    if (stack != sample->record.stack || since != sample->quiet_since ||
        now - sample->record.start_ns > LONGEST_SAMPLE_NS) {
        close_sample(sample);
        *sample = (struct open_sample){{now, now, id, stack}, since};
    }
    sample->record.end_ns = now;
    return is_quiet ? (now - since) / PRECISION : id ? PERIOD_NS : LONGEST_PERIOD_NS;
}

static void *sample_threads(void *unused) {
    pthread_mutex_lock(&lock);
    while (is_running) {
        uint64_t began = clock_now_ns(), rest_ns = LONGEST_PERIOD_NS;
        for (size_t i = 0; i < used_places && window_is_open() && interpreter_is_running(); i++) {
            uint64_t wanted_ns = sample_thread(&threads[i], &samples[i]);
            rest_ns = MIN(rest_ns, wanted_ns);
        }
        uint64_t earned_ns = (clock_now_ns() - began) * REST_FACTOR;
        pthread_mutex_unlock(&lock);
        clock_sleep_ns(MAX(MAX(rest_ns, PERIOD_NS), MIN(earned_ns, LONGEST_PERIOD_NS)));
        pthread_mutex_lock(&lock);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

void host_sampler_start(void) {
    pthread_mutex_lock(&lock);
    is_running = thread_start(sample_threads, NULL);
    pthread_mutex_unlock(&lock);
}

void host_sampler_flush(void) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < used_places; i++)
        close_sample(&samples[i]);
    pthread_mutex_unlock(&lock);
}

void host_sampler_stop(void) {
    pthread_mutex_lock(&lock);
    is_running = false;
    pthread_mutex_unlock(&lock);
    host_sampler_flush();
}

void host_sampler_forget(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    is_running = false;
    for (size_t i = 0; i < used_places; i++) {
        host_sampler_dismiss(&threads[i]);
        samples[i] = (struct open_sample){0};
    }
}

static uint32_t known_backward_caller(void) {
    uint32_t stack = 0, callers = 0;
    for (size_t i = 0; i < used_places; i++) {
        uint64_t whereabouts = threads[i].whereabouts;
        if (threads[i].quiet_since && whereabouts & IS_IN_BACKWARD) {
            stack = (uint32_t)whereabouts;
            callers++;
        }
    }
    return callers == 1 ? stack : 0;
}

uint32_t host_sampler_backward_caller(void) {
    static _Thread_local uint64_t last_ns, next_look_ns;
    uint32_t stack = known_backward_caller();
    uint64_t began = clock_now_ns(), break_ns = began - last_ns;
    last_ns = began;
    if (stack ? break_ns < LEAST_BREAK_NS : began < next_look_ns)
        return stack;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < used_places && is_running; i++) {
        uint64_t since = threads[i].quiet_since;
        if (since && threads[i].id != session_thread())
            look_at(&threads[i], since);
    }
    pthread_mutex_unlock(&lock);
    stack = known_backward_caller();
    last_ns = clock_now_ns();
    next_look_ns = stack ? 0 : began + (last_ns - began) * REST_FACTOR * REST_FACTOR;
    return stack;
}
