/* The line that holds memory, as text. */
#pragma once

#include "store/report.h"

#include <limits.h>

struct site_text {
    char text[PATH_MAX + 32];
};

/* FILE:LINE, with the whole path or only the file's name. Without a line, the function. */
struct site_text site_full_text(const struct report_frame *site);
struct site_text site_short_text(const struct report_frame *site);
