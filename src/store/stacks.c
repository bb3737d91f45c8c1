#include "store/stacks.h"

#include "store/cursor.h"
#include "store/words.h"

const char *const frame_kind_names[FRAME_KIND_COUNT] = {"python", "native", "module", "operator",
                                                        "backward"};
const char *const frame_owner_names[OWNER_COUNT] = {"framework", "library", "user"};

static const char *read_text(const struct report *report, struct cursor *row) {
    const char **text = CURSOR_REFERENCE(row, TABLE_TEXTS, report->texts);
    return text ? *text : NULL;
}

/* A word of a later release reads as `otherwise`. */
static int read_word(struct cursor *row, const char *const *words, size_t count, int otherwise) {
    uint64_t bit = words_parse(cursor_text(row), words, count);
    return bit ? __builtin_ctzll(bit) : otherwise;
}

static void load_frame(struct report *report, struct cursor *row) {
    struct report_frame frame;
    cursor_id(row, TABLE_FRAMES);
    frame.kind = read_word(row, frame_kind_names, FRAME_KIND_COUNT, FRAME_NATIVE);
    frame.owner = read_word(row, frame_owner_names, OWNER_COUNT, OWNER_FRAMEWORK);
    frame.function = read_text(report, row);
    frame.path = read_text(report, row);
    frame.file = CURSOR_REFERENCE(row, TABLE_FILES, report->files);
    frame.line = cursor_amount(row);
    frame.detail = read_text(report, row);
    frame.binary = read_text(report, row);
    frame.offset = cursor_number(row);
    cursor_require_memory(row, VEC_PUSH(&report->frames, frame));
}

static void take_in(struct report_stack *stack, const struct report_frame *frame) {
    stack->frame = frame;
    stack->depth++;
    bool is_code = frame->kind == FRAME_PYTHON || frame->kind == FRAME_NATIVE;
    if (is_code && frame->owner != OWNER_FRAMEWORK) {
        stack->inner_site = frame;
        if (!stack->site || frame->owner >= stack->site->owner)
            stack->site = frame;
    }
    if (frame->kind == FRAME_MODULE)
        stack->module = frame;
    if (frame->kind == FRAME_BACKWARD)
        stack->backward = frame;
    if (frame->kind == FRAME_BACKWARD || (frame->kind == FRAME_OPERATOR && !stack->outer_operator))
        stack->outer_operator = frame;
    if (frame->kind == FRAME_BACKWARD || frame->kind == FRAME_OPERATOR)
        stack->inner_operator = frame;
}

/* A stack comes after its caller, so there can be no circle. */
static void load_stack(struct report *report, struct cursor *row) {
    const struct report_stack *caller = CURSOR_REFERENCE(row, TABLE_STACKS, report->stacks);
    const struct report_frame *frame = CURSOR_REFERENCE(row, TABLE_FRAMES, report->frames);
    cursor_require(row, frame);
    cursor_id(row, TABLE_STACKS);
    cursor_require_memory(row, report->stacks.count < report->stacks.capacity);
    if (row->failed || !frame)
        return;
    struct report_stack stack = caller ? *caller : (struct report_stack){0};
    stack.caller = caller;
    take_in(&stack, frame);
    report->stacks.items[report->stacks.count++] = stack;
}

/* Stacks point at each other, so their array must not move. */
static void make_room(struct report *report, struct cursor *row) {
    cursor_require_memory(row, VEC_RESERVE(&report->stacks, cursor_number(row) + 1));
}

bool stacks_load(struct report *report, struct error *error) {
    static const struct table_loader loaders[] = {
        {load_frame, "SELECT id, kind, owner, function_id, path_id, file_id, line, detail_id,"
                     " binary_id, offset FROM frames ORDER BY id"},
        {make_room, "SELECT count(*) FROM stacks"},
        {load_stack, "SELECT caller_id, frame_id, id FROM stacks ORDER BY id"},
    };
    return load_each(report, loaders, COUNT_OF(loaders), error);
}
