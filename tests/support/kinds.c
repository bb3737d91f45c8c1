/* The kernels of the fake program. tests/fakes/README.md says what each kind does. */
#include "base/vec.h"
#include "support/assembler.h"
#include "support/cubins.h"

#include <string.h>

enum {
    R_DATUM = 6,
    CONSTANT_WINDOW = 0xd0,
    LATE_VALUE = 20,
};

#define AT(index) (PROLOGUE_LENGTH + (index))
#define LOAD op_load(R_DATUM, R_ADDRESS, 0)
#define STORE(offset) op_store(R_ADDRESS, offset, R_DATUM), op_exit()
#define ADD op_fadd_one(R_DATUM), STORE(0)
#define EXIT_IF(comparison, value)                                                                 \
    op_compare(P0, R_VALUE, comparison, value), guarded(P0, op_exit())
/* Repeats a multiply-add R_VALUE times. `top` is its own place. */
#define LOOP(top)                                                                                  \
    op_compare(P0, R_VALUE, EQUAL, 0), guarded(P0, op_branch(AT(top + 1), AT(top + 5))),           \
        op_ffma_half(R_DATUM), op_add(R_VALUE, R_VALUE, -1), op_branch(AT(top + 4), AT(top))
#define TRANSFER(copy) op_uniform_constant(4, PARAMETER_BASE), op_uniform(6, 64), copy, op_exit()

static void *with_constant(const char *name, const struct sass_word *code, size_t count) {
    static const char global[] = ".nv.global.init", constant[] = ".nv.constant3";
    size_t size;
    void *file = test_cubin_of_code(name, code, count, true, &size);
    memcpy(memmem(file, size, global, sizeof global), constant, sizeof constant);
    return file;
}

/* It has the section by which -G is known, in the place of the line table's. */
static void *for_debugging(const char *name, const struct sass_word *code, size_t count) {
    static const char lines[] = ".debug_line", variables[] = ".nv_debug_info_reg_sass";
    size_t size;
    void *file = test_cubin_of_code(name, code, count, false, &size);
    memcpy(memmem(file, size, lines, sizeof lines), variables, sizeof variables);
    return file;
}

void *test_cubin(const char *kind, const char *name, size_t *size) {
    const struct {
        const char *name;
        struct sass_word body[12];
    } kinds[] = {
        {"empty", {op_exit(), ADD}},
        {"add", {LOAD, ADD}},
        {"add-with-lines", {LOAD, ADD}},
        {"add-for-debugging", {LOAD, ADD}},
        {"unknown-jump", {LOAD, ADD, op_raw(0x03800000, 0x94c)}},
        {"late", {LOAD, EXIT_IF(LESS, LATE_VALUE), ADD}},
        {"scale", {LOAD, LOOP(1), STORE(0)}},
        {"follow", {LOAD, op_load(R_VALUE, R_ADDRESS, 0), LOOP(2), STORE(1024)}},
        {"may-follow",
         {LOAD, EXIT_IF(EQUAL, 0), op_load(R_VALUE, R_ADDRESS, 0), LOOP(4), STORE(1024)}},
        {"chase",
         {LOAD, op_load(8, R_ADDRESS, 4096), op_load(9, R_ADDRESS, 4096 + 128),
          op_load(R_VALUE, 8, 0), ADD}},
        {"bulk", {LOAD, TRANSFER(op_bulk_copy(true, 4, 6))}},
        {"tensor", {LOAD, TRANSFER(op_tensor_copy(true, 2, 4, 8))}},
        {"wait",
         {op_volatile_load(R_VALUE, R_ADDRESS, TEST_FLAGS_OFFSET),
          op_compare(P0, R_VALUE, EQUAL, 0), guarded(P0, op_branch(AT(2), AT(0))), LOAD, ADD}},
        {"release", {op_add(R_DATUM, RZ, 1), STORE(TEST_FLAGS_OFFSET)}},
        {"trap",
         {LOAD, op_fadd_one(R_DATUM), op_store(R_ADDRESS, 0, R_DATUM), op_trap(), op_exit()}},
        {"point-to-constant", {op_constant(R_DATUM, CONSTANT_WINDOW, false), STORE(0)}},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(kinds[i].name, kind) != 0)
            continue;
        struct sass_word code[AT(COUNT_OF(kinds[i].body))];
        size_t count = PROLOGUE_LENGTH;
        assemble_prologue(code);
        for (size_t j = 0; j < COUNT_OF(kinds[i].body) && kinds[i].body[j].low; j++)
            code[count++] = kinds[i].body[j];
        if (!strcmp(kind, "add-for-debugging"))
            return for_debugging(name, code, count);
        if (!strcmp(kind, "point-to-constant"))
            return with_constant(name, code, count);
        return test_cubin_build(name, code, count, false, !strcmp(kind, "add-with-lines"), size);
    }
    return NULL;
}
