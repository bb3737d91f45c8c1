#include "spool/rules.h"

#include "base/demangled.h"
#include "base/files.h"
#include "base/vec.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define EXCLUDE_PREFIX "exclude-"

#define SUBJECT(option)                                                                            \
    { option, "it was not chosen by --" option, "it was left out by --" EXCLUDE_PREFIX option }

static const struct {
    const char *option, *not_included, *excluded;
} subjects[RULE_SUBJECT_COUNT] = {
    [RULE_LIBRARY] = SUBJECT("library"),
    [RULE_KERNEL] = SUBJECT("kernel"),
    [RULE_DEVICE] = SUBJECT("device"),
    [RULE_RANGE] = SUBJECT("range"),
};

static const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/* Returns the end of the digits, or NULL. */
static const char *read_number(const char *text, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !errno ? end : NULL;
}

static bool parse_amount(const char *option, const char *value, unsigned least, uint64_t *amount,
                         struct error *error) {
    const char *end = read_number(value, amount);
    return (end && !*end && *amount >= least) ||
           FAIL(error, "--%s needs a whole number from %u, not '%.200s'", option, least, value);
}

static bool parse_devices(struct rule *rule, struct error *error) {
    for (const char *at = rule->value;; at++) {
        uint64_t ordinal;
        at = read_number(at, &ordinal);
        if (!at || ordinal > 63 || (*at && *at != ','))
            return FAIL(error, "--%s needs GPU numbers from 0 to 63, such as 0,2, not '%.200s'",
                        rule->option, rule->value);
        rule->devices |= UINT64_C(1) << ordinal;
        if (!*at)
            return true;
    }
}

/* Scripts for ncu write \d, which regcomp would take for a plain d. */
static char *with_digits_spelled(const char *expression) {
    char *text = malloc(strlen(expression) * strlen("[0-9]") + 1), *out = text;
    if (!text)
        return NULL;
    int brackets = 0;
    for (const char *at = expression; *at; at++) {
        if (starts_with(at, "\\d")) {
            out = stpcpy(out, brackets ? "0-9" : "[0-9]");
            at++;
            continue;
        }
        if (*at == '[' && (!brackets || at[1] == ':'))
            brackets++;
        else if (*at == ']' && brackets)
            brackets--;
        else if (*at == '\\' && at[1] && !brackets)
            *out++ = *at++;
        *out++ = *at;
    }
    *out = '\0';
    return text;
}

bool expression_compile(regex_t *regex, const char *expression, bool is_whole,
                        struct error *error) {
    char *posix = with_digits_spelled(expression);
    char *text = posix ? text_format(is_whole ? "^(%s)$" : "%s", posix) : NULL;
    int result = text ? regcomp(regex, text, REG_EXTENDED | REG_NOSUB) : REG_ESPACE;
    free(posix);
    free(text);
    if (!result)
        return true;
    char cause[128];
    regerror(result, regex, cause, sizeof cause);
    return FAIL(error, "'%.200s' is not a POSIX regular expression: %s", expression, cause);
}

static bool parse_pattern(struct rule *rule, struct error *error) {
    const char *expression = after_prefix(rule->value, REGEX_PREFIX);
    if (!*(expression ? expression : rule->value))
        return FAIL(error, "--%s needs a name, or regex: and an expression", rule->option);
    if (!expression)
        return true;
    rule->is_regex = expression_compile(&rule->regex, expression, false, error);
    return rule->is_regex || FAIL(error, "--%s: %s", rule->option, error->message);
}

static bool parse_rule(struct rules *rules, const char *option, const char *value,
                       struct error *error) {
    const char *excluded = after_prefix(option, EXCLUDE_PREFIX);
    size_t subject = 0;
    while (subject < RULE_SUBJECT_COUNT &&
           strcmp(subjects[subject].option, excluded ? excluded : option) != 0)
        subject++;
    if (subject == RULE_SUBJECT_COUNT)
        return FAIL(error, "--%.200s does not choose launches", option);
    if (rules->count == MAX_RULES)
        return FAIL(error, "at most %d options can choose launches; join some in a regex",
                    MAX_RULES);
    rules->about[subject] |= (rule_set)1 << rules->count;
    rules->excluding |= (rule_set)(excluded != NULL) << rules->count;
    struct rule *rule = &rules->rule[rules->count++];
    *rule = (struct rule){.option = option, .value = value};
    return subject == RULE_DEVICE ? parse_devices(rule, error) : parse_pattern(rule, error);
}

static bool parse_name_base(struct rules *rules, const char *value, struct error *error) {
    static const char *const bases[] = {"function", "demangled", "mangled"};
    rules->name_base = 0;
    for (size_t i = 0; i < COUNT_OF(bases); i++)
        if (!strcmp(value, bases[i]))
            rules->name_base = 1U << i;
    return rules->name_base ||
           FAIL(error,
                "--kernel-name-base cannot be '%.200s'; choose function, demangled or mangled",
                value);
}

static bool parse_line(struct rules *rules, char *line, struct error *error) {
    const char *option = strsep(&line, " "), *value = line ? line : "";
    if (!strcmp(option, "launch-skip"))
        return parse_amount(option, value, 0, &rules->skip, error);
    if (!strcmp(option, "launch-count"))
        return parse_amount(option, value, 1, &rules->limit, error);
    if (!strcmp(option, "kernel-name-base"))
        return parse_name_base(rules, value, error);
    return parse_rule(rules, option, value, error);
}

bool rules_add(char **text, const char *option, const char *value, struct error *error) {
    if (strchr(value, '\n'))
        return FAIL(error, "--%s cannot hold a line break", option);
    char *longer = text_format("%s%s %s\n", *text ? *text : "", option, value);
    free(*text);
    *text = longer;
    return longer || FAIL_NO_MEMORY(error);
}

bool rules_parse(struct rules *rules, const char *text, struct error *error) {
    *rules = (struct rules){.text = strdup(text)};
    if (!rules->text)
        return FAIL_NO_MEMORY(error);
    for (char *rest = rules->text; rest && *rest;)
        if (!parse_line(rules, strsep(&rest, "\n"), error))
            return false;
    return true;
}

void rules_free(struct rules *rules) {
    for (unsigned i = 0; i < rules->count; i++)
        if (rules->rule[i].is_regex)
            regfree(&rules->rule[i].regex);
    free(rules->text);
    *rules = (struct rules){0};
}

static bool rule_matches(const struct rule *rule, enum rule_subject subject, const char *text) {
    if (rule->is_regex)
        return !regexec(&rule->regex, text, 0, NULL, 0);
    return subject == RULE_LIBRARY ? strcasestr(text, rule->value) != NULL
                                   : !strcmp(text, rule->value);
}

static rule_set match_text(const struct rules *rules, enum rule_subject subject, const char *text) {
    rule_set matched = 0;
    for (unsigned i = 0; text && i < rules->count; i++)
        if (rules->about[subject] >> i & 1 && rule_matches(&rules->rule[i], subject, text))
            matched |= (rule_set)1 << i;
    return matched;
}

static rule_set match_function(const struct rules *rules, const char *demangled) {
    char *qualified = strndup(demangled, demangled_untemplated_length(demangled));
    const char *colon = qualified ? strrchr(qualified, ':') : NULL;
    rule_set matched = match_text(rules, RULE_KERNEL, colon ? colon + 1 : qualified);
    if (!rules->name_base)
        matched |= match_text(rules, RULE_KERNEL, qualified);
    free(qualified);
    return matched;
}

rule_set rules_match_kernel(const struct rules *rules, const char *mangled, const char *demangled) {
    unsigned bases = rules->name_base ? rules->name_base : ~0U;
    return (bases & NAME_FUNCTION ? match_function(rules, demangled) : 0) |
           (bases & NAME_DEMANGLED ? match_text(rules, RULE_KERNEL, demangled) : 0) |
           (bases & NAME_MANGLED ? match_text(rules, RULE_KERNEL, mangled) : 0);
}

rule_set rules_match_range(const struct rules *rules, const char *domain, const char *name) {
    if (!rules->about[RULE_RANGE])
        return 0;
    char *full = domain ? text_format("%s@%s", domain, name) : NULL;
    rule_set matched = match_text(rules, RULE_RANGE, name) | match_text(rules, RULE_RANGE, full);
    free(full);
    return matched;
}

rule_set rules_match_library(const struct rules *rules, const char *file) {
    return match_text(rules, RULE_LIBRARY, file);
}

rule_set rules_match_device(const struct rules *rules, int ordinal) {
    rule_set matched = 0;
    for (unsigned i = 0; ordinal >= 0 && ordinal < 64 && i < rules->count; i++)
        matched |= (rules->rule[i].devices >> ordinal & 1) << i;
    return matched;
}

const char *rules_refusal(const struct rules *rules, rule_set matched) {
    for (size_t subject = 0; subject < RULE_SUBJECT_COUNT; subject++) {
        rule_set including = rules->about[subject] & ~rules->excluding;
        if (matched & rules->about[subject] & rules->excluding)
            return subjects[subject].excluded;
        if (including && !(matched & including))
            return subjects[subject].not_included;
    }
    return NULL;
}
