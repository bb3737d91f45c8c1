#pragma once

#include "analysis/diff.h"
#include "output/limiter_words.h"

/* Why a kernel got faster or slower, as far as both reports tell. Empty if they do not. */
struct sentences diff_cause(const struct diff_row *row);
