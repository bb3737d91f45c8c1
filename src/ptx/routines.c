#include "ptx/routines.h"

#include "base/hash.h"
#include "elf/lines.h"

#include <string.h>

enum {
    MAX_STATEMENTS = 1 << 20
};

struct reading {
    struct ptx_routines *routines;
    struct map own_variables; /* of the routine in hand: those that are no registers */
    struct map files, places; /* by number; by file, line and column */
    bool knows_pointees;
    struct error *error;
};

static struct ptx_span unbracketed(struct ptx_span list) {
    token_take(&list);
    return part_take(&list, ')');
}

struct ptx_call ptx_call_of(const struct ptx_instruction *instruction) {
    struct ptx_span first = ptx_operand(instruction, 0), none = {first.start, first.start};
    bool has_results = span_lead(first) == '(';
    return (struct ptx_call){has_results ? unbracketed(first) : none,
                             ptx_operand(instruction, has_results),
                             unbracketed(ptx_operand(instruction, has_results + 1))};
}

const struct ptx_routine *ptx_routine_of(const struct ptx_routines *routines,
                                         const struct ptx_item *item) {
    const uint64_t *index =
        item && item->body.start ? map_find(&routines->used, span_hash(item->name)) : NULL;
    return index ? &routines->all.items[*index] : NULL;
}

bool ptx_is_indirect(const struct ptx_routines *routines, const struct ptx_instruction *call) {
    return !ptx_module_find(routines->module, ptx_call_of(call).target);
}

static bool takes(const struct ptx_item *function, struct ptx_span arguments) {
    struct ptx_span parameters = function->parameters;
    while (span_size(token_peek(parameters)) && span_size(token_peek(arguments))) {
        part_take(&parameters, ',');
        part_take(&arguments, ',');
    }
    return !span_size(token_peek(parameters)) && !span_size(token_peek(arguments));
}

const struct ptx_routine *ptx_next_callee(const struct ptx_routines *routines,
                                          const struct ptx_instruction *call,
                                          const struct ptx_routine *after) {
    struct ptx_call parts = ptx_call_of(call);
    const struct ptx_item *named = ptx_module_find(routines->module, parts.target);
    if (named)
        return after ? NULL : ptx_routine_of(routines, named);
    const struct ptx_routine *next = after ? after + 1 : routines->all.items;
    for (; next < routines->all.items + routines->all.count; next++)
        if (next->is_pointed_to && takes(next->item, parts.arguments))
            return next;
    return NULL;
}

static bool use_function(struct reading *reading, const struct ptx_item *item) {
    struct ptx_routines *routines = reading->routines;
    if (map_find(&routines->used, span_hash(item->name)))
        return true;
    if (span_is(item->name, "vprintf"))
        routines->prints = true;
    else if (span_is_among(item->name, "malloc free"))
        routines->allocates = true;
    else if (!item->body.start && !span_is(item->name, "__assertfail"))
        return FAIL(reading->error, "it calls %.*s, which is not in its PTX",
                    SPAN_TEXT(item->name));
    return (map_put(&routines->used, span_hash(item->name), routines->all.count) &&
            (!item->body.start || VEC_PUSH(&routines->all, (struct ptx_routine){item}))) ||
           FAIL_NO_MEMORY(reading->error);
}

static bool know_pointees(struct reading *reading) {
    bool were_known = reading->knows_pointees;
    reading->knows_pointees = true;
    return were_known ||
           ptx_find_pointees(reading->routines->module, &reading->routines->pointees) ||
           FAIL_NO_MEMORY(reading->error);
}

static bool use_pointee(struct reading *reading, const struct ptx_item *function) {
    struct ptx_routines *routines = reading->routines;
    if (function->kind == PTX_KERNEL || !function->body.start)
        return FAIL(reading->error, "it may point to %.*s, which cannot be copied",
                    SPAN_TEXT(function->name));
    if (!know_pointees(reading) || !use_function(reading, function))
        return false;
    routines->all.items[ptx_routine_of(routines, function) - routines->all.items].is_pointed_to =
        true;
    return true;
}

static bool use_callees(struct reading *reading, struct ptx_call call) {
    const struct ptx_item *named = ptx_module_find(reading->routines->module, call.target);
    if (named)
        return named->kind == PTX_FUNCTION ? use_function(reading, named)
                                           : FAIL(reading->error, "it calls an alias");
    bool is_sound = know_pointees(reading), has_callee = false;
    VEC_EACH (pointee, &reading->routines->pointees) {
        if (is_sound && takes(pointee->function, call.arguments))
            has_callee = is_sound = use_pointee(reading, pointee->function);
    }
    return is_sound &&
           (has_callee || FAIL(reading->error,
                               "it calls a function through a pointer that leads out of its PTX"));
}

static bool use_variables(struct reading *reading, struct ptx_span text) {
    struct ptx_routines *routines = reading->routines;
    for (struct ptx_span token; span_size(token = token_take(&text));) {
        const struct ptx_item *item = ptx_module_find(routines->module, token);
        if (!item)
            continue;
        if (item->kind <= PTX_FUNCTION && !use_pointee(reading, item))
            return false;
        if (item->kind == PTX_UNSUPPORTED)
            return FAIL(reading->error, "it uses %.*s, which cannot be copied", SPAN_TEXT(token));
        if (!map_find(&routines->used, span_hash(token)) &&
            !(map_put(&routines->used, span_hash(token), routines->variables.count) &&
              VEC_PUSH(&routines->variables, item)))
            return FAIL_NO_MEMORY(reading->error);
    }
    return true;
}

static bool read_instruction(struct reading *reading, struct ptx_statement *statement) {
    const struct ptx_module *module = reading->routines->module;
    struct ptx_instruction *instruction = &statement->instruction;
    if (!ptx_instruction_read(statement->text, instruction, reading->error))
        return false;
    if (instruction->role == PTX_CALLS) {
        struct ptx_call call = ptx_call_of(instruction);
        return use_callees(reading, call) && use_variables(reading, call.arguments);
    }
    if (ptx_may_reach_global(instruction)) {
        const struct ptx_item *item = ptx_module_find(module, instruction->access.base);
        if (item ? item->kind != PTX_GLOBAL
                 : !!map_find(&reading->own_variables, span_hash(instruction->access.base)))
            return FAIL(reading->error, "its PTX names a variable in a generic address");
    }
    return use_variables(reading, instruction->operands);
}

/* Then a name has one meaning in all of a module, or none outside its routine. */
static bool declare(struct reading *reading, struct ptx_span list) {
    if (has_modifier(token_peek(list), "global"))
        return FAIL(reading->error, "its PTX declares global memory inside a function");
    if (has_modifier(token_peek(list), "calltargets"))
        return FAIL(reading->error, "its PTX lists the targets of a call");
    bool are_registers = has_modifier(token_peek(list), "reg");
    while (span_size(token_peek(list))) {
        struct ptx_span name = ptx_declared_name(part_take(&list, ','));
        if (ptx_module_find(reading->routines->module, name))
            return FAIL(reading->error, "its PTX declares %.*s twice", SPAN_TEXT(name));
        if (!are_registers && !map_put(&reading->own_variables, span_hash(name), 1))
            return FAIL_NO_MEMORY(reading->error);
    }
    return true;
}

/* -1 if it has no such file, or memory runs out. */
static ptrdiff_t position_of_file(struct reading *reading, uint64_t number) {
    struct cubin_lines *lines = &reading->routines->lines;
    const uint64_t *known = map_find(&reading->files, number);
    if (known)
        return (ptrdiff_t)*known;
    VEC_EACH (file, &reading->routines->module->files) {
        if (file->number != number || !VEC_RESERVE(&lines->files, lines->files.count + 1))
            continue;
        char *path = strndup(file->path.start, span_size(file->path));
        if (!path)
            break;
        map_put(&reading->files, number, lines->files.count);
        lines->files.items[lines->files.count] = (struct line_file){path, file->size};
        return (ptrdiff_t)lines->files.count++;
    }
    return -1;
}

struct location {
    uint64_t file, line, column;
};

static struct location take_location(struct ptx_span *line) {
    struct location location = {0};
    span_number(token_take(line), &location.file);
    span_number(token_take(line), &location.line);
    span_number(token_take(line), &location.column);
    return location;
}

/* From 1, or 0. */
static uint32_t add_place(struct reading *reading, struct location at, uint32_t caller) {
    struct cubin_lines *lines = &reading->routines->lines;
    ptrdiff_t file = position_of_file(reading, at.file);
    bool added = file >= 0 &&
                 VEC_PUSH(&lines->places, (struct line_place){file, at.line, caller}) &&
                 map_put(&reading->places, hash_bytes(&at, sizeof at, 0), lines->places.count);
    return added ? lines->places.count : 0;
}

static bool start_span(struct reading *reading, uint32_t place) {
    struct ptx_routines *routines = reading->routines;
    struct line_span span = {routines->statements.count * SASS_WORD_BYTES, place};
    return VEC_PUSH(&routines->lines.spans, span) || FAIL_NO_MEMORY(reading->error);
}

/* FILE LINE COLUMN, function_name NAME, inlined_at FILE LINE COLUMN */
static bool read_location(struct reading *reading, struct ptx_span line) {
    struct location at = take_location(&line);
    uint32_t caller = 0;
    for (struct ptx_span token; span_size(token = token_take(&line));) {
        if (!span_is(token, "inlined_at"))
            continue;
        struct location outer = take_location(&line);
        const uint64_t *known = map_find(&reading->places, hash_bytes(&outer, sizeof outer, 0));
        caller = known ? *known : add_place(reading, outer, 0);
    }
    return start_span(reading, add_place(reading, at, caller));
}

static bool read_statement(struct reading *reading, struct ptx_span *rest) {
    struct ptx_span after = *rest, first = token_take(&after);
    struct ptx_statement statement = {PTX_BRACE, first};
    if (span_is(first, ".loc")) {
        *rest = after;
        return read_location(reading, line_take(rest));
    }
    if (span_is_among(first, "{ }")) {
        *rest = after;
    } else if (span_is(token_take(&after), ":")) {
        statement.kind = PTX_LABEL;
        *rest = after;
    } else {
        statement.kind = span_lead(first) == '.' ? PTX_DECLARATION : PTX_INSTRUCTION;
        statement.text = part_take(rest, ';');
    }
    if (!span_size(statement.text))
        return true;
    if ((statement.kind == PTX_DECLARATION && !declare(reading, statement.text)) ||
        (statement.kind == PTX_INSTRUCTION && !read_instruction(reading, &statement)))
        return false;
    if (reading->routines->statements.count == MAX_STATEMENTS)
        return FAIL(reading->error, "its PTX has more than %d statements", MAX_STATEMENTS);
    return VEC_PUSH(&reading->routines->statements, statement) || FAIL_NO_MEMORY(reading->error);
}

static bool read_routine(struct reading *reading, size_t index) {
    struct ptx_routines *routines = reading->routines;
    const struct ptx_item *item = routines->all.items[index].item;
    routines->all.items[index].first = routines->statements.count;
    map_free(&reading->own_variables);
    bool is_sound = declare(reading, item->results) && declare(reading, item->parameters) &&
                    start_span(reading, 0);
    for (struct ptx_span rest = item->body; is_sound && span_size(token_peek(rest));)
        is_sound = read_statement(reading, &rest);
    routines->all.items[index].end = routines->statements.count;
    return is_sound;
}

/* Takes away the routines that call no others, until only circles are left. */
static bool may_recurse(const struct ptx_routines *routines) {
    bool *ends = calloc(routines->all.count, sizeof *ends);
    for (bool has_news = ends; has_news && !ends[0];) {
        has_news = false;
        for (size_t i = routines->all.count; i-- > 0;) {
            bool all_end = !ends[i];
            for (uint32_t site = routines->all.items[i].first;
                 all_end && site < routines->all.items[i].end; site++) {
                const struct ptx_instruction *call = &routines->statements.items[site].instruction;
                EACH_CALLEE (callee, routines, call)
                    all_end &= ends[callee - routines->all.items];
            }
            ends[i] |= all_end;
            has_news |= all_end;
        }
    }
    bool recurses = !ends || !ends[0];
    free(ends);
    return recurses;
}

static bool sort_pointers(struct ptx_routines *routines, struct error *error) {
    bool has_others = false;
    VEC_EACH (routine, &routines->all) {
        bool is_in_table = false;
        VEC_EACH (pointee, &routines->pointees)
            is_in_table |= pointee->table && pointee->function == routine->item;
        routines->has_own_pointers |= routine->is_pointed_to && !is_in_table;
        has_others |= routine->is_pointed_to && is_in_table;
    }
    return !(routines->has_own_pointers && has_others) ||
           FAIL(error, "its function pointers may come both from tables and from code");
}

bool ptx_routines_read(const struct ptx_module *module, const char *kernel,
                       struct ptx_routines *routines, struct error *error) {
    *routines = (struct ptx_routines){module};
    const struct ptx_item *item =
        ptx_module_find(module, (struct ptx_span){kernel, kernel + strlen(kernel)});
    if (!item || item->kind != PTX_KERNEL || !item->body.start)
        return FAIL(error, "it is not in its module's PTX");
    struct reading reading = {routines, .error = error};
    bool is_sound = use_function(&reading, item);
    for (size_t i = 0; is_sound && i < routines->all.count; i++)
        is_sound = read_routine(&reading, i);
    map_free(&reading.own_variables);
    map_free(&reading.files);
    map_free(&reading.places);
    routines->may_recurse = is_sound && may_recurse(routines);
    return is_sound && sort_pointers(routines, error);
}

bool ptx_routines_use(const struct ptx_routines *routines, const char *name) {
    return map_find(&routines->used, span_hash((struct ptx_span){name, name + strlen(name)}));
}

void ptx_routines_clear(struct ptx_routines *routines) {
    VEC_FREE(&routines->all);
    VEC_FREE(&routines->statements);
    VEC_FREE(&routines->variables);
    VEC_FREE(&routines->pointees);
    map_free(&routines->used);
    cubin_lines_clear(&routines->lines);
}
