#include "ptx/dataflow.h"

#include "base/hash.h"

#include <string.h>

enum {
    ALL_USES = USE_CHOICE | USE_READ | USE_WRITE | USE_WHOLE,
    USE_CALLED = 1 << 5,
    USE_IN_SUM = 1 << 6, /* it is an operand of a sum that may be fused, or is moved to one */
    USE_STORED = 1 << 7,
};

/* Values that no register holds. */
enum {
    NODE_DATA,       /* from memory, a clock or the like */
    NODE_OWN_MEMORY, /* all that was stored to the stack or to shared memory */
    NODE_ARGUMENTS,  /* those whose address was taken */
    NODE_CARRY,
    NODE_PRODUCT, /* any that may be fused */
    NODE_CONSTANT_ADDRESS,
    NODE_FUNCTION_ADDRESS,
    FIRST_NAMED_NODE,
};

/* What a value becomes on its way. */
enum passage {
    MOVED,
    OFFSET,
    COMPARED,
    MIXED,
};

struct node {
    uint8_t uses;
    uint32_t last_edge; /* from 1 */
};

struct edge {
    uint32_t source, previous;
    enum passage passage;
};

struct argument_read {
    uint32_t node, offset, size;
};

struct web {
    const struct ptx_routines *routines;
    const struct cubin_kernel *layout;
    struct map names, parameters; /* to nodes; to the kernel's ordinals */
    VEC(struct node) nodes;
    VEC(struct edge) edges;
    VEC(struct argument_read) reads;
    const struct ptx_routine *routine; /* in hand */
    bool out_of_memory;
};

static uint32_t add_node(struct web *web) {
    web->out_of_memory |= !VEC_PUSH(&web->nodes, (struct node){0});
    return web->nodes.count - 1;
}

static void add_edge(struct web *web, uint32_t result, uint32_t source, enum passage passage) {
    struct node *node = &web->nodes.items[result];
    if (VEC_PUSH(&web->edges, (struct edge){source, node->last_edge, passage}))
        node->last_edge = web->edges.count;
    else
        web->out_of_memory = true;
}

static bool varies(struct ptx_span name) {
    static const char *const beginnings[] = {"%clock",  "%globaltimer",  "%smid",
                                             "%warpid", "%gridid",       "%pm",
                                             "%envreg", "%current_graph"};
    for (size_t i = 0; i < COUNT_OF(beginnings); i++)
        if (span_size(name) >= strlen(beginnings[i]) &&
            !memcmp(name.start, beginnings[i], strlen(beginnings[i])))
            return true;
    return false;
}

static uint32_t node_in(struct web *web, const struct ptx_routine *routine, struct ptx_span token) {
    struct ptx_span name = modifier_take(&token);
    uint64_t key = hash_pair(span_hash(name), routine - web->routines->all.items);
    const uint64_t *known = map_find(&web->names, key);
    if (known)
        return *known;
    uint32_t node = add_node(web);
    web->out_of_memory |= !map_put(&web->names, key, node);
    const struct ptx_item *item = ptx_module_find(web->routines->module, name);
    if (item && item->kind == PTX_FUNCTION)
        add_edge(web, node, NODE_FUNCTION_ADDRESS, MOVED);
    if (varies(name))
        add_edge(web, node, NODE_DATA, MIXED);
    return node;
}

#define EACH_NAME(name, text)                                                                      \
    for (struct ptx_span left = (text), name; span_size(name = token_take(&left));)                \
        if (span_is_name(name))

static void draw_from(struct web *web, uint32_t result, struct ptx_span sources,
                      enum passage passage) {
    EACH_NAME (name, sources)
        add_edge(web, result, node_in(web, web->routine, name), passage);
}

/* A new node that stands for all of them. */
static uint32_t set_results(struct web *web, const struct ptx_instruction *instruction,
                            struct ptx_span results) {
    uint32_t joint = add_node(web);
    EACH_NAME (name, results)
        add_edge(web, node_in(web, web->routine, name), joint, MOVED);
    draw_from(web, joint, instruction->guard, COMPARED);
    return joint;
}

static void use(struct web *web, struct ptx_span text, unsigned how) {
    EACH_NAME (name, text) {
        uint32_t node = node_in(web, web->routine, name);
        web->nodes.items[node].uses |= how;
    }
}

static const struct parameter *kernel_parameter(const struct web *web, struct ptx_span name) {
    const uint64_t *ordinal = web->routine == web->routines->all.items
                                  ? map_find(&web->parameters, span_hash(name))
                                  : NULL;
    return ordinal ? &web->layout->parameters.items[*ordinal] : NULL;
}

static void read_argument(struct web *web, uint32_t node, uint32_t offset, uint32_t size) {
    web->out_of_memory |= !VEC_PUSH(&web->reads, (struct argument_read){node, offset, size});
}

/* Each by itself: one load often takes a seed together with the size beside it. */
static void load_arguments(struct web *web, const struct ptx_instruction *instruction,
                           const struct parameter *parameter) {
    const struct ptx_access *access = &instruction->access;
    struct ptx_span rest = access->offset, results = ptx_operand(instruction, 0);
    uint64_t offset = 0;
    bool is_placed =
        !span_size(rest) || (span_is(token_take(&rest), "+") &&
                             span_number(token_take(&rest), &offset) && !span_size(rest));
    unsigned count = 0;
    EACH_NAME (name, results)
        count++;
    EACH_NAME (name, results) {
        uint32_t size = is_placed ? access->bytes / count : parameter->size;
        read_argument(web, set_results(web, instruction, name), parameter->offset + offset, size);
        offset += is_placed ? size : 0;
    }
}

static void follow_load(struct web *web, const struct ptx_instruction *instruction) {
    const struct ptx_access *access = &instruction->access;
    const struct parameter *parameter = kernel_parameter(web, access->base);
    if (parameter) {
        load_arguments(web, instruction, parameter);
        return;
    }
    uint32_t result = set_results(web, instruction, ptx_operand(instruction, 0));
    bool is_named = access->space == IN_PARAMETER && span_lead(access->base) != '%';
    if (access->space == IN_PARAMETER)
        draw_from(web, result, access->base, is_named ? MOVED : MIXED);
    if (!is_named && access->space != IN_GLOBAL && access->space != IN_CONSTANT)
        add_edge(web, result, NODE_OWN_MEMORY, MOVED);
    if (access->space == IN_PARAMETER || access->space == IN_GENERIC)
        add_edge(web, result, NODE_ARGUMENTS, OFFSET);
    if (access->space != IN_PARAMETER && access->space != IN_LOCAL)
        add_edge(web, result, NODE_DATA, MIXED);
}

static void follow_store(struct web *web, const struct ptx_instruction *instruction) {
    const struct ptx_access *access = &instruction->access;
    struct ptx_span values = {access->offset.end, instruction->operands.end};
    if (access->space == IN_PARAMETER)
        draw_from(web, set_results(web, instruction, access->base), values, MOVED);
    else if (access->space != IN_GLOBAL)
        draw_from(web, NODE_OWN_MEMORY, values, MOVED);
    if (access->space != IN_PARAMETER && access->space != IN_LOCAL)
        use(web, values, USE_STORED);
}

static void follow_access(struct web *web, const struct ptx_instruction *instruction) {
    const struct ptx_access *access = &instruction->access;
    unsigned how =
        (access->directions & READS ? USE_READ : 0) | (access->directions & WRITES ? USE_WRITE : 0);
    if (access->space <= IN_LOCAL)
        use(web, access->base, ptx_may_reach_global(instruction) ? how : USE_CHOICE);
    if (access->limit.start)
        use(web, access->limit, USE_CHOICE | USE_WHOLE);
    if (access->matrix.element_bytes)
        use(web, access->matrix.stride, USE_CHOICE | USE_WHOLE);
    if (access->directions & READS && !span_is_among(instruction->name, "red cp"))
        follow_load(web, instruction);
    if (access->directions & WRITES)
        follow_store(web, instruction);
}

static enum passage passage_of(const struct ptx_instruction *instruction, unsigned operand) {
    struct ptx_span name = instruction->name;
    bool is_float = has_modifier(instruction->opcode, PTX_FLOAT_TYPES);
    if (span_is_among(name, "mov cvta") || (is_float && span_is_among(name, "neg abs")) ||
        (span_is(name, "selp") && operand < 3))
        return MOVED;
    if (span_is_among(name, "setp selp") || has_modifier(instruction->opcode, "pred"))
        return COMPARED;
    bool adds = span_is(name, "add") || (span_is(name, "sub") && operand == 1) ||
                (span_is(name, "mad") && operand == 3);
    return adds && !is_float && has_modifier(instruction->opcode, "s64 u64 wide") ? OFFSET : MIXED;
}

/* A parameter whose address is taken can be read, and a function's also written, through that. */
static void follow_address(struct web *web, struct ptx_span name) {
    const struct parameter *parameter = kernel_parameter(web, name);
    if (parameter) {
        read_argument(web, NODE_ARGUMENTS, parameter->offset, parameter->size);
    } else if (span_is_name(name) && span_lead(name) != '%' &&
               map_find(&web->parameters, hash_pair(span_hash(name), 1))) {
        draw_from(web, NODE_OWN_MEMORY, name, MOVED);
        add_edge(web, node_in(web, web->routine, name), NODE_OWN_MEMORY, MOVED);
    }
}

static void follow_computation(struct web *web, const struct ptx_instruction *instruction) {
    struct ptx_span name = instruction->name, opcode = instruction->opcode,
                    rest = instruction->operands, results = part_take(&rest, ',');
    uint32_t result = set_results(web, instruction, results);
    bool may_fuse =
        ptx_lacks_rounding(instruction) && !ptx_is_unoptimized(web->routines, web->routine);
    bool regroups = span_lead(results) == '{' || span_lead(token_peek(rest)) == '{';
    if (span_is_among(name, "mov cvta"))
        follow_address(web, token_peek(rest));
    if (may_fuse && span_is_among(name, "add sub"))
        use(web, rest, USE_IN_SUM);
    /* Approximate quotients and roots end in a product. */
    if (may_fuse && span_is_among(name, "mul div sqrt rcp rsqrt ex2"))
        add_edge(web, result, NODE_PRODUCT, MOVED);
    if (span_is(name, "cvta") && has_modifier(opcode, "const"))
        add_edge(web, result, NODE_CONSTANT_ADDRESS, MOVED);
    if (instruction->role != PTX_COMPUTES)
        add_edge(web, result, NODE_DATA, MIXED);
    if (span_is_among(name, "addc subc madc"))
        add_edge(web, result, NODE_CARRY, MIXED);
    if (has_modifier(opcode, "cc"))
        add_edge(web, NODE_CARRY, result, MIXED);
    for (unsigned operand = 1; span_size(token_peek(rest)); operand++) {
        struct ptx_span source = part_take(&rest, ',');
        draw_from(web, result, source, passage_of(instruction, operand));
        if (regroups)
            draw_from(web, result, source, MIXED);
    }
}

static void follow_call(struct web *web, const struct ptx_instruction *instruction) {
    struct ptx_call call = ptx_call_of(instruction);
    uint32_t result = set_results(web, instruction, call.results);
    if (ptx_is_indirect(web->routines, instruction))
        use(web, call.target, USE_CALLED | USE_CHOICE | USE_WHOLE);
    if (!ptx_next_callee(web->routines, instruction, NULL))
        add_edge(web, result, NODE_DATA, MIXED);
    EACH_CALLEE (callee, web->routines, instruction) {
        struct ptx_span arguments = call.arguments;
        EACH_NAME (name, callee->item->results)
            add_edge(web, result, node_in(web, callee, name), MOVED);
        for (struct ptx_span rest = callee->item->parameters; span_size(token_peek(rest));) {
            uint32_t parameter = node_in(web, callee, ptx_declared_name(part_take(&rest, ',')));
            draw_from(web, parameter, part_take(&arguments, ','), MOVED);
        }
    }
}

static void follow(struct web *web, const struct ptx_instruction *instruction) {
    enum ptx_role role = instruction->role;
    if (instruction->work_count || role > PTX_OBSERVES)
        use(web, instruction->guard, USE_CHOICE);
    if (role == PTX_ACCESSES)
        follow_access(web, instruction);
    else if (role == PTX_CALLS)
        follow_call(web, instruction);
    else if (role == PTX_BRANCHES)
        use(web, instruction->operands, USE_CHOICE | USE_WHOLE);
    else if (role == PTX_WRITES_SURFACE)
        use(web, instruction->operands, USE_STORED);
    else if (role != PTX_LEAVES)
        follow_computation(web, instruction);
}

static unsigned passed_on(enum passage passage, unsigned how) {
    unsigned steers = how & ALL_USES;
    if (passage == MOVED)
        return how;
    if (steers && passage != OFFSET)
        steers |= passage == COMPARED ? USE_CHOICE : USE_WHOLE;
    return steers | (passage == COMPARED ? 0 : how & (USE_STORED | USE_CALLED));
}

static bool spread_uses(struct web *web) {
    VEC(uint32_t) pending = {0};
    bool has_memory = true;
    for (uint32_t node = 0; node < web->nodes.count; node++)
        has_memory &= !web->nodes.items[node].uses || VEC_PUSH(&pending, node);
    while (has_memory && pending.count) {
        const struct node *node = &web->nodes.items[pending.items[--pending.count]];
        for (uint32_t next = node->last_edge; next; next = web->edges.items[next - 1].previous) {
            const struct edge *edge = &web->edges.items[next - 1];
            uint8_t *known = &web->nodes.items[edge->source].uses;
            unsigned news = passed_on(edge->passage, node->uses) & ~*known;
            *known |= news;
            has_memory &= !news || VEC_PUSH(&pending, edge->source);
        }
    }
    VEC_FREE(&pending);
    return has_memory;
}

/* The kernel's by their names, and all functions' by a second hash. */
static size_t index_parameters(struct web *web) {
    size_t count = 0;
    VEC_EACH (routine, &web->routines->all) {
        bool is_kernel = routine == web->routines->all.items;
        EACH_NAME (name, routine->item->parameters)
            web->out_of_memory |=
                is_kernel ? !map_put(&web->parameters, span_hash(name), count++)
                          : !map_put(&web->parameters, hash_pair(span_hash(name), 1), 0);
        EACH_NAME (name, routine->item->results)
            web->out_of_memory |= !map_put(&web->parameters, hash_pair(span_hash(name), 1), 0);
    }
    return count;
}

static void sum_up(const struct web *web, struct ptx_dataflow *dataflow) {
    struct sass_steering *steering = &dataflow->steering;
    const struct node *nodes = web->nodes.items;
    steering->of_data = nodes[NODE_DATA].uses & ALL_USES;
    steering->stores_constant_address = nodes[NODE_CONSTANT_ADDRESS].uses & USE_STORED;
    dataflow->may_fuse = nodes[NODE_PRODUCT].uses & USE_IN_SUM;
    dataflow->shares_function_pointers =
        nodes[NODE_FUNCTION_ADDRESS].uses & USE_STORED || nodes[NODE_DATA].uses & USE_CALLED;
    VEC_EACH (read, &web->reads) {
        dataflow->shares_function_pointers |= nodes[read->node].uses & USE_CALLED;
        unsigned how = nodes[read->node].uses & ALL_USES;
        uint8_t likelihood = read->node == NODE_ARGUMENTS ? USE_IS_POSSIBLE : USE_IS_SURE;
        for (uint32_t at = read->offset;
             how && at < web->layout->parameter_bytes && at - read->offset < read->size; at++) {
            steering->of_arguments[at] |= how;
            if (likelihood > steering->likelihoods[at])
                steering->likelihoods[at] = likelihood;
        }
    }
}

static bool weave(struct web *web, struct error *error) {
    if (!VEC_RESERVE(&web->nodes, FIRST_NAMED_NODE))
        return FAIL_NO_MEMORY(error);
    while (web->nodes.count < FIRST_NAMED_NODE)
        add_node(web);
    if (index_parameters(web) != web->layout->parameters.count)
        return FAIL(error, "its PTX has other parameters than its machine code");
    VEC_EACH (routine, &web->routines->all) {
        web->routine = routine;
        for (uint32_t site = routine->first; site < routine->end; site++)
            if (web->routines->statements.items[site].kind == PTX_INSTRUCTION)
                follow(web, &web->routines->statements.items[site].instruction);
    }
    return (!web->out_of_memory && spread_uses(web)) || FAIL_NO_MEMORY(error);
}

bool ptx_dataflow_find(const struct ptx_routines *routines, const struct cubin_kernel *layout,
                       struct ptx_dataflow *dataflow, struct error *error) {
    *dataflow = (struct ptx_dataflow){{calloc(layout->parameter_bytes + 1, 1),
                                       .likelihoods = calloc(layout->parameter_bytes + 1, 1)}};
    struct web web = {routines, layout};
    bool found = ((dataflow->steering.of_arguments && dataflow->steering.likelihoods) ||
                  FAIL_NO_MEMORY(error)) &&
                 weave(&web, error);
    if (found)
        sum_up(&web, dataflow);
    map_free(&web.names);
    map_free(&web.parameters);
    VEC_FREE(&web.nodes);
    VEC_FREE(&web.edges);
    VEC_FREE(&web.reads);
    return found;
}
