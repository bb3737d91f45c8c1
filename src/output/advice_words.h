/* Advice in words, for every format. The evidence may hold names from the program. */
#pragma once

#include "analysis/advice.h"

struct advice_words {
    const char *id; /* such as "uncoalesced" */
    const char *title, *remedy;
    char evidence[480];
};

struct advice_words advice_words(const struct advice *advice);
