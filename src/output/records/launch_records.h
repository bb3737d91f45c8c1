/* Launches as CSV and JSON rows. There may be millions, so fields that recur are formatted once. */
#pragma once

#include "analysis/profile.h"
#include "output/records/record.h"

/* Stops once `out` has failed. */
bool launches_write_rows(const struct profile *profile, const struct row_form *form, FILE *out,
                         struct error *error);
void launches_blank_record(struct record *record, const struct report *report);
