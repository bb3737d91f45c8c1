#include "agent/code/choice.h"

#include "agent/process/caller.h"
#include "agent/process/session.h"
#include "agent/process/worker.h"
#include "base/debug.h"
#include "base/demangled.h"
#include "sass/architectures.h"
#include "spool/settings.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    DEMANGLER_STACK_BYTES = 16 << 20
};

static struct rules rules;
static bool has_rules, rules_are_broken;
static char *trusted_archs;

static atomic_uint open_ranges[MAX_RULES];
static _Atomic uint64_t launches_matched;

/* What the command has been told, so that it can warn of a rule that did nothing. */
static _Atomic rule_set told_matched;
static atomic_bool told_passed, told_chosen;

static void read_settings(void) {
    const char *text = getenv(SETTING_RULES), *archs = getenv(SETTING_TRUSTED_ARCHS);
    struct error error;
    trusted_archs = archs ? strdup(archs) : NULL;
    has_rules = text;
    rules_are_broken = text && !rules_parse(&rules, text, &error);
    if (rules_are_broken) {
        session_problem(error.message, false);
        rules_free(&rules);
    }
    if (rules.about[RULE_LIBRARY])
        caller_prepare();
}

void choice_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    /* A forked child starts with none of its parent's ranges. */
    for (size_t i = 0; i < MAX_RULES; i++)
        open_ranges[i] = 0;
}

static void *demangle(void *mangled) {
    return demangled_name(mangled, false);
}

/* A long name takes more stack than the program's thread may have. */
static char *demangle_in_thread(char *mangled) {
    pthread_attr_t attributes;
    pthread_t thread;
    void *name = NULL;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, DEMANGLER_STACK_BYTES);
    if (thread_create(&thread, &attributes, demangle, mangled))
        pthread_join(thread, &name);
    pthread_attr_destroy(&attributes);
    return name;
}

static void assess_name(char *name, struct kernel_choice *choice) {
    char *demangled = demangle_in_thread(name);
    if (demangled)
        choice->matched |= rules_match_kernel(&rules, name, demangled);
    else
        choice->refusal = "there was no memory in which to match its name";
    free(demangled);
}

static void assess_library(const char *name, struct kernel_choice *choice) {
    struct caller caller = caller_find();
    debug("%.80s is launched by '%s'", name, caller.file);
    if (!caller.file[0])
        choice->refusal = "the call stack does not show which library launched it";
    else
        choice->matched |= rules_match_library(&rules, caller.file);
}

rule_set choice_excluded_caller(void) {
    if (!(rules.about[RULE_LIBRARY] & rules.excluding))
        return 0;
    struct caller caller = caller_find();
    return rules_match_library(&rules, caller.file) & rules.excluding;
}

static const char *distrust_of(cu_device device) {
    int major = 0, minor = 0;
    session.driver.cuDeviceGetAttribute(&major, CU_DEVICE_MAJOR, device);
    session.driver.cuDeviceGetAttribute(&minor, CU_DEVICE_MINOR, device);
    char word[32];
    snprintf(word, sizeof word, TRUSTED_ARCH_FORMAT, 10 * major + minor);
    if (strstr(trusted_archs, word))
        return NULL;
    bool is_supported = session.shuns_ptx ? sass_arch_find(10 * major + minor) != NULL
                                          : 10 * major + minor >= FIRST_COUNTED_SM;
    return is_supported ? REFUSAL_SELF_TEST : REFUSAL_ARCH;
}

static void assess_device(cu_context context, struct kernel_choice *choice) {
    cu_device device = -1; /* the handle is also the ordinal */
    if (session.driver.cuCtxPushCurrent(context) == CU_OK) {
        session.driver.cuCtxGetDevice(&device);
        session.driver.cuCtxPopCurrent(&context);
    }
    choice->matched |= rules_match_device(&rules, device);
    const char *distrust = trusted_archs ? distrust_of(device) : NULL;
    if (distrust)
        choice->refusal = distrust;
}

struct kernel_choice choice_assess(char *name, rule_set excluded_by, cu_context context) {
    struct kernel_choice choice = {excluded_by};
    if (rules_are_broken)
        choice.refusal = "the options that choose launches could not be read";
    if (rules.about[RULE_KERNEL])
        assess_name(name, &choice);
    if (rules.about[RULE_LIBRARY])
        assess_library(name, &choice);
    if (rules.about[RULE_DEVICE] || trusted_archs)
        assess_device(context, &choice);
    return choice;
}

bool choice_needs_ranges(void) {
    return rules.about[RULE_RANGE];
}

rule_set choice_range_opened(const char *domain, const char *name) {
    rule_set matched = rules_match_range(&rules, domain, name);
    for (rule_set left = matched; left; left &= left - 1)
        open_ranges[__builtin_ctzll(left)]++;
    return matched;
}

void choice_range_closed(rule_set matched) {
    for (rule_set left = matched; left; left &= left - 1)
        open_ranges[__builtin_ctzll(left)]--;
}

/* Of every thread: PyTorch's backward pass launches from one that did not open the range. */
static rule_set match_open_ranges(void) {
    rule_set matched = 0;
    for (rule_set left = rules.about[RULE_RANGE]; left; left &= left - 1)
        if (open_ranges[__builtin_ctzll(left)])
            matched |= left & -left;
    return matched;
}

static const char *take_turn(void) {
    uint64_t earlier = launches_matched++;
    if (earlier < rules.skip)
        return "it was left out by --launch-skip";
    if (rules.limit && earlier - rules.skip >= rules.limit)
        return "it was left out by --launch-count";
    return NULL;
}

static void tell_news(rule_set matched, bool passed, bool chosen) {
    if (!(matched & ~told_matched) && passed <= told_passed && chosen <= told_chosen)
        return;
    struct spool_choice record = {matched, passed, chosen};
    SPOOL_WRITE(session.spool, SPOOL_CHOICE, &record);
    told_matched |= matched;
    if (passed)
        told_passed = true;
    if (chosen)
        told_chosen = true;
}

const char *choice_refusal(const struct kernel_choice *choice) {
    if (!has_rules)
        return choice->refusal;
    rule_set matched = choice->matched | match_open_ranges();
    const char *by_rule = rules_refusal(&rules, matched);
    const char *refusal = by_rule ? by_rule : take_turn();
    tell_news(matched, !by_rule, !refusal);
    return choice->refusal ? choice->refusal : refusal;
}
