/* Tries the GPU, and answers whether one can run, trace, count and read counters. */
#include "doctor/machine/parts.h"

#include "base/clock.h"
#include "cuda/profiler.h"
#include "doctor/facts/error_codes.h"
#include "locate/cupti_fit.h"
#include "locate/cupti_search.h"
#include "run/self_test.h"
#include "spool/settings.h"

#include <string.h>

static void note_cupti(struct machine_view *machine, const char *path, const char *meaning) {
    const char *folder = root_above(&machine->root, path, 1);
    facts_set_text(&machine->facts, FACT_CUPTI_FOLDER, folder, "CUPTI is in %s", folder);
    add_row(machine, TOPIC_CUPTI, path, meaning);
}

static void list_cupti_untried(struct machine_view *machine) {
    VEC_EACH (toolkit, &machine->toolkits) {
        const char *folder = toolkit_cupti_folder(&machine->root, toolkit);
        if (folder) {
            note_cupti(machine, root_glob(&machine->root, folder, "libcupti.so*")[0], "not tried");
            return;
        }
    }
}

static const char *find_cupti(struct machine_view *machine, const struct examination *examination) {
    const struct device_list *gpus = &machine->driver.gpus;
    const char *program = text_of(machine, FACT_BINARY);
    struct cupti_request request = {examination->cupti, program ? program : "", gpus->devices, 1};
    uint64_t start_ns = clock_now_ns();
    char *account, *found = cupti_find(&request, &account), package[64];
    const char *rejected = strstr(root_keep(&machine->root, account), "rejected ");
    machine->cupti_search_ns = clock_now_ns() - start_ns;
    if (found) {
        machine->cupti = root_keep(&machine->root, found);
        note_cupti(machine, machine->cupti, "NVIDIA's tracing library");
        return machine->cupti;
    }
    const char *why = "cuprobe finds no libcupti.so, NVIDIA's tracing library";
    if (rejected) {
        rejected += strlen("rejected ");
        why = ROOT_TEXT(&machine->root, "cuprobe cannot use %.*s", (int)strcspn(rejected, "\n"),
                        rejected);
    }
    cupti_package_for(gpus->devices, 1, package, sizeof package);
    /* The wording quotes it for the shell by itself. */
    facts_set_text(&machine->facts, FACT_CUPTI_WANTED,
                   root_join(&machine->root, root_split(&machine->root, package, "'"), ""), "%s",
                   why);
    add_row(machine, TOPIC_CUPTI, "none that works", "");
    set_answer(machine, CAN_TRACE, TRUTH_NO, why);
    return NULL;
}

/* What was seen to work outranks what files and versions suggest. */
static void clear_suspicions(struct machine_view *machine) {
    static const enum fact_id suspicions[] = {FACT_LIBRARY_DIFFERS, FACT_COMPAT_OLDER,
                                              FACT_COMPAT_REFUSED,  FACT_GPU_HIDDEN,
                                              FACT_DXGDMAL_LACKING, FACT_WINDOWS_TOO_OLD};
    for (size_t i = 0; i < COUNT_OF(suspicions); i++)
        facts_set(&machine->facts, suspicions[i], false, "the driver started");
    if (root_same(&machine->root, text_of(machine, FACT_LINUX_DRIVER),
                  text_of(machine, FACT_LIBCUDA)))
        facts_set(&machine->facts, FACT_LINUX_DRIVER, false, "the driver started");
}

void try_gpu(struct machine_view *machine, const struct examination *examination) {
    struct facts *facts = &machine->facts;
    const struct gpu_trial *gpu = &machine->gpu;
    if (machine->driver.start.state == TRIAL_PASSED && machine->tries_programs_libcuda)
        clear_suspicions(machine);
    if (machine->driver.start.state != TRIAL_PASSED || examination->purpose == FOR_FAILED_PROGRAM) {
        list_cupti_untried(machine);
        return;
    }
    trial_of_gpu(0, find_cupti(machine, examination), examination->purpose >= FOR_FAILED_COUNTERS,
                 &machine->gpu);
    facts_note_error(facts, API_DRIVER, gpu->launch.code, gpu->launch.call);
    facts_note_error(facts, API_CUPTI, gpu->trace.code, gpu->trace.call);
    facts_note_error(facts, API_CUPTI, gpu->counters.code, gpu->counters.call);
    if (gpu->trace.state == TRIAL_FAILED)
        facts_set(facts, FACT_PROFILER_FAILED, true, "%s", gpu->trace.why.message);
    if (gpu->counters.state == TRIAL_PASSED)
        facts_set(facts, FACT_COUNTERS_WORK, true, "the driver granted the counters");
}

/* Only after a failure that they may explain, as nvidia-smi is slow. */
void read_gpu_modes(struct machine_view *machine) {
    struct root *root = &machine->root;
    struct facts *facts = &machine->facts;
    const char *smi = root_on_path(root, "nvidia-smi");
    if (!facts_yes(facts, FACT_DEVICE_BUSY) && !facts_yes(facts, FACT_NO_DEVICE))
        return;
    const char *table = root_run(root, smi, LIST(NULL));
    if (!table)
        return;
    bool is_exclusive = strstr(table, "E. Process");
    facts_set(facts, FACT_GPU_EXCLUSIVE, is_exclusive, "nvidia-smi shows %s GPU in exclusive mode",
              is_exclusive ? "a" : "no");
    if (strstr(table, "No MIG devices found"))
        facts_set(facts, FACT_MIG_EMPTY, true, "nvidia-smi shows MIG on, and no instance");
}

static const char *reason_for_no_trial(const struct machine_view *machine) {
    if (!machine->root.may_run)
        return "--root runs nothing";
    return machine->gpu.launch.state == TRIAL_PASSED ? "it needs CUPTI"
                                                     : "it needs a kernel that runs";
}

static void answer_by(struct machine_view *machine, enum ability ability, const struct trial *trial,
                      const char *success) {
    if (trial->state == TRIAL_PASSED)
        set_answer(machine, ability, TRUTH_YES, success);
    else if (trial->state == TRIAL_FAILED)
        set_answer(machine, ability, TRUTH_NO, trial->why.message);
    else
        set_answer(machine, ability, TRUTH_UNKNOWN,
                   trial->why.message[0] ? trial->why.message : reason_for_no_trial(machine));
}

static void judge_running(struct machine_view *machine) {
    struct root *root = &machine->root;
    const struct trial *start = &machine->driver.start;
    const struct trial *trial = start->state == TRIAL_FAILED ? start : &machine->gpu.launch;
    int64_t served = number_of(machine, FACT_DRIVER_CUDA),
            runtime = number_of(machine, FACT_RUNTIME);
    if (trial->state == TRIAL_FAILED)
        facts_set(&machine->facts, FACT_TRIAL_FAILED, true, "%s", trial->why.message);
    answer_by(machine, CAN_RUN, trial, "a test kernel ran on GPU 0");
    if (served && VERSION_MAJOR(runtime) > VERSION_MAJOR(served))
        machine->program_obstacle = ROOT_TEXT(root, "it needs CUDA %d, and the driver serves %s",
                                              VERSION_MAJOR(runtime), release_text(root, served));
    if (trial->state == TRIAL_FAILED)
        return;
    if (machine->program_obstacle) {
        facts_set(&machine->facts, FACT_TRIAL_FAILED, true, "%s", machine->program_obstacle);
        set_answer(machine, CAN_RUN, TRUTH_NO,
                   ROOT_TEXT(root, "%snot this program: %s",
                             trial->state == TRIAL_PASSED ? "a test kernel ran, but " : "",
                             machine->program_obstacle));
    } else if (trial->state == TRIAL_PASSED && facts_no(&machine->facts, FACT_LIBCUDA)) {
        set_answer(machine, CAN_RUN, TRUTH_NO,
                   "a test kernel ran, but programs do not find the driver");
    }
}

/* The self-test takes seconds, so only a result that it has left behind is used. */
static void answer_by_self_test(struct machine_view *machine) {
    const struct device *gpu = &machine->driver.gpus.devices[0];
    struct error error;
    struct self_test test;
    bool has_cupti = machine->gpu.trace.state == TRIAL_PASSED;
    struct target target = {.agent = run_find_agent(&error),
                            .cupti = has_cupti ? (char *)machine->cupti : NULL};
    if (!target.agent) {
        set_answer(machine, CAN_COUNT, TRUTH_NO, ROOT_TEXT(&machine->root, "%s", error.message));
        return;
    }
    self_test_recall(&target, gpu, &test);
    free(target.agent);
    if (test.state == SELF_TEST_PASSED || test.state == SELF_TEST_FAILED)
        set_answer(machine, CAN_COUNT, test.state == SELF_TEST_PASSED ? TRUTH_YES : TRUTH_NO,
                   ROOT_TEXT(&machine->root, "%s", self_test_describe(&test, gpu).message));
    else
        set_answer(
            machine, CAN_COUNT, has_cupti && test.checked_on_hardware ? TRUTH_YES : TRUTH_UNKNOWN,
            ROOT_TEXT(&machine->root,
                      self_test_takes_ptx(&target, gpu)
                          ? "cuprobe counts PTX on sm_%u%u; `cuprobe self-test` tries that"
                          : "cuprobe has the tables for sm_%u%u; `cuprobe self-test` tries them",
                      gpu->major, gpu->minor));
}

/* The doctor does not try them, so it cannot say yes. */
static void offer_events(struct machine_view *machine) {
    if (machine->answers[CAN_TRACE].truth == TRUTH_NO && machine->gpu.launch.state == TRIAL_PASSED)
        set_answer(machine, CAN_TRACE, TRUTH_UNKNOWN,
                   ROOT_TEXT(&machine->root,
                             "%s; cuprobe then uses CUDA events, which need no CUPTI",
                             machine->answers[CAN_TRACE].detail));
}

static void judge_counting(struct machine_view *machine) {
    struct root *root = &machine->root;
    unsigned sm = number_of(machine, FACT_GPU_ARCH);
    enum truth traces = machine->answers[CAN_TRACE].truth;
    if (sm && sm < FIRST_COUNTED_SM)
        set_answer(machine, CAN_COUNT, TRUTH_NO,
                   ROOT_TEXT(root, "cuprobe cannot rewrite sm_%u code; it gives times only", sm));
    else if (machine->gpu.launch.state != TRIAL_PASSED)
        set_answer(machine, CAN_COUNT, traces,
                   traces == TRUTH_NO ? "it needs tracing" : reason_for_no_trial(machine));
    else
        answer_by_self_test(machine);
}

void judge_abilities(struct machine_view *machine) {
    judge_running(machine);
    if (!machine->answers[CAN_TRACE].detail)
        answer_by(machine, CAN_TRACE, &machine->gpu.trace, "CUPTI timed that kernel");
    offer_events(machine);
    judge_counting(machine);
    answer_by(machine, CAN_COUNTERS, &machine->gpu.counters,
              "the driver grants them, so ncu may run");
    if (machine->gpu.counters.code == CUPTI_NO_PERMISSION)
        set_answer(machine, CAN_COUNTERS, TRUTH_NO, "denied. cuprobe needs none; ncu does");
}
