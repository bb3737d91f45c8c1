/* The time in which GPUs ran nothing, by cause and line. blame.h fills it. */
#pragma once

#include "analysis/errands.h"
#include "analysis/host_time.h"

enum idle_cause {
    IDLE_HOST_WORK,
    IDLE_SYNCHRONISATION,
    IDLE_BLOCKING_COPY,
    IDLE_ALLOCATION,
    IDLE_COMPILATION,
    IDLE_LAUNCH_RATE,
    IDLE_OTHER_RANK,
    IDLE_QUEUED,
    IDLE_CUPROBE,
    IDLE_UNKNOWN,
    IDLE_CAUSE_COUNT
};

/* "host_work" and so on. */
extern const char *const idle_cause_names[IDLE_CAUSE_COUNT];

struct idle_row {
    const struct report_device *device;
    enum idle_cause cause;
    enum errand_kind errand;
    const struct report_frame *site; /* may be NULL */
    bool is_before;                  /* the host was somewhere on its way to the site */
    int64_t idle_ns, count;          /* of gaps */
    int64_t repeated_ns;             /* before work that had been asked for earlier too */
    int64_t exposed_ns; /* host work that would have overlapped the GPU's, but for this wait */
    const struct report_stack *stack; /* the one with the most idle time; may be NULL */
    int64_t stack_ns, last_gap;
    size_t arrival;
};

/* A stretch of one row's idle time. */
struct idle_gap {
    int64_t start_ns, time_ns;
    size_t row;
};

/* Zeroed, it is empty. */
struct idle {
    VEC(struct idle_row) rows; /* after idle_finish, the longest first */
    VEC(struct idle_gap) gaps; /* after it, the longest IDLE_MOST_GAPS, in order of time */
    struct host_time host;
    struct map row_positions, stack_times;
    int64_t shortest_gap_ns; /* that is worth keeping */
};

enum {
    IDLE_MOST_GAPS = 20000
};

/* The position of the row with this one's first five fields. -1 when memory runs out. */
ptrdiff_t idle_row_for(struct idle *idle, struct idle_row like);

/* One piece of the GPU's `gap`th gap. */
struct idle_piece {
    int64_t start_ns, end_ns, gap;
    const struct report_stack *stack;
    bool is_repeated;
};

/* Both are false when memory runs out. */
bool idle_add_piece(struct idle *idle, size_t row, const struct idle_piece *piece);
bool idle_finish(struct idle *idle);

/* `device` NULL: on all. */
int64_t idle_of_cause(const struct idle *idle, const struct report_device *device,
                      enum idle_cause cause);

void idle_free(struct idle *idle);
