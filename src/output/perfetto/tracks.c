#include "output/perfetto/tracks.h"

#include "base/files.h"
#include "base/hash.h"
#include "output/records/json.h"
#include "output/wording.h"
#include "text/printable.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

enum {
    FIRST_MADE_UP_ID = 5000000, /* above any that Linux gives a thread */
    MAX_TRACKS_OF_STREAM = 64,
};

/* Keeps the keys of different kinds of track apart. */
enum track_kind {
    TRACK_THREAD,
    TRACK_PAUSES,
    TRACK_KERNELS,
    TRACK_TRANSFERS,
};

struct track_state {
    struct track track;
    int64_t free_from_ns;
};

void trace_free(struct trace *trace) {
    map_free(&trace->named_processes);
    map_free(&trace->track_positions);
    VEC_FREE(&trace->tracks);
}

/* The format counts in microseconds. Perfetto rounds down, so 1.001 would lose a nanosecond. */
static void write_time(FILE *out, const char *name, int64_t ns) {
    double us = ns / 1000.0;
    if (ns > 0 && (int64_t)(us * 1000) < ns) {
        fprintf(out, ",\"%s\":%.17g", name, nextafter(us, INFINITY));
        return;
    }
    fprintf(out, ",\"%s\":%s%" PRId64 ".%03d", name, ns < 0 ? "-" : "", imaxabs(ns) / 1000,
            (int)(imaxabs(ns) % 1000));
}

void trace_begin_event(struct trace *trace, char phase, const char *category, const char *name,
                       struct track track, int64_t start_ns) {
    fprintf(trace->out,
            "%s\n{\"ph\":\"%c\",\"cat\":\"%s\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"name\":",
            trace->events++ ? "," : "", phase, category, track.pid, track.tid);
    printable_write_json(trace->out, name && name[0] ? name : "(unnamed)");
    write_time(trace->out, "ts", start_ns);
}

void trace_end_event(struct trace *trace, int64_t time_ns, struct record *arguments) {
    if (time_ns != UNKNOWN)
        write_time(trace->out, "dur", time_ns);
    if (arguments) {
        size_t known = 0;
        for (size_t i = 0; i < arguments->count; i++)
            if (arguments->fields[i].kind != FIELD_UNKNOWN)
                arguments->fields[known++] = arguments->fields[i];
        arguments->count = known;
        fputs(",\"args\":", trace->out);
        json_open_object(trace->out, arguments);
        fputc('}', trace->out);
    }
    fputc('}', trace->out);
}

static void write_name(struct trace *trace, const char *of, struct track track, const char *name) {
    struct record arguments = {0};
    record_text(&arguments, "name", name);
    trace_begin_event(trace, 'M', "__metadata", of, track, 0);
    trace_end_event(trace, UNKNOWN, &arguments);
}

static bool is_real_id(int64_t id) {
    return id > 0 && id < FIRST_MADE_UP_ID;
}

static int64_t pid_of(struct trace *trace, const struct report_process *process) {
    int64_t pid = process && is_real_id(process->pid) ? process->pid : FIRST_MADE_UP_ID;
    if (!map_find(&trace->named_processes, (uintptr_t)process)) {
        trace->out_of_memory |= !map_put(&trace->named_processes, (uintptr_t)process, 1);
        write_name(trace, "process_name", (struct track){pid, pid},
                   process && process->command ? process->command : "(unknown)");
    }
    return pid;
}

static uint64_t key_of(enum track_kind kind, const struct report_process *process, uint64_t rest) {
    return hash_pair(hash_pair(kind, (uintptr_t)process), rest);
}

static struct track_state *find_track(const struct trace *trace, uint64_t key) {
    const uint64_t *position = map_find(&trace->track_positions, key);
    return position ? &trace->tracks.items[*position] : NULL;
}

/* Takes the name, which is NULL if memory ran out. `tid` may be UNKNOWN. */
static struct track add_track(struct trace *trace, uint64_t key,
                              const struct report_process *process, int64_t tid,
                              int64_t free_from_ns, char *name) {
    size_t position = trace->tracks.count;
    struct track track = {pid_of(trace, process),
                          is_real_id(tid) ? tid : FIRST_MADE_UP_ID + 1 + (int64_t)position};
    trace->out_of_memory |= !name ||
                            !VEC_PUSH(&trace->tracks, (struct track_state){track, free_from_ns}) ||
                            !map_put(&trace->track_positions, key, position);
    write_name(trace, "thread_name", track, name);
    free(name);
    return track;
}

struct track track_of_thread(struct trace *trace, const struct report_process *process,
                             int64_t thread, const char *domain) {
    uint64_t key = key_of(TRACK_THREAD, process, hash_pair(thread, domain ? hash_text(domain) : 0));
    const struct track_state *known = find_track(trace, key);
    if (known)
        return known->track;
    return add_track(trace, key, process, domain ? UNKNOWN : thread, 0,
                     text_format("Thread %s%s%s", wording_id(thread).text, domain ? ": " : "",
                                 domain ? domain : ""));
}

struct track track_of_pauses(struct trace *trace, const struct report_process *process) {
    uint64_t key = key_of(TRACK_PAUSES, process, 0);
    const struct track_state *known = find_track(trace, key);
    return known ? known->track
                 : add_track(trace, key, process, UNKNOWN, 0, text_format("cuprobe"));
}

struct track track_of_process(struct trace *trace, const struct report_process *process) {
    int64_t pid = pid_of(trace, process);
    return (struct track){pid, pid};
}

static char *stream_name(const struct trace *trace, const struct gpu_work *work, int lane) {
    return text_format("GPU %s stream %s%s%s",
                       wording_id(profile_device_number(trace->profile, work->device)).text,
                       wording_id(work->stream).text, work->is_transfer ? " copies" : "",
                       lane ? units_format(" (%d)", lane + 1).text : "");
}

struct track track_of_stream(struct trace *trace, const struct gpu_work *work) {
    uint64_t stream = key_of(work->is_transfer ? TRACK_TRANSFERS : TRACK_KERNELS, work->process,
                             hash_pair((uintptr_t)work->device, work->stream));
    int64_t end_ns = work->start_ns + work->time_ns;
    for (int lane = 0;; lane++) {
        struct track_state *known = find_track(trace, stream + lane);
        if (!known)
            return add_track(trace, stream + lane, work->process, UNKNOWN, end_ns,
                             stream_name(trace, work, lane));
        if (known->free_from_ns <= work->start_ns || lane == MAX_TRACKS_OF_STREAM - 1) {
            known->free_from_ns = MAX(known->free_from_ns, end_ns);
            return known->track;
        }
    }
}
