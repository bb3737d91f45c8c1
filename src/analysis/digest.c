/*
 * A name that is short once its namespaces are gone stays whole. Of a longer template, three things
 * remain: the kernel's own name, the argument that best says what it does, and the element type.
 * Libraries pass the operation as a lambda or a functor, often wrapped in more of the same, so the
 * innermost one wins, and a lambda goes by the name of the function that holds it.
 */
#include "analysis/digest.h"

#include "base/files.h"
#include "base/vec.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_WHOLE_NAME = 36,
    DEEPEST_ARGUMENT = 16,
    SHORTEST_WORD = 3,
};

enum type_rank {
    TYPE_NONE, /* nearly always an index, not the elements' type */
    TYPE_INTEGER,
    TYPE_FLOAT,
};

static const struct number_type {
    const char *name, *short_name;
    enum type_rank rank;
} number_types[] = {
    {"float", "float", TYPE_FLOAT},
    {"double", "double", TYPE_FLOAT},
    {"complex", "complex", TYPE_FLOAT},
    {"float2", "float2", TYPE_FLOAT},
    {"float4", "float4", TYPE_FLOAT},
    {"double2", "double2", TYPE_FLOAT},
    {"BFloat16", "bf16", TYPE_FLOAT},
    {"__nv_bfloat16", "bf16", TYPE_FLOAT},
    {"bfloat16_t", "bf16", TYPE_FLOAT},
    {"Half", "half", TYPE_FLOAT},
    {"__half", "half", TYPE_FLOAT},
    {"half_t", "half", TYPE_FLOAT},
    {"tfloat32_t", "tf32", TYPE_FLOAT},
    {"Float8_e4m3fn", "e4m3", TYPE_FLOAT},
    {"__nv_fp8_e4m3", "e4m3", TYPE_FLOAT},
    {"float_e4m3_t", "e4m3", TYPE_FLOAT},
    {"Float8_e5m2", "e5m2", TYPE_FLOAT},
    {"__nv_fp8_e5m2", "e5m2", TYPE_FLOAT},
    {"float_e5m2_t", "e5m2", TYPE_FLOAT},
    {"bool", "bool", TYPE_INTEGER},
    {"char", "char", TYPE_INTEGER},
    {"signed char", "int8", TYPE_INTEGER},
    {"unsigned char", "uint8", TYPE_INTEGER},
    {"short", "short", TYPE_INTEGER},
    {"unsigned short", "ushort", TYPE_INTEGER},
    {"int", "int", TYPE_INTEGER},
    {"unsigned int", "uint", TYPE_NONE},
    {"long", "long", TYPE_INTEGER},
    {"unsigned long", "ulong", TYPE_NONE},
};

/* Words within identifiers, in any case. */
static const char *const noise_words[] = {"kernel",  "cuda",     "gpu",      "impl",
                                          "functor", "template", "epilogue", NULL};
static const char *const functor_words[] = {"functor", NULL};
static const char *const operation_words[] = {
    "op", "ops", "epilogue", "plus", "minus", "multiplies", "divides", "minimum", "maximum", NULL};
static const char *const plumbing_words[] = {
    "array",    "tuple",  "policy", "traits",     "params", "config", "metadata", "iterator",
    "state",    "helper", "info",   "calculator", "type",   "t",      "cast",     "default",
    "integral", "shape",  "layout", "void",       "true",   "false",  "ptr",      NULL};

enum weight {
    WEIGHT_NONE,
    WEIGHT_CLASS,
    WEIGHT_FUNCTOR,
    WEIGHT_LAMBDA,
};

struct telling {
    enum weight weight;
    struct phrase name, types; /* types: the list that holds its element type */
};

static const struct number_type *find_number_type(struct phrase type) {
    for (size_t i = 0; i < COUNT_OF(number_types); i++) {
        const char *name = number_types[i].name;
        if (phrase_starts_with(type, name) &&
            (phrase_is(type, name) || !is_identifier_character(type.start[strlen(name)])))
            return &number_types[i];
    }
    return NULL;
}

struct phrase digest_word(struct phrase word) {
    const struct number_type *type = find_number_type(word);
    return type ? phrase_of(type->short_name) : word;
}

/* The length of the one of `words` at `at`, bounded by underscores or changes of case, or 0. */
static size_t word_at(struct phrase name, const char *at, const char *const *words) {
    if (at > name.start && at[-1] != '_' && !isupper((unsigned char)*at))
        return 0;
    for (; *words; words++) {
        size_t length = strlen(*words);
        if (length <= (size_t)(name.end - at) && !strncasecmp(at, *words, length) &&
            (at + length == name.end || !islower((unsigned char)at[length])) &&
            (length > SHORTEST_WORD || at + length == name.end || at[length] == '_'))
            return length;
    }
    return 0;
}

static bool has_word(struct phrase name, const char *const *words) {
    for (const char *at = name.start; at < name.end; at++)
        if (word_at(name, at, words))
            return true;
    return false;
}

static char *without_noise(struct phrase name) {
    char *text = calloc(phrase_length(name) + 1, 1);
    if (!text)
        return NULL;
    size_t length = 0;
    for (const char *at = name.start; at < name.end;) {
        size_t noise = word_at(name, at, noise_words);
        if (!noise && (*at != '_' || (length && text[length - 1] != '_')))
            text[length++] = *at;
        at += noise ? noise : 1;
    }
    if (length && text[length - 1] == '_')
        text[--length] = '\0';
    return length < SHORTEST_WORD ? memcpy(text, name.start, phrase_length(name)) : text;
}

/* The first floating-point type in a list of arguments, or else the first integer type. */
static void seek_type(struct phrase list, int depth, const struct number_type **best) {
    for (struct phrase argument; depth < DEEPEST_ARGUMENT && phrase_next(&list, ", ", &argument);) {
        const struct number_type *type = find_number_type(phrase_last_scope(argument));
        if (type && type->rank > (*best ? (*best)->rank : TYPE_NONE))
            *best = type;
        for (struct phrase scope; !type && phrase_next(&argument, "::", &scope);)
            seek_type(phrase_inside(scope, '<'), depth + 1, best);
    }
}

static bool starts_with_float_type(struct phrase list) {
    struct phrase first;
    const struct number_type *type =
        phrase_next(&list, ", ", &first) ? find_number_type(phrase_last_scope(first)) : NULL;
    return type && type->rank == TYPE_FLOAT;
}

/* For a lambda, `*owner` is the function or class that holds it; otherwise the type itself. */
static struct telling describe(struct phrase type, bool may_be_operation, struct phrase *owner) {
    struct phrase scope, last = phrase_last_scope(type);
    *owner = last;
    while (phrase_next(&type, "::", &scope) && !phrase_starts_with(scope, "{") &&
           !phrase_starts_with(scope, "operator()"))
        *owner = scope;

    struct telling telling = {WEIGHT_NONE, phrase_identifier(*owner), phrase_inside(*owner, '<')};
    if (!phrase_length(telling.name) || isdigit((unsigned char)*telling.name.start) ||
        find_number_type(last))
        return telling;
    if (phrase_starts_with(last, "{lambda")) {
        telling.weight = WEIGHT_LAMBDA;
        if (!starts_with_float_type(telling.types) &&
            (!phrase_length(telling.types) || !has_word(telling.name, functor_words)))
            telling.types = phrase_inside((struct phrase){last.start + 1, last.end}, '(');
    } else if (has_word(telling.name, functor_words) ||
               (may_be_operation && has_word(telling.name, operation_words))) {
        telling.weight = WEIGHT_FUNCTOR;
    } else if (!has_word(telling.name, plumbing_words)) {
        telling.weight = WEIGHT_CLASS;
    }
    return telling;
}

/*
 * PyTorch wraps the functor that computes, say in float, in one whose arguments are the tensors'
 * types. `best` is the outer one, until the inner one takes its place.
 */
static void unwrap(struct telling *best, struct telling inner) {
    struct phrase types = best->types;
    if (best->weight >= WEIGHT_FUNCTOR && starts_with_float_type(types))
        phrase_next(&types, ", ", &inner.types);
    *best = inner;
}

static void seek_telling(struct phrase list, int depth, bool may_be_operation,
                         struct telling *best) {
    for (struct phrase argument; depth < DEEPEST_ARGUMENT && phrase_next(&list, ", ", &argument);) {
        struct phrase owner;
        struct telling found = describe(argument, may_be_operation, &owner);
        if (found.weight == WEIGHT_CLASS ? !best->weight && !depth
                                         : found.weight && found.weight >= best->weight)
            *best = found;
        /* A functor inside a lambda's owner is the operation that the lambda wraps. */
        struct telling inner = {0};
        seek_telling(phrase_inside(owner, '<'), depth + 1, found.weight >= WEIGHT_FUNCTOR, &inner);
        if (inner.weight && best->name.start == found.name.start)
            unwrap(best, inner);
        else if (inner.weight && inner.weight >= best->weight)
            *best = inner;
    }
}

static char *digest_template(struct phrase kernel, struct phrase arguments) {
    struct telling telling = {WEIGHT_NONE, phrase_of(""), phrase_of("")};
    const struct number_type *type = NULL;
    seek_telling(arguments, 0, true, &telling);
    if (telling.weight >= WEIGHT_FUNCTOR)
        seek_type(telling.types, 0, &type);
    if (!type)
        seek_type(arguments, 0, &type);

    char *base = without_noise(kernel), *operation = without_noise(telling.name), *name = NULL;
    if (base && operation)
        name = !type && !operation[0]
                   ? strdup(base)
                   : text_format("%s<%s%s%s>", base, operation, type && operation[0] ? ", " : "",
                                 type ? type->short_name : "");
    free(base);
    free(operation);
    return name;
}

/* Stops early once the text is too long to be kept. */
static void write_without_namespaces(FILE *out, struct phrase type) {
    struct phrase last = phrase_last_scope(type), list = phrase_inside(last, '<'), argument;
    if (!phrase_length(list)) {
        bool is_cast = phrase_starts_with(last, "(");
        if (is_cast && phrase_inside(last, '(').end < last.end)
            last.start = phrase_inside(last, '(').end + 1;
        bool is_plain = phrase_equals(phrase_identifier(last), last);
        fprintf(out, "%.*s", PHRASE_ARGS(is_plain ? digest_word(last) : last));
        return;
    }
    fprintf(out, "%.*s", PHRASE_ARGS(phrase_identifier(last)));
    for (const char *before = "<";
         ftell(out) <= LONGEST_WHOLE_NAME && phrase_next(&list, ", ", &argument); before = ", ") {
        fputs(before, out);
        write_without_namespaces(out, argument);
    }
    fputc('>', out);
}

char *digest_name(const char *name) {
    struct phrase kernel = phrase_last_scope(phrase_of(name));
    struct phrase identifier = phrase_identifier(kernel), arguments = phrase_inside(kernel, '<');
    if (!phrase_length(identifier))
        return strdup(name);
    if (!phrase_length(arguments) || *identifier.end != '<')
        return strndup(kernel.start, phrase_length(kernel));

    char *whole = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&whole, &length);
    if (!out)
        return NULL;
    write_without_namespaces(out, kernel);
    if (!fclose(out) && length <= LONGEST_WHOLE_NAME && !strchr(whole, '{'))
        return whole;
    free(whole);
    return digest_template(identifier, arguments);
}
