#include "agent/replay/clearance.h"

#include "agent/code/memory.h"
#include "agent/count/watchdog.h"
#include "agent/process/session.h"

#define OBSTACLE_EXPOSED "it writes memory that the host or another process can see"
#define OBSTACLE_MANAGED "it uses managed memory"

struct traits {
    const char *obstacle, *bar_to_standing_in;
    bool may_spin, may_wait, uses_managed_variable, data_steers_writes;
};

static const char *obstacle_in(const struct kernel_copy *copy) {
    if (copy->survey.calls_have_effects)
        return "a replay would repeat its calls of printf, malloc or separately compiled code";
    if (copy->survey.study.has_unseen_writes || copy->has_left_private_memory)
        return "it uses memory that a replay could not restore";
    return NULL;
}

static void add_traits(struct traits *traits, const struct kernel_copy *copy) {
    const struct sass_study *study = &copy->survey.study;
    traits->obstacle = traits->obstacle ? traits->obstacle : obstacle_in(copy);
    traits->may_spin |= study->program.may_spin;
    if (!traits->bar_to_standing_in)
        traits->bar_to_standing_in = survey_bars_standing_in(&copy->survey);
    traits->uses_managed_variable |= copy->uses_managed_variable;
    traits->data_steers_writes |= study->steering.of_data & USE_WRITE;
}

static bool find_traits(struct station *station, const struct submission *work,
                        struct traits *traits, struct error *why) {
    EACH_KERNEL_STEP (step, work) {
        traits->may_wait |= step->kernel->may_wait;
        if (!step->is_chosen) {
            traits->obstacle = "part of its graph was not chosen";
            continue;
        }
        const struct kernel_copy *copy = station_plan(station, step->kernel, why);
        if (!copy)
            return work->is_graph && FAIL(why, "its graph has a refused kernel: %s", why->message);
        add_traits(traits, copy);
    }
    return true;
}

/* Any replay may turn into a stand-in, should its copy write where no snapshot was taken. */
static bool is_sure_to_be_undone(const struct submission *work, const struct traits *traits,
                                 const struct reach *reach) {
    return !work->is_graph && !traits->may_wait && !traits->data_steers_writes &&
           !reach->has_strange_pointer;
}

/* Where host and GPU cannot share managed memory, as on WSL, only its own stream may touch it. */
static bool admits_managed_memory(struct error *why) {
    static atomic_bool has_warned;
    if (driver_current_attribute(&session.driver, CU_DEVICE_SHARES_MANAGED))
        return true;
    if (!atomic_exchange(&has_warned, true))
        session_problem(
            "managed memory does not move on demand on this system, and may stay on the "
            "host. A kernel that uses it can then be far below the DRAM roof",
            false);
    return !memory_has_attachments() ||
           FAIL(why, "its managed memory may be attached to a stream; use --replay application");
}

static bool replay_runs_originals(void) {
    return session.verifies || session.collects[METRIC_PASS_HARDWARE] || watchdog_is_on();
}

/* A copy that does not print can be undone, but can never stand in. */
static void mute_if_safe(struct station *station, const struct submission *work,
                         struct traits *traits) {
    const struct reach *reach = &station->reach;
    struct kernel_copy *copy = work->is_graph ? NULL : station_copy(station, work->steps->kernel);
    if (!copy || !copy->survey.only_prints || session.run != RUN_REPLAY ||
        replay_runs_originals() || !is_sure_to_be_undone(work, traits, reach) ||
        traits->uses_managed_variable || allocations_have(&reach->touched, MEMORY_MANAGED) ||
        allocations_have(&reach->written, MEMORY_EXPOSED) || copy->survey.study.has_unseen_writes ||
        !kernel_copy_mute(copy))
        return;
    traits->obstacle = obstacle_in(copy);
    traits->bar_to_standing_in = survey_bars_standing_in(&copy->survey);
}

bool clearance_find(struct station *station, const struct submission *work,
                    struct clearance *clearance, struct error *why) {
    const struct reach *reach = &station->reach;
    struct traits traits = {0};
    if (!find_traits(station, work, &traits, why))
        return false;
    if (work->has_branches && traits.may_wait)
        return FAIL(why, "the branches of its graph may wait for each other");
    station_find_reach(station, work);
    if (traits.may_spin && allocations_have(&reach->touched, MEMORY_EXPOSED) &&
        session.run == RUN_REPLAY)
        return FAIL(why, "it may wait for the host or another process");
    mute_if_safe(station, work, &traits);
    *clearance =
        (struct clearance){traits.obstacle, .may_stand_in = !traits.bar_to_standing_in,
                           .moves_pages = traits.uses_managed_variable ||
                                          allocations_have(&reach->touched, MEMORY_MANAGED)};
    if (clearance->moves_pages)
        clearance->obstacle = OBSTACLE_MANAGED;
    else if (allocations_have(&reach->written, MEMORY_EXPOSED))
        clearance->obstacle = OBSTACLE_EXPOSED;
    clearance->is_sure_to_be_undone =
        !clearance->obstacle && is_sure_to_be_undone(work, &traits, reach);
    if (clearance->moves_pages && !admits_managed_memory(why))
        return false;
    return clearance->may_stand_in || clearance->is_sure_to_be_undone ||
           FAIL(why, "%s", traits.bar_to_standing_in);
}
