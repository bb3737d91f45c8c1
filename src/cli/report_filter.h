/* `report -k` and `--range`, which choose launches as they do for a run. */
#pragma once

#include "analysis/profile.h"

/* `rules_text` is as rules_add makes it. It fails if no launch is chosen. */
bool report_filter_apply(struct profile *profile, const char *rules_text, struct error *error);
