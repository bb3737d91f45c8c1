#include "output/holder_words.h"

#include <inttypes.h>
#include <stdio.h>

static struct site_text text_of(const struct report_frame *site, bool is_short) {
    struct site_text result = {""};
    if (site && site->path && site->line != UNKNOWN)
        snprintf(result.text, sizeof result.text, "%s:%" PRId64,
                 is_short ? basename(site->path) : site->path, site->line);
    else if (site)
        snprintf(result.text, sizeof result.text, "%s", site->function ? site->function : "?");
    return result;
}

struct site_text site_full_text(const struct report_frame *site) {
    return text_of(site, false);
}

struct site_text site_short_text(const struct report_frame *site) {
    return text_of(site, true);
}
