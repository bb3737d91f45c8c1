/* The reports of `nsys stats` and the rules of `nsys analyze`, as queries on nsys_sources.sql. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum nsys_use {
    NSYS_ON_REQUEST,
    NSYS_USUAL, /* of `stats` without --report, and of `profile --stats` */
    NSYS_RULE,
};

struct nsys_report {
    const char *name, *old_name, *title;
    enum nsys_use use;
    const char *lack;    /* what an empty one is said to lack; for a rule, what was not found */
    const char *columns; /* with | between. The query gives nanoseconds and bytes */
    const char *query;   /* follows nsys_shared_clauses; NULL for what cuprobe never records */
};

/* The start of a WITH. The report's arguments are parameters: `nvtx-name` sets :nvtx_name. */
extern const char nsys_shared_clauses[];

/* From 0; NULL past the last. */
const struct nsys_report *nsys_report_at(size_t position);
/* By the part of `name` before any colon. */
const struct nsys_report *nsys_report_find(const char *name);
