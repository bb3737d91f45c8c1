/* Decides, by the self-test, on which GPUs the program's kernels may be rewritten. */
#pragma once

#include "ingest/recording.h"
#include "run/self_test.h"

struct tested_model {
    struct device device; /* one GPU of the model */
    struct self_test test;
};

/* Zeroed, it has decided nothing. */
typedef VEC(struct tested_model) admission;

/*
 * Gets the self-test of each model of GPU: from the cache unless `afresh`, or else by running it.
 * False if cuprobe was interrupted or memory ran out.
 */
bool admission_test(admission *models, const struct target *target, const struct device_list *list,
                    bool afresh, struct error *error);

/* That, before a run: also says what is amiss, and sets the target's trusted architectures. */
bool admission_decide(admission *models, struct target *target, const struct device_list *list,
                      struct error *error);

/* Why none of the GPUs that the recording used can be counted, or NULL. */
const char *admission_refusal(const admission *models, const struct recording *recording);

/* Stores how each GPU that was used has been checked, and warns of those that got times only. */
void admission_record(const admission *models, struct recording *recording);

#define COUNT_FROM_OPTION                                                                          \
    { "count-from", 0, "auto|sass|ptx", "rewrite machine code, or PTX" }
/* `value` may be NULL. */
bool admission_read_count_from(struct target *target, const char *value, struct error *error);
