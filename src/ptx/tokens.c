#include "ptx/tokens.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

/* Not isalpha and its kin: the program may have set any locale. */
static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_blank(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool begins(const char *at, const char *end, const char pair[2]) {
    return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

static const char *after(const char *at, const char *end, const char *mark) {
    const char *found = memmem(at, end - at, mark, strlen(mark));
    return found ? found + strlen(mark) : end;
}

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end) {
        if (is_blank(*at))
            at++;
        else if (begins(at, end, "//"))
            at = after(at, end, "\n");
        else if (begins(at, end, "/*"))
            at = after(at + 2, end, "*/");
        else
            break;
    }
    return at;
}

static const char *end_of_word(const char *at, const char *end) {
    while (at < end && (is_letter(*at) || is_digit(*at) || *at == '.' || begins(at, end, "::")))
        at += *at == ':' ? 2 : 1;
    return at;
}

struct ptx_span token_take(struct ptx_span *rest) {
    const char *start = skip_blanks(rest->start, rest->end), *end = end_of_word(start, rest->end);
    if (end == start && start < rest->end)
        end = *start == '"' ? after(start + 1, rest->end, "\"") : start + 1;
    rest->start = end;
    return (struct ptx_span){start, end};
}

struct ptx_span token_peek(struct ptx_span rest) {
    return token_take(&rest);
}

struct ptx_span line_take(struct ptx_span *rest) {
    struct ptx_span line = {rest->start, after(rest->start, rest->end, "\n")};
    rest->start = line.end;
    return line;
}

struct ptx_span part_take(struct ptx_span *rest, char sign) {
    struct ptx_span part = {token_peek(*rest).start};
    part.end = part.start;
    long depth = 0;
    for (struct ptx_span token; span_size(token = token_take(rest)); part.end = token.end) {
        char lead = *token.start;
        if (!depth && lead == sign)
            break;
        depth += (lead == '(' || lead == '[' || lead == '{') -
                 (lead == ')' || lead == ']' || lead == '}');
    }
    return part;
}

bool span_is(struct ptx_span span, const char *text) {
    return span_size(span) == strlen(text) && !memcmp(span.start, text, span_size(span));
}

bool span_is_among(struct ptx_span span, const char *words) {
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        if (size == span_size(span) && !memcmp(span.start, words, size))
            return true;
    }
    return false;
}

char span_lead(struct ptx_span span) {
    return (char)(span_size(span) ? *span.start : 0);
}

bool span_is_name(struct ptx_span span) {
    return is_letter(span_lead(span));
}

uint64_t span_hash(struct ptx_span span) {
    return hash_bytes(span.start, span_size(span), 0);
}

bool span_number(struct ptx_span span, uint64_t *number) {
    char digits[24] = "", *end;
    if (!is_digit(span_lead(span)) || span_size(span) >= sizeof digits)
        return false;
    memcpy(digits, span.start, span_size(span));
    *number = strtoull(digits, &end, 0);
    return end == digits + span_size(span);
}

struct ptx_span modifier_take(struct ptx_span *rest) {
    const char *at = rest->start;
    while (at < rest->end && (*at == '.' || is_blank(*at)))
        at++;
    struct ptx_span modifier = {at, at};
    while (at < rest->end && *at != '.' && !is_blank(*at))
        at++;
    const char *colon =
        at > modifier.start ? memchr(modifier.start, ':', at - modifier.start) : NULL;
    modifier.end = colon ? colon : at;
    rest->start = at;
    return modifier;
}

struct ptx_span modifier_among(struct ptx_span opcode, const char *words) {
    struct ptx_span modifier;
    do
        modifier = modifier_take(&opcode);
    while (span_size(modifier) && !span_is_among(modifier, words));
    return modifier;
}
