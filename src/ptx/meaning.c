#include "ptx/meaning.h"

#include "base/device.h"
#include "base/vec.h"

#include <stdio.h>
#include <string.h>

static const char *const names_by_role[] = {
    [PTX_COMPUTES] =
        "mov add mul fma mad sub setp cvt cvta selp and or xor not shl shr neg abs min max div rem "
        "sqrt rsqrt rcp sin cos lg2 ex2 tanh addc subc madc mul24 mad24 sad popc clz bfind fns "
        "brev bfe bfi bmsk szext dp4a dp2a testp copysign set slct cnot lop3 shf prmt isspacep "
        "shfl vote match redux activemask elect bar barrier membar fence nanosleep prefetch "
        "prefetchu createpolicy mapa getctarank griddepcontrol pmevent alloca stacksave "
        "stackrestore mma movmatrix vadd vsub vabsdiff vmin vmax vshl vshr vmad vset vadd2 vsub2 "
        "vavrg2 vabsdiff2 vmin2 vmax2 vset2 vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4",
    [PTX_OBSERVES] = "mbarrier txq suq istypep",
    [PTX_ACCESSES] = "ld st ldu atom red cp ldmatrix stmatrix wmma",
    [PTX_READS_TEXTURE] = "tex tld4 suld",
    [PTX_WRITES_SURFACE] = "sust sured",
    [PTX_BRANCHES] = "bra brx",
    [PTX_CALLS] = "call",
    [PTX_LEAVES] = "ret exit trap brkpt",
};

struct ptx_span ptx_operand(const struct ptx_instruction *instruction, unsigned index) {
    struct ptx_span rest = instruction->operands;
    while (index--)
        part_take(&rest, ',');
    return part_take(&rest, ',');
}

static void add_work(struct ptx_instruction *instruction, enum metric_id metric, uint32_t amount) {
    instruction->work[instruction->work_count++] = (struct sass_work){metric, amount};
}

/* As in machine code, half precision has two lanes also where one is idle. */
static void read_arithmetic(struct ptx_instruction *instruction) {
    static const char *const names[] = {"add sub", "mul", "fma mad"};
    struct ptx_span type = modifier_among(instruction->opcode, PTX_FLOAT_TYPES);
    for (unsigned kind = 0; span_size(type) && kind < COUNT_OF(names); kind++) {
        if (!span_is_among(instruction->name, names[kind]))
            continue;
        if (span_is_among(type, "f32 f32x2")) {
            add_work(instruction, METRIC_FADD + kind, span_is(type, "f32") ? 1 : 2);
        } else if (span_is(type, "f64")) {
            add_work(instruction, METRIC_DADD + kind, 1);
        } else {
            add_work(instruction, METRIC_HADD + kind, 1);
            add_work(instruction, METRIC_FP16_FLOPS, METRIC_HADD + kind == METRIC_HFMA ? 4 : 2);
        }
    }
    if (span_size(type) &&
        span_is_among(instruction->name, "div sqrt rsqrt rcp sin cos lg2 ex2 tanh"))
        add_work(instruction, METRIC_SFU, 1);
    if (span_is_among(instruction->name, "dp4a dp2a"))
        add_work(instruction, METRIC_DP4A_OPS, span_is(instruction->name, "dp4a") ? 8 : 4);
}

struct shape {
    unsigned m, n, k;
};

/* All 0 if it has none. */
static struct shape shape_of(struct ptx_span opcode) {
    for (struct ptx_span modifier; span_size(modifier = modifier_take(&opcode));) {
        char text[16];
        struct shape shape;
        snprintf(text, sizeof text, "%.*s", SPAN_TEXT(modifier));
        if (sscanf(text, "m%3un%3uk%3u", &shape.m, &shape.n, &shape.k) == 3)
            return shape;
    }
    return (struct shape){0};
}

static bool read_product(struct ptx_instruction *instruction) {
    static const struct {
        const char *types;
        enum metric_id wide, narrow; /* by the accumulator */
    } inputs[] = {
        {"bf16", METRIC_TENSOR_BF16},
        {"tf32", METRIC_TENSOR_TF32},
        {"f64", METRIC_TENSOR_FP64},
        {"s8 u8 s4 u4", METRIC_TENSOR_INT8},
        {"b1", METRIC_TENSOR_INT1},
        {"e4m3 e5m2", METRIC_TENSOR_FP8_ACC32, METRIC_TENSOR_FP8_ACC16},
        {"f16 f32", METRIC_TENSOR_FP16_ACC32, METRIC_TENSOR_FP16_ACC16},
    };
    struct ptx_span opcode = instruction->opcode;
    struct shape shape = shape_of(opcode);
    bool is_narrow = span_is(modifier_among(opcode, "f16 f32"), "f16");
    /* Each quarter of the warp has a product of its own. */
    unsigned products = has_modifier(opcode, "m8n8k4") && has_modifier(opcode, "f16") ? 4 : 1;
    instruction->role = PTX_COMPUTES;
    for (size_t i = 0; shape.m && !has_modifier(opcode, "kind") && i < COUNT_OF(inputs); i++) {
        if (!has_modifier(opcode, inputs[i].types))
            continue;
        add_work(instruction, is_narrow ? inputs[i].narrow : inputs[i].wide,
                 shape.m * shape.n * shape.k / (WARP_LANES / 2) * products);
        return true;
    }
    return false;
}

static unsigned bytes_of(struct ptx_span opcode) {
    static const char *const types[] = {"b8 u8 s8", "b16 u16 s16 f16 bf16",
                                        "b32 u32 s32 f32 f16x2 bf16x2 tf32", "b64 u64 s64 f64",
                                        "b128"};
    static const char *const vectors[] = {"v2", "v4", "v8"};
    unsigned bytes = 0;
    for (unsigned i = 0; i < COUNT_OF(types); i++)
        bytes = has_modifier(opcode, types[i]) ? 1u << i : bytes;
    for (unsigned i = 0; i < COUNT_OF(vectors); i++)
        if (has_modifier(opcode, vectors[i]))
            return bytes * (2 << i);
    return bytes;
}

static enum ptx_space space_of(struct ptx_span opcode) {
    static const char *const words[] = {
        [IN_GLOBAL] = "global",  [IN_SHARED] = "shared",   [IN_LOCAL] = "local",
        [IN_CONSTANT] = "const", [IN_PARAMETER] = "param",
    };
    for (enum ptx_space space = IN_GLOBAL; space < COUNT_OF(words); space++)
        if (has_modifier(opcode, words[space]))
            return space;
    return IN_GENERIC;
}

static bool read_address(struct ptx_span operand, struct ptx_access *access) {
    if (!span_is(token_take(&operand), "["))
        return false;
    access->offset = part_take(&operand, ']');
    access->base = token_take(&access->offset);
    access->offset.start = token_peek(access->offset).start;
    return span_size(access->base);
}

/* cp.async [shared], [global], BYTES, and perhaps a size that limits the read. */
static bool read_async_copy(struct ptx_instruction *instruction) {
    struct ptx_access *access = &instruction->access;
    uint64_t bytes;
    if (has_modifier(instruction->opcode, "commit_group wait_group wait_all mbarrier")) {
        instruction->role = PTX_COMPUTES;
        return true;
    }
    if (!span_number(ptx_operand(instruction, 2), &bytes) || bytes > 16)
        return false;
    *access = (struct ptx_access){IN_GLOBAL, READS, bytes};
    bool has_policy = memmem(instruction->opcode.start, span_size(instruction->opcode),
                             "cache_hint", strlen("cache_hint"));
    if (span_size(ptx_operand(instruction, 3 + has_policy)))
        access->limit = ptx_operand(instruction, 3);
    add_work(instruction, METRIC_SHARED_WRITE, bytes);
    return read_address(ptx_operand(instruction, 1), access);
}

/* Returns each lane's share of the bytes. */
static unsigned read_matrix(struct ptx_instruction *instruction) {
    struct ptx_span opcode = instruction->opcode;
    struct shape shape = shape_of(opcode);
    unsigned rows = has_modifier(opcode, "b") ? shape.k : shape.m,
             columns = has_modifier(opcode, "a") ? shape.k : shape.n;
    instruction->access.matrix =
        (struct ptx_matrix){bytes_of(opcode), has_modifier(opcode, "col") ? rows : columns,
                            ptx_operand(instruction, 2)};
    return rows * columns * bytes_of(opcode) / WARP_LANES;
}

static bool read_access(struct ptx_instruction *instruction) {
    struct ptx_span name = instruction->name, opcode = instruction->opcode;
    struct ptx_access *access = &instruction->access;
    bool is_store = span_is_among(name, "st stmatrix") || has_modifier(opcode, "store");
    unsigned bytes = bytes_of(opcode);
    access->space = space_of(opcode);
    access->directions = span_is_among(name, "atom red") ? READS | WRITES
                         : is_store                      ? WRITES
                                                         : READS;
    access->sees_others =
        span_is(name, "atom") || (span_is(name, "ld") && !has_modifier(opcode, "nc") &&
                                  has_modifier(opcode, "volatile relaxed acquire mmio cg cv"));
    if (span_is_among(name, "ldmatrix stmatrix")) {
        access->space = IN_SHARED;
        bytes = has_modifier(opcode, "x4") ? 16 : has_modifier(opcode, "x2") ? 8 : 4;
        bytes *= has_modifier(opcode, "m16n16") ? 2 : 1;
    } else if (span_is(name, "wmma")) {
        bytes = read_matrix(instruction);
    }
    access->bytes = bytes;
    if (access->space == IN_SHARED && access->directions & READS)
        add_work(instruction, METRIC_SHARED_READ, bytes);
    if (access->space == IN_SHARED && access->directions & WRITES)
        add_work(instruction, METRIC_SHARED_WRITE, bytes);
    bool has_result = !is_store && !span_is(name, "red");
    return bytes && bytes <= 32 && !has_modifier(opcode, "async") &&
           read_address(ptx_operand(instruction, has_result), access);
}

static bool read_meaning(struct ptx_instruction *instruction) {
    while (!span_is_among(instruction->name, names_by_role[instruction->role]))
        if (++instruction->role == COUNT_OF(names_by_role))
            return false;
    if (has_modifier(instruction->opcode, "bulk"))
        return false;
    if (has_modifier(instruction->opcode, "mma"))
        return read_product(instruction);
    if (span_is(instruction->name, "cp"))
        return read_async_copy(instruction);
    if (instruction->role == PTX_ACCESSES)
        return read_access(instruction);
    read_arithmetic(instruction);
    return true;
}

bool ptx_instruction_read(struct ptx_span text, struct ptx_instruction *instruction,
                          struct error *error) {
    *instruction = (struct ptx_instruction){.guard = {text.start, text.start}};
    if (span_is(token_peek(text), "@")) {
        token_take(&text);
        instruction->guard = token_take(&text);
        if (span_is(instruction->guard, "!"))
            instruction->guard.end = token_take(&text).end;
    }
    instruction->opcode = token_take(&text);
    while (span_lead(token_peek(text)) == '.')
        instruction->opcode.end = token_take(&text).end;
    struct ptx_span opcode = instruction->opcode;
    instruction->name = modifier_take(&opcode);
    instruction->operands = text;
    return read_meaning(instruction) ||
           FAIL(error, "its PTX has an instruction that cannot be counted: %.*s",
                SPAN_TEXT(instruction->opcode));
}
