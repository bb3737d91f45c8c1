/*
 * Kernels whose digests are equal get a tag in square brackets: the first words in which their full
 * names differ, or else what differs in their launches, or a piece of the code's hash, or at the
 * last a number.
 */
#include "analysis/names.h"

#include "analysis/digest.h"
#include "base/demangled.h"
#include "base/device.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/map.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct name_entry {
    const struct report_kernel *kernel;
    const struct launch_traits *traits;
    char *signature, **short_name;
    bool tagged;
    struct phrase tag; /* proposed */
    char tag_text[48];
};

/* Proposes a tag for each of a group of kernels that have one short name. */
typedef void tagger(struct name_entry *group, size_t count);

static bool tags_differ(const struct name_entry *group, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (!phrase_equals(group[i].tag, group[0].tag))
            return true;
    return false;
}

static bool is_word_character(char c) {
    return is_identifier_character(c) || c == '-';
}

static struct phrase word_from(const char *at, bool skip_namespaces) {
    at += strspn(at, " ,()<>{}*&:#");
    for (;;) {
        struct phrase word = {at, at};
        while (is_word_character(*word.end) || (*word.end == ' ' && phrase_is(word, "unsigned")))
            word.end++;
        if (!skip_namespaces || strncmp(word.end, "::", 2) != 0)
            return digest_word(word);
        at = word.end + 2;
    }
}

static void tag_by_signature(struct name_entry *group, size_t count) {
    const char *first = group[0].signature;
    size_t common = strlen(first);
    for (size_t i = 1; i < count; i++) {
        size_t same = 0;
        while (same < common && group[i].signature[same] == first[same])
            same++;
        common = same;
    }
    while (common && is_word_character(first[common - 1]))
        common--;
    for (int pass = 0; pass < 2 && !tags_differ(group, count); pass++)
        for (size_t i = 0; i < count; i++)
            group[i].tag = word_from(group[i].signature + common, pass == 0);
}

static void propose_figure(struct name_entry *entry, int64_t figure, const char *unit) {
    if (figure == UNKNOWN)
        return;
    snprintf(entry->tag_text, sizeof entry->tag_text, "%" PRId64 " %s", figure, unit);
    entry->tag = phrase_of(entry->tag_text);
}

static void tag_by_block(struct name_entry *group, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int64_t threads = group[i].traits->threads;
        if (threads > WARP_LANES && threads % WARP_LANES == 0)
            propose_figure(&group[i], threads / WARP_LANES, "warps");
        else
            propose_figure(&group[i], threads, "threads");
    }
}

static void tag_by_grid(struct name_entry *group, size_t count) {
    for (size_t i = 0; i < count; i++)
        propose_figure(&group[i], group[i].traits->blocks, "blocks");
}

static void tag_by_shared_memory(struct name_entry *group, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int64_t bytes = group[i].traits->shared_bytes;
        if (bytes > 0 && bytes % 1024 == 0)
            propose_figure(&group[i], bytes / 1024, "KiB shared");
        else
            propose_figure(&group[i], bytes, "B shared");
    }
}

static void tag_by_registers(struct name_entry *group, size_t count) {
    for (size_t i = 0; i < count; i++)
        propose_figure(&group[i], group[i].traits->registers, "regs");
}

static void tag_by_hash(struct name_entry *group, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *hash = group[i].kernel->code_hash;
        if (hash)
            group[i].tag = (struct phrase){hash, hash + strnlen(hash, 6)};
    }
}

static bool add_tag(struct name_entry *entry, const char *prefix, struct phrase tag) {
    char *old = *entry->short_name;
    char *tagged = text_format("%.*s%s%s%.*s]", (int)strlen(old) - entry->tagged, old,
                               entry->tagged ? ", " : " [", prefix, PHRASE_ARGS(tag));
    if (!tagged)
        return false;
    free(old);
    *entry->short_name = tagged;
    entry->tagged = true;
    return true;
}

static bool tag_group(struct name_entry *group, size_t count, tagger *propose) {
    for (size_t i = 0; i < count; i++)
        group[i].tag = phrase_of("");
    propose(group, count);
    if (!tags_differ(group, count))
        return true;
    for (size_t i = 0; i < count; i++)
        if (phrase_length(group[i].tag) &&
            !add_tag(&group[i], propose == tag_by_hash ? "#" : "", group[i].tag))
            return false;
    return true;
}

static int by_short_name(const void *left, const void *right) {
    const struct name_entry *a = left, *b = right;
    int order = strcmp(*a->short_name, *b->short_name);
    return order ? order : (a->kernel > b->kernel) - (a->kernel < b->kernel);
}

static bool tag_equal_names(struct name_entry *entries, size_t count, tagger *propose) {
    qsort(entries, count, sizeof *entries, by_short_name);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && !strcmp(*entries[end].short_name, *entries[start].short_name))
            end++;
        if (end - start > 1 && !tag_group(entries + start, end - start, propose))
            return false;
    }
    return true;
}

static bool number_equal_names(struct name_entry *entries, size_t count) {
    struct map uses = {0};
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        for (uint64_t *used; done && (used = map_find(&uses, hash_text(*entries[i].short_name)));) {
            char number[24];
            snprintf(number, sizeof number, "%zu", (size_t)++ * used);
            done = add_tag(&entries[i], "no. ", phrase_of(number));
        }
        done = done && map_put(&uses, hash_text(*entries[i].short_name), 1);
    }
    map_free(&uses);
    return done;
}

/* numba hides its version and its compiler's flags in such tags. */
static char *without_abi_tags(char *name) {
    for (char *tag = name, *end; tag && (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
    return name;
}

static bool name_alone(const struct report_kernel *kernel, const struct launch_traits *traits,
                       struct kernel_names *names, struct name_entry *entry) {
    *entry = (struct name_entry){kernel, traits, .short_name = &names->short_name};
    return (entry->signature = without_abi_tags(demangled_name(kernel->mangled, true))) &&
           (names->name = without_abi_tags(demangled_name(kernel->mangled, false))) &&
           (names->short_name = digest_name(names->name[0] ? names->name : "(unnamed)"));
}

static int64_t product_of(const int64_t xyz[3]) {
    int64_t product = 1;
    for (int axis = 0; axis < 3; axis++)
        if (xyz[axis] == UNKNOWN || __builtin_mul_overflow(product, xyz[axis], &product))
            return UNKNOWN;
    return product;
}

static void keep_if_shared(int64_t *trait, int64_t figure, bool is_first) {
    *trait = is_first || *trait == figure ? figure : UNKNOWN;
}

void traits_add(struct launch_traits *traits, const struct report_shape *shape) {
    /* A launch that never ran as itself has only part of a shape. */
    if (!shape || shape->registers == UNKNOWN)
        return;
    int64_t shared_bytes = shape->static_shared;
    if (shape->dynamic_shared == UNKNOWN ||
        __builtin_add_overflow(shared_bytes, shape->dynamic_shared, &shared_bytes) ||
        shared_bytes < 0)
        shared_bytes = UNKNOWN;
    keep_if_shared(&traits->threads, product_of(shape->block), !traits->has_shape);
    keep_if_shared(&traits->blocks, product_of(shape->grid), !traits->has_shape);
    keep_if_shared(&traits->shared_bytes, shared_bytes, !traits->has_shape);
    keep_if_shared(&traits->registers, shape->registers, !traits->has_shape);
    traits->has_shape = true;
}

struct kernel_names *names_make(const struct report_kernel *kernels,
                                const struct launch_traits *traits, size_t count) {
    static const struct launch_traits unknown = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    static tagger *const rounds[] = {tag_by_signature, tag_by_signature, tag_by_signature,
                                     tag_by_block,     tag_by_grid,      tag_by_shared_memory,
                                     tag_by_registers, tag_by_hash};
    struct kernel_names *names = calloc(count + 1, sizeof *names);
    struct name_entry *entries = calloc(count + 1, sizeof *entries);
    bool done = names && entries;
    for (size_t i = 0; done && i < count; i++)
        done = name_alone(&kernels[i], traits[i].has_shape ? &traits[i] : &unknown, &names[i],
                          &entries[i]);
    for (size_t i = 0; done && i < COUNT_OF(rounds); i++)
        done = tag_equal_names(entries, count, rounds[i]);
    done = done && number_equal_names(entries, count);

    for (size_t i = 0; entries && i < count; i++)
        free(entries[i].signature);
    free(entries);
    if (done)
        return names;
    names_free(names, count);
    return NULL;
}

void names_free(struct kernel_names *names, size_t count) {
    for (size_t i = 0; names && i < count; i++) {
        free(names[i].name);
        free(names[i].short_name);
    }
    free(names);
}
