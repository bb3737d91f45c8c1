#include "output/terminal/summary.h"

#include "output/formats.h"

bool output_summary(const char *report_path, FILE *out, struct error *error) {
    struct profile *profile = profile_open(report_path, error);
    bool done = profile && report_find_sources(profile->report, error) &&
                output_text(profile, (struct view){BY_KERNEL, false}, out, error);
    profile_close(profile);
    return done;
}
