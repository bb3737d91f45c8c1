#include "agent/stacks/python_objects.h"

#include "base/utf8.h"

#include <sys/param.h>

enum {
    STATE_AFTER_LENGTH = 16, /* also where the data of bytes begin */
    NAME_AFTER_LENGTH = 8,   /* in a type */
    IS_COMPACT = 8,
    IS_ASCII = 16,
    FIRST_RAW_BYTE = 0xdc80, /* how Python keeps those of a path that is not UTF-8 */
    LONGEST_LINE_TABLE = 1 << 22,
};

void python_text(struct peek *peek, uintptr_t string, char *text, size_t size) {
    const struct python_layout *layout = &interpreter.layout;
    uint64_t length = python_word(peek, string + layout->length);
    unsigned state =
        python_read(peek, string + layout->length + STATE_AFTER_LENGTH, 4) >> layout->state_shift;
    unsigned width = state & 7;
    uintptr_t data = string + (state & IS_ASCII ? layout->ascii : layout->unicode);
    bool is_readable = state & IS_COMPACT && (width == 1 || width == 2 || width == 4);
    size_t at = 0;
    for (size_t i = 0; is_readable && i < length && at + UTF8_MOST_BYTES < size; i++) {
        uint32_t code = python_read(peek, data + i * width, width);
        if (code - FIRST_RAW_BYTE < 0x80)
            text[at++] = (char)code;
        else
            at += utf8_encode(code, text + at);
    }
    text[at] = '\0';
}

void python_class_name(struct peek *peek, uintptr_t object, char *text, size_t size) {
    const struct python_layout *layout = &interpreter.layout;
    uintptr_t type = python_word(peek, object + layout->type);
    uintptr_t name = python_word(peek, type + layout->length + NAME_AFTER_LENGTH);
    size_t at = 0;
    while (at + 1 < size && (text[at] = (char)python_read(peek, name + at, 1)))
        at++;
    text[at] = '\0';
}

struct line_table {
    struct peek *peek;
    uintptr_t next, end;
};

static uint8_t take(struct line_table *table) {
    return table->next < table->end ? python_read(table->peek, table->next++, 1) : 0;
}

static int64_t line_in_3_9(struct line_table *table, int64_t line, int64_t position) {
    for (int64_t address = 0; table->next < table->end && (address += take(table)) <= position;)
        line += (int8_t)take(table);
    return line;
}

static int64_t line_in_3_10(struct line_table *table, int64_t line, int64_t position) {
    for (int64_t end = 0; table->next < table->end;) {
        end += take(table);
        int step = (int8_t)take(table); // NOLINT(bugprone-signed-char-misuse)
        line += step == INT8_MIN ? 0 : step;
        if (end > position)
            return step == INT8_MIN ? 0 : line;
    }
    return 0;
}

static int64_t take_signed(struct line_table *table) {
    uint64_t value = 0;
    for (unsigned shift = 0, part = 0x40; part & 0x40 && shift < 36; shift += 6)
        value |= (uint64_t)((part = take(table)) & 0x3f) << shift;
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* Only an entry's first byte has its top bit set. */
static int64_t line_from_3_11(struct line_table *table, int64_t line, int64_t position) {
    enum {
        ONE_LINE = 10,
        NO_COLUMNS = 13,
        NO_LINE = 15
    };
    for (int64_t end = 0; table->next < table->end;) {
        unsigned first = take(table), form = first >> 3 & 15;
        if (!(first & 0x80))
            continue;
        if (form >= ONE_LINE && form != NO_LINE)
            line += form < NO_COLUMNS ? form - ONE_LINE : take_signed(table);
        if ((end += 2 * ((first & 7) + 1)) > position)
            return form == NO_LINE ? 0 : line;
    }
    return 0;
}

uint32_t python_line(struct peek *peek, uintptr_t code, int64_t position) {
    const struct python_layout *layout = &interpreter.layout;
    uintptr_t bytes = python_word(peek, code + layout->line_table);
    uint64_t length = python_word(peek, bytes + layout->length);
    struct line_table table = {peek, bytes + layout->length + STATE_AFTER_LENGTH};
    table.end = table.next + MIN(length, LONGEST_LINE_TABLE);
    int64_t line = (int32_t)python_read(peek, code + layout->first_line, 4);
    if (position >= 0)
        line = layout->minor == 9    ? line_in_3_9(&table, line, position)
               : layout->minor == 10 ? line_in_3_10(&table, line, position)
                                     : line_from_3_11(&table, line, position);
    return line > 0 && line <= INT32_MAX ? line : 0;
}
