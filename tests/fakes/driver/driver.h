/* The fake driver's inside. Device memory is host memory, and each stream is a thread. */
#pragma once

#include "elf/kernel.h"
#include "fakes/fake_cuda.h"
#include "ptx/routines.h"

#include <pthread.h>

enum {
    CU_INVALID_VALUE = 1,
    CU_INVALID_DEVICE = 101,
    CU_INVALID_IMAGE = 200,
    CU_INVALID_CONTEXT = 201,
    CU_INVALID_PTX = 218,
    CU_INVALID_HANDLE = 400,
    CU_NOT_FOUND = 500,
    MAX_STREAMS = 64,
    MAX_BLOCK_THREADS = 1024,
    MAX_PARAMETER_BYTES = 512,
};

struct CUctx_st {
    uint32_t id;
    cu_device device;
    cu_stream legacy_stream;
    bool has_ended;
    _Atomic cu_result fault; /* of a kernel, after which nothing runs */
};

/* calls.c: what CUPTI sees. The result is worked out after the enter callback has run. */
#define TRACED(parameters, result) (call_enter(__func__, (parameters), NULL), call_exit(result))
void call_enter(const char *name, void *parameters, const char *symbol);
cu_result call_exit(cu_result result);
uint32_t call_correlation(void);
void announce_resource(uint32_t id, const struct cupti_module *module);
void announce_activity(const void *record, size_t size);
/* For what would corrupt or hang a real program: says so and exits with status 70. */
_Noreturn void misuse(const char *what);

/* devices.c */
cu_context current_context(void);

/* streams.c */
struct work {
    void (*run)(struct work *work); /* on the stream's thread */
    uint64_t time_ns;               /* of the GPU, which the stream then sleeps */
    bool skips_sleep;               /* only events see its time */
    bool is_transfer;
    uint32_t correlation, graph;
    uint64_t graph_node;
    cu_context context;
    uint32_t stream_id;
    uint64_t start_ns;
    void (*report)(const struct work *work); /* after that time; may be NULL */
    union {
        struct {
            void *to;
            const void *from; /* NULL in a memset */
            size_t bytes;
            uint8_t direction, value;
        } transfer;
        struct {
            cu_function function;
            struct launch_config config;
            unsigned char parameters[MAX_PARAMETER_BYTES];
        } launch;
        struct {
            const _Atomic uint32_t *word;
            uint32_t value;
        } hold;
        struct {
            void (*function)(void *argument);
            void *argument;
        } host;
        cu_event event;
    };
    /* Private to streams.c. */
    struct work *next;
    uint64_t after[MAX_STREAMS];
};

/* Copies the work into the stream, or into the graph that the stream is capturing. */
cu_result stream_submit(cu_stream stream, const struct work *work);
cu_result stream_wait(cu_stream stream);
cu_result streams_wait_for_all(void);
cu_stream stream_new(cu_context context, bool blocking);
/* The launch takes this long on the CPU, and a stream that is not held stands idle meanwhile. */
void stream_lag(cu_stream stream, uint64_t ns);
bool stream_is_capturing(cu_stream stream);
/* For calls that a capture in global mode forbids to every thread that is not in relaxed mode. */
void forbid_in_capture(const char *what);

/* graphs.c */
cu_graph graph_new(void);
cu_graph_node graph_add(cu_graph graph, const struct work *work);

/* launch.c */
void launch_copy_arguments(struct work *work, void **arguments, void **extra);

/* modules.c */
struct CUfunc_st {
    cu_module module;
    const char *name;       /* lives for good, as CUPTI's names do */
    bool is_library_kernel; /* a CUkernel: it stands for a function of each context */
    int attributes[16];
    struct cubin_kernel code;    /* in a cubin */
    const struct native *native; /* in PTX of cuprobe's own */
    struct ptx_routines ptx;     /* in a counting copy's PTX */
    struct CUfunc_st *next;
};

struct CUmod_st {
    uint32_t id;
    cu_context context; /* NULL in a library */
    char *image;
    size_t size;
    bool is_cubin, unloaded;
    struct cubin cubin;
    struct ptx_module ptx;
    cu_function functions;
    cu_module library; /* of which this is one context's copy */
    cu_module next;
};

/* The function itself, or the one that a CUkernel stands for here, which this may load. */
cu_function function_in_context(cu_function function);

/* compiler.c: a cubin to be freed, or NULL if the image is to be loaded as it is. */
void *compile_ptx(const char *ptx);

/* The compiler leaves such PTX as it is, to be interpreted. */
bool is_counting_copy(const char *ptx);

/* warps.c: runs a kernel of PTX that takes (float *data, int value). A call only prints. */
void run_ptx(struct work *work);

/* native.c: cuprobe's own PTX kernels, written in C. */
struct native {
    const char *name;
    size_t parameter_count;
    struct parameter parameters[6];
    void (*run)(struct work *work);
};

const struct native *native_named(const char *name);

/* memory.c */
bool memory_is_mapped(uint64_t address, size_t bytes);
void memory_check_attachment(const void *parameters, cu_stream stream);
struct work fill_work(cu_address to, uint8_t value, size_t bytes);
unsigned memory_slowness(void);
size_t memory_total(void);
void memory_release_context(cu_context context);
