/* What the runs over one program have gathered: the report, and what is known beside it. */
#pragma once

#include "gpu/power_meter.h"
#include "ingest/debug_info.h"
#include "ingest/pairing.h"
#include "ingest/source_files.h"
#include "run/run.h"
#include "store/writer.h"

struct used_device {
    struct device device;
    store_id row;
};

/* A warning about some launches, whose number is known only at the end. */
struct launch_note {
    uint64_t key, launches;
    char *of_one, *of_many;
};

enum counting {
    COUNTING_NONE,
    COUNTING_IN_ONE_RUN,
    COUNTING_IN_TWO_RUNS,
};

/* Zeroed but for `store`, it is empty. */
struct recording {
    struct store_writer *store;
    VEC(struct used_device) devices; /* those that ran a kernel */
    uint64_t launches, timed_launches, stood_in_launches;
    unsigned traced_processes;  /* that started CUDA and could be traced */
    bool lost_records;          /* one of them dropped some, or ended without flushing */
    bool saw_fault;             /* of a kernel, which then has no time */
    bool saw_operators;         /* of PyTorch */
    struct error failure;       /* why a process could not be, or empty */
    struct error backend;       /* the library that traced them */
    struct spool_choice choice; /* of all launches together */

    struct power_meter meter;
    VEC(struct used_device) metered;

    enum counting counting;
    VEC(store_id) hardware_metrics; /* in the order of the readings */
    uint64_t verified, unverified;  /* replays whose copies wrote what the originals did, or not */
    seen_run timed, counted;
    char slow_kernels[4096]; /* SETTING_SLOW_KERNELS */
    struct pool pool;
    struct source_files files;
    struct debug_info debug_info;
    VEC(struct launch_note) notes;
    struct map warnings; /* hashes of those given */
};

/* Adds a warning to the report, once however often it is given. */
void recording_warn(struct recording *recording, const char *format, ...) PRINTF_LIKE(2);

/* Counts a launch towards "1 launch OF_ONE REST" or "N launches OF_MANY REST". The first text for a
 * key stands. */
void recording_note_launch(struct recording *recording, uint64_t key, const char *of_one,
                           const char *of_many, const char *rest);
/* Turns those into warnings, after a run. */
void recording_give_notes(struct recording *recording);

/* `values` has `size` bytes of doubles, or is NULL for want of them for this `reason`. */
void recording_add_readings(struct recording *recording, store_id launch, const void *values,
                            size_t size, const char *reason);

/* Of a launch in the first of two runs. */
void recording_note_time(struct recording *recording, const char *kernel, uint64_t time_ns);

/* Leaves the store to its owner. */
void recording_free(struct recording *recording);
