/* GPU memory, as records. */
#pragma once

#include "analysis/profile.h"
#include "output/records/record.h"

/* The rows by allocation: what each line held at the peak. */
void footprints_blank_record(struct record *record);
void footprints_write_records(const struct profile *profile, record_writer *write, FILE *out);

/* The list `memory` of the JSON object. */
void json_write_memory(FILE *out, const struct profile *profile);
