#include "agent/replay/sampler.h"

#include "agent/count/classifier.h"
#include "agent/hardware/meter.h"
#include "agent/process/session.h"
#include "agent/replay/replay.h"
#include "base/debug.h"

/* Samples that are not a kernel's first few may take this many times `session.resample_ns`, and
 * beyond that this share of the run. */
static struct account {
    unsigned allowances, percent;
    _Atomic uint64_t spent_ns;
} accounts[] =
    {
        [SAMPLE_STRAY] = {3, 0},
        [SAMPLE_AGAIN] = {1, 1},
        [SAMPLE_ANOTHER] = {20, 5},
},
  diagnoses = {20, 1};

static _Atomic uint64_t first_sample_ns;

static bool can_afford(const struct account *account, enum sample_need need) {
    uint64_t now = clock_now_ns();
    if (!first_sample_ns)
        first_sample_ns = now;
    if (need == SAMPLE_FIRST)
        return true;
    uint64_t elapsed_ns = now > first_sample_ns ? now - first_sample_ns : 0;
    return account->spent_ns <
           account->allowances * session.resample_ns + elapsed_ns / 100 * account->percent;
}

void sampler_refuse(const struct submission *work, const char *why) {
    uint32_t refusal = session_text(why);
    EACH_KERNEL_STEP (step, work)
        if (step->is_chosen)
            step->record.refusal = refusal;
}

static bool has_chosen_kernel(const struct submission *work) {
    EACH_KERNEL_STEP (step, work)
        if (step->is_chosen)
            return true;
    return false;
}

/* True if the next launches need not try again. */
static bool sample(struct replay *replay, enum sample_need need) {
    EACH_KERNEL_STEP (step, replay->work)
        step_mark_addresses(step);
    replay->diagnoses = can_afford(&diagnoses, need);
    bool done = replay_run(replay);
    if (need != SAMPLE_FIRST) {
        accounts[need].spent_ns += replay->cost_ns - replay->diagnosis_ns;
        diagnoses.spent_ns += replay->diagnosis_ns;
    }
    if (!done) {
        sampler_refuse(replay->work, replay->why.message);
        debug("launch %u runs untouched: %s", replay->work->steps->record.id, replay->why.message);
    }
    return done || !replay->may_pass;
}

static bool reads_counters(const struct submission *work) {
    return session.collects[METRIC_PASS_HARDWARE] && !work->is_graph;
}

static void explain_missing_readings(const struct replay *replay) {
    const struct submission *work = replay->work;
    const char *why = launch_stood_in(&work->steps->record)
                          ? "it cannot be run twice unnoticed; use --replay application"
                          : replay->why.message;
    EACH_KERNEL_STEP (step, work) {
        if (step->is_chosen && work->is_graph)
            meter_tell(step->record.id, 0, REFUSAL_COUNTERS_IN_GRAPH);
        else if (step->is_chosen && step->record.treatment != LAUNCH_REPLAYED)
            meter_tell(step->record.id, 0, why);
    }
}

struct dummies sampler_visit(struct submission *work) {
    struct replay replay = {.work = work};
    if (!has_chosen_kernel(work))
        return replay.dummies;
    if (session.run == RUN_COUNT) {
        replay.may_stand_in = replay.must_stand_in = true;
        sample(&replay, SAMPLE_FIRST);
        return replay.dummies;
    }
    enum sample_need need = classifier_sort(work, &replay.may_stand_in);
    replay.may_stand_in |= work->was_timed_last;
    need = session.every_launch || reads_counters(work) ? SAMPLE_FIRST : need;
    bool postpones = need == SAMPLE_AGAIN;
    if (need != SAMPLE_NOT_NEEDED && can_afford(accounts + need, need))
        postpones = sample(&replay, need);
    else if (need == SAMPLE_ANOTHER)
        sampler_refuse(work, "its shape or arguments change too often to count each kind; "
                             "use --every-launch");
    classifier_settle(work, postpones);
    if (session.collects[METRIC_PASS_HARDWARE])
        explain_missing_readings(&replay);
    return replay.dummies;
}
