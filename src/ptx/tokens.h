/* Cuts PTX into words, strings and single signs, and passes over comments. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A stretch of a module's text. */
struct ptx_span {
    const char *start, *end;
};

/* For "%.*s". */
#define SPAN_TEXT(span) (int)span_size(span), (span).start

static inline size_t span_size(struct ptx_span span) {
    return span.end - span.start;
}

/* These two give an empty span at the end. */
struct ptx_span token_take(struct ptx_span *rest);
struct ptx_span token_peek(struct ptx_span rest);
struct ptx_span line_take(struct ptx_span *rest);
/* What lies before the first `sign` outside brackets, or all. The sign is taken too. */
struct ptx_span part_take(struct ptx_span *rest, char sign);

bool span_is(struct ptx_span span, const char *text);
/* `words` has a space between each two. */
bool span_is_among(struct ptx_span span, const char *words);
/* Its first character, or 0. */
char span_lead(struct ptx_span span);
bool span_is_name(struct ptx_span span);
uint64_t span_hash(struct ptx_span span);
/* False unless it is one decimal or hexadecimal number. */
bool span_number(struct ptx_span span, uint64_t *number);

/* The next of the words that dots join, as in `ld.shared::cta.u32`, without what follows "::". */
struct ptx_span modifier_take(struct ptx_span *rest);
/* The first modifier that is among `words`, or an empty span. */
struct ptx_span modifier_among(struct ptx_span opcode, const char *words);

static inline bool has_modifier(struct ptx_span opcode, const char *words) {
    return span_size(modifier_among(opcode, words));
}
