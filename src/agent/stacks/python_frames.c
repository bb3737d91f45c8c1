#include "agent/stacks/python_frames.h"

#include "agent/process/session.h"
#include "agent/stacks/model_names.h"
#include "agent/stacks/python_objects.h"
#include "agent/stacks/stack_table.h"
#include "base/files.h"

#include <stdatomic.h>

enum {
    FIRST_FOREIGN_OWNER = 3, /* such a frame marks an entry from C, and has no code */
    TAG_BITS = 3,
    LONGEST_PATH = 1024,
    LONGEST_NAME = 256,
};

#define INLINE inline __attribute__((always_inline))

/* Of the function through which every PyTorch module is called, once that has been seen. */
static _Atomic uint64_t module_call;

static INLINE uint64_t identity_of(struct peek *peek, const struct python_layout *layout,
                                   uintptr_t code) {
    return stack_key(code + (python_read(peek, code + layout->first_line, 4) << 40),
                     python_word(peek, code + layout->file) * 3 +
                         python_word(peek, code + layout->name) * 5 +
                         python_word(peek, code + layout->line_table) * 7);
}

/*
 * New code often takes the place of old, and so do its parts: a notebook's cells differ only in
 * the end of their file's name. For another thread's frames this would triple the system calls.
 */
static INLINE uint64_t contents_of(const struct python_layout *layout, uintptr_t code) {
    uintptr_t file = python_word(NULL, code + layout->file);
    uintptr_t file_end = file + layout->ascii + python_word(NULL, file + layout->length);
    uintptr_t name = python_word(NULL, code + layout->name);
    return stack_key(python_word(NULL, file_end - 8) + python_word(NULL, name + layout->length + 8),
                     python_word(NULL, file_end - 16) * 3);
}

static INLINE uintptr_t self_of(struct peek *peek, const struct python_layout *layout,
                                uintptr_t frame) {
    return python_word(peek, frame + layout->locals) & ~(uintptr_t)TAG_BITS;
}

static INLINE uintptr_t top_frame(struct peek *peek, const struct python_layout *layout,
                                  uintptr_t state) {
    uintptr_t top = python_word(peek, state + layout->top_link);
    bool is_indirect = layout->minor == 11 || layout->minor == 12;
    return top && is_indirect ? python_word(peek, top + layout->inner_link) : top;
}

static INLINE void walk(struct python_frames *frames, uintptr_t state, struct peek *peek) {
    const struct python_layout copy = interpreter.layout, *layout = &copy;
    uint64_t position_mask = layout->bytecode ? UINT64_MAX : UINT32_MAX, call = module_call;
    size_t count = 0, steps = 0;
    for (uintptr_t frame = top_frame(peek, layout, state);
         frame && count < PYTHON_MOST_FRAMES && steps++ < 4 * PYTHON_MOST_FRAMES;
         frame = python_word(peek, frame + layout->caller)) {
        if (layout->owner && python_read(peek, frame + layout->owner, 1) >= FIRST_FOREIGN_OWNER)
            continue;
        uintptr_t code = python_word(peek, frame + layout->code) & ~(uintptr_t)TAG_BITS;
        if (!code || python_word(peek, code + layout->type) != interpreter.code_type) {
            count = 0;
            break;
        }
        uint64_t identity = identity_of(peek, layout, code);
        uint64_t rest = python_word(peek, frame + layout->position) & position_mask;
        if (!peek)
            rest += contents_of(layout, code);
        if (identity == call) {
            uintptr_t self = self_of(peek, layout, frame);
            rest += stack_key(self, self ? python_word(peek, self + layout->type) * 3 : 0) +
                    ((uint64_t)model_names_generation() << 32);
        }
        frames->items[count++] = (struct python_frame){frame, code, identity + rest * 0x9e3779b1};
    }
    frames->count = peek && peek->failed ? 0 : count;
}

void python_frames_walk(struct python_frames *frames, uintptr_t state, struct peek *peek) {
    if (peek)
        walk(frames, state, peek);
    else
        walk(frames, state, NULL);
}

static int64_t position_of(struct peek *peek, const struct python_frame *frame) {
    const struct python_layout *layout = &interpreter.layout;
    uintptr_t place = frame->address + layout->position, start = frame->code + layout->bytecode;
    if (!layout->bytecode)
        return (int64_t)(int32_t)python_read(peek, place, 4) * (layout->minor == 9 ? 1 : 2);
    size_t copy =
        layout->copy_index ? python_read(peek, frame->address + layout->copy_index, 4) : 0;
    /* Just before the bytecode is the list of its copies, which begins with their number. */
    if (copy)
        start = python_word(peek, python_word(peek, start - 8) + 8 * (copy + 1));
    return (int64_t)(python_word(peek, place) - start);
}

struct frame_names {
    char file[LONGEST_PATH], function[LONGEST_NAME];
};

static void read_names(struct peek *peek, uintptr_t code, struct frame_names *names) {
    const struct python_layout *layout = &interpreter.layout;
    python_text(peek, python_word(peek, code + layout->file), names->file, sizeof names->file);
    python_text(peek, python_word(peek, code + layout->name), names->function,
                sizeof names->function);
}

static bool names_are(const struct frame_names *names, const char *file_ending,
                      const char *function) {
    const char *dot = strrchr(names->function, '.');
    return !strcmp(dot ? dot + 1 : names->function, function) &&
           ends_with(names->file, file_ending);
}

static uint32_t add_module(struct peek *peek, const struct python_frame *frame, uint32_t caller) {
    char class_name[LONGEST_NAME], path[LONGEST_NAME];
    uintptr_t self = self_of(peek, &interpreter.layout, frame->address);
    if (!self)
        return caller;
    python_class_name(peek, self, class_name, sizeof class_name);
    model_names_find(self, path, sizeof path);
    return stack_table_push(caller,
                            (struct spool_stack){.kind = FRAME_MODULE,
                                                 .function = session_text(class_name),
                                                 .detail = session_text(path[0] ? path : NULL)});
}

static uint32_t add_frame(struct peek *peek, const struct python_frame *frame, uint32_t caller) {
    struct frame_names names;
    read_names(peek, frame->code, &names);
    uint32_t line = python_line(peek, frame->code, position_of(peek, frame));
    if (peek && peek->failed)
        return 0;
    /* From 3.13, a constructor may run under a frame that tracebacks leave out. */
    if (!strcmp(names.file, "__init__") && !strcmp(names.function, "__init__"))
        return stack_table_alias(caller, frame->key, caller);
    uint32_t stack =
        stack_table_push(caller, (struct spool_stack){.kind = FRAME_PYTHON,
                                                      .function = session_text(names.function),
                                                      .file = session_text(names.file),
                                                      .line = line});
    /* A key made before this is known lacks the module, but is never made again. */
    if (stack && names_are(&names, "torch/nn/modules/module.py", "_wrapped_call_impl")) {
        module_call = identity_of(peek, &interpreter.layout, frame->code);
        stack = add_module(peek, frame, stack);
    }
    if (!stack || (peek && peek->failed))
        return 0;
    return stack_table_alias(caller, frame->key, stack);
}

uint32_t python_frames_stack(const struct python_frames *frames, uint32_t base, struct peek *peek) {
    uint32_t stack = base;
    for (size_t i = frames->count; i-- > 0;) {
        uint32_t caller = stack;
        if (!stack_table_find(caller, frames->items[i].key, &stack))
            stack = add_frame(peek, &frames->items[i], caller);
        if (!stack)
            break;
    }
    return stack;
}

bool python_frames_are_in(const struct python_frames *frames, size_t innermost,
                          const char *file_ending, const char *function, struct peek *peek) {
    struct frame_names names;
    for (size_t i = 0; i < innermost && i < frames->count; i++) {
        read_names(peek, frames->items[i].code, &names);
        if (names_are(&names, file_ending, function))
            return true;
    }
    return false;
}
