/* The tables of nvprof. Each function writes one, without the lines that lead up to it. */
#pragma once

#include "peers/layouts/events.h"
#include "peers/layouts/metric_list.h"

#include <stdio.h>

struct nvprof_layout {
    const struct profile *profile;
    const launch_list *launches;
    bool is_csv, keeps_mangled;
    int time_unit; /* 0 for ns to 3 for s; -1: one for each value */
    FILE *out;
};

bool nvprof_print_summary(const struct nvprof_layout *layout, bool of_gpu, bool of_calls,
                          struct error *error);
bool nvprof_print_gpu_trace(const struct nvprof_layout *layout, struct error *error);
bool nvprof_print_call_trace(const struct nvprof_layout *layout, struct error *error);

/* For each kernel, or for each launch. */
bool nvprof_print_metrics(const struct nvprof_layout *layout, const metric_list *metrics,
                          bool are_events, bool by_launch, struct error *error);
