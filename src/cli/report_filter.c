#include "cli/report_filter.h"

#include "analysis/narrowing.h"
#include "spool/rules.h"

static bool takes_kernel(const void *rules, const struct report_kernel *kernel,
                         const struct kernel_names *names) {
    /* The table's name works too, since that is the one in front of the user. */
    return rules_match_kernel(rules, kernel->mangled, names->name) ||
           rules_match_kernel(rules, kernel->mangled, names->short_name);
}

static bool takes_range(const void *rules, const char *domain, const char *name) {
    return name && rules_match_range(rules, domain, name);
}

static bool fail_to_match(const struct rules *rules, struct error *error) {
    if (rules->count > 1)
        return FAIL(error, "no launch in this report meets all of --kernel and --range");
    const struct rule *rule = &rules->rule[0];
    return FAIL(error, "--%s '%.200s' matches no launch in this report; %s lists the names%s",
                rule->option, rule->value, rules->about[RULE_RANGE] ? "--by range" : "--all",
                rule->is_regex ? "" : ", and " REGEX_PREFIX " matches a part of one");
}

bool report_filter_apply(struct profile *profile, const char *rules_text, struct error *error) {
    struct rules rules;
    bool done = rules_parse(&rules, rules_text, error);
    struct launch_filter filter = {rules.about[RULE_KERNEL] ? takes_kernel : NULL,
                                   rules.about[RULE_RANGE] ? takes_range : NULL, &rules};
    done = done && profile_narrow(profile, &filter, error) &&
           (profile->launches || fail_to_match(&rules, error));
    rules_free(&rules);
    return done;
}
