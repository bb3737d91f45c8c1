#include "cli/admission.h"

#include "base/files.h"
#include "cli/commands.h"
#include "run/signals.h"
#include "spool/settings.h"

#include <string.h>

static int arch_of(const struct device *device) {
    return (int)(10 * device->major + device->minor);
}

static struct tested_model *model_of(const admission *models, const struct device *device) {
    VEC_EACH (model, models)
        if (arch_of(&model->device) == arch_of(device) && !strcmp(model->device.name, device->name))
            return model;
    return NULL;
}

bool admission_test(admission *models, const struct target *target, const struct device_list *list,
                    bool afresh, struct error *error) {
    for (unsigned ordinal = 0; ordinal < list->count && !signals_interruption(); ordinal++) {
        const struct device *device = &list->devices[ordinal];
        struct tested_model *model = model_of(models, device);
        /* Where one GPU of a model is taken or full, the next may not be. */
        if (model && model->test.state != SELF_TEST_NOT_RUN)
            continue;
        if (!model && !VEC_PUSH(models, (struct tested_model){.device = *device}))
            return FAIL_NO_MEMORY(error);
        model = model_of(models, device);
        if (!afresh && self_test_recall(target, device, &model->test))
            continue;
        if (!afresh)
            say("testing counting on the %s, once for this GPU and driver", device->name);
        self_test_run(target, list, ordinal, &model->test);
    }
    return !signals_interruption() || FAIL(error, "cuprobe was interrupted");
}

/* The agent knows GPUs by architecture, so one model that failed speaks against the others. */
static bool is_trusted(const admission *models, int arch) {
    bool is_known = false;
    VEC_EACH (model, models) {
        if (arch_of(&model->device) != arch)
            continue;
        if (model->test.state == SELF_TEST_FAILED)
            return false;
        is_known |= self_test_allows_counting(&model->test);
    }
    return is_known;
}

bool admission_decide(admission *models, struct target *target, const struct device_list *list,
                      struct error *error) {
    if (!admission_test(models, target, list, false, error))
        return false;
    char archs[MAX_DEVICES * 16] = "", *end = archs;
    unsigned failed_passes = 0;
    VEC_EACH (model, models) {
        if (is_trusted(models, arch_of(&model->device)))
            end += snprintf(end, 16, TRUSTED_ARCH_FORMAT, arch_of(&model->device) % 10000);
        failed_passes |= model->test.failed_passes;
        if (model->test.failed_passes ||
            (model->test.state != SELF_TEST_PASSED && model->test.state != SELF_TEST_SKIPPED))
            say("%s", self_test_describe(&model->test, &model->device).message);
    }
    self_test_name_passes(failed_passes, target->failed_passes, sizeof target->failed_passes);
    target->trusted_archs = strdup(archs);
    return target->trusted_archs || FAIL_NO_MEMORY(error);
}

const char *admission_refusal(const admission *models, const struct recording *recording) {
    const char *refusal = NULL;
    VEC_EACH (used, &recording->devices) {
        const struct tested_model *model = model_of(models, &used->device);
        if (is_trusted(models, arch_of(&used->device)))
            return NULL;
        refusal =
            model && model->test.state == SELF_TEST_UNSUPPORTED ? REFUSAL_ARCH : REFUSAL_SELF_TEST;
    }
    return refusal;
}

void admission_record(const admission *models, struct recording *recording) {
    VEC_EACH (used, &recording->devices) {
        const struct tested_model *model = model_of(models, &used->device);
        if (!model)
            continue;
        store_set_check(recording->store, used->row, model->test.checked_on_hardware,
                        self_test_word(&model->test));
        if (!self_test_allows_counting(&model->test) || model->test.failed_passes)
            recording_warn(recording, "%s",
                           self_test_describe(&model->test, &used->device).message);
    }
}

bool admission_read_count_from(struct target *target, const char *value, struct error *error) {
    static const char *const sources[] = {"auto", COUNT_FROM_SASS, COUNT_FROM_PTX, NULL};
    int chosen = value ? options_choose("count-from", value, sources, error) : 0;
    target->count_from = chosen > 0 ? sources[chosen] : NULL;
    return chosen >= 0;
}
