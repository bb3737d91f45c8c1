/* The events of the viewer's timeline: every launch, transfer, call, range, pause and gap. */
#pragma once

#include "analysis/profile.h"

#include <stdio.h>

/* The browser's numbers are exact to 2^53, and the packing takes differences of differences. */
#define LANE_NUMBER_LIMIT (INT64_C(1) << 50)

enum lane_type {
    LANE_STREAM,
    LANE_IDLE, /* a GPU's longest gaps */
    LANE_PAUSES,
    LANE_RANGES,
    LANE_CALLS,
    LANE_UNPLACED, /* whatever has no start: it is counted, and has its place in a histogram */
};

/* Its numbers are within the limit. Only the last two may be UNKNOWN, and neither is negative. */
struct lane_event {
    int64_t kind; /* its position in the timeline's "kinds" */
    int64_t start_ns, time_ns, correlation;
};

struct lane {
    struct lane_key {
        int64_t type, process, device, number; /* number: of the stream or the thread */
    } key;
    VEC(struct lane_event) events; /* by start; of two that start together, the longer first */
};
typedef VEC(struct lane) lane_list;

/* Writes the JSON member "timeline", which says what the lanes and kinds are. */
bool lanes_gather(lane_list *lanes, const struct profile *profile, FILE *json, struct error *error);
/* Writes the elements that hold the events themselves. */
bool lanes_pack(const lane_list *lanes, FILE *out, struct error *error);
/* Also after a failure. */
void lanes_free(lane_list *lanes);
