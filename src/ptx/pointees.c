#include "ptx/pointees.h"

static const struct ptx_item *function_named(const struct ptx_module *module,
                                             struct ptx_span name) {
    const struct ptx_item *item = ptx_module_find(module, name);
    return item && item->kind == PTX_FUNCTION ? item : NULL;
}

static bool search_text(const struct ptx_module *module, struct ptx_span text,
                        ptx_pointees *pointees) {
    for (struct ptx_span token; span_size(token = token_take(&text));) {
        const struct ptx_item *function = function_named(module, token);
        if (function && !VEC_PUSH(pointees, (struct ptx_pointee){function}))
            return false;
        if (span_is(modifier_take(&token), "call"))
            part_take(&text, ';');
    }
    return true;
}

static bool search_variable(const struct ptx_module *module, const struct ptx_item *variable,
                            ptx_pointees *pointees) {
    struct ptx_span values = variable->head;
    bool has_pointers = has_modifier(part_take(&values, '='), "u64 b64");
    if (span_is(token_peek(values), "{")) {
        token_take(&values);
        values = part_take(&values, '}');
    }
    for (size_t offset = 0; span_size(token_peek(values)); offset += sizeof(uint64_t)) {
        struct ptx_span value = part_take(&values, ',');
        const struct ptx_item *function = has_pointers ? function_named(module, value) : NULL;
        has_pointers &= span_lead(value) != '{';
        if (!(function ? VEC_PUSH(pointees, (struct ptx_pointee){function, variable, offset})
                       : search_text(module, value, pointees)))
            return false;
    }
    return true;
}

bool ptx_find_pointees(const struct ptx_module *module, ptx_pointees *pointees) {
    VEC_EACH (item, &module->items) {
        if (ptx_module_find(module, item->name) != item)
            continue;
        if (item->kind > PTX_FUNCTION
                ? !search_variable(module, item, pointees)
                : item->body.start && !search_text(module, item->body, pointees))
            return false;
    }
    return true;
}
