/* A report as the SQLite export of Nsight Systems; nsys_schema.sql has the tables. */
#pragma once

#include "analysis/profile.h"
#include "text/units.h"

#include <stdio.h>

/* The export in a file without a name, for the caller to close. `shift_ns` is added to times. */
FILE *nsys_sqlite_make(const struct profile *profile, int64_t shift_ns, struct error *error);
/* By which SQLite can open it. */
struct units nsys_sqlite_path(FILE *export);
/* Copies that file, once. Leaves write errors in `out`. */
bool nsys_sqlite_copy(const void *export, FILE *out, struct error *error);
