/* What a Python thread is about, going by the libraries in its stack. */
#pragma once

#include "store/report.h"

enum errand_kind {
    ERRAND_OWN,
    ERRAND_DATA_LOADER,
    ERRAND_COMPILER,
    ERRAND_IMPORT,
    ERRAND_AUTOGRAD,
    ERRAND_OPTIMIZER,
    ERRAND_OTHER_RANK,
    ERRAND_KIND_COUNT
};

struct errand {
    enum errand_kind kind;
    const struct report_frame *site; /* that asked for it; may be NULL */
};

/* `stack` may be NULL. */
struct errand errand_of(const struct report_stack *stack);
