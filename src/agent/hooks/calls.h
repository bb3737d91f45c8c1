/* What the back ends share: from a call of the program's, however it was seen, to the hooks. */
#pragma once

#include "agent/hooks/call_names.h"
#include "agent/hooks/hooks.h"

#include <stdatomic.h>

struct watch {
    const struct hooks *hooks;
    struct backend_wishes wishes;
    atomic_bool active;
};

extern struct watch watch;

struct watched_call {
    const struct call_meaning *meaning;
    void *parameters; /* a struct of cuda/calls.h, from which the driver will take them */
    cu_context context;
    const char *kernel_name; /* in a launch, or NULL */
    uint32_t correlation;
};

/* False if the agent has no use for this call. */
bool calls_matter(const struct call_meaning *meaning);

void calls_enter(const struct watched_call *call);
void calls_exit(const struct watched_call *call, cu_result result);

bool calls_have_open_capture(void);

/* The two above call these. */
void calls_enter_launch(const struct watched_call *call, uint64_t call_ns);
void calls_exit_launch(bool accepted);

/* Between them, the launch of a kernel as the agent has left it; otherwise NULL. */
const struct hook_launch *calls_open_launch(void);

/* Before a call of the agent's own: carries out `own_swap`. */
void calls_swap_own_launch(const struct call_meaning *meaning, void *parameters);
