#include "count/frames.h"

#include <string.h>
#include <sys/param.h>

enum {
    LEAST_FRAME_BYTES = 8 /* of a function that calls another: its return address */
};

struct frame {
    const char *function;
    uint32_t bytes;
    bool is_kernel;
};

/* A kernel's own instance of a function is named $KERNEL$FUNCTION. */
static bool next_frame(const struct cubin *cubin, struct attribute *it, struct frame *frame) {
    size_t info = cubin_find_section(cubin, ".nv.info");
    while (cubin_next_attribute(cubin, info, it)) {
        if (it->id != ATTRIBUTE_FRAME_BYTES)
            continue;
        size_t symbol = cubin_attribute_word(cubin, it, 0);
        const char *name = cubin_symbol_name(cubin, symbol),
                   *own = name[0] == '$' ? strchr(name + 1, '$') : NULL;
        *frame = (struct frame){own ? own + 1 : name, cubin_attribute_word(cubin, it, 1),
                                cubin_symbol_is_kernel(cubin, symbol)};
        return true;
    }
    return false;
}

static uint32_t least_frame_of(const struct cubin *cubin, const char *function) {
    uint32_t least = UINT32_MAX;
    struct frame frame;
    for (struct attribute it = {0}; next_frame(cubin, &it, &frame);)
        if (!strcmp(frame.function, function))
            least = MIN(least, frame.bytes);
    return least == UINT32_MAX ? LEAST_FRAME_BYTES : MAX(least, LEAST_FRAME_BYTES);
}

struct stack_growth frames_compare(const struct cubin *original, const struct cubin *copy) {
    struct stack_growth growth = {1};
    struct frame frame;
    for (struct attribute it = {0}; next_frame(copy, &it, &frame);) {
        uint32_t before = least_frame_of(original, frame.function);
        if (!frame.is_kernel)
            growth.factor = MAX(growth.factor, (frame.bytes + before - 1) / before);
        growth.extra += frame.bytes;
    }
    return growth;
}
