#include "fakes/program/script.h"

#include "base/hash.h"
#include "base/vec.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Memory that CUDA never handed out, as a GPU with HMM can reach. */
static void use_foreign_data(struct state *state, char **operands) {
    static _Alignas(256) char foreign[DATA_BYTES];
    (void)operands;
    need_gpu(state);
    state->data = (uintptr_t)foreign;
}

static void upload(struct state *state, char **operands) {
    static const char zeros[DATA_BYTES];
    need_gpu(state);
    AS_RUNTIME("cudaMemcpy", cuMemcpyHtoD_v2(state->data, zeros, number(operands[0])));
}

static void clear(struct state *state, char **operands) {
    need_gpu(state);
    CHECK(cuMemsetD8Async(state->data, 0, number(operands[0]), state->launch.stream));
}

static void copy_forward(struct state *state, char **operands) {
    size_t bytes = number(operands[0]);
    CHECK(cuMemcpyDtoDAsync_v2(state->data + bytes, state->data, bytes, state->launch.stream));
}

static void store_value(struct state *state, char **operands) {
    uint32_t values[32];
    (void)operands;
    need_gpu(state);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = state->value;
    CHECK(cuMemcpyHtoDAsync_v2(state->data, values, sizeof values, state->launch.stream));
}

static void point_to(struct state *state, char **operands) {
    uint32_t halves[64];
    cu_address target = strcmp(operands[0], "data") ? 0 : state->data;
    if (!strcmp(operands[0], "other"))
        CHECK(cuMemAlloc_v2(&target, sizeof halves));
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        halves[i] = target >> (i / 32 * 32);
    CHECK(cuMemcpyHtoDAsync_v2(state->data + 4096, halves, sizeof halves, state->launch.stream));
}

static void use_host_data(struct state *state, char **operands) {
    void *data;
    (void)operands;
    need_gpu(state);
    CHECK(cuMemAllocHost_v2(&data, DATA_BYTES));
    state->data = (uintptr_t)memset(data, 0, DATA_BYTES);
}

static void hold_memory(struct state *state, char **operands) {
    need_gpu(state);
    CHECK(cuMemAlloc_v2(&state->data, number(operands[0])));
    memset((void *)(uintptr_t)state->data, 0, DATA_BYTES);
}

static void print_free_memory(struct state *state, char **operands) {
    size_t free_bytes, total_bytes;
    (void)state, (void)operands;
    CHECK(cuMemGetInfo_v2(&free_bytes, &total_bytes));
    printf("%zu\n", free_bytes);
}

static void print_stack_limit(struct state *state, char **operands) {
    size_t bytes;
    (void)state, (void)operands;
    CHECK(cuCtxGetLimit(&bytes, CU_STACK_LIMIT));
    printf("%zu\n", bytes);
}

static void print_checksum(struct state *state, char **operands) {
    char data[DATA_BYTES];
    (void)operands;
    need_gpu(state);
    AS_RUNTIME("cudaDeviceSynchronize", cuCtxSynchronize());
    AS_RUNTIME("cudaMemcpy", cuMemcpyDtoH_v2(data, state->data, sizeof data));
    printf("checksum %016llx\n", (unsigned long long)hash_bytes(data, sizeof data, 0));
}

static void fill_gpu(struct state *state, char **operands) {
    size_t free_bytes, total_bytes;
    cu_address address;
    need_gpu(state);
    CHECK(cuMemGetInfo_v2(&free_bytes, &total_bytes));
    CHECK(cuMemAlloc_v2(&address, total_bytes - DATA_BYTES - number(operands[0])));
}

static void use_managed_data(struct state *state, char **operands) {
    (void)operands;
    need_gpu(state);
    CHECK(cuMemAllocManaged(&state->data, DATA_BYTES, 1));
    memset((void *)(uintptr_t)state->data, 0, DATA_BYTES);
}

static void attach(struct state *state, char **operands) {
    (void)operands;
    CHECK(cuStreamAttachMemAsync(state->launch.stream, state->data, 0, 4));
}

static void use_registered_data(struct state *state, char **operands) {
    (void)operands;
    need_gpu(state);
    void *data = mmap(NULL, DATA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(cuMemHostRegister_v2(data, DATA_BYTES, CU_REGISTER_FOR_DEVICE));
    CHECK(cuMemHostGetDevicePointer_v2(&state->data, data, 0));
}

static void use_mapped_data(struct state *state, char **operands) {
    (void)operands;
    need_gpu(state);
    CHECK(cuMemCreate(&state->data, DATA_BYTES, (int[]){1, 0, CU_LOCATION_DEVICE}));
    CHECK(cuMemMap(state->data, DATA_BYTES, 0, state->data));
    memset((void *)(uintptr_t)state->data, 0, DATA_BYTES);
}

static void export_data(struct state *state, char **operands) {
    char handle[64];
    need_gpu(state);
    CHECK(strcmp(operands[0], "handle") ? cuIpcGetMemHandle(handle, state->data)
                                        : cuMemExportToShareableHandle(handle, state->data));
}

/* Without a call of CUDA's, so also after a fault. */
static void peek(struct state *state, char **operands) {
    (void)operands;
    printf("first %g\n", *(const float *)(uintptr_t)state->data);
}

const struct command memory_commands[] = {
    {"foreign-data", 0, use_foreign_data},
    {"fill-gpu", 1, fill_gpu},
    {"upload", 1, upload},
    {"clear", 1, clear},
    {"copy", 1, copy_forward},
    {"store-value", 0, store_value},
    {"point-to", 1, point_to},
    {"host-data", 0, use_host_data},
    {"hold", 1, hold_memory},
    {"free-memory", 0, print_free_memory},
    {"stack-limit", 0, print_stack_limit},
    {"checksum", 0, print_checksum},
    {"managed-data", 0, use_managed_data},
    {"attach", 0, attach},
    {"registered-data", 0, use_registered_data},
    {"mapped-data", 0, use_mapped_data},
    {"export", 1, export_data},
    {"peek", 0, peek},
    {0},
};
