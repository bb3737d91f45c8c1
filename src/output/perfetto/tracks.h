/* Writes the events of a trace, and names each track as it is first used. */
#pragma once

#include "analysis/profile.h"
#include "base/map.h"
#include "output/records/record.h"

struct track {
    int64_t pid, tid;
};

/* Starts zeroed, but for the first two. */
struct trace {
    const struct profile *profile;
    FILE *out;
    int64_t events;
    struct map named_processes, track_positions;
    VEC(struct track_state) tracks;
    bool out_of_memory; /* so that callers need check only once */
};

void trace_free(struct trace *trace);

/* Starts an event, which the caller ends. `category` must need no escaping. */
void trace_begin_event(struct trace *trace, char phase, const char *category, const char *name,
                       struct track track, int64_t start_ns);
/* `time_ns` may be UNKNOWN, and `arguments` NULL. Unknown arguments are left out. */
void trace_end_event(struct trace *trace, int64_t time_ns, struct record *arguments);

/* With a `domain`, a track beside the thread's, as each NVTX domain nests on its own. */
struct track track_of_thread(struct trace *trace, const struct report_process *process,
                             int64_t thread, const char *domain);
struct track track_of_pauses(struct trace *trace, const struct report_process *process);
/* For counters, which belong to no thread. */
struct track track_of_process(struct trace *trace, const struct report_process *process);

struct gpu_work {
    const struct report_process *process;
    const struct report_device *device;
    int64_t stream, start_ns, time_ns;
    bool is_transfer;
};

/* Readers drop slices that overlap without nesting, so such work gets further tracks. */
struct track track_of_stream(struct trace *trace, const struct gpu_work *work);
