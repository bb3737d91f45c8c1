#include "ingest/stack_rows.h"

#include "base/demangled.h"
#include "base/files.h"
#include "ingest/ownership.h"

#include <stdio.h>
#include <string.h>

static void push(struct recording *recording, struct stack_row *stack, struct store_frame frame) {
    stack->caller = stack->row;
    stack->frame = frame;
    stack->symbol = NULL;
    stack->has_user |= frame.owner == OWNER_USER;
    stack->row = store_add_stack(recording->store, stack->caller, &frame);
}

/* Only the user's own files are looked for, so that their text can be shown. */
static store_id file_row(struct recording *recording, const char *path, enum frame_owner owner) {
    return owner == OWNER_USER && path[0] != '<'
               ? source_files_row(&recording->files, recording->store, path, 0)
               : 0;
}

void stack_rows_add_python(struct recording *recording, struct stack_row *stack, const char *path,
                           const char *function, uint32_t line) {
    enum frame_owner owner = ownership_of_python(path, stack->has_user);
    push(recording, stack,
         (struct store_frame){FRAME_PYTHON, owner, store_add_text(recording->store, function),
                              store_add_text(recording->store, path),
                              file_row(recording, path, owner), line});
}

/*
 * For k<<<...>>>, nvcc makes a host function k, whose line is the kernel's own, and which calls
 * __device_stub__Z1k. An optimised k may leave no frame, so the names are compared.
 */
static bool is_stub_of(const char *stub, const char *symbol) {
    static const char prefix[] = "__device_stub_";
    char *name = stub && symbol && strstr(stub, prefix) ? demangled_name(symbol, false) : NULL;
    if (!name)
        return false;
    name[demangled_untemplated_length(name)] = '\0';
    const char *last = name + strlen(name);
    while (last > name && !strchr(": ", last[-1]))
        last--;
    char plain[256], counted[256];
    snprintf(plain, sizeof plain, "__wrapper__device_stub_%s", last);
    snprintf(counted, sizeof counted, "%zu%s", strlen(last), last);
    bool is_stub = strstr(stub, plain) || strstr(strstr(stub, prefix), counted);
    free(name);
    return is_stub;
}

static void add_scope(struct recording *recording, struct stack_row *stack, const char *binary,
                      const struct code_scope *scope) {
    struct store_writer *store = recording->store;
    if (is_stub_of(scope->function, stack->symbol)) {
        stack->frame.owner = OWNER_FRAMEWORK;
        stack->row = store_add_stack(store, stack->caller, &stack->frame);
    }
    bool has_line = scope->file && scope->line;
    bool is_relative = has_line && scope->file[0] != '/' && scope->folder;
    char *path = has_line ? text_format("%s%s%s", is_relative ? scope->folder : "",
                                        is_relative ? "/" : "", scope->file)
                          : NULL;
    char *real = path ? realpath(path, NULL) : NULL;
    if (real) {
        free(path);
        path = real;
    }
    char *function = scope->function ? demangled_name(scope->function, false) : NULL;
    enum frame_owner owner = ownership_of_native(binary, function, path);
    if (scope->function && strstr(scope->function, "__device_stub_"))
        owner = OWNER_FRAMEWORK;
    push(recording, stack,
         (struct store_frame){
             FRAME_NATIVE, owner, store_add_text(store, function), store_add_text(store, path),
             path ? file_row(recording, path, owner) : 0, path ? scope->line : 0,
             .binary = store_add_text(store, binary), .offset = path ? 0 : scope->offset});
    stack->symbol = scope->function;
    free(function);
    free(path);
}

static void add_native(struct recording *recording, struct stack_row *stack, const char *binary,
                       uint64_t address) {
    struct code_scope scopes[MOST_CODE_SCOPES];
    for (size_t i = debug_info_find(&recording->debug_info, binary, address, scopes); i-- > 0;)
        add_scope(recording, stack, binary, &scopes[i]);
}

void stack_rows_take(struct stack_rows *rows, struct recording *recording,
                     const struct spool_reader *reader, const struct spool_stack *record) {
    if (record->id != rows->list.count + 1 || record->caller >= record->id ||
        record->kind >= FRAME_KIND_COUNT)
        return;
    struct store_writer *store = recording->store;
    struct stack_row stack =
        record->caller ? rows->list.items[record->caller - 1] : (struct stack_row){0};
    const char *function = spool_text(reader, record->function);
    const char *file = spool_text(reader, record->file);
    if (record->kind == FRAME_PYTHON)
        stack_rows_add_python(recording, &stack, file ? file : "", function, record->line);
    else if (record->kind == FRAME_NATIVE && file && *file)
        add_native(recording, &stack, file, record->offset);
    else
        push(recording, &stack,
             (struct store_frame){record->kind, OWNER_FRAMEWORK, store_add_text(store, function),
                                  .detail =
                                      store_add_text(store, spool_text(reader, record->detail))});
    (void)VEC_PUSH(&rows->list, stack);
}

store_id stack_rows_find(const struct stack_rows *rows, uint32_t id) {
    return id && id <= rows->list.count ? rows->list.items[id - 1].row : 0;
}

void stack_rows_free(struct stack_rows *rows) {
    VEC_FREE(&rows->list);
}
