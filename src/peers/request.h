/* Turns the names of metrics that a user asked for into those that are shown. */
#pragma once

#include "peers/layouts/metric_list.h"

/* Starts zeroed. */
struct metric_request {
    metric_list catalogue, chosen;
    bool is_quiet; /* about what it adds, mends or leaves out */
};

void request_free(struct metric_request *request);

/* Each is an item_visitor, with the request as its context. */
bool request_ncu_metric(void *request, const char *name, struct error *error);
bool request_ncu_section(void *request, const char *identifier, struct error *error);
bool request_ncu_set(void *request, const char *set, struct error *error);
bool request_nvprof_metric(void *request, const char *name, struct error *error); /* or event */

/* Where additions or multiplications were asked for without multiply-adds, adds what FLOP/s needs.
 */
bool request_complete_flops(struct metric_request *request, struct error *error);
