/* Folded stacks, as flamegraph.pl, inferno and speedscope read them, with nanoseconds of GPU time.
 */
#include "output/formats.h"
#include "output/site_words.h"
#include "text/printable.h"

#include <inttypes.h>

static void write_name(FILE *out, const char *name) {
    printable_write(out, name, ";", (const char *const[]){":"});
}

bool output_folded(const struct profile *profile, struct view view, FILE *out,
                   struct error *error) {
    (void)view;
    VEC(const struct report_frame *) frames = {0};
    bool done = true;
    VEC_EACH (use, &profile->sites.uses) {
        if (use->time_ns <= 0)
            continue;
        for (const struct report_stack *stack = use->stack; stack; stack = stack->caller)
            done = done && VEC_PUSH(&frames, stack->frame);
        while (frames.count) {
            write_name(out, frame_label(frames.items[--frames.count]).text);
            fputc(';', out);
        }
        write_name(out, use_label(profile, use));
        fprintf(out, " %" PRId64 "\n", use->time_ns);
    }
    VEC_FREE(&frames);
    return done || FAIL_NO_MEMORY(error);
}
