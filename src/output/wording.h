/* How the text tables and the picture put figures and verdicts. */
#pragma once

#include "analysis/profile.h"
#include "text/units.h"

const char *wording_roof(enum roof_kind roof); /* DRAM, fp32, bf16 TC */
const char *wording_roof_unit(enum roof_kind roof);
struct units wording_roof_value(const struct report_device *device, enum roof_kind roof);
const char *wording_device(const struct report_device *device);

/* With ">" before a lower bound. */
struct units wording_total(const struct work *work, enum metric_id figure, const char *unit);

/* Their number, with "~" if some have estimates, and "*" if only some were counted. */
struct units wording_launches(int64_t launches, int64_t counted, int64_t varying);

/* "DRAM", "none (DRAM)", "? (DRAM)" or "-" */
struct units wording_bound(const struct verdict *verdict);
/* With "^" after a share that L2 explains, and "!" after a suspect one. */
struct units wording_share(const struct verdict *verdict);

/* "41% DRAM": the share and its roof, beside a limiter. */
struct units wording_nearest_roof(const struct verdict *verdict);

/* Without separators, or "-". */
struct units wording_id(int64_t number);
/* A grid or block, such as "64,2". `xyz` may be NULL. */
struct units wording_extent(const int64_t *xyz);
