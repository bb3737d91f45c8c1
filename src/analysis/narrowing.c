#include "analysis/narrowing.h"

struct narrowing {
    const struct report *report;
    bool *taken_kernels;
    bool *in_range; /* by the launch's position; NULL takes all */
    size_t position;
    struct map ids;
};

static bool choose_launch(void *context, const struct report_launch *launch, struct error *error) {
    struct narrowing *narrowing = context;
    size_t position = narrowing->position++;
    bool is_taken = narrowing->taken_kernels[launch->kernel - narrowing->report->kernels.items] &&
                    (!narrowing->in_range || narrowing->in_range[position]);
    return !is_taken || map_put(&narrowing->ids, launch->id, 1) || FAIL_NO_MEMORY(error);
}

bool profile_narrow(struct profile *profile, const struct launch_filter *filter,
                    struct error *error) {
    const struct report *report = profile->report;
    struct narrowing narrowing = {report, calloc(report->kernels.count + 1, sizeof(bool))};
    if (filter->takes_range)
        narrowing.in_range = calloc(profile->launches + 1, sizeof(bool));
    bool done = (narrowing.taken_kernels && (!filter->takes_range || narrowing.in_range)) ||
                FAIL_NO_MEMORY(error);
    for (size_t i = 0; done && i < report->kernels.count; i++)
        narrowing.taken_kernels[i] =
            !filter->takes_kernel ||
            filter->takes_kernel(filter->context, &report->kernels.items[i], &profile->names[i]);
    done = done &&
           (!filter->takes_range || ranges_mark(profile, filter->takes_range, filter->context,
                                                narrowing.in_range, error)) &&
           report_walk_launches(report, LAUNCHES_FOR_TOTALS, choose_launch, &narrowing, error);
    free(narrowing.taken_kernels);
    free(narrowing.in_range);
    report_keep_launches(profile->report, narrowing.ids);
    return done && profile_sum_again(profile, error);
}
