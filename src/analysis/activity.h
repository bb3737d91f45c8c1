/* When each GPU worked, and when it waited. */
#pragma once

#include "analysis/idle.h"
#include "store/reader.h"

/* Launches between which the GPU kept running dry. */
struct stretch {
    int64_t start_ns, time_ns, idle_ns, launches;
};

/* Copies between host and GPU that are large enough for pinning to matter. */
struct large_copies {
    int64_t count, bytes, time_ns;
};

/* All zero for a GPU on which nothing was timed. */
struct gpu_activity {
    /* From the start of the first kernel or copy to the end of the last. */
    int64_t start_ns, span_ns;
    /* These add up to span_ns. Paused: cuprobe held the program while the GPU ran nothing of it. */
    int64_t busy_ns, idle_ns, paused_ns;
    VEC(struct stretch) launch_bound; /* in order of time */
    struct large_copies pageable, pinned;
};

/* Then its idle time says little about the program. */
static inline bool activity_is_mostly_paused(const struct gpu_activity *gpu) {
    return gpu->paused_ns > gpu->span_ns - gpu->paused_ns;
}

struct activity {
    struct gpu_activity *gpus; /* one for each of the report's devices */
    size_t gpu_count;
    int64_t *overlapped_ns; /* for each of the report's kernels: time beside another kernel */
    const struct report *report;
    struct timeline *timelines; /* one for each GPU, emptied by activity_finish */
};

/* These are false when memory runs out. Free the activity in any case. */
bool activity_start(struct activity *activity, const struct report *report);
bool activity_add_launch(struct activity *activity, const struct report_launch *launch);
bool activity_add_transfer(struct activity *activity, const struct report_event *transfer);

/* Works out the figures and fills `idle`, once every launch, transfer and call is added. */
bool activity_finish(struct activity *activity, struct idle *idle, struct error *error);
void activity_free(struct activity *activity);
