#pragma once

#include "analysis/profile.h"

#include <stdio.h>

/*
 * Writes the JSON member "flame": GPU time as a tree of call stacks. With `before`, which may be
 * NULL, the stacks of both profiles are joined by their frames' functions.
 */
bool html_write_flame(FILE *json, const struct profile *profile, const struct profile *before,
                      struct error *error);
