#include "peers/layouts/metric_list.h"

#include "base/files.h"
#include "base/typos.h"
#include "store/reader.h"

#include <math.h>
#include <string.h>

static double hardware_value(const struct peer_metric *metric, const struct reading *reading) {
    const double *readings = reading->launch->readings;
    return metric->measured && readings ? readings[metric->measured - 1] : NAN;
}

static double own_value(const struct peer_metric *metric, const struct reading *reading) {
    const struct report_device *device = reading->launch->device;
    if (metric->source < QUANTITY_COUNT)
        return reading->of[metric->source] *
               (metric->is_rate ? 1e9 / reading->of[QUANTITY_TIME] : 1);
    if (metric->source == FROM_COUNTER)
        return counter_value(metric->view, reading);
    if (metric->source == FROM_ATTRIBUTE && device &&
        device->attributes.is_known[metric->attribute])
        return (double)device->attributes.value[metric->attribute];
    return NAN;
}

double metric_value(const struct peer_metric *metric, const struct reading *reading) {
    double value = hardware_value(metric, reading);
    if (isnan(value))
        value = own_value(metric, reading);
    return isfinite(value) ? value * (metric->factor ? metric->factor : 1) : NAN;
}

enum model metric_model(const struct peer_metric *metric, const struct reading *reading) {
    enum model model = MODEL_NONE;
    if (metric->source == FROM_COUNTER)
        model = counter_model(metric->view, reading);
    else if (metric_needs(metric) & NEEDS(CACHE))
        model = MODEL_L2;
    bool is_shown =
        model && isnan(hardware_value(metric, reading)) && isfinite(own_value(metric, reading));
    return is_shown ? model : MODEL_NONE;
}

needs metric_needs(const struct peer_metric *metric) {
    if (metric->source == FROM_COUNTER)
        return counter_needs(metric->view);
    return metric->source < QUANTITY_COUNT ? quantity_needs(metric->source) : 0;
}

/* NVIDIA's tools too count a `sass` metric by rewriting the kernel. */
const char *metric_hardware_name(const struct peer_metric *metric) {
    const char *name = metric->hardware_name ? metric->hardware_name : metric->name;
    if (!strstr(name, "__") || starts_with(name, "launch__") || starts_with(name, "derived__") ||
        starts_with(name, "sass__"))
        return NULL;
    if (metric->source != FROM_COUNTER)
        return metric->source == FROM_HARDWARE ? name : NULL;
    if (metric->view.counter->kind == COUNTER_PLAIN)
        return NULL;
    bool is_extreme = metric->view.roll_up == ROLL_UP_MAX || metric->view.roll_up == ROLL_UP_MIN;
    bool is_counted = strstr(name, "__sass_") || strstr(name, "__ops_path_");
    return !is_counted || (is_extreme && !metric->is_implied) ? name : NULL;
}

const struct peer_metric *metrics_find(const metric_list *metrics, const char *name) {
    VEC_EACH (metric, metrics)
        if (!strcmp(metric->name, name))
            return metric;
    return NULL;
}

needs metrics_needs(const metric_list *metrics) {
    needs all = 0;
    VEC_EACH (metric, metrics)
        all |= metric_needs(metric);
    return all;
}

struct gauge metrics_gauge(const metric_list *metrics, const struct report *report) {
    struct gauge gauge = {report};
    VEC_EACH (metric, metrics)
        gauge.reads_opcodes |=
            metric->source == FROM_COUNTER && counter_needs_opcodes(metric->view.counter);
    return gauge;
}

void metrics_find_readings(metric_list *metrics, const struct report *report) {
    VEC_EACH (metric, metrics) {
        const char *name = metric->hardware_name ? metric->hardware_name : metric->name;
        metric->measured = report_find_metric(report, name) + 1;
        if (metric->measured && !metric->section && metric->source == FROM_HARDWARE &&
            !metric->hardware_name)
            metric->unit = report->metrics.items[metric->measured - 1].unit;
    }
}

const struct peer_metric *metrics_nearest(const metric_list *metrics, const char *name) {
    const struct peer_metric *nearest = NULL;
    struct typo_search search = {name};
    VEC_EACH (metric, metrics)
        nearest = typo_is_nearer(&search, metric->name) ? metric : nearest;
    return nearest;
}

bool metrics_name_as_own(const metric_list *metrics, int quantity) {
    VEC_EACH (metric, metrics)
        if (metric->source == quantity && starts_with(metric->name, OWN_METRIC))
            return true;
    return false;
}
