/* The rows of table.def, as an enum and as data. */
#pragma once

#include <stdbool.h>

/* The stored metrics come first, so that they can index the values of a `struct counts`. */
enum metric_id {
#define STORED(id, ...) METRIC_##id,
#define DERIVED(id, ...) METRIC_##id,
#include "metrics/table.def"
#undef STORED
#undef DERIVED
    METRIC_COUNT
};

enum {
#define STORED(id, ...) STORED_PLACE_OF_##id,
#define DERIVED(...)
#include "metrics/table.def"
#undef STORED
#undef DERIVED
    STORED_METRIC_COUNT
};

/* One run of a launch that gives some of its metrics. */
enum metric_pass {
    METRIC_PASS_WORK,
    METRIC_PASS_INSTRUCTIONS,
    METRIC_PASS_OCCUPANCY, /* these two come with the next two, whose shares are of their cycles */
    METRIC_PASS_BANKS,
    METRIC_PASS_CLOCK,
    METRIC_PASS_CACHE,
    METRIC_PASS_HARDWARE, /* its metrics are not in the table: the user names them */
    METRIC_PASS_COUNT
};

enum metric_origin {
    ORIGIN_EXACT,
    ORIGIN_MEASURED,
    ORIGIN_MODELLED,
    ORIGIN_HARDWARE,
    ORIGIN_COUNT
};

/* The smallest thing that has a value of its own. */
enum metric_level {
    OF_INSTRUCTION,
    OF_LAUNCH,
    METRIC_LEVEL_COUNT
};

extern const char *const metric_pass_names[METRIC_PASS_COUNT];
extern const char *const metric_origin_names[ORIGIN_COUNT];
extern const char *const metric_level_names[METRIC_LEVEL_COUNT];

enum metric_form {
    FORM_STORED,
    FORM_SUM,
    FORM_RATIO,
    FORM_RATE, /* each second */
};

/* A term that is taken away counts as 0 where it is unknown. */
struct metric_term {
    enum metric_id metric;
    int weight;
};

struct metric_definition {
    const char *name, *unit, *meaning;
    /* Of a stored metric. */
    enum metric_pass pass;
    enum metric_origin origin;
    enum metric_level level;
    bool identifies_work; /* launches that do the same work have the same value */
    /* Of a derived one. */
    enum metric_form form;
    const struct metric_term *terms; /* of a sum, up to one without weight */
    enum metric_id dividend, divisor;
};

extern const struct metric_definition metric_table[METRIC_COUNT];

static inline const char *metric_name(enum metric_id metric) {
    return metric_table[metric].name;
}

static inline bool metric_is_stored(enum metric_id metric) {
    return (int)metric < STORED_METRIC_COUNT;
}

/* Its values for several launches add up. */
static inline bool metric_is_total(enum metric_id metric) {
    return metric_table[metric].form == FORM_STORED || metric_table[metric].form == FORM_SUM;
}

/* Of any metric: a derived one has the level of its coarsest part. */
enum metric_level metric_level_of(enum metric_id id);
/* Likewise the origin of its least certain part. A rate rests on a measured time. */
enum metric_origin metric_origin_of(enum metric_id id);
