#pragma once

#include "analysis/profile.h"

#include <stdio.h>

/* The list `power`, with an item for each GPU that has readings. */
void json_write_power(FILE *out, const struct profile *profile);
