#include "peers/layouts/nsys_sqlite.h"

#include "base/hash.h"
#include "base/map.h"
#include "output/formats.h"
#include "peers/layouts/spelling.h"
#include "store/database.h"

#include <errno.h>
#include <string.h>

extern const char nsys_schema[], nsys_derived[];

enum export_statement {
    ADD_START,
    ADD_STRING,
    ADD_PROCESS,
    ADD_GPU,
    ADD_KERNEL,
    ADD_COPY,
    ADD_MEMSET,
    ADD_CALL,
    ADD_RANGE,
    ADD_PAUSED,
    STATEMENT_COUNT
};

enum {
    PID_SHIFT = 24, /* in a global id, above the thread */
    NVTX_MARK = 34,
    NVTX_PUSH_POP = 59,
    NVTX_START_END = 60,
    NVTX_NEW_DOMAIN = 75,
    DEVICE_MEMORY = 2,
};

#define ON_GPU "(start, end, deviceId, contextId, streamId, correlationId, globalPid, "

/* Texts come first. */
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
static const char *const statement_sql[STATEMENT_COUNT] = {
    [ADD_START] = "INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (?1, "
                  "strftime('%Y-%m-%dT%H:%M:%S', ?1 / 1000000000, 'unixepoch'), "
                  "strftime('%Y-%m-%dT%H:%M:%S', ?1 / 1000000000, 'unixepoch', 'localtime'))",
    [ADD_STRING] = "INSERT INTO StringIds (value, id) VALUES (?,?)",
    [ADD_PROCESS] = "INSERT INTO PROCESSES (name, globalPid, pid) VALUES (?,?,?)",
    [ADD_GPU] = "INSERT INTO TARGET_INFO_GPU (name, uuid, id, cuDevice, l2CacheSize, totalMemory,"
                " clockRate, smCount, computeMajor, smMajor, computeMinor, smMinor,"
                " memoryBandwidth, constantMemory, maxRegistersPerBlock, maxShmemPerBlock,"
                " maxShmemPerBlockOptin, maxShmemPerSm, maxRegistersPerSm, threadsPerWarp,"
                " asyncEngines, maxWarpsPerSm, maxBlocksPerSm, maxThreadsPerBlock, maxBlockDimX,"
                " maxBlockDimY, maxBlockDimZ, maxGridDimX, maxGridDimY, maxGridDimZ) VALUES"
                " (?,replace(?,'GPU-',''),?3,?3,?,?,1000*?,?,?8,?8,?9,?9,250*?*?,"
                "?,?,?,?,?,?,?,?,?/32,?,?,?,?,?,?,?,?)",
    [ADD_KERNEL] =
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL " ON_GPU
        "shortName, demangledName, mangledName, graphId,"
        " gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread, staticSharedMemory,"
        " dynamicSharedMemory, localMemoryPerThread) VALUES "
        "(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
    [ADD_COPY] = "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY " ON_GPU
                 "bytes, srcKind, dstKind, copyKind) VALUES (?,?,?,?,?,?,?,?,?,?,?)",
    [ADD_MEMSET] = "INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET " ON_GPU
                   "bytes, memKind) VALUES (?,?,?,?,?,?,?,?,?)",
    [ADD_CALL] = "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, "
                 "correlationId, nameId,"
                 " returnValue) VALUES (?,?,?,?,?,?,?)",
    [ADD_RANGE] = ("INSERT INTO NVTX_EVENTS (text, start, end, eventType, globalTid, domainId) "
                   "VALUES (?,?,?,?,?,?)"),
    [ADD_PAUSED] = "INSERT OR IGNORE INTO CUPROBE_PAUSED VALUES (?,?,?,?)",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

struct export {
    const struct profile *profile;
    int64_t shift_ns;
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    struct speller spellers[SPELL_MANGLED + 1];
    struct map strings, domains;
    int code; /* SQLite's, of the first failure */
};

#define NUMBERS(...) (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__}))

/* `texts` ends with NULL, or is NULL. Numbers beyond the statement's places are left out. */
static void add_row(struct export *export, enum export_statement which, const char *const *texts,
                    const int64_t *numbers, size_t count) {
    sqlite3_stmt *statement = export->statements[which];
    int place = 1;
    if (export->code)
        return;
    for (; texts && *texts; texts++)
        sqlite3_bind_text(statement, place++, *texts, -1, SQLITE_STATIC);
    for (size_t i = 0; i < count && place <= sqlite3_bind_parameter_count(statement); i++, place++)
        if (numbers[i] != UNKNOWN)
            sqlite3_bind_int64(statement, place, numbers[i]);
    sqlite3_step(statement);
    export->code = sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

/* From 1. `*is_new` says whether it came first now. */
static int64_t number_of(struct export *export, struct map *known, uint64_t key, bool *is_new) {
    size_t before = known->count;
    ptrdiff_t position = map_position(known, key);
    export->code = position < 0 ? SQLITE_NOMEM : export->code;
    *is_new = known->count > before;
    return position + 1;
}

static int64_t string_id(struct export *export, const char *text) {
    bool is_new;
    int64_t id = number_of(export, &export->strings, hash_text(text), &is_new);
    if (is_new)
        add_row(export, ADD_STRING, (const char *[]){text, NULL}, NUMBERS(id));
    return id;
}

static int64_t global_id(const struct report_process *process, int64_t thread) {
    uint64_t mask = (1 << PID_SHIFT) - 1, pid = process ? process->pid : 0;
    return (int64_t)((pid & mask) << PID_SHIFT | (thread & mask));
}

/* `time_ns` after `start_ns`, on the export's clock. */
static int64_t moment(const struct export *export, int64_t start_ns, int64_t time_ns) {
    return is_plausible_span(start_ns, time_ns) ? export->shift_ns + start_ns + time_ns : UNKNOWN;
}

#define SPAN_OF(event)                                                                             \
    moment(export, (event)->start_ns, 0), moment(export, (event)->start_ns, (event)->time_ns)

#define PLACE_OF(event)                                                                            \
    SPAN_OF(event), ordinal_of((event)->device), (event)->context, (event)->stream,                \
        (event)->correlation, global_id((event)->process, 0)

static bool add_launch(void *context, const struct report_launch *launch, struct error *error) {
    struct export *export = context;
    const struct report_shape *shape = launch->shape;
    int64_t names[COUNT_OF(export->spellers)];
    (void)error;
    if (!shape || !is_plausible_span(launch->start_ns, launch->time_ns))
        return true;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        names[i] = string_id(export, spell_kernel(&export->spellers[i], launch->kernel));
    add_row(export, ADD_KERNEL, NULL,
            NUMBERS(PLACE_OF(launch), names[SPELL_FUNCTION], names[SPELL_DEMANGLED],
                    names[SPELL_MANGLED], launch->graph, shape->grid[0], shape->grid[1],
                    shape->grid[2], shape->block[0], shape->block[1], shape->block[2],
                    shape->registers, shape->static_shared, shape->dynamic_shared,
                    shape->local_per_thread));
    return true;
}

static bool add_transfer(void *context, const struct report_event *transfer, struct error *error) {
    struct export *export = context;
    const struct transfer_spelling *kind = spell_transfer(transfer);
    int64_t host_memory = !transfer->detail;
    (void)error;
    if (is_plausible_span(transfer->start_ns, transfer->time_ns))
        add_row(export, kind->copy_kind == NOT_A_COPY ? ADD_MEMSET : ADD_COPY, NULL,
                NUMBERS(PLACE_OF(transfer), transfer->bytes,
                        kind->is_from_host ? host_memory : DEVICE_MEMORY,
                        kind->is_to_host ? host_memory : DEVICE_MEMORY, kind->copy_kind));
    return true;
}

static void add_paused(struct export *export, const struct report_event *event) {
    if (!is_plausible_span(event->start_ns, event->time_ns))
        return;
    int64_t paused_ns = event->time_ns - pauses_take_out(&export->profile->pauses, event->process,
                                                         event->start_ns, event->time_ns);
    if (paused_ns)
        add_row(export, ADD_PAUSED, NULL,
                NUMBERS(global_id(event->process, event->thread), SPAN_OF(event), paused_ns));
}

static bool add_call(void *context, const struct report_event *call, struct error *error) {
    struct export *export = context;
    bool is_drivers = strncmp(or_empty(call->name), "cuda", 4) != 0;
    (void)error;
    if (is_plausible_span(call->start_ns, call->time_ns))
        add_row(export, ADD_CALL, NULL,
                NUMBERS(SPAN_OF(call), is_drivers, global_id(call->process, call->thread),
                        call->correlation, string_id(export, or_empty(call->name)), call->result));
    add_paused(export, call);
    return true;
}

static bool add_range(void *context, const struct report_event *range, struct error *error) {
    struct export *export = context;
    int64_t thread = global_id(range->process, range->thread), domain = 0;
    bool is_new = false;
    (void)error;
    if (range->detail)
        domain = number_of(export, &export->domains,
                           hash_pair(hash_text(range->detail), (uintptr_t)range->process), &is_new);
    if (is_new)
        add_row(export, ADD_RANGE, (const char *[]){range->detail, NULL},
                NUMBERS(export->shift_ns, UNKNOWN, NVTX_NEW_DOMAIN, thread, domain));
    add_row(export, ADD_RANGE, (const char *[]){or_empty(range->name), NULL},
            NUMBERS(SPAN_OF(range),
                    range->is_mark        ? NVTX_MARK
                    : range->is_start_end ? NVTX_START_END
                                          : NVTX_PUSH_POP,
                    thread, domain));
    add_paused(export, range);
    return true;
}

static void add_gpu(struct export *export, const struct report_device *gpu) {
    /* The CUdevice_attribute of each of the statement's last places. */
    static const int attributes[] = {37, 9,   12, 8, 97, 81, 82, 10, 40,
                                     39, 106, 1,  2, 3,  4,  5,  6,  7};
    enum {
        FIRST_ATTRIBUTE = 8
    };
    int64_t numbers[FIRST_ATTRIBUTE + COUNT_OF(attributes)] = {
        gpu->ordinal,  gpu->l2_bytes, gpu->memory_bytes, gpu->sm_clock_khz,
        gpu->sm_count, gpu->major,    gpu->minor,        gpu->memory_clock_khz};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        numbers[FIRST_ATTRIBUTE + i] = gpu->attributes.is_known[attributes[i]]
                                           ? gpu->attributes.value[attributes[i]]
                                           : UNKNOWN;
    add_row(export, ADD_GPU, (const char *[]){or_empty(gpu->name), or_empty(gpu->uuid), NULL},
            numbers, COUNT_OF(numbers));
}

static bool add_all(struct export *export, struct error *error) {
    const struct report *report = export->profile->report;
    VEC_EACH (process, &report->processes)
        add_row(export, ADD_PROCESS, (const char *[]){spell_process(process).text, NULL},
                NUMBERS(global_id(process, 0), process->pid));
    VEC_EACH (gpu, &report->devices)
        add_gpu(export, gpu);
    add_row(export, ADD_START, NULL, NUMBERS(report->run.started_ns));
    return report_walk_launches(report, LAUNCHES_UNSORTED, add_launch, export, error) &&
           report_walk_events(report, EVENTS_TRANSFERS, add_transfer, export, error) &&
           report_walk_events(report, EVENTS_CALLS, add_call, export, error) &&
           report_walk_events(report, EVENTS_RANGES, add_range, export, error);
}

static bool build(const struct profile *profile, int64_t shift_ns, const char *path,
                  struct error *error) {
    struct export export = {profile, shift_ns};
    if (!(export.code = database_open(path, true, &export.database)))
        export.code = sqlite3_exec(export.database, nsys_schema, NULL, NULL, NULL);
    for (size_t i = 0; i < STATEMENT_COUNT && !export.code; i++)
        export.code =
            sqlite3_prepare_v2(export.database, statement_sql[i], -1, &export.statements[i], NULL);
    for (size_t i = 0; i < COUNT_OF(export.spellers); i++)
        export.spellers[i] = (struct speller){profile->report, i, NULL};
    bool done = add_all(&export, error);
    if (done && (export.code ||
                 (export.code = sqlite3_exec(export.database, nsys_derived, NULL, NULL, NULL))))
        done = FAIL(error, "cannot build the export in a temporary file: %s",
                    database_failure(export.database, export.code));
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(export.statements[i]);
    for (size_t i = 0; i < COUNT_OF(export.spellers); i++)
        speller_free(&export.spellers[i]);
    sqlite3_close(export.database);
    map_free(&export.strings);
    map_free(&export.domains);
    return done;
}

FILE *nsys_sqlite_make(const struct profile *profile, int64_t shift_ns, struct error *error) {
    FILE *file = tmpfile();
    if (!file) {
        error_format(error, "cannot make a temporary file: %s", strerror(errno));
        return NULL;
    }
    if (build(profile, shift_ns, nsys_sqlite_path(file).text, error))
        return file;
    fclose(file);
    return NULL;
}

struct units nsys_sqlite_path(FILE *export) {
    return units_format("/proc/self/fd/%d", fileno(export));
}

bool nsys_sqlite_copy(const void *export, FILE *out, struct error *error) {
    FILE *file = (FILE *)export;
    char block[1 << 16];
    for (size_t size; !ferror(out) && (size = fread(block, 1, sizeof block, file));)
        fwrite(block, 1, size, out);
    return !ferror(file) || FAIL(error, "cannot read a temporary file: %s", strerror(errno));
}

bool output_nsys_sqlite(const struct profile *profile, struct view view, FILE *out,
                        struct error *error) {
    (void)view;
    FILE *export = nsys_sqlite_make(profile, 0, error);
    if (!export)
        return false;
    bool done = nsys_sqlite_copy(export, out, error);
    fclose(export);
    return done;
}
