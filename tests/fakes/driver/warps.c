/* Interprets the PTX of the tests' kernels and of the probes. The hindmost lanes of a warp go
 * first. */
#include "fakes/driver/driver.h"

#include "support/interpreter.h"

#include <stdio.h>
#include <string.h>

enum {
    LANES = 32,
    MAX_REGISTERS = 128,
};
#define GONE UINT32_MAX

struct warp {
    const struct work *work;
    const struct ptx_routines *code;
    unsigned block, first_thread;
    uint32_t sites[LANES], active;
    struct map names;
    uint64_t registers[MAX_REGISTERS][LANES];
};

union number {
    uint64_t whole;
    float real;
};

static uint64_t *register_named(struct warp *warp, struct ptx_span name) {
    ptrdiff_t index = map_position(&warp->names, span_hash(name));
    if (index < 0 || index >= MAX_REGISTERS)
        misuse("a kernel has too many registers");
    return warp->registers[index];
}

static uint64_t value_of_word(struct warp *warp, struct ptx_span word, unsigned lane) {
    uint64_t value;
    if (span_number(word, &value))
        return value;
    if (span_lead(word) == '0')
        return strtoull(word.start + strlen("0f"), NULL, 16);
    if (span_is(word, "1.0"))
        return 0x3f800000;
    if (span_is(word, "%tid.x"))
        return warp->first_thread + lane;
    if (span_is_among(word, "%ctaid.x %smid"))
        return warp->block;
    if (span_is(word, "%ntid.x"))
        return warp->work->launch.config.block[0];
    return span_is(word, "%lanemask_lt") ? (1u << lane) - 1 : register_named(warp, word)[lane];
}

/* A sum of words, each of which may be negated. */
static uint64_t value_of(struct warp *warp, struct ptx_span text, unsigned lane) {
    uint64_t sum = 0;
    char sign = '+';
    for (struct ptx_span token; span_size(token = token_take(&text));) {
        if (span_is_among(token, "+ - ! [ ]")) {
            sign = span_lead(token);
            continue;
        }
        uint64_t value = value_of_word(warp, token, lane);
        sum += sign == '-' ? -value : sign == '!' ? !value : value;
    }
    return sum;
}

static uint64_t compare(struct ptx_span opcode, uint64_t a, uint64_t b, uint64_t also) {
    bool holds = has_modifier(opcode, "eq")   ? a == b
                 : has_modifier(opcode, "ne") ? a != b
                 : has_modifier(opcode, "lt") ? a < b
                                              : a >= b;
    return holds && (also || !has_modifier(opcode, "and"));
}

static uint64_t reckon(struct ptx_span name, const uint64_t *in) {
    float a = (union number){in[0]}.real, b = (union number){in[1]}.real,
          c = (union number){in[2]}.real;
    union number result = {0};
    result.real = span_is(name, "add") ? a + b : span_is(name, "mul") ? a * b : a * b + c;
    return result.whole;
}

static uint64_t compute(const struct ptx_instruction *instruction, const uint64_t *in) {
    uint64_t a = in[0], b = in[1], c = in[2];
    bool is_shared = a - INTERPRETER_SHARED_WINDOW < (16 << 20);
    const struct {
        const char *names;
        uint64_t result;
    } results[] = {
        {"mov cvt cvta", a},
        {"add", a + b},
        {"sub", a - b},
        {"mul mad", a * b + c},
        {"and", a & b},
        {"xor", a ^ b},
        {"shr", a >> b % 64},
        {"bfe", a >> b % 64 & ((UINT64_C(1) << c % 64) - 1)},
        {"popc", __builtin_popcountll(a)},
        {"bfind", a ? 63 - __builtin_clzll(a) : -1},
        {"selp", c ? a : b},
        {"setp", compare(instruction->opcode, a, b, c)},
        {"isspacep", is_shared == has_modifier(instruction->opcode, "shared")},
    };
    if (has_modifier(instruction->opcode, "f32") && span_is_among(instruction->name, "add mul fma"))
        return reckon(instruction->name, in);
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (span_is_among(instruction->name, results[i].names))
            return results[i].result;
    misuse("a PTX instruction is not modelled");
}

static uint64_t access_memory(struct warp *warp, const struct ptx_instruction *instruction,
                              unsigned lane) {
    const struct ptx_access *access = &instruction->access;
    struct ptx_span first = ptx_declared_name(warp->code->all.items->item->parameters);
    uint64_t address = value_of(warp, access->base, lane) + value_of(warp, access->offset, lane),
             old = 0;
    if (access->space == IN_PARAMETER)
        address = (uintptr_t)warp->work->launch.parameters +
                  (span_hash(access->base) == span_hash(first) ? 0 : 8);
    else if (address - INTERPRETER_SHARED_WINDOW < (16 << 20))
        return 0;
    else if (!address || !memory_is_mapped(address, access->bytes))
        misuse("a kernel reaches outside its memory");
    if (access->directions & READS)
        memcpy(&old, (void *)(uintptr_t)address, access->bytes);
    if (access->directions & WRITES) {
        uint64_t sum = old + value_of(warp, ptx_operand(instruction, 1), lane);
        memcpy((void *)(uintptr_t)address, &sum, access->bytes);
    }
    return old;
}

static uint64_t result_of(struct warp *warp, const struct ptx_instruction *instruction,
                          unsigned lane) {
    uint64_t in[4], votes = 0;
    if (instruction->role == PTX_ACCESSES)
        return access_memory(warp, instruction, lane);
    for (unsigned i = 0; i < COUNT_OF(in); i++)
        in[i] = value_of(warp, ptx_operand(instruction, i + 1), lane);
    if (span_is(instruction->name, "activemask"))
        return warp->active;
    if (!span_is_among(instruction->name, "vote shfl"))
        return compute(instruction, in);
    if (in[span_is(instruction->name, "vote") ? 1 : 3] != warp->active)
        misuse("lanes wait for others that are elsewhere");
    if (span_is(instruction->name, "shfl"))
        return value_of(warp, ptx_operand(instruction, 1), in[1] % LANES);
    for (unsigned other = 0; other < LANES; other++)
        votes |= value_of(warp, ptx_operand(instruction, 1), other) << other;
    return votes & warp->active;
}

static uint32_t site_of(const struct warp *warp, struct ptx_span label) {
    VEC_EACH (statement, &warp->code->statements)
        if (statement->kind == PTX_LABEL && span_hash(statement->text) == span_hash(label))
            return statement - warp->code->statements.items;
    misuse("a branch leads nowhere");
}

static void execute(struct warp *warp, const struct ptx_instruction *instruction) {
    struct ptx_span opcode = instruction->opcode, target = ptx_operand(instruction, 0);
    bool is_wide = has_modifier(opcode, "wide") ||
                   has_modifier(modifier_among(opcode, "u32 u64 s64 b64"), "u64 s64 b64");
    uint64_t results[LANES];
    uint32_t setting = 0;
    for (unsigned lane = 0; lane < LANES; lane++) {
        if (!(warp->active >> lane & 1) ||
            (span_size(instruction->guard) && !value_of(warp, instruction->guard, lane)))
            continue;
        if (instruction->role == PTX_CALLS) {
            puts("the copy prints");
            continue;
        }
        if (instruction->role >= PTX_BRANCHES) {
            warp->sites[lane] = instruction->role == PTX_BRANCHES ? site_of(warp, target) : GONE;
            continue;
        }
        results[lane] = result_of(warp, instruction, lane) & (is_wide ? UINT64_MAX : UINT32_MAX);
        setting |= (uint32_t)span_is_name(target) << lane;
    }
    for (unsigned lane = 0; lane < LANES; lane++)
        if (setting >> lane & 1)
            register_named(warp, target)[lane] = results[lane];
}

static void run_warp(struct warp *warp) {
    for (unsigned lane = 0; lane < LANES; lane++)
        warp->sites[lane] =
            warp->first_thread + lane < warp->work->launch.config.block[0] ? 0 : GONE;
    for (;;) {
        uint32_t site = GONE;
        for (unsigned lane = 0; lane < LANES; lane++)
            site = warp->sites[lane] < site ? warp->sites[lane] : site;
        if (site >= warp->code->statements.count)
            return;
        warp->active = 0;
        for (unsigned lane = 0; lane < LANES; lane++) {
            warp->active |= (uint32_t)(warp->sites[lane] == site) << lane;
            warp->sites[lane] += warp->sites[lane] == site;
        }
        if (warp->code->statements.items[site].kind == PTX_INSTRUCTION)
            execute(warp, &warp->code->statements.items[site].instruction);
    }
}

void run_ptx(struct work *work) {
    const struct launch_config *config = &work->launch.config;
    struct warp warp = {work, &work->launch.function->ptx};
    for (warp.block = 0; warp.block < config->grid[0]; warp.block++)
        for (warp.first_thread = 0; warp.first_thread < config->block[0];
             warp.first_thread += LANES)
            run_warp(&warp);
    map_free(&warp.names);
}
