#include "agent/swap.h"

#include "agent/counter.h"
#include "agent/own_calls.h"
#include "base/debug.h"

static bool swap_in_copy(struct context_counter *counter, struct step *step,
                         struct hook_launch *launch, struct error *why) {
    struct work work = {launch->context, launch->stream, step, .count = 1};
    struct kernel_copy *copy = counter_plan(counter, step->kernel, why);
    if (!copy || !counter_admits(&work, why) || !counter_land(counter, why))
        return false;
    const struct loaded_copy *loaded = counter_load(counter, copy, launch, why);
    if (!loaded)
        return false;
    counter_cover(counter, &work, false);
    if (!counter_prepare(counter, copy, loaded, step, launch->stream, why))
        return false;
    launch->function = loaded->function;
    return true;
}

struct context_counter *swap_begin(struct step *step, struct hook_launch *launch) {
    struct error why;
    struct own_calls calls = own_calls_begin();
    struct context_counter *counter = counter_enter(launch->context, &why);
    bool swapped = counter && swap_in_copy(counter, step, launch, &why);
    own_calls_end(calls);
    if (swapped)
        return counter;
    if (counter)
        counter_leave(counter);
    step->record.refusal = session_text(why.message);
    debug("%.80s runs untouched: %s", step->kernel->name, why.message);
    return NULL;
}

void swap_end(struct context_counter *counter, cu_stream stream, uint32_t launch_id) {
    struct own_calls calls = own_calls_begin();
    counter->flight.launch_id = launch_id;
    counter_collect(counter, stream, false, session.wait_ns);
    own_calls_end(calls);
    counter_leave(counter);
}
