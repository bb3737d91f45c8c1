/* Compares the kernels of two reports. docs/diff.md has the rules. */
#pragma once

#include "analysis/host_diff.h"

enum side {
    SIDE_BEFORE,
    SIDE_AFTER,
    SIDE_COUNT
};

enum pairing {
    PAIRED_NOT,     /* only one report has the kernel */
    PAIRED_BY_CODE, /* the code is the same, whatever its name */
    PAIRED_BY_NAME, /* the code changed, or was not seen */
};

enum change {
    CHANGE_UNKNOWN, /* a side has launches but no times */
    CHANGE_SAME,    /* within the threshold or the noise */
    CHANGE_FASTER,
    CHANGE_SLOWER,
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_COUNT
};

/* "unknown", "same", "faster", "slower", "added", "removed" */
extern const char *const change_words[CHANGE_COUNT];

/* A kernel's launches in one report, on all GPUs. Variants that pair by name are summed. */
struct diff_side {
    const struct kernel_row *row; /* the longest of those summed; NULL if absent, and for totals */
    int64_t launches;
    int64_t time_ns;  /* UNKNOWN if there are launches but no times */
    double steady_ns; /* time_ns without stray launches, or NaN */
    struct work work;
};

struct diff_row {
    const char *name; /* the short name, in the later report if it is there */
    struct diff_side sides[SIDE_COUNT];
    enum pairing pairing;
    enum change change;
    double time_change; /* of steady_ns: 0.1 is a tenth slower. NaN unless both sides have times */
    double noise;       /* how much of such a change could be chance */
    double part_change; /* not 0: it regressed only in one kind of launch, by this much */
    bool is_unlike;     /* counting disturbed some kind of its launches in one run only */
    bool regressed;     /* slower, and by enough of the whole run to fail a check */
};

struct diff {
    const struct profile *profiles[SIDE_COUNT];
    const char *paths[SIDE_COUNT];
    double threshold;          /* a fraction */
    VEC(struct diff_row) rows; /* the largest difference in time first */
    struct diff_row total;     /* of all kernels */
    bool regressed;            /* the total or some row did */
    struct host_diff host;
    VEC(char *) notes; /* sentences on what makes the two runs hard to compare */
};

/* Fills the rest of a diff that has its profiles, paths and threshold. Free it in any case. */
bool diff_make(struct diff *diff, struct error *error);
void diff_free(struct diff *diff);

/* That of the longest kernel, or NULL. */
const char *diff_gpu_name(const struct diff *diff, enum side side);
