#include "support/planned.h"

#include "probes/passes.h"

bool planned_make(const struct cubin *cubin, size_t symbol, enum metric_pass pass,
                  struct planned *planned, struct error *error) {
    *planned = (struct planned){0};
    return cubin_kernel_read(cubin, symbol, &planned->kernel, error) &&
           survey_make(cubin, &planned->kernel, &planned->survey, error) &&
           probe_plan_make(&rewriting_passes[pass], &planned->survey.study, &planned->plan, error);
}

void planned_clear(struct planned *planned) {
    probe_plan_clear(&planned->plan);
    survey_clear(&planned->survey);
    cubin_kernel_clear(&planned->kernel);
}
