#include "agent/sampler.h"

#include "agent/classifier.h"
#include "agent/replay.h"
#include "agent/session.h"
#include "base/debug.h"

/* Samples that are not a kernel's first few may take this many times `session.resample_ns`, and
 * beyond that this share of the run. */
static struct account {
    unsigned allowances, percent;
    _Atomic uint64_t spent_ns;
} accounts[] = {
    [SAMPLE_AGAIN] = {1, 1},
    [SAMPLE_ANOTHER] = {20, 5},
};

static _Atomic uint64_t first_sample_ns;

static bool can_afford(enum sample_need need) {
    uint64_t now = clock_now_ns();
    if (!first_sample_ns)
        first_sample_ns = now;
    if (need == SAMPLE_FIRST)
        return true;
    const struct account *account = &accounts[need];
    uint64_t elapsed_ns = now > first_sample_ns ? now - first_sample_ns : 0;
    return account->spent_ns <
           account->allowances * session.resample_ns + elapsed_ns / 100 * account->percent;
}

void sampler_refuse(const struct work *work, const char *why) {
    uint32_t refusal = session_text(why);
    EACH_KERNEL_STEP(step, work)
    if (step->is_chosen)
        step->record.refusal = refusal;
}

static bool has_chosen_kernel(const struct work *work) {
    EACH_KERNEL_STEP(step, work)
    if (step->is_chosen)
        return true;
    return false;
}

/* True if the next launches need not try again. */
static bool sample(struct replay *replay, enum sample_need need) {
    EACH_KERNEL_STEP(step, replay->work)
    step_mark_addresses(step);
    replay->is_optional = need != SAMPLE_FIRST;
    bool done = replay_run(replay);
    if (need != SAMPLE_FIRST)
        accounts[need].spent_ns += replay->cost_ns;
    if (!done) {
        sampler_refuse(replay->work, replay->why.message);
        debug("launch %u runs untouched: %s", replay->work->steps->record.id, replay->why.message);
    }
    return done || !replay->may_pass;
}

struct dummies sampler_visit(struct work *work) {
    struct replay replay = {.work = work};
    if (!has_chosen_kernel(work))
        return replay.dummies;
    if (session.pass == PASS_KIND_COUNT) {
        replay.may_stand_in = replay.must_stand_in = true;
        sample(&replay, SAMPLE_FIRST);
        return replay.dummies;
    }
    enum sample_need need = classifier_sort(work, &replay.may_stand_in);
    replay.may_stand_in |= work->was_timed_last;
    need = session.every_launch ? SAMPLE_FIRST : need;
    bool postpones = false;
    if (need != SAMPLE_NOT_NEEDED && can_afford(need))
        postpones = sample(&replay, need);
    else if (need == SAMPLE_ANOTHER)
        sampler_refuse(work, "its shape or arguments change too often to count each kind; "
                             "use --every-launch");
    classifier_settle(work, postpones);
    return replay.dummies;
}
