/* Writes a report. docs/report-format.md describes the tables behind these rows. */
#pragma once

#include "base/allocation_kinds.h"
#include "base/device.h"
#include "base/error.h"
#include "base/frame_kinds.h"
#include "metrics/counts.h"

#include <stddef.h>

/* Row ids start at 1; 0 stands for none. A NULL string is stored as NULL. */
typedef int64_t store_id;

/* Times are nanoseconds since the program's start, and may be negative if a clock jumped. */
struct store_span {
    int64_t start_ns, time_ns;
    bool known;
};

struct store_run {
    const char *mode;    /* "trace" or "roofline" */
    const char *command; /* quoted for a shell */
    int64_t started_ns;  /* since 1970 */
    int64_t wall_ns;
    int exit_code, signal; /* -1 if unknown; `signal` is 0 unless one ended the program */
};

struct store_process {
    uint32_t pid, parent_pid;
    const char *command, *backend, *backend_library;
    uint32_t backend_version;
    uint64_t dropped_records;
    bool complete; /* false: it ended without flushing */
    bool has_rank;
    uint32_t rank;
};

struct store_launch {
    store_id kernel, process, device;
    struct store_span span;
    int64_t call_ns; /* orders the launches; the start on the GPU where no call is known */
    uint32_t thread, correlation, context, stream, graph; /* thread and graph: 0 for none */
    uint64_t graph_node;
    uint32_t grid[3], block[3], cluster[3];
    uint32_t registers, static_shared, dynamic_shared, local_per_thread;
    bool after_replay;
    store_id stack;
};

struct store_transfer {
    store_id process, device;
    struct store_span span;
    /* "host_to_device", "device_to_host", "device_to_device", "host_to_host", "peer", "memset"
     * or "other" */
    const char *kind;
    uint64_t bytes;
    bool pageable;
    uint32_t correlation, context, stream;
    uint32_t thread; /* 0 if its call is unknown */
    int64_t call_ns;
    store_id stack;
};

struct store_call {
    store_id process, name; /* name: from store_add_text */
    struct store_span span;
    uint32_t thread, correlation;
    int32_t result;
    store_id stack;
};

struct store_frame {
    enum frame_kind kind;
    enum frame_owner owner;
    store_id function, path; /* these, `detail` and `binary`: from store_add_text */
    store_id file;
    uint32_t line;
    store_id detail, binary;
    int64_t offset;
};

struct store_range {
    store_id process, name, domain; /* name and domain: from store_add_text */
    struct store_span span;
    const char *kind; /* "push_pop", "start_end" or "mark" */
    uint32_t thread;
};

struct store_allocation {
    store_id process, device, stack;
    enum allocation_kind kind;
    int64_t start_ns, time_ns;
    bool is_freed; /* without that, it has no `time_ns` */
    uint64_t bytes;
};

struct store_shortage {
    store_id process, device, stack;
    enum allocation_kind kind;
    int64_t start_ns;
    uint64_t bytes;
    int64_t free_bytes; /* negative if unknown */
};

/* A figure is negative if it is unknown. */
struct store_power {
    store_id device;
    int64_t start_ns;
    int64_t energy_mj, power_mw, limit_mw, sm_clock_khz, memory_clock_khz;
    int64_t throttles; /* a bit for each enum throttle */
};

/* An instruction of a kernel. */
struct store_site {
    store_id kernel;
    int64_t offset;     /* in bytes */
    const char *opcode; /* its name, or NULL */
    store_id file;      /* 0 in a kernel without line info */
    uint32_t line;      /* 0 for the code that has none; give that a file all the same */
};

struct store_site_counts {
    store_id site;
    struct counts counts;
};

/*
 * What one pass found in one launch. Only that pass's metrics are taken from the counts. Of a
 * site's, only the values are: they are as certain as the launch's. A site may be left out where
 * they are all 0.
 */
struct store_sample {
    enum metric_pass pass;
    const struct counts *counts;
    const struct store_site_counts *sites;
    size_t site_count;
};

struct store_writer;

/*
 * Starts a draft beside `path`, so it fails at once if `path` cannot be written, or exists and
 * `overwrite` is false. Nothing appears at `path` before store_commit.
 */
struct store_writer *store_create(const char *path, bool overwrite, struct error *error);

/* Each of these two ends the writer. store_commit reports the first failure of any call below. */
bool store_commit(struct store_writer *writer, struct error *error);
void store_discard(struct store_writer *writer);

/* These return the existing row when given the same text, UUID, or code and name again. */
store_id store_add_text(struct store_writer *writer, const char *text);
store_id store_add_device(struct store_writer *writer, const struct device *device,
                          uint32_t ordinal);
store_id store_add_kernel(struct store_writer *writer, uint64_t code_hash, const char *mangled);

/*
 * A counted launch takes four steps. The first three return the existing row when given the same
 * again, so equal launches share their storage.
 *  1. store_add_site, for each instruction that has results;
 *  2. store_add_sample, for each pass;
 *  3. store_add_sample_set, with those samples;
 *  4. store_set_launch_counts with that set, for the launch and for those that take its counts.
 */
store_id store_add_site(struct store_writer *writer, const struct store_site *site);
store_id store_add_sample(struct store_writer *writer, const struct store_sample *sample);
/* In place of the sample of a pass that could not run. */
store_id store_add_refused_sample(struct store_writer *writer, enum metric_pass pass,
                                  const char *reason);
store_id store_add_sample_set(struct store_writer *writer, const store_id *samples, size_t count);

/*
 * The hardware pass, whose metrics the user names. Its sample is in no set, as a launch may have it
 * without counts. Values that are not finite are left out, and the sample is 0 if all are.
 */
store_id store_add_hardware_metric(struct store_writer *writer, const char *name, const char *unit);
store_id store_add_hardware_sample(struct store_writer *writer, const store_id *metrics,
                                   const double *values, size_t count);
void store_set_launch_hardware(struct store_writer *writer, store_id launch, store_id sample);

/* A process gets its id first and its description when it has ended. */
store_id store_add_process(struct store_writer *writer);
void store_set_process(struct store_writer *writer, store_id id, const struct store_process *row);

/* In any order: readers sort launches by call_ns, then by start. */
store_id store_add_launch(struct store_writer *writer, const struct store_launch *row);
/* `source` is "counted", "inherited" or "varying". */
void store_set_launch_counts(struct store_writer *writer, store_id launch, store_id sample_set,
                             const char *source);
/* Instead: the text that says why there are none. */
void store_set_launch_refusal(struct store_writer *writer, store_id launch, store_id reason);
/* For a launch that did not run as itself: the shape and GPU of a like one, and perhaps its time.
 */
void store_borrow_launch(struct store_writer *writer, store_id launch, store_id like,
                         bool with_time);

void store_add_transfer(struct store_writer *writer, const struct store_transfer *row);
void store_add_call(struct store_writer *writer, const struct store_call *row);
/* Returns the existing row when given the same again. `caller` is a stack, or 0. */
store_id store_add_stack(struct store_writer *writer, store_id caller,
                         const struct store_frame *row);
void store_add_host_sample(struct store_writer *writer, store_id process, struct store_span span,
                           uint32_t thread, store_id stack);
void store_add_range(struct store_writer *writer, const struct store_range *row);
void store_add_pause(struct store_writer *writer, store_id process, struct store_span span);
void store_add_allocation(struct store_writer *writer, const struct store_allocation *row);
void store_add_shortage(struct store_writer *writer, const struct store_shortage *row);
void store_add_power(struct store_writer *writer, const struct store_power *row);
/* Stores the size and hash of `text`, unless that is NULL, and the text itself only if asked. */
store_id store_add_file(struct store_writer *writer, const char *path, const char *text,
                        bool keeps_text);
void store_set_attributes(struct store_writer *writer, store_id device,
                          const struct device_attributes *attributes);
void store_set_check(struct store_writer *writer, store_id device, bool on_hardware,
                     const char *self_test);
void store_set_roofs(struct store_writer *writer, store_id device, const struct roofs *roofs);
void store_set_run(struct store_writer *writer, const struct store_run *row);
void store_add_peer_option(struct store_writer *writer, const char *tool, const char *name,
                           const char *value);
/* Something that readers of the report must be told. Shown under every summary. */
void store_add_warning(struct store_writer *writer, const char *text);
