/* Metrics under the names that a peer gives them. */
#pragma once

#include "peers/layouts/counter.h"

/* Beside the quantities, where a metric's value may come from. */
enum {
    FROM_COUNTER = QUANTITY_COUNT,
    FROM_ATTRIBUTE,
    FROM_DEVICE_NAME,
    FROM_NOWHERE,  /* cuprobe does not record it */
    FROM_HARDWARE, /* and from nothing else */
};

/* The prefix of the names that are cuprobe's own. */
#define OWN_METRIC "cuprobe__"

struct peer_metric {
    char name[128];
    int source; /* a quantity, or one of the above */
    const char *unit, *label;
    double factor;             /* 0 stands for 1 */
    bool is_rate;              /* of a quantity: each second */
    int attribute;             /* CUDA's number */
    struct counter_view view;  /* of a counter */
    const char *hardware_name; /* where that is not `name` */
    size_t measured;           /* its place among the report's hardware metrics, from 1; or 0 */

    const struct ncu_section *section; /* NULL if the metric was asked for by name */
    enum metric_place {
        IN_HEADER,
        IN_BODY,
        ONLY_ON_RAW_PAGE
    } place;         /* in that section */
    bool is_implied; /* by the name of another roll-up, or by one without any */
};
typedef VEC(struct peer_metric) metric_list;

double metric_value(const struct peer_metric *metric, const struct reading *reading);
/* MODEL_NONE also for a value that is unknown, or from the hardware. */
enum model metric_model(const struct peer_metric *metric, const struct reading *reading);
needs metric_needs(const struct peer_metric *metric);

/* The name by which hardware counters should be asked for it, or NULL. */
const char *metric_hardware_name(const struct peer_metric *metric);

const struct peer_metric *metrics_find(const metric_list *metrics, const char *name);
needs metrics_needs(const metric_list *metrics);
/* One that reads what these need. Free it. */
struct gauge metrics_gauge(const metric_list *metrics, const struct report *report);
/* Lets each use what the report has from hardware counters. */
void metrics_find_readings(metric_list *metrics, const struct report *report);
/* The metric whose name is spelled most nearly so, within a few letters, or NULL. */
const struct peer_metric *metrics_nearest(const metric_list *metrics, const char *name);

/* Whether the list gives this quantity under a name of cuprobe's own. */
bool metrics_name_as_own(const metric_list *metrics, int quantity);
