/* Stands in for the driver's compiler, for the one kernel of the self-test that it knows. */
#include "fakes/driver/driver.h"

#include "base/files.h"
#include "elf/image.h"
#include "support/assembler.h"
#include "support/cubins.h"

#include <ctype.h>
#include <string.h>

#define KERNEL "add_one"

static void *with_one_more_addition(void) {
    struct sass_word code[PROLOGUE_LENGTH + 5];
    size_t count = PROLOGUE_LENGTH;
    assemble_prologue(code);
    code[count++] = op_load(6, R_ADDRESS, 0);
    code[count++] = op_fadd_one(6);
    code[count++] = op_store(R_ADDRESS, 0, 6);
    code[count++] = op_fadd_one(6);
    code[count++] = op_exit();
    return test_cubin_of_code(KERNEL, code, count, false, NULL);
}

/* The right results and counts, but its lanes are shifted by a sector against the cache lines. */
static void *with_straddling_requests(void) {
    struct sass_word code[PROLOGUE_LENGTH + 8];
    size_t count = PROLOGUE_LENGTH;
    assemble_prologue(code);
    code[count++] = op_compare(P0, R_LANE, LESS, 8);
    code[count++] = op_add(R_ADDRESS, R_ADDRESS, -32);
    code[count++] = guarded(P0, op_add(R_ADDRESS, R_ADDRESS, 4 * 576));
    code[count++] = op_load(6, R_ADDRESS, 0);
    code[count++] = op_fadd_one(6);
    code[count++] = op_store(R_ADDRESS, 0, 6);
    code[count++] = op_exit();
    return test_cubin_of_code(KERNEL, code, count, false, NULL);
}

bool is_counting_copy(const char *ptx) {
    return starts_with(ptx, "// A counting copy");
}

void *compile_ptx(const char *ptx) {
    if (is_counting_copy(ptx))
        return strdup(ptx);
    if (!isascii(*ptx) || !strncmp(ptx, ELFMAG, SELFMAG) || !strstr(ptx, ".entry " KERNEL "("))
        return NULL;
    const char *fault = getenv("FAKE_CUDA_MISCOMPILES");
    fault = fault ? fault : "";
    if (!strcmp(fault, "hang"))
        fake_cuda_next_launch_takes(FAKE_FOREVER);
    if (!strcmp(fault, "count"))
        return with_one_more_addition();
    if (!strcmp(fault, "lines"))
        return with_straddling_requests();
    if (!strcmp(fault, "opcode"))
        return test_cubin("unknown-jump", KERNEL, NULL);
    return test_cubin(strcmp(fault, "result") ? "add" : "empty", KERNEL, NULL);
}

void *fake_cuda_compile(const char *ptx, size_t *size) {
    void *cubin = compile_ptx(ptx);
    if (cubin)
        image_extent(cubin, size);
    if (cubin && is_counting_copy(cubin))
        ++*size;
    return cubin;
}

struct CUlinkState_st {
    void *cubin;
    size_t size;
};

cu_result cuLinkCreate_v2(unsigned count, int *options, void **values, cu_link *link) {
    (void)count, (void)options, (void)values;
    return (*link = calloc(1, sizeof **link)) ? CU_OK : CU_OUT_OF_MEMORY;
}

cu_result cuLinkAddData_v2(cu_link link, int kind, void *bytes, size_t size, const char *name,
                           unsigned count, int *options, void **values) {
    (void)name, (void)count, (void)options, (void)values;
    if (kind != CU_INPUT_PTX || ((const char *)bytes)[size - 1])
        misuse("the linker was given no PTX that ends in a NUL");
    /* A real linker leaves calls, whose work then goes uncounted. */
    if (fake_is_wsl() && !is_counting_copy(bytes))
        image_extent(link->cubin = test_cubin("empty", KERNEL, NULL), &link->size);
    else
        link->cubin = fake_cuda_compile(bytes, &link->size);
    return link->cubin ? CU_OK : CU_INVALID_PTX;
}

cu_result cuLinkComplete(cu_link link, void **cubin, size_t *size) {
    *cubin = link->cubin;
    *size = link->size;
    return CU_OK;
}

cu_result cuLinkDestroy(cu_link link) {
    free(link->cubin);
    free(link);
    return CU_OK;
}
