/* The words of the advice about lines of the program. */
#pragma once

#include "analysis/advice.h"

struct line_wording {
    const char *id, *title, *remedy;
    char evidence[480];
};

struct line_wording line_advice_wording(const struct advice *advice);
