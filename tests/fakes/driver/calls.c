#include "fakes/driver/driver.h"

#include "base/clock.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_DEPTH = 16,
    EXIT_MISUSED = 70,
};

struct open_call {
    struct cupti_call call;
    uint32_t domain;
    uint64_t scratch;
};

static const struct fake_observer *_Atomic observer;
static atomic_uint last_correlation;
static _Thread_local struct open_call calls[MAX_DEPTH];
static _Thread_local unsigned depth, in_callback;

void fake_cuda_observe(const struct fake_observer *new_observer) {
    observer = new_observer;
}

uint64_t fake_timestamp(void) {
    uint64_t now = clock_now_ns(), epoch = 1700000000 * NS_PER_SECOND;
    if (fake_setting("FAKE_CUDA_CLOCK_STEPS", 0))
        return epoch + now + now / (300 * NS_PER_MS) * 3 * NS_PER_SECOND;
    return fake_is_wsl() ? now / 100 * 93 + now % 100 : epoch + now;
}

_Noreturn void misuse(const char *what) {
    fprintf(stderr, "fake CUDA: %s\n", what);
    _exit(EXIT_MISUSED);
}

static void notify(struct open_call *open) {
    cu_context context = current_context();
    open->call.context = context;
    open->call.context_id = context ? context->id : 0;
    unsigned outer = in_callback;
    in_callback = depth;
    if (observer)
        observer->on_call(open->domain, &open->call);
    in_callback = outer;
}

/* Calls made inside a callback are reported too, so a tool must know its own. */
static void enter(uint32_t domain, const char *name, void *parameters, const char *symbol) {
    if (depth == MAX_DEPTH)
        misuse("callbacks recurse");
    bool serves_outer_call = depth && in_callback != depth;
    uint32_t correlation = serves_outer_call ? call_correlation() : ++last_correlation;
    struct open_call *open = &calls[depth++];
    *open = (struct open_call){.domain = domain};
    open->call = (struct cupti_call){.site = CUPTI_ON_ENTER,
                                     .function_name = name,
                                     .parameters = parameters,
                                     .symbol_name = symbol,
                                     .scratch = &open->scratch,
                                     .correlation = correlation};
    notify(open);
}

void call_enter(const char *name, void *parameters, const char *symbol) {
    enter(CUPTI_DOMAIN_DRIVER, name, parameters, symbol);
}

cu_result call_exit(cu_result result) {
    struct open_call *open = &calls[depth - 1];
    open->call.site = CUPTI_ON_EXIT;
    open->call.result = &result;
    notify(open);
    open->call.result = NULL;
    depth--;
    return result;
}

void fake_runtime_enter(const char *name) {
    enter(CUPTI_DOMAIN_RUNTIME, name, NULL, NULL);
}

cu_result fake_runtime_exit(cu_result result) {
    return call_exit(result);
}

uint32_t call_correlation(void) {
    return depth ? calls[depth - 1].call.correlation : 0;
}

void announce_resource(uint32_t id, const struct cupti_module *module) {
    unsigned outer = in_callback;
    in_callback = depth;
    if (observer)
        observer->on_resource(id, &(struct cupti_resource){current_context(), NULL, module});
    in_callback = outer;
}

void announce_activity(const void *record, size_t size) {
    if (observer)
        observer->on_activity(record, size);
}
