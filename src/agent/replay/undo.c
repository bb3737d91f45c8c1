#include "agent/replay/undo.h"

#include "agent/hardware/meter.h"
#include "agent/process/session.h"

#define NOT_RESTORED "memory could not be restored after a replay"

enum {
    MOST_HARDWARE_RUNS = 256
};

void undo_report_harm(const char *what, const struct error *error) {
    struct error text;
    error_format(&text, "%s, so the program's results may be wrong: %s", what, error->message);
    session_problem(text.message, false);
}

/* Copies and fills leave no marks, so their targets are restored whole. */
static bool visit_targets(const struct snapshot *snapshot, const struct submission *work,
                          bool restores, struct error *why) {
    for (const struct step *step = work->steps; step < work->steps + work->count; step++) {
        uint64_t address, size, saved;
        if (step->kind == STEP_KERNEL)
            continue;
        if (!step_target(step, &address, &size) ||
            !(saved = snapshot_find(snapshot, address, size)))
            return FAIL(why, "its graph copies to memory that a replay could not restore");
        if (restores && !CU_TRY(&session.driver, why, cuMemcpyDtoDAsync, address, saved, size,
                                snapshot->stream))
            return false;
    }
    return true;
}

bool undo_covers_transfers(const struct stage *stage, const struct submission *work,
                           struct error *why) {
    return visit_targets(&stage->snapshot, work, false, why);
}

static bool run_originals(const struct submission *work, cu_stream stream, struct error *error) {
    for (const struct step *step = work->steps; step < work->steps + work->count; step++)
        if (!step_enqueue(step, step->kind == STEP_KERNEL ? step->kernel->function : NULL, stream,
                          error))
            return false;
    return true;
}

static void tell_verdict(const struct submission *work, bool differs) {
    struct spool_verdict verdict = {work->is_graph ? 0 : work->steps->kernel->id, differs};
    SPOOL_WRITE(session.spool, SPOOL_VERDICT, &verdict);
}

/* Runs the originals on the restored memory, and restores it once more. */
static bool verify(const struct snapshot *snapshot, const struct submission *work,
                   uint64_t copies_digest, struct error *error) {
    uint64_t digest;
    if (!run_originals(work, snapshot->stream, error) ||
        !snapshot_restore(snapshot, &digest, error) || !snapshot_restore_all(snapshot, error))
        return false;
    tell_verdict(work, digest != copies_digest);
    return true;
}

void undo_marked(struct stage *stage, const struct submission *work) {
    const struct snapshot *snapshot = &stage->snapshot;
    struct error error;
    if (!snapshot_restore(snapshot, session.verifies ? &stage->digest : NULL, &error) ||
        !visit_targets(snapshot, work, true, &error) ||
        (session.verifies && !verify(snapshot, work, stage->digest, &error)) ||
        !CU_TRY(&session.driver, &error, cuStreamSynchronize, snapshot->stream))
        undo_report_harm(NOT_RESTORED, &error);
}

void undo_all(struct stage *stage) {
    struct error error;
    if (!snapshot_restore_all(&stage->snapshot, &error) ||
        !CU_TRY(&session.driver, &error, cuStreamSynchronize, stage->snapshot.stream))
        undo_report_harm(NOT_RESTORED, &error);
}

void undo_unmarked(struct stage *stage, const struct submission *work) {
    struct error error;
    uint64_t digest;
    if (session.verifies && snapshot_restore(&stage->snapshot, &digest, &error) &&
        digest != stage->digest)
        tell_verdict(work, true);
    undo_all(stage);
}

static bool run_metered(struct stage *stage, const struct submission *work, struct meter *meter,
                        struct error *why) {
    cu_stream stream = stage->snapshot.stream;
    bool is_complete = false;
    for (unsigned run = 0; !is_complete && run < MOST_HARDWARE_RUNS; run++) {
        if (!meter_start(meter, stream, why))
            return false;
        bool has_run = run_originals(work, stream, why);
        bool has_stopped = meter_stop(meter, &is_complete, why);
        undo_all(stage);
        if (!has_run || !has_stopped)
            return false;
    }
    return is_complete || FAIL(why, "CUPTI asked for too many runs");
}

void undo_read_counters(struct stage *stage, const struct submission *work) {
    struct error why;
    struct meter *meter = meter_begin(work->context, true, &why);
    uint32_t values = meter && run_metered(stage, work, meter, &why) ? meter_read(meter, &why) : 0;
    meter_tell(work->steps->record.id, values, why.message);
}
