/* The rows of CSV and JSON. The names of their fields are promises; docs/reports.md lists them. */
#pragma once

#include "output/formats.h"
#include "output/records/record.h"

/* A row whose fields have the right names and no meaning. */
void record_blank(struct record *record, const struct report *report, enum grouping by);

/* Of any grouping but BY_LAUNCH, which launches_write_rows writes. */
bool records_write(const struct profile *profile, enum grouping by, record_writer *write, FILE *out,
                   struct error *error);
