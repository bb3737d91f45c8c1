/* A row by NVTX range or PyTorch operator, and its figures. */
#pragma once

#include "analysis/profile.h"

enum range_grouping {
    GROUP_RANGES,    /* a launch counts in every range around it; operators are left out */
    GROUP_OPERATORS, /* a launch counts in its innermost operator alone */
};

/* A row's launches of one kernel on one GPU with equal counts, which may be NULL. */
struct range_part {
    const struct report_kernel *kernel;
    const struct report_device *device;
    struct batch batch;
    int64_t unpaused; /* of those launches, the ones in ranges without a pause */
};

/* The ranges of one name and domain, in all threads and processes. */
struct range_row {
    const char *name, *domain;      /* `domain` may be NULL */
    const struct range_row *parent; /* the row that all of them lie in, or NULL */
    int depth;                      /* how many parents it has */
    int64_t count, paused;          /* the ranges, and those during which cuprobe paused to count */
    /* None of these three includes cuprobe's own pauses. */
    int64_t wall_ns;    /* on the host, from opening to closing */
    int64_t span_ns;    /* on the GPU, from the first kernel's start to the last one's end */
    int64_t elapsed_ns; /* the longer of the two each time, for each GPU used */
    int64_t unpaused_elapsed_ns;
    double joules; /* that its GPUs used in the elapsed time; NaN if unknown or too short to say */
    int64_t launches, counted, varying;
    int64_t unpaused_launches;
    int64_t adopted;   /* launches that other threads made */
    int64_t kernel_ns; /* UNKNOWN if there are launches but no times */
    const struct range_part *parts;
    size_t part_count;
};
typedef VEC(struct range_row) range_rows;

/* Too large to keep for each of a million rows, so worked out when asked for. */
struct range_figures {
    struct work work;
    struct verdict verdict; /* while its kernels ran, as for a kernel */
    /*
     * Shares of the roofs over the elapsed time, or NaN. Of unpaused ranges, if those launched.
     * They are lower bounds where the operations or the unique bytes are.
     */
    double peak_share, peak_dram_share;
    double counted_share; /* of kernel_ns: the launches whose counts are whole */
};

/* A row's parts must follow one another in memory. */
void range_row_add_part(struct range_row *row, const struct range_part *part);

struct range_figures range_figures_of(const struct range_row *row);

/* Refills `kernels` with the row's launches by kernel and GPU, longest first. False: no memory. */
bool range_row_kernels(const struct range_row *row, const struct profile *profile,
                       range_rows *kernels);
