#include "run/backend.h"

#include "base/hash.h"
#include "gpu/trial.h"
#include "locate/cupti_fit.h"
#include "locate/run_path.h"
#include "run/outcomes.h"
#include "run/signals.h"
#include "spool/settings.h"

#include <stdlib.h>
#include <sys/stat.h>

const char *const backend_choice_names[] = {
    [CHOOSE_BACKEND] = "auto", [USE_CUPTI] = BACKEND_CUPTI, [USE_EVENTS] = BACKEND_EVENTS, NULL};

static uint64_t key_of(const char *cupti, const struct device *device) {
    struct stat status = {0};
    stat(cupti, &status);
    uint64_t parts[] = {hash_text(cupti), status.st_size, status.st_mtime};
    return outcome_key(device, hash_bytes(parts, sizeof parts, 0));
}

/* Where the kernel itself fails, as on a full GPU, nothing is learnt and CUPTI gets its chance. */
static bool gives_times(const char *cupti, const struct device *device, int ordinal,
                        struct error *why_not) {
    static const char shelf[] = "cupti";
    uint64_t key = key_of(cupti, device);
    enum outcome known = outcome_recall(shelf, key, why_not);
    if (known != OUTCOME_UNKNOWN)
        return known == OUTCOME_PASSED;
    struct gpu_trial trial;
    trial_of_gpu(ordinal, cupti, false, &trial);
    if (trial.launch.state != TRIAL_PASSED || signals_interruption())
        return true;
    bool passed = trial.trace.state == TRIAL_PASSED;
    if (!passed)
        error_format(why_not, "%s failed a trial: %s", cupti, trial.trace.why.message);
    outcome_keep(shelf, key, passed ? NULL : why_not);
    return passed;
}

/* An outcome is kept for the model, so each model has one trial. */
static bool gives_all_times(const char *cupti, const struct cupti_request *request,
                            struct error *why_not) {
    for (size_t i = 0; i < request->device_count; i++) {
        bool is_new = true;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &=
                key_of(cupti, &request->devices[earlier]) != key_of(cupti, &request->devices[i]);
        if (is_new && !gives_times(cupti, &request->devices[i], (int)i, why_not))
            return false;
    }
    return true;
}

/* Whoever insists on CUPTI is content with one that suits some GPU. */
static char *find_for_one(const struct cupti_request *request) {
    char *found = NULL, *account;
    for (size_t i = 0; !found && request->device_count > 1 && i < request->device_count; i++) {
        struct cupti_request one = {request->chosen, request->program, &request->devices[i], 1};
        found = cupti_find(&one, &account);
        free(account);
    }
    return found;
}

bool backend_decide(enum backend_choice choice, const struct cupti_request *request,
                    struct backend_decision *decision, char **account) {
    *decision = (struct backend_decision){0};
    *account = NULL;
    if (choice == USE_EVENTS)
        return true;
    /* It might subscribe before CUDA starts, and so before the agent can make it a guest. */
    if (choice == CHOOSE_BACKEND && !request->chosen &&
        program_needs(request->program, "libcupti.")) {
        error_format(&decision->why_not_cupti, "the program uses CUPTI itself");
        return true;
    }
    decision->cupti = cupti_find(request, account);
    if (choice == USE_CUPTI || request->chosen)
        return decision->cupti || (decision->cupti = find_for_one(request));
    if (!decision->cupti) {
        char package[64];
        cupti_package_for(request->devices, request->device_count, package, sizeof package);
        error_format(&decision->why_not_cupti,
                     "no CUPTI that suits this driver and GPU was found (" CUPTI_INSTALL " %s)",
                     package);
    } else if (!gives_all_times(decision->cupti, request, &decision->why_not_cupti)) {
        free(decision->cupti);
        decision->cupti = NULL;
    }
    return true;
}
