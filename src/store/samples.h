/* Reads samples: into the counts of launches and of lines, and into hardware readings. */
#pragma once

#include "store/report.h"

/* After the kernels and the files. */
bool samples_load(struct report *report, struct error *error);

/* Why a pass gave a counted launch nothing. NULL if it did give, or was not asked for. */
const char *samples_why_missing(const struct report *report, const struct counts *launch,
                                enum metric_pass pass);

/* NULL, or a value for each hardware metric. */
const double *samples_readings_of(const struct report *report, int64_t launch_id);

/*
 * Fills an empty list with how a launch of `kernel` that has `launch` divides among source lines.
 * It stays empty if the report does not say. The caller frees it, also after a failure.
 */
bool samples_read_lines(const struct report *report, const struct report_kernel *kernel,
                        const struct counts *launch, report_lines *lines, struct error *error);
/* The same among instructions, with or without line info. */
bool samples_read_sites(const struct report *report, const struct report_kernel *kernel,
                        const struct counts *launch, report_lines *sites, struct error *error);
