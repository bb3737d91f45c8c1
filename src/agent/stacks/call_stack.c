#include "agent/stacks/call_stack.h"

#include "agent/process/session.h"
#include "agent/process/window.h"
#include "agent/stacks/forward_stacks.h"
#include "agent/stacks/host_sampler.h"
#include "agent/stacks/interpreter.h"
#include "agent/stacks/model_names.h"
#include "agent/stacks/native_frames.h"
#include "agent/stacks/python_frames.h"
#include "agent/stacks/stack_table.h"
#include "base/files.h"
#include "spool/settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>

#define NODE_PREFIX "autograd::engine::evaluate_function: "

enum {
    MOST_OPERATORS = 32,
    REGION_FRAMES = 6, /* from record_function to the operator, through any function modes */
    MOST_KNOWN_STACKS = 1 << 17,
};

struct open_operator {
    uint32_t name, shapes; /* blobs. Without a name, it adds no frame */
    uint64_t key;          /* of the operators from the innermost node to this one */
    size_t nodes;          /* how many nodes of autograd are open, with this one */
    size_t first;          /* the place of the first operator inside the innermost node */
    /* For a node: its stack, and how many Python frames lie outside it. */
    uint32_t stack;
    size_t outer_frames;
};

struct thread_stacks {
    struct map known;
    struct routes routes;
    struct sampled_thread *sampled;
    bool serves_autograd, is_in_call, call_is_query;
    uint32_t call_stack;
    size_t depth;
    struct open_operator operators[MOST_OPERATORS];
    struct python_frames frames;
};

static atomic_bool is_on;
static bool has_python;
static pthread_key_t ending_key;
static _Thread_local struct thread_stacks *this_thread;

static void end_thread(void *argument) {
    struct thread_stacks *thread = argument;
    if (thread->sampled)
        host_sampler_dismiss(thread->sampled);
    map_free(&thread->known);
    routes_free(&thread->routes);
    free(thread);
    this_thread = NULL;
}

/* NULL while stacks are not recorded. */
static struct thread_stacks *own_thread(void) {
    if (!is_on)
        return NULL;
    if (this_thread || !(this_thread = calloc(1, sizeof *this_thread)))
        return this_thread;
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    this_thread->serves_autograd = starts_with(name, "pt_autograd");
    pthread_setspecific(ending_key, this_thread);
    return this_thread;
}

void call_stack_open(void) {
    static bool has_key;
    const char *refusal = getenv(SETTING_NO_STACKS);
    if (!session_times() || session.omits_calls || (refusal && !strcmp(refusal, "1")))
        return;
    has_key = has_key || !pthread_key_create(&ending_key, end_thread);
    has_python = interpreter_find();
    is_on = has_key;
}

void call_stack_start_sampling(void) {
    if (!is_on || !has_python)
        return;
    host_sampler_start();
    call_stack_call_ends(clock_now_ns());
}

void call_stack_close(void) {
    is_on = false;
    host_sampler_stop();
}

void call_stack_forget(void) {
    is_on = false;
    host_sampler_forget();
    stack_table_forget();
    forward_stacks_forget();
    model_names_after_fork();
    if (this_thread) {
        this_thread->sampled = NULL;
        end_thread(this_thread);
        pthread_setspecific(ending_key, NULL);
    }
}

static void walk_python(struct thread_stacks *thread) {
    uintptr_t state = interpreter_thread_state();
    thread->frames.count = 0;
    if (state)
        python_frames_walk(&thread->frames, state, NULL);
}

static const struct open_operator *innermost(const struct thread_stacks *thread) {
    static const struct open_operator none;
    return thread->depth ? &thread->operators[MIN(thread->depth, MOST_OPERATORS) - 1] : &none;
}

static uint32_t add_node(uint32_t caller, uint32_t name) {
    return stack_table_push(caller, (struct spool_stack){.kind = FRAME_BACKWARD, .function = name});
}

static uint32_t build_stack(const struct thread_stacks *thread, uint32_t base) {
    uint32_t stack = python_frames_stack(&thread->frames, base, NULL);
    if (!stack && thread->frames.count)
        return 0;
    for (size_t i = innermost(thread)->first; i < MIN(thread->depth, MOST_OPERATORS); i++)
        if (thread->operators[i].name)
            stack = stack_table_push(stack,
                                     (struct spool_stack){.kind = FRAME_OPERATOR,
                                                          .function = thread->operators[i].name,
                                                          .detail = thread->operators[i].shapes});
    return stack;
}

/* What lies below the Python frames and the operators. It drops the frames that this covers. */
static uint32_t find_base(struct thread_stacks *thread, bool *needs_node) {
    const struct open_operator *top = innermost(thread);
    if (top->nodes) {
        const struct open_operator *node = &thread->operators[top->first - 1];
        thread->frames.count -= MIN(thread->frames.count, node->outer_frames);
        return node->stack;
    }
    uint32_t caller = thread->serves_autograd ? host_sampler_backward_caller() : 0;
    *needs_node = caller;
    return caller || thread->frames.count ? caller : native_frames_stack(&thread->routes);
}

static uint32_t work_out(struct thread_stacks *thread) {
    walk_python(thread);
    bool needs_node = false;
    uint32_t base = find_base(thread, &needs_node);
    uint64_t key = stack_key(base, innermost(thread)->key);
    for (size_t i = 0; i < thread->frames.count; i++)
        key = stack_key(key, thread->frames.items[i].key);
    const uint64_t *known = map_find(&thread->known, key);
    if (known)
        return *known;
    uint32_t stack =
        build_stack(thread, needs_node ? add_node(base, session_text("backward")) : base);
    if (thread->known.count > MOST_KNOWN_STACKS)
        map_free(&thread->known);
    map_put(&thread->known, key, stack);
    return stack;
}

uint32_t call_stack_here(void) {
    struct thread_stacks *thread = own_thread();
    if (!thread)
        return 0;
    if (!thread->is_in_call)
        return work_out(thread);
    if (!thread->call_stack)
        thread->call_stack = work_out(thread);
    return thread->call_stack;
}

void call_stack_call_begins(enum call_kind kind, uint32_t correlation, uint64_t now_ns) {
    struct thread_stacks *thread = own_thread();
    if (thread) {
        thread->is_in_call = true;
        thread->call_is_query = kind == KIND_QUERY;
        if (thread->sampled && !thread->call_is_query)
            host_sampler_call_begins(thread->sampled);
    }
    if (!call_kind_has_stack(kind) || !window_admits(correlation))
        return;
    struct spool_origin origin = {now_ns, correlation, .stack = call_stack_here()};
    if (call_kind_needs_origin(kind)) {
        origin.thread = session_thread();
        SPOOL_WRITE(session.spool, SPOOL_ORIGIN, &origin);
    }
}

uint32_t call_stack_call_ends(uint64_t now_ns) {
    struct thread_stacks *thread = own_thread();
    if (!thread)
        return 0;
    uintptr_t state = thread->call_is_query ? 0 : interpreter_thread_state();
    if (state && !thread->sampled)
        thread->sampled = host_sampler_enrol();
    if (state && thread->sampled)
        host_sampler_call_ends(thread->sampled, state, now_ns);
    uint32_t stack = thread->call_stack;
    thread->call_stack = 0;
    thread->is_in_call = false;
    return stack;
}

bool call_stack_enters_region(void) {
    struct thread_stacks *thread = own_thread();
    if (!thread)
        return false;
    walk_python(thread);
    return python_frames_are_in(&thread->frames, REGION_FRAMES, "torch/autograd/profiler.py",
                                "__enter__", NULL);
}

/* The innermost open node, if this is its own function's label. That one has the number. */
static struct open_operator *node_named(struct thread_stacks *thread, uint32_t name) {
    struct open_operator *top = thread->depth ? &thread->operators[thread->depth - 1] : NULL;
    return top && top->first == thread->depth && top->name == name ? top : NULL;
}

static void link_node(struct open_operator *node, int64_t sequence) {
    uint32_t forward = sequence < 0 ? 0 : forward_stacks_find(sequence, node->nodes > 1);
    if (forward)
        node->stack = add_node(forward, node->name);
}

/* Until its forward operator is found, a node leads to the line that began the backward pass. */
static struct open_operator make_node(struct thread_stacks *thread, const char *name) {
    struct open_operator node = {.name = session_text(name),
                                 .nodes = innermost(thread)->nodes + 1,
                                 .first = thread->depth + 1};
    uint32_t caller = thread->serves_autograd ? host_sampler_backward_caller() : 0;
    if (!caller)
        caller = work_out(thread);
    walk_python(thread);
    node.outer_frames = thread->frames.count;
    node.stack = add_node(caller, node.name);
    return node;
}

void call_stack_operator_begins(const struct operator_label *label) {
    struct thread_stacks *thread = own_thread();
    if (!thread)
        return;
    if (thread->depth >= MOST_OPERATORS) {
        thread->depth++;
        return;
    }
    const struct open_operator *outer = innermost(thread);
    struct open_operator next = {.key = outer->key, .nodes = outer->nodes, .first = outer->first};
    struct open_operator *node = node_named(thread, label->name_blob);
    if (starts_with(label->name, NODE_PREFIX)) {
        next = make_node(thread, label->name + strlen(NODE_PREFIX));
        node = &next;
    } else if (!node) {
        next.name = label->name_blob;
        next.shapes = label->shapes_blob;
        next.key = stack_key(outer->key, (uint64_t)next.name << 32 | next.shapes);
    }
    if (node)
        link_node(node, label->sequence);
    thread->operators[thread->depth++] = next;
    if (!node && label->sequence >= 0)
        forward_stacks_keep(label->sequence, next.nodes, work_out(thread));
}

void call_stack_operator_ends(void) {
    struct thread_stacks *thread = own_thread();
    if (thread && thread->depth)
        thread->depth--;
}
