#include "agent/hooks/events/events_backend.h"

#include "agent/hooks/call_launches.h"
#include "agent/hooks/calls.h"
#include "agent/hooks/events/contexts.h"
#include "agent/hooks/events/timer.h"
#include "agent/hooks/events/transfers.h"
#include "agent/hooks/loads.h"
#include "base/hash.h"
#include "base/map.h"
#include "cuda/calls.h"
#include "preload/entries.h"
#include "spool/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Worked out at an entry's first call, and never freed. */
struct entry_note {
    struct call_meaning meaning;
    enum context_role context_role;
    const struct code_call *code;
    const struct transfer_call *transfer;
    bool matters;
};

static struct call_meaning meaning_of(const struct entry *entry) {
    struct call_meaning meaning = call_meaning_of(entry->name);
    /* The second versions are older than cuGetProcAddress, or begin with the same parameters. */
    if (entry->lacks_suffixes && meaning.role == CALL_OTHER) {
        char name[sizeof entry->name + 8];
        snprintf(name, sizeof name, "%s_v2", entry->name);
        meaning = call_meaning_of(name);
    }
    meaning.per_thread_stream |= entry->per_thread_stream;
    return meaning;
}

static const struct entry_note *note_on(struct entry *entry) {
    const void *known = entry->note;
    struct entry_note *note = known ? NULL : malloc(sizeof *note);
    if (!note)
        return known;
    note->meaning = meaning_of(entry);
    note->context_role = events_context_role(note->meaning.name);
    note->code = loads_call(note->meaning.name);
    note->transfer = watch.wishes.times ? events_transfer_call(note->meaning.name) : NULL;
    note->matters =
        calls_matter(&note->meaning) || note->context_role || note->code || note->transfer;
    if (atomic_compare_exchange_strong(&entry->note, &known, note))
        return note;
    free(note);
    return known;
}

static int attribute_of(cu_function function, int attribute) {
    int value = 0;
    session.driver.cuFuncGetAttribute(&value, attribute, function);
    return value;
}

/* What stays the same from launch to launch. */
struct kernel_facts {
    uint32_t registers, static_shared, local_per_thread;
    char name[];
};

static struct kernel_facts *ask_about(const struct hook_launch *launch) {
    size_t name_size = strlen(launch->name) + 1;
    struct kernel_facts *facts = malloc(sizeof *facts + name_size);
    cu_function function = launch->function;
    cu_module module;
    if (!facts)
        return NULL;
    if (session.driver.cuKernelGetFunction && session.driver.cuFuncGetModule(&module, function))
        session.driver.cuKernelGetFunction(&function, (cu_kernel)launch->function);
    facts->registers = attribute_of(function, CU_FUNCTION_REGISTERS);
    facts->static_shared = attribute_of(function, CU_FUNCTION_STATIC_SHARED);
    facts->local_per_thread = attribute_of(function, CU_FUNCTION_LOCAL);
    memcpy(facts->name, launch->name, name_size);
    return facts;
}

static const struct kernel_facts *facts_of(const struct hook_launch *launch) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct map known;
    uint64_t parts[] = {(uintptr_t)launch->context, (uintptr_t)launch->function, loads_generation(),
                        hash_text(launch->name)};
    uint64_t key = hash_bytes(parts, sizeof parts, 0);
    pthread_mutex_lock(&lock);
    const uint64_t *found = map_find(&known, key);
    struct kernel_facts *facts =
        found ? (struct kernel_facts *)(uintptr_t)*found : ask_about(launch);
    if (!found && facts && !map_put(&known, key, (uintptr_t)facts)) {
        free(facts);
        facts = NULL;
    }
    pthread_mutex_unlock(&lock);
    return facts;
}

static bool read_kernel(const struct hook_launch *launch, struct timed_work *work) {
    const struct kernel_facts *facts = launch->function ? facts_of(launch) : NULL;
    if (!facts)
        return false;
    work->kernel_name = facts->name;
    work->run.registers = facts->registers;
    work->run.static_shared = facts->static_shared;
    work->run.local_per_thread = facts->local_per_thread;
    work->run.dynamic_shared = launch->dynamic_shared;
    memcpy(work->run.grid, launch->grid, sizeof launch->grid);
    memcpy(work->run.block, launch->block, sizeof launch->block);
    memcpy(work->run.cluster, launch->cluster, sizeof launch->cluster);
    return true;
}

static bool is_capturing(cu_stream stream) {
    int status = CU_NOT_CAPTURING;
    return calls_have_open_capture() &&
           (session.driver.cuStreamIsCapturing(stream, &status) || status != CU_NOT_CAPTURING);
}

/* `given` is the call's first argument, before the agent could put a dummy there. */
static struct event_pair *begin_timing(const struct entry_note *note,
                                       const struct watched_call *call, const uintptr_t *words,
                                       uintptr_t given) {
    const struct hook_launch *launch = launch_call_in_hand();
    bool is_graph = note->meaning.role == CALL_LAUNCH_GRAPH && words[0] == given;
    bool is_kernel = launch && !launch->is_done;
    if (!watch.wishes.times || !(is_kernel || is_graph || note->transfer) ||
        !watch.hooks->admits(call->correlation))
        return NULL;
    struct timed_work work = {.run.correlation = call->correlation,
                              .transfer.correlation = call->correlation};
    cu_stream stream = is_kernel  ? launch->stream
                       : is_graph ? (cu_stream)words[1]
                                  : events_read_transfer(note->transfer, words, &work.transfer);
    if (!stream)
        stream = note->meaning.per_thread_stream ? CU_PER_THREAD_STREAM : CU_LEGACY_STREAM;
    if (is_graph) {
        work.kernel_name = WHOLE_GRAPH_NAME;
        work.run.graph = work.run.graph_node = 1;
    }
    if (is_capturing(stream) || (is_kernel && !read_kernel(launch, &work)))
        return NULL;
    return events_time_begin(call->context, stream, &work);
}

/* The parameters of all other calls that matter are a word each, so the words are their struct. */
static bool has_narrow_parameters(enum call_role role) {
    return role == CALL_LAUNCH || role == CALL_LAUNCH_COOPERATIVE;
}

enum {
    WORD_OF_ARGUMENTS = 9,
    WORD_OF_EXTRA,
};

static struct call_launch launch_in(const uintptr_t *w) {
    return (struct call_launch){(cu_function)w[0],        {w[1], w[2], w[3]},
                                {w[4], w[5], w[6]},       w[7],
                                (cu_stream)w[8],          (void **)w[WORD_OF_ARGUMENTS],
                                (void **)w[WORD_OF_EXTRA]};
}

static struct watched_call describe_call(const struct call_meaning *meaning, uintptr_t *words) {
    static _Atomic uint32_t last_correlation;
    struct watched_call call = {meaning, words, .correlation = ++last_correlation};
    inside_agent = true;
    session.driver.cuCtxGetCurrent(&call.context);
    if (call_is_launch(meaning->role) && meaning->role != CALL_LAUNCH_GRAPH)
        call.kernel_name = loads_kernel_name((cu_function)words[meaning->role == CALL_LAUNCH_EX]);
    inside_agent = false;
    return call;
}

static int watch_call(const struct entry *entry, const struct entry_note *note, uintptr_t *words) {
    int program_errno = errno;
    uintptr_t given = words[0];
    struct watched_call call = describe_call(&note->meaning, words);
    struct call_launch launch = launch_in(words);
    if (has_narrow_parameters(note->meaning.role))
        call.parameters = &launch;
    calls_enter(&call);
    if (has_narrow_parameters(note->meaning.role)) {
        words[0] = (uintptr_t)launch.function;
        words[WORD_OF_ARGUMENTS] = (uintptr_t)launch.arguments;
        words[WORD_OF_EXTRA] = (uintptr_t)launch.extra;
    }
    events_context_enter(note->context_role, words[0]);

    /* Through the call too, so that those which the driver makes of itself are passed over. */
    inside_agent = true;
    if (note->code)
        loads_enter(note->code, words);
    struct event_pair *timing = begin_timing(note, &call, words, given);
    errno = program_errno;
    cu_result result = entry_call(entry, words);
    program_errno = errno;
    events_time_end(timing, result == CU_OK);
    if (result == CU_OK && note->code)
        loads_exit(note->code, words, call.context);
    if (result == CU_OK && note->context_role == CONTEXT_RETAIN_PRIMARY)
        events_note_primary(words);
    inside_agent = false;

    result = calls_exit(&call, result);
    errno = program_errno;
    return result;
}

static int on_entry(struct entry *entry, uintptr_t words[ENTRY_WORDS]) {
    const struct entry_note *note = watch.active ? note_on(entry) : NULL;
    if (note && inside_agent)
        launch_call_swap_own(&note->meaning, words);
    else if (note && note->matters)
        return watch_call(entry, note, words);
    return entry_call(entry, words);
}

static bool start(struct backend_info *info, struct error *error) {
    (void)info;
    preload_attach *attach = (preload_attach *)dlsym(RTLD_DEFAULT, PRELOAD_ATTACH);
    if (!attach)
        return FAIL(error, "--backend events needs LD_PRELOAD, and a launcher of this process "
                           "has dropped it");
    watch.active = true;
    attach(on_entry);
    return true;
}

static void flush(bool final) {
    bool was_inside = inside_agent;
    inside_agent = true;
    if (watch.active)
        events_deliver(final);
    inside_agent = was_inside;
}

const struct backend events_backend = {
    .name = BACKEND_EVENTS, .start = start, .flush = flush, .reveal_module = loads_reveal_module};
