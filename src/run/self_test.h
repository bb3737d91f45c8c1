/*
 * The self-test: before a program's kernels are rewritten on a model of GPU and a driver, kernels
 * with known results and counts are, in a process of their own under the real agent and CUPTI.
 */
#pragma once

#include "gpu/devices.h"
#include "run/self_test_run.h"

struct self_test {
    enum self_test_state state;
    bool checked_on_hardware; /* the architecture, against ncu */
    struct error cause;       /* of SELF_TEST_NOT_RUN and SELF_TEST_FAILED, or of a failed pass */
    unsigned failed_passes;   /* a bit for each, of those after the work pass */
};

/* False, with the cause, if SELF_TEST_VARIABLE makes no sense. */
bool self_test_check_variable(struct error *error);

/* What is known without a run. False, with SELF_TEST_NOT_RUN, if that is nothing. */
bool self_test_recall(const struct target *target, const struct device *device,
                      struct self_test *test);

/* Tests a GPU with the target's agent and CUPTI, and keeps a pass or a failure in the cache. */
void self_test_run(const struct target *target, const struct device_list *list, unsigned ordinal,
                   struct self_test *test);

bool self_test_allows_counting(const struct self_test *test);

/* "passed", "failed", "skipped", "not_run" or "unsupported". */
const char *self_test_word(const struct self_test *test);

/* A sentence without a full stop, which names the GPU and says whether it can be counted. */
struct error self_test_describe(const struct self_test *test, const struct device *device);
