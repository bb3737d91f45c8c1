/* The GPU memory that each process held: over time, at its peak, and when it ran out. */
#pragma once

#include "store/allocation_walk.h"

/* In use are tensors and plain allocations. Reserved adds the room in PyTorch's segments. */
struct held_level {
    int64_t at_ns, in_use, reserved;
};

/* What one line held at one moment. A line's backward pass counts apart. */
struct holder {
    const struct report_frame *site; /* NULL if it is unknown */
    bool is_backward;
    const char *main_operator; /* that made most of the bytes, or NULL */
    int64_t bytes, count, largest;
};
typedef VEC(struct holder) holders; /* the most bytes first */

/* The last failure to allocate. */
struct shortage {
    int64_t count; /* of them all; the rest is set only if there is one */
    const struct report_frame *site;
    int64_t bytes;
    struct held_level level;
    int64_t free_bytes, others_bytes; /* may be UNKNOWN. Others: CUDA itself, and other processes */
    holders holders;
};

/* Of one process on one GPU, either of which may be NULL. */
struct footprint {
    const struct report_process *process;
    const struct report_device *device;
    bool has_tensors;
    struct held_level peak; /* the first moment with the most in use */
    int64_t most_reserved;
    holders holders;                 /* at the peak */
    VEC(struct held_level) timeline; /* steps; thinned, but with every stretch's highest */
    struct shortage shortage;
};
typedef VEC(struct footprint) footprints; /* those that ran out first, then the highest peak */

/* Free the result, which points into the report, whether or not this fails. */
bool footprints_make(footprints *list, const struct report *report, struct error *error);
void footprints_free(footprints *list);
