#include "analysis/errands.h"

static const struct {
    const char *path_part;
    enum errand_kind kind;
    bool calls_back; /* the user's own code may run inside it */
} libraries[] = {
    {"torch/utils/data/dataloader.py", ERRAND_DATA_LOADER, true},
    {"torchdata/", ERRAND_DATA_LOADER, true},
    {"tensorflow/python/data/", ERRAND_DATA_LOADER, true},
    {"nvidia/dali/", ERRAND_DATA_LOADER, true},
    {"torch/_dynamo/convert_frame.py", ERRAND_COMPILER, true},
    {"torch/_inductor/compile_fx.py", ERRAND_COMPILER, true},
    {"torch/_inductor/async_compile.py", ERRAND_COMPILER},
    {"torch/utils/cpp_extension.py", ERRAND_COMPILER},
    {"triton/compiler/", ERRAND_COMPILER},
    {"triton/runtime/build.py", ERRAND_COMPILER},
    {"jax/_src/compiler.py", ERRAND_COMPILER},
    {"jax/_src/interpreters/mlir.py", ERRAND_COMPILER},
    {"jax/_src/interpreters/partial_eval.py", ERRAND_COMPILER, true},
    {"numba/core/compiler", ERRAND_COMPILER},
    {"cuda/compiler.py", ERRAND_COMPILER},
    {"<frozen importlib", ERRAND_IMPORT},
    {"torch/distributed/distributed_c10d.py", ERRAND_OTHER_RANK},
    {"torch/autograd/graph.py", ERRAND_AUTOGRAD},
    {"torch/optim/", ERRAND_OPTIMIZER},
    {"mpi4py/", ERRAND_OTHER_RANK},
};

enum {
    MOST_FRAMES = 2048 /* more than the agent records */
};

static bool is_overhead(enum errand_kind kind) {
    return kind == ERRAND_AUTOGRAD || kind == ERRAND_OPTIMIZER;
}

/* The outermost library decides, unless that is only overhead around another. */
struct errand errand_of(const struct report_stack *stack) {
    struct errand errand = {ERRAND_OWN, stack ? stack->site : NULL};
    bool is_inside_site = true;
    for (size_t depth = 0; stack && depth < MOST_FRAMES; stack = stack->caller, depth++) {
        const struct report_frame *frame = stack->frame;
        is_inside_site &= frame->owner != OWNER_USER;
        for (size_t i = 0; frame->path && frame->owner != OWNER_USER && i < COUNT_OF(libraries);
             i++)
            if ((is_inside_site || libraries[i].calls_back) &&
                (errand.kind == ERRAND_OWN || !is_overhead(libraries[i].kind)) &&
                strstr(frame->path, libraries[i].path_part))
                errand = (struct errand){libraries[i].kind, stack->site};
    }
    return errand;
}
