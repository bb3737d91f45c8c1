#include "agent/hooks/cupti/callbacks.h"

#include "agent/hooks/call_launches.h"
#include "agent/hooks/calls.h"
#include "agent/hooks/cupti/api.h"
#include "agent/hooks/cupti/guest.h"
#include "agent/hooks/cupti/guest_records.h"
#include "agent/hooks/loads.h"
#include "base/vec.h"
#include "cuda/calls.h"

#include <errno.h>

static struct call_meaning driver_calls[MAX_CALLBACK_ID], runtime_calls[MAX_CALLBACK_ID];
static const struct code_call *code_calls[MAX_CALLBACK_ID]; /* of the driver */

static _Thread_local struct {
    unsigned modules_loaded; /* during the present call */
    uint32_t last_image;
} thread;

/* CUPTI's module ids are not handles; the call that loaded the module connects the two. */
static void identify_module(enum call_role role, const struct cupti_call *call) {
    const struct call_get_module *get_module = call->parameters;
    const struct call_get_function *get_function = call->parameters;
    if (role != CALL_GET_MODULE && role != CALL_GET_FUNCTION)
        return;
    if (call->site == CUPTI_ON_ENTER)
        thread.modules_loaded = 0;
    else if (thread.modules_loaded == 1 && !(call->result && *call->result))
        watch.hooks->module_identified(thread.last_image, role == CALL_GET_MODULE
                                                              ? *get_module->module
                                                              : get_function->module);
}

static void on_call(const struct call_meaning *meaning, const struct cupti_call *call) {
    struct watched_call watched = {meaning, call->parameters, call->context, call->symbol_name,
                                   call->correlation};
    identify_module(meaning->role, call);
    if (call->site == CUPTI_ON_ENTER) {
        calls_enter(&watched);
        return;
    }
    cu_result result = calls_exit(&watched, call->result ? *call->result : CU_OK);
    if (call->result && result != *call->result)
        *call->result = result;
}

/* CUPTI shows machine code, but not the PTX beside it. These calls' parameters begin with words. */
static void follow_code(const struct code_call *code, const struct cupti_call *call) {
    if (call->site == CUPTI_ON_ENTER)
        loads_enter(code, call->parameters);
    else if (call->result && *call->result == CU_OK)
        loads_exit(code, call->parameters, call->context);
}

static void on_resource(uint32_t id, const struct cupti_resource *resource) {
    if (id == CUPTI_MODULE_LOADED) {
        thread.modules_loaded++;
        thread.last_image = resource->module->id;
        watch.hooks->module_loaded(resource->context, resource->module->id, resource->module->cubin,
                                   resource->module->cubin_size);
    } else if (id == CUPTI_MODULE_UNLOADING) {
        watch.hooks->module_unloading(resource->module->id);
    } else if (id == CUPTI_CONTEXT_ENDING) {
        loads_context_ending(resource->context);
        watch.hooks->context_ending(resource->context);
    }
}

static void serve_host(uint32_t domain, uint32_t id, const void *data) {
    const struct call_meaning *meanings =
        domain == CUPTI_DOMAIN_DRIVER ? driver_calls : runtime_calls;
    const struct cupti_call *call = data;
    int program_errno = errno;
    if (domain == CUPTI_DOMAIN_RESOURCE) {
        on_resource(id, data);
    } else if (!inside_agent) {
        if (domain == CUPTI_DOMAIN_DRIVER && code_calls[id])
            follow_code(code_calls[id], call);
        on_call(&meanings[id], call);
    } else if (call->site == CUPTI_ON_ENTER) {
        guest_hide_call(call->correlation);
        launch_call_swap_own(&meanings[id], call->parameters);
    }
    errno = program_errno;
}

/* The guest comes outermost, so that it sees a call as the program made it. */
static void on_callback(void *user, uint32_t domain, uint32_t id, const void *data) {
    (void)user;
    bool is_call = domain == CUPTI_DOMAIN_DRIVER || domain == CUPTI_DOMAIN_RUNTIME;
    bool is_exit = is_call && ((const struct cupti_call *)data)->site == CUPTI_ON_EXIT;
    if (!is_exit && !inside_agent)
        guest_call(domain, id, data);
    if (watch.active && host_wants(domain, id))
        serve_host(domain, id, data);
    if (is_exit && !inside_agent)
        guest_call(domain, id, data);
}

/* By name, so that no callback number of any CUPTI version is built in. */
static bool watch_domain(uint32_t domain, struct call_meaning *meanings, struct error *error) {
    const struct cupti *api = &cupti_api;
    for (uint32_t id = 1; id < MAX_CALLBACK_ID; id++) {
        const char *name = NULL;
        if (api->cuptiGetCallbackName(domain, id, &name) != CUPTI_OK || !name)
            continue;
        meanings[id] = call_meaning_of(name);
        const struct code_call *code = session_counts() ? loads_call(meanings[id].name) : NULL;
        if (code)
            code_calls[id] = code;
        if ((code || calls_matter(&meanings[id])) && !host_enable(domain, id, error) &&
            meanings[id].role != CALL_OTHER)
            return false;
    }
    return true;
}

bool cupti_watch_calls(struct error *error) {
    static const uint32_t resources[] = {CUPTI_MODULE_LOADED, CUPTI_MODULE_UNLOADING,
                                         CUPTI_CONTEXT_ENDING};
    if (!host_subscribe(on_callback, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        if (!host_enable(CUPTI_DOMAIN_RESOURCE, resources[i], error))
            return false;
    return watch_domain(CUPTI_DOMAIN_DRIVER, driver_calls, error) &&
           watch_domain(CUPTI_DOMAIN_RUNTIME, runtime_calls, error);
}
