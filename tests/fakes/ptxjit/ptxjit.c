/* The driver's PTX compiler, as a library of its own. */
#include "fakes/fake_cuda.h"

#include <string.h>

struct job {
    void *cubin;
    size_t size;
};

#pragma GCC visibility push(default)
int nvPTXCompilerCreate(struct job **job, size_t length, const char *ptx);
int nvPTXCompilerCompile(const struct job *job, int count, const char *const *options);
int nvPTXCompilerGetCompiledProgramSize(const struct job *job, size_t *size);
int nvPTXCompilerGetCompiledProgram(const struct job *job, void *cubin);
int nvPTXCompilerDestroy(struct job **job);
#pragma GCC visibility pop

int nvPTXCompilerCreate(struct job **job, size_t length, const char *ptx) {
    if (length != strlen(ptx) || !(*job = malloc(sizeof **job)))
        return 1;
    (*job)->cubin = fake_cuda_compile(ptx, &(*job)->size);
    return 0;
}

int nvPTXCompilerCompile(const struct job *job, int count, const char *const *options) {
    return !job->cubin || count != 1 || !strstr(options[0], "--gpu-name=sm_");
}

int nvPTXCompilerGetCompiledProgramSize(const struct job *job, size_t *size) {
    *size = job->size;
    return 0;
}

int nvPTXCompilerGetCompiledProgram(const struct job *job, void *cubin) {
    memcpy(cubin, job->cubin, job->size);
    return 0;
}

int nvPTXCompilerDestroy(struct job **job) {
    free((*job)->cubin);
    free(*job);
    return 0;
}
