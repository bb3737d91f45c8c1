#include "ptx/module.h"

#include <string.h>

#define UNREADABLE(error, token)                                                                   \
    FAIL(error, "its PTX cannot be read at '%.*s'",                                                \
         span_size(token) < 40 ? (int)span_size(token) : 40, (token).start)

struct ptx_span ptx_declared_name(struct ptx_span declaration) {
    struct ptx_span token;
    while (span_size(token = token_take(&declaration)) && !span_is_name(token))
        if (span_is(token, "("))
            part_take(&declaration, ')');
    return token;
}

static struct ptx_span take_bracketed(struct ptx_span *rest) {
    if (!span_is(token_peek(*rest), "("))
        return (struct ptx_span){rest->start, rest->start};
    token_take(rest);
    return part_take(rest, ')');
}

/* `rest` follows .entry or .func. */
static bool read_function(struct ptx_span *rest, struct ptx_item *item) {
    if (span_is(token_peek(*rest), ".attribute")) {
        token_take(rest);
        take_bracketed(rest);
    }
    item->results = take_bracketed(rest);
    item->name = token_take(rest);
    item->parameters = take_bracketed(rest);
    item->head.end = rest->start;
    struct ptx_span token;
    while (span_size(token = token_take(rest)) && !span_is_among(token, "{ ;"))
        item->head.end = token.end;
    if (span_is(token, "{"))
        item->body = part_take(rest, '}');
    return span_size(token);
}

/* `rest` follows the variable's space. */
static bool read_variable(struct ptx_span *rest, struct ptx_item *item) {
    struct ptx_span declaration = part_take(rest, ';'), others = declaration;
    item->name = ptx_declared_name(declaration);
    item->head.end = declaration.end;
    if (has_modifier(part_take(&declaration, '='), "texref samplerref surfref"))
        item->kind = PTX_UNSUPPORTED;
    part_take(&others, ',');
    return !span_size(others) || item->kind == PTX_UNSUPPORTED;
}

static bool add_item(struct ptx_module *module, struct ptx_item item) {
    const struct ptx_item *known = ptx_module_find(module, item.name);
    bool is_variable = item.kind > PTX_FUNCTION;
    if (known && is_variable && item.linkage == PTX_INTERNAL && known->linkage == PTX_INTERNAL)
        item.kind = PTX_UNSUPPORTED;
    bool is_better =
        !known || item.kind == PTX_UNSUPPORTED ||
        (is_variable ? item.linkage > known->linkage
                     : item.body.start && (!known->body.start || item.linkage > known->linkage));
    return VEC_PUSH(&module->items, item) &&
           (!is_better || map_put(&module->by_name, span_hash(item.name), module->items.count - 1));
}

static enum ptx_item_kind kind_of(struct ptx_span word) {
    static const char *const words[] = {
        [PTX_KERNEL] = "entry",   [PTX_FUNCTION] = "func", [PTX_GLOBAL] = "global",
        [PTX_CONSTANT] = "const", [PTX_SHARED] = "shared",
    };
    enum ptx_item_kind kind = PTX_KERNEL;
    while (kind < PTX_UNSUPPORTED && !has_modifier(word, words[kind]))
        kind++;
    return kind;
}

static bool read_item(struct ptx_span *rest, struct ptx_span word, struct ptx_module *module,
                      struct error *error) {
    static const char *const linkages[] = {
        [PTX_EXTERNAL] = ".extern", [PTX_WEAK] = ".weak .common", [PTX_VISIBLE] = ".visible"};
    struct ptx_item item = {.head.start = word.start, .is_for_debugging = module->is_for_debugging};
    while (item.linkage < PTX_INTERNAL && !span_is_among(word, linkages[item.linkage]))
        item.linkage++;
    if (item.linkage != PTX_INTERNAL)
        word = token_take(rest);
    item.kind = kind_of(word);
    if (span_lead(word) != '.' ||
        !(item.kind <= PTX_FUNCTION ? read_function(rest, &item) : read_variable(rest, &item)) ||
        !span_is_name(item.name))
        return UNREADABLE(error, word);
    return add_item(module, item) || FAIL_NO_MEMORY(error);
}

/* NUMBER "PATH", TIME, SIZE. The last two may be missing. */
static bool read_file(struct ptx_span line, struct ptx_module *module) {
    struct ptx_file file = {0};
    if (!span_number(token_take(&line), &file.number))
        return true;
    file.path = token_take(&line);
    part_take(&line, ',');
    part_take(&line, ',');
    span_number(token_take(&line), &file.size);
    if (span_size(file.path) < 2)
        return true;
    file.path = (struct ptx_span){file.path.start + 1, file.path.end - 1};
    return VEC_PUSH(&module->files, file);
}

static void read_version(struct ptx_span word, struct ptx_module *module) {
    uint64_t major, minor;
    if (span_number(modifier_take(&word), &major) && span_number(modifier_take(&word), &minor) &&
        10 * major + minor > 10 * module->major + module->minor) {
        module->major = (uint8_t)major;
        module->minor = (uint8_t)minor;
    }
}

/* Any option but `debug` changes what the code means. */
static bool read_target(struct ptx_span *rest, struct ptx_module *module, struct error *error) {
    module->target = token_take(rest);
    module->is_for_debugging = false;
    while (span_is(token_peek(*rest), ",")) {
        token_take(rest);
        struct ptx_span option = token_take(rest);
        module->is_for_debugging |= span_is(option, "debug");
        if (!span_is_among(option, "debug texmode_unified"))
            return UNREADABLE(error, option);
    }
    return true;
}

bool ptx_module_read(struct ptx_span text, struct ptx_module *module, struct error *error) {
    *module = (struct ptx_module){0};
    bool is_wide = false, is_sound = true;
    for (struct ptx_span word; is_sound && span_lead(word = token_take(&text));) {
        if (span_is(word, ".version")) {
            read_version(token_take(&text), module);
        } else if (span_is(word, ".target")) {
            is_sound = read_target(&text, module, error);
        } else if (span_is(word, ".address_size")) {
            is_wide = span_is(token_take(&text), "64");
        } else if (span_is(word, ".file")) {
            is_sound = read_file(line_take(&text), module) || FAIL_NO_MEMORY(error);
        } else if (span_is(word, ".section")) {
            part_take(&text, '{');
            part_take(&text, '}');
        } else if (span_is(word, ".pragma")) {
            part_take(&text, ';');
        } else {
            is_sound = read_item(&text, word, module, error);
        }
    }
    return is_sound && ((module->major && span_is_name(module->target) && is_wide) ||
                        FAIL(error, "its PTX lacks a version, a target or 64-bit addresses"));
}

void ptx_module_clear(struct ptx_module *module) {
    VEC_FREE(&module->items);
    VEC_FREE(&module->files);
    map_free(&module->by_name);
}

const struct ptx_item *ptx_module_find(const struct ptx_module *module, struct ptx_span name) {
    const uint64_t *index = map_find(&module->by_name, span_hash(name));
    return index ? &module->items.items[*index] : NULL;
}

bool ptx_item_is_managed(const struct ptx_item *item) {
    return memmem(item->head.start, item->name.start - item->head.start, ".managed",
                  strlen(".managed"));
}
