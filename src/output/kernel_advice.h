/* The words of the rules about kernels. */
#pragma once

#include "analysis/advice.h"
#include "output/limiter_words.h"

struct kernel_wording {
    const char *id, *title, *remedy;
    struct sentences evidence;
};

struct kernel_wording kernel_advice_wording(const struct advice *advice);

/* "clinic.cu:30", or "offset 0x1a0 (LDS)". It holds a file's name, which is the program's text. */
struct sentences place_in_words(const struct report_line *place);
