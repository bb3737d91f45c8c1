#include "output/records/launch_records.h"

#include "base/hash.h"
#include "output/records/figures.h"
#include "output/records/site_records.h"
#include "store/walk.h"

enum {
    MOST_KEPT_BYTES = 64 << 20,
    ROWS_PER_WRITE = 128,
};

struct row {
    const struct report *report;
    const struct report_launch *launch;
    const struct kernel_names *names;
    int64_t device, position;
};

#define KEY_OF(...)                                                                                \
    hash_bytes((const uint64_t[]){__VA_ARGS__}, sizeof(const uint64_t[]){__VA_ARGS__}, 0)

static void describe_position(struct record *record, const struct row *row) {
    record_whole(record, "launch", row->position);
}

static void describe_origin(struct record *record, const struct row *row) {
    const struct report_launch *launch = row->launch;
    record_identity(record, launch->kernel, row->names, row->device);
    record_whole(record, "pid", launch->process ? launch->process->pid : UNKNOWN);
    record_whole(record, "rank", launch->process ? launch->process->rank : UNKNOWN);
    record_text(record, "host", launch->process ? launch->process->host : NULL);
    record_whole(record, "thread", launch->thread);
    record_whole(record, "stream", launch->stream);
    record_whole(record, "graph", launch->graph);
    record_shape(record, launch->shape);
}

static uint64_t origin_key(const struct report_launch *launch) {
    return KEY_OF((uintptr_t)launch->kernel, (uintptr_t)launch->device, (uintptr_t)launch->process,
                  launch->thread, launch->stream, launch->graph, (uintptr_t)launch->shape);
}

static void describe_times(struct record *record, const struct row *row) {
    record_whole(record, "start_ns", row->launch->start_ns);
    record_whole(record, "time_ns", row->launch->time_ns);
}

static void describe_sources(struct record *record, const struct row *row) {
    record_sources(record, row->launch);
}

static uint64_t sources_key(const struct report_launch *launch) {
    return KEY_OF(launch->time_ns == UNKNOWN,
                  launch->time_source ? hash_text(launch->time_source) : 0, !launch->counts,
                  launch->counts_source ? hash_text(launch->counts_source) : 0);
}

static void describe_work(struct record *record, const struct row *row) {
    const struct report_launch *launch = row->launch;
    struct work work = work_of_launch(launch);
    struct verdict verdict = verdict_of(&work, launch->device);
    struct bottleneck bottleneck = bottleneck_of_launch(&work, launch);
    record_work(record, &work, &verdict);
    record_text(record, "reason", launch->reason);
    record_occupancy(record, launch->shape, launch->device);
    record_bottleneck(record, &bottleneck);
    record_missing_passes(record, row->report, launch->counts);
}

/* A GPU's timer is coarse, so like launches take few different times. */
static uint64_t work_key(const struct report_launch *launch) {
    return KEY_OF((uintptr_t)launch->counts, (uintptr_t)launch->device, (uintptr_t)launch->shape,
                  (uintptr_t)launch->reason, launch->counts ? launch->time_ns : 0);
}

static void describe_stack(struct record *record, const struct row *row) {
    record_stack(record, row->launch->stack);
}

static uint64_t stack_key(const struct report_launch *launch) {
    return (uintptr_t)launch->stack;
}

/* The fields of a row, in order. A key must cover all that its fields depend on. */
static const struct part {
    void (*describe)(struct record *record, const struct row *row);
    uint64_t (*key)(const struct report_launch *launch); /* NULL: they do not recur */
} parts[] = {
    {describe_position},       {describe_origin, origin_key},
    {describe_times},          {describe_sources, sources_key},
    {describe_work, work_key}, {describe_stack, stack_key},
};

void launches_blank_record(struct record *record, const struct report *report) {
    static const struct report_kernel kernel;
    static const struct kernel_names names;
    struct row row = {report, &(struct report_launch){.kernel = &kernel}, &names};
    record->count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i].describe(record, &row);
}

/* `text` and `size` hold after a flush. */
struct buffer {
    FILE *file;
    char *text;
    size_t size;
};

static bool buffer_flush(struct buffer *buffer) {
    return !fflush(buffer->file) && !ferror(buffer->file);
}

static void buffer_close(struct buffer *buffer) {
    if (buffer->file)
        fclose(buffer->file);
    free(buffer->text);
}

struct stream {
    const struct profile *profile;
    const struct row_form *form;
    FILE *out;
    int64_t position;
    struct record record;
    struct buffer rows; /* `out` would make a system call for every third row */
    /* Formatted parts, each with a NUL, and where each starts, by its key. */
    struct buffer kept;
    struct map starts[COUNT_OF(parts)];
};

static void write_part(struct stream *stream, size_t part, const struct row *row, FILE *out) {
    stream->record.count = 0;
    parts[part].describe(&stream->record, row);
    if (part)
        fputs_unlocked(stream->form->between_fields, out);
    stream->form->write_fields(out, &stream->record);
}

static void forget_starts(struct stream *stream) {
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        map_free(&stream->starts[i]);
}

/* NULL when memory runs out. */
static const char *kept_part(struct stream *stream, size_t part, const struct row *row) {
    uint64_t key = parts[part].key(row->launch);
    const uint64_t *known = map_find(&stream->starts[part], key);
    if (known)
        return stream->kept.text + *known;
    if (stream->kept.size > MOST_KEPT_BYTES) {
        forget_starts(stream);
        rewind(stream->kept.file);
        stream->kept.size = 0;
    }
    size_t start = stream->kept.size;
    write_part(stream, part, row, stream->kept.file);
    fputc_unlocked('\0', stream->kept.file);
    return buffer_flush(&stream->kept) && map_put(&stream->starts[part], key, start)
               ? stream->kept.text + start
               : NULL;
}

static void write_readings(struct stream *stream, const struct report_launch *launch) {
    stream->record.count = 0;
    stream->record.report = stream->profile->report;
    stream->record.readings = launch->readings;
    fputs_unlocked(stream->form->between_fields, stream->rows.file);
    stream->form->write_fields(stream->rows.file, &stream->record);
    stream->record.report = NULL;
}

static bool write_out(struct stream *stream, struct error *error) {
    if (!buffer_flush(&stream->rows))
        return FAIL_NO_MEMORY(error);
    fwrite(stream->rows.text, 1, stream->rows.size, stream->out);
    rewind(stream->rows.file);
    return !ferror(stream->out) || FAIL(error, "cannot write the launches");
}

static bool write_launch(void *context, const struct report_launch *launch, struct error *error) {
    struct stream *stream = context;
    const struct profile *profile = stream->profile;
    struct row row = {profile->report, launch, profile_names(profile, launch->kernel),
                      profile_device_number(profile, launch->device), stream->position++};
    fputs_unlocked(row.position ? stream->form->opening : stream->form->first_opening,
                   stream->rows.file);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i].key) {
            write_part(stream, i, &row, stream->rows.file);
            continue;
        }
        const char *text = kept_part(stream, i, &row);
        if (!text)
            return FAIL_NO_MEMORY(error);
        fputs_unlocked(text, stream->rows.file);
    }
    if (profile->report->metrics.count)
        write_readings(stream, launch);
    fputs_unlocked(stream->form->closing, stream->rows.file);
    return stream->position % ROWS_PER_WRITE || write_out(stream, error);
}

bool launches_write_rows(const struct profile *profile, const struct row_form *form, FILE *out,
                         struct error *error) {
    struct stream stream = {profile, form, out};
    stream.rows.file = open_memstream(&stream.rows.text, &stream.rows.size);
    stream.kept.file = open_memstream(&stream.kept.text, &stream.kept.size);
    bool done =
        ((stream.rows.file && stream.kept.file) || FAIL_NO_MEMORY(error)) &&
        report_walk_launches(profile->report, LAUNCHES_IN_ORDER, write_launch, &stream, error) &&
        write_out(&stream, error);
    forget_starts(&stream);
    buffer_close(&stream.rows);
    buffer_close(&stream.kept);
    return done;
}
