#include "store/writer.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/vec.h"
#include "store/draft.h"
#include "store/schema.h"
#include "store/source_text.h"
#include "store/stacks.h"
#include "store/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum statement {
    SET_RUN,
    ADD_WARNING,
    ADD_TEXT,
    ADD_PROCESS,
    SET_PROCESS,
    ADD_DEVICE,
    ADD_ATTRIBUTE,
    SET_CHECK,
    CLEAR_ROOFS,
    ADD_ROOF,
    ADD_KERNEL,
    ADD_SHAPE,
    ADD_METRIC,
    ADD_SITE,
    ADD_SAMPLE,
    ADD_SAMPLE_VALUE,
    ADD_SITE_VALUE,
    ADD_SET,
    ADD_SET_MEMBER,
    SET_LAUNCH_SAMPLE,
    ADD_FRAME,
    ADD_STACK,
    ADD_HOST_SAMPLE,
    ADD_LAUNCH,
    SET_LAUNCH_COUNTS,
    BORROW_LAUNCH,
    ADD_TRANSFER,
    ADD_CALL,
    ADD_RANGE,
    ADD_PAUSE,
    ADD_ALLOCATION,
    ADD_SHORTAGE,
    ADD_POWER,
    ADD_FILE,
    ADD_PEER_OPTION,
    STATEMENT_COUNT
};

// NOLINTBEGIN(bugprone-suspicious-missing-comma)
static const char *const statement_sql[STATEMENT_COUNT] = {
    [SET_RUN] = "REPLACE INTO runs VALUES (1,?,?,?,?,?,?,?,?)",
    [ADD_WARNING] = "INSERT OR IGNORE INTO warnings VALUES (NULL,?)",
    [ADD_TEXT] = "INSERT INTO texts VALUES (NULL,?)",
    [ADD_PROCESS] = "INSERT INTO processes (run_id) VALUES (?)",
    [SET_PROCESS] = "REPLACE INTO processes VALUES (?,1,?,?,?,?,?,?,?,?,?,NULL)",
    [ADD_DEVICE] = "INSERT INTO devices VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?)",
    [ADD_ATTRIBUTE] = "INSERT OR IGNORE INTO device_attributes VALUES (?,?,?)",
    [SET_CHECK] = "REPLACE INTO checks VALUES (?,?,?)",
    [CLEAR_ROOFS] = "DELETE FROM roofs WHERE device_id = ?",
    [ADD_ROOF] = "INSERT INTO roofs VALUES (?,?,?,?,?,?,?,?)",
    [ADD_KERNEL] = "INSERT INTO kernels VALUES (NULL,?,?)",
    [ADD_SHAPE] = "INSERT INTO shapes VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?,?)",
    [ADD_METRIC] = "INSERT INTO sample_metrics VALUES (NULL,?,?,'hardware','hardware','launch')",
    [ADD_SITE] = "INSERT INTO sites VALUES (NULL,?,?,?,?,?)",
    [ADD_SAMPLE] = "INSERT INTO samples VALUES (NULL,?,?,?)",
    [ADD_SAMPLE_VALUE] = "INSERT OR IGNORE INTO sample_values VALUES (?,?,?,?)",
    [ADD_SITE_VALUE] = "INSERT OR IGNORE INTO site_values VALUES (?,?,?,?)",
    [ADD_SET] = "INSERT INTO sample_sets VALUES (?)",
    [ADD_SET_MEMBER] = "INSERT OR IGNORE INTO sample_set_members VALUES (?,?)",
    [SET_LAUNCH_SAMPLE] = "REPLACE INTO launch_samples VALUES (?,?)",
    [ADD_FRAME] = "INSERT INTO frames VALUES (NULL,?,?,?,?,?,?,?,?,?)",
    [ADD_STACK] = "INSERT INTO stacks VALUES (NULL,?,?)",
    [ADD_HOST_SAMPLE] = "INSERT INTO host_samples VALUES (NULL,?,?,?,?,?)",
    [ADD_LAUNCH] =
        "INSERT OR FAIL INTO launches VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?,?,?,NULL,'none',NULL,?)",
    [SET_LAUNCH_COUNTS] =
        "UPDATE launches SET counts_id = ?, counts_source = ?, reason_id = ? WHERE id = ?",
    [BORROW_LAUNCH] = "UPDATE launches SET (shape_id, device_id, time_ns, time_source) = (SELECT"
                      " shape_id, device_id, CASE WHEN ?1 THEN time_ns END, CASE WHEN ?1 THEN"
                      " 'borrowed' ELSE 'none' END FROM launches WHERE id = ?2) WHERE id = ?3",
    [ADD_TRANSFER] = "INSERT INTO transfers VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?,?)",
    [ADD_CALL] = "INSERT OR FAIL INTO calls VALUES (NULL,?,?,?,?,?,?,?,?)",
    [ADD_RANGE] = "INSERT INTO ranges VALUES (NULL,?,?,?,?,?,?,?)",
    [ADD_PAUSE] = "INSERT INTO pauses VALUES (NULL,?,?,?)",
    [ADD_ALLOCATION] = "INSERT OR FAIL INTO allocations VALUES (NULL,?,?,?,?,?,?,?)",
    [ADD_SHORTAGE] = "INSERT INTO shortages VALUES (NULL,?,?,?,?,?,?,?)",
    [ADD_POWER] = "INSERT INTO power_samples VALUES (NULL,?,?,?,?,?,?,?,?)",
    [ADD_FILE] = "INSERT INTO files VALUES (NULL,?,?,?,?)",
    [ADD_PEER_OPTION] = "INSERT INTO peer_options VALUES (NULL,?,?,?)",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

struct value {
    int type; /* SQLite's; anything else is NULL */
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

enum {
    BATCH_ROWS = 64,
    BATCH_MOST_COLUMNS = 15,
};

/* Rows that wait for one INSERT, since SQLite spends most of a row's time on starting a statement.
 */
struct row_batch {
    sqlite3_stmt *statement;
    size_t columns, rows;
    struct value values[BATCH_ROWS * BATCH_MOST_COLUMNS]; /* their texts live for good */
};

struct store_writer {
    struct draft draft;
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    struct map shared_rows[STATEMENT_COUNT]; /* from the hash of a row's identity to its id */
    struct row_batch launches, calls, allocations;
    store_id last_launch;
    bool failed;
    struct error failure;
};

static struct value number_if(bool known, int64_t value) {
    return (struct value){known ? SQLITE_INTEGER : SQLITE_NULL, .integer = value};
}

static struct value number(int64_t value) {
    return number_if(true, value);
}

static struct value unless_zero(int64_t value) {
    return number_if(value != 0, value);
}

static struct value unless_negative(int64_t value) {
    return number_if(value >= 0, value);
}

static struct value string(const char *value) {
    return (struct value){value ? SQLITE_TEXT : SQLITE_NULL, .text = value};
}

static struct value unless_empty(const char *value) {
    return string(value && value[0] ? value : NULL);
}

#define SPAN(span) number_if((span).known, (span).start_ns), number_if((span).known, (span).time_ns)
#define VALUES(...) (struct value[]){__VA_ARGS__}, COUNT_OF(((struct value[]){__VA_ARGS__}))

static void check(struct store_writer *writer, int code) {
    if (writer->failed || code == SQLITE_OK || code == SQLITE_DONE)
        return;
    writer->failed = true;
    error_format(&writer->failure, "cannot write %s: %s", writer->draft.target,
                 database_failure(writer->database, code));
}

static int bind(sqlite3_stmt *statement, int place, const struct value *value) {
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, place, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, place, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, place, value->text, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

/* The id of the row that it inserted, or 0 once anything has failed. */
static store_id step(struct store_writer *writer, sqlite3_stmt *statement,
                     const struct value *values, size_t count) {
    for (size_t i = 0; i < count && !writer->failed; i++)
        check(writer, bind(statement, i + 1, &values[i]));
    if (writer->failed)
        return 0;
    check(writer, sqlite3_step(statement));
    sqlite3_reset(statement);
    return writer->failed ? 0 : sqlite3_last_insert_rowid(writer->database);
}

static store_id execute(struct store_writer *writer, enum statement which,
                        const struct value *values, size_t count) {
    return step(writer, writer->statements[which], values, count);
}

static void prepare_batch(struct store_writer *writer, struct row_batch *batch,
                          enum statement which) {
    sqlite3_str *text = sqlite3_str_new(writer->database);
    sqlite3_str_appendall(text, statement_sql[which]);
    for (int row = 1; row < BATCH_ROWS; row++)
        sqlite3_str_appendf(text, ",%s", strrchr(statement_sql[which], '('));
    char *sql = sqlite3_str_finish(text);
    if (!writer->failed)
        check(writer, sql ? sqlite3_prepare_v2(writer->database, sql, -1, &batch->statement, NULL)
                          : SQLITE_NOMEM);
    sqlite3_free(sql);
}

static void add_to_batch(struct store_writer *writer, struct row_batch *batch,
                         const struct value *values, size_t count) {
    batch->columns = count;
    memcpy(&batch->values[batch->rows++ * count], values, count * sizeof *values);
    if (batch->rows < BATCH_ROWS)
        return;
    step(writer, batch->statement, batch->values, BATCH_ROWS * count);
    batch->rows = 0;
}

static void empty_batch(struct store_writer *writer, struct row_batch *batch,
                        enum statement which) {
    for (size_t row = 0; row < batch->rows; row++)
        execute(writer, which, &batch->values[row * batch->columns], batch->columns);
    batch->rows = 0;
}

static void change_launch(struct store_writer *writer, enum statement which,
                          const struct value *values, size_t count) {
    empty_batch(writer, &writer->launches, ADD_LAUNCH);
    execute(writer, which, values, count);
}

/* 0 if there is none yet. */
static store_id shared_row(const struct store_writer *writer, uint64_t identity,
                           enum statement which) {
    const uint64_t *known = map_find(&writer->shared_rows[which], identity);
    return known ? (store_id)*known : 0;
}

static store_id execute_once(struct store_writer *writer, uint64_t identity, enum statement which,
                             const struct value *values, size_t count) {
    store_id known = shared_row(writer, identity, which);
    if (known)
        return known;
    store_id id = execute(writer, which, values, count);
    if (!map_put(&writer->shared_rows[which], identity, id))
        check(writer, SQLITE_NOMEM);
    return id;
}

static void close_database(struct store_writer *writer) {
    for (size_t i = 0; i < STATEMENT_COUNT; i++) {
        sqlite3_finalize(writer->statements[i]);
        map_free(&writer->shared_rows[i]);
    }
    sqlite3_finalize(writer->launches.statement);
    sqlite3_finalize(writer->calls.statement);
    sqlite3_finalize(writer->allocations.statement);
    sqlite3_close(writer->database);
}

struct store_writer *store_create(const char *path, bool overwrite, struct error *error) {
    struct store_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        error_format(error, "out of memory");
        return NULL;
    }
    if (!draft_open(&writer->draft, path, overwrite, error)) {
        free(writer);
        return NULL;
    }
    struct sql_run run = {.code = database_open(writer->draft.path, true, &writer->database)};
    run.database = writer->database;
    /* Writing the empty tables now finds a full disk before the program runs. */
    schema_create_report(&run);
    sql_execute(&run, "PRAGMA cache_size = -16384; BEGIN");
    check(writer, run.code);
    for (size_t i = 0; i < STATEMENT_COUNT && !writer->failed; i++)
        check(writer, sqlite3_prepare_v2(writer->database, statement_sql[i], -1,
                                         &writer->statements[i], NULL));
    prepare_batch(writer, &writer->launches, ADD_LAUNCH);
    prepare_batch(writer, &writer->calls, ADD_CALL);
    prepare_batch(writer, &writer->allocations, ADD_ALLOCATION);
    store_set_run(writer, &(struct store_run){.mode = "trace"});
    if (!writer->failed)
        return writer;
    *error = writer->failure;
    store_discard(writer);
    return NULL;
}

bool store_commit(struct store_writer *writer, struct error *error) {
    empty_batch(writer, &writer->launches, ADD_LAUNCH);
    empty_batch(writer, &writer->calls, ADD_CALL);
    empty_batch(writer, &writer->allocations, ADD_ALLOCATION);
    if (!writer->failed)
        check(writer, sqlite3_exec(writer->database, "COMMIT", NULL, NULL, NULL));
    if (writer->failed) {
        *error = writer->failure;
        store_discard(writer);
        return false;
    }
    close_database(writer);
    bool done = draft_publish(&writer->draft, error);
    free(writer);
    return done;
}

void store_discard(struct store_writer *writer) {
    if (!writer)
        return;
    close_database(writer);
    draft_discard(&writer->draft);
    free(writer);
}

store_id store_add_text(struct store_writer *writer, const char *text) {
    return text ? execute_once(writer, hash_text(text), ADD_TEXT, VALUES(string(text))) : 0;
}

store_id store_add_device(struct store_writer *writer, const struct device *device,
                          uint32_t ordinal) {
    char uuid[48] = "GPU", *end = uuid + 3;
    for (int i = 0; i < 16; i++) {
        bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        end += sprintf(end, "%s%02x", starts_group ? "-" : "", device->uuid[i]);
    }
    return execute_once(writer, hash_text(uuid), ADD_DEVICE,
                        VALUES(string(uuid), unless_empty(device->name), unless_zero(device->major),
                               number_if(device->major, device->minor),
                               unless_zero(device->sm_count), unless_zero(device->sm_clock_khz),
                               unless_zero(device->memory_clock_khz),
                               unless_zero(device->memory_bus_bits), unless_zero(device->l2_bytes),
                               unless_zero(device->memory_bytes), unless_zero(device->cuda_version),
                               number(ordinal)));
}

void store_set_attributes(struct store_writer *writer, store_id device,
                          const struct device_attributes *attributes) {
    for (int i = 0; i < DEVICE_ATTRIBUTE_LIMIT; i++)
        if (attributes->is_known[i])
            execute(writer, ADD_ATTRIBUTE,
                    VALUES(number(device), number(i), number(attributes->value[i])));
}

store_id store_add_kernel(struct store_writer *writer, uint64_t code_hash, const char *mangled) {
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, code_hash);
    mangled = mangled ? mangled : "";
    return execute_once(writer, hash_bytes(mangled, strlen(mangled), code_hash), ADD_KERNEL,
                        VALUES(string(code_hash ? hash : NULL), string(mangled)));
}

store_id store_add_site(struct store_writer *writer, const struct store_site *site) {
    const int64_t place[] = {site->kernel, site->offset, site->file, site->line};
    return execute_once(writer, hash_bytes(place, sizeof place, 0), ADD_SITE,
                        VALUES(number(site->kernel), number(site->offset), string(site->opcode),
                               unless_zero(site->file), number_if(site->file, site->line)));
}

static bool has_value(const struct counts *counts, enum metric_id metric) {
    return counts->certainty[metric] < VALUE_UNKNOWN && counts->value[metric] <= INT64_MAX;
}

static void add_site_values(struct store_writer *writer, store_id sample, enum metric_pass pass,
                            const struct store_site_counts *site) {
    for (enum metric_id metric = 0; metric_is_stored(metric); metric++)
        if (site->counts.value[metric] && metric_table[metric].pass == pass &&
            has_value(&site->counts, metric))
            execute(writer, ADD_SITE_VALUE,
                    VALUES(number(sample), number(site->site), number(metric + 1),
                           number(site->counts.value[metric])));
}

store_id store_add_sample(struct store_writer *writer, const struct store_sample *sample) {
    const struct counts *counts = sample->counts;
    uint64_t identity = hash_bytes(counts, sizeof *counts, sample->pass);
    if (sample->site_count)
        identity = hash_bytes(sample->sites, sample->site_count * sizeof *sample->sites, identity);
    store_id id = shared_row(writer, identity, ADD_SAMPLE);
    if (id)
        return id;
    char gaps[WORDS_SIZE];
    id = execute_once(writer, identity, ADD_SAMPLE,
                      VALUES(string(metric_pass_names[sample->pass]),
                             string(words_join(gaps, counts->gaps, gap_words, GAP_COUNT)),
                             string(NULL)));
    for (enum metric_id metric = 0; metric_is_stored(metric); metric++)
        if (metric_table[metric].pass == sample->pass && has_value(counts, metric))
            execute(writer, ADD_SAMPLE_VALUE,
                    VALUES(number(id), number(metric + 1), number(counts->value[metric]),
                           number(counts->certainty[metric] == VALUE_LOWER_BOUND)));
    for (size_t i = 0; i < sample->site_count; i++)
        add_site_values(writer, id, sample->pass, &sample->sites[i]);
    return id;
}

store_id store_add_refused_sample(struct store_writer *writer, enum metric_pass pass,
                                  const char *reason) {
    return execute_once(writer, hash_pair(hash_text(reason), pass), ADD_SAMPLE,
                        VALUES(string(metric_pass_names[pass]), string(NULL), string(reason)));
}

store_id store_add_sample_set(struct store_writer *writer, const store_id *samples, size_t count) {
    uint64_t identity = hash_bytes(samples, count * sizeof *samples, 0);
    store_id set = shared_row(writer, identity, ADD_SET);
    if (set)
        return set;
    set = execute_once(writer, identity, ADD_SET, VALUES(unless_zero(0)));
    for (size_t i = 0; i < count; i++)
        execute(writer, ADD_SET_MEMBER, VALUES(number(set), number(samples[i])));
    return set;
}

store_id store_add_hardware_metric(struct store_writer *writer, const char *name,
                                   const char *unit) {
    return execute_once(writer, hash_text(name), ADD_METRIC, VALUES(string(name), string(unit)));
}

store_id store_add_hardware_sample(struct store_writer *writer, const store_id *metrics,
                                   const double *values, size_t count) {
    uint64_t identity = hash_bytes(metrics, count * sizeof *metrics, METRIC_PASS_HARDWARE);
    identity = hash_bytes(values, count * sizeof *values, identity);
    store_id id = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        id = execute_once(
            writer, identity, ADD_SAMPLE,
            VALUES(string(metric_pass_names[METRIC_PASS_HARDWARE]), string(NULL), string(NULL)));
        execute(
            writer, ADD_SAMPLE_VALUE,
            VALUES(number(id), number(metrics[i]), {SQLITE_FLOAT, .real = values[i]}, number(0)));
    }
    return id;
}

void store_set_launch_hardware(struct store_writer *writer, store_id launch, store_id sample) {
    if (sample)
        execute(writer, SET_LAUNCH_SAMPLE, VALUES(number(launch), number(sample)));
}

store_id store_add_process(struct store_writer *writer) {
    return execute(writer, ADD_PROCESS, VALUES(number(1)));
}

void store_set_process(struct store_writer *writer, store_id id, const struct store_process *row) {
    execute(writer, SET_PROCESS,
            VALUES(number(id), unless_zero(row->pid), unless_zero(row->parent_pid),
                   string(row->command), string(row->backend), string(row->backend_library),
                   unless_zero(row->backend_version), number(row->dropped_records),
                   number(row->complete), number_if(row->has_rank, row->rank)));
}

static store_id add_shape(struct store_writer *writer, const struct store_launch *row) {
    const uint32_t shape[] = {row->grid[0],         row->grid[1],       row->grid[2],
                              row->block[0],        row->block[1],      row->block[2],
                              row->cluster[0],      row->cluster[1],    row->cluster[2],
                              row->registers,       row->static_shared, row->dynamic_shared,
                              row->local_per_thread};
    /* Every kernel uses registers. Without them, only the call was seen and not the run. */
    struct value values[COUNT_OF(shape)];
    for (size_t i = 0; i < COUNT_OF(shape); i++)
        values[i] = number_if(shape[i] || row->registers, shape[i]);
    return execute_once(writer, hash_bytes(shape, sizeof shape, 0), ADD_SHAPE, values,
                        COUNT_OF(values));
}

store_id store_add_launch(struct store_writer *writer, const struct store_launch *row) {
    store_id shape = add_shape(writer, row);
    const char *time_source = row->after_replay ? "after_replay" : "undisturbed";
    add_to_batch(
        writer, &writer->launches,
        VALUES(unless_zero(row->kernel), number(shape), unless_zero(row->process),
               unless_zero(row->device), SPAN(row->span),
               string(row->span.known ? time_source : "none"), number(row->call_ns),
               unless_zero(row->thread), unless_zero(row->correlation), unless_zero(row->context),
               number_if(row->stream || row->span.known, row->stream), unless_zero(row->graph),
               unless_zero(row->graph_node), unless_zero(row->stack)));
    return writer->failed ? 0 : ++writer->last_launch;
}

void store_set_launch_counts(struct store_writer *writer, store_id launch, store_id sample_set,
                             const char *source) {
    change_launch(writer, SET_LAUNCH_COUNTS,
                  VALUES(unless_zero(sample_set), string(source), unless_zero(0), number(launch)));
}

void store_set_launch_refusal(struct store_writer *writer, store_id launch, store_id reason) {
    change_launch(writer, SET_LAUNCH_COUNTS,
                  VALUES(unless_zero(0), string("none"), unless_zero(reason), number(launch)));
}

void store_borrow_launch(struct store_writer *writer, store_id launch, store_id like,
                         bool with_time) {
    change_launch(writer, BORROW_LAUNCH, VALUES(number(with_time), number(like), number(launch)));
}

void store_add_transfer(struct store_writer *writer, const struct store_transfer *row) {
    execute(writer, ADD_TRANSFER,
            VALUES(unless_zero(row->process), unless_zero(row->device), SPAN(row->span),
                   string(row->kind), number(row->bytes), number(row->pageable),
                   unless_zero(row->correlation), unless_zero(row->context), number(row->stream),
                   number_if(row->thread, row->call_ns), unless_zero(row->thread),
                   unless_zero(row->stack)));
}

void store_add_call(struct store_writer *writer, const struct store_call *row) {
    add_to_batch(writer, &writer->calls,
                 VALUES(unless_zero(row->process), unless_zero(row->name), SPAN(row->span),
                        unless_zero(row->thread), unless_zero(row->correlation),
                        number(row->result), unless_zero(row->stack)));
}

store_id store_add_stack(struct store_writer *writer, store_id caller,
                         const struct store_frame *row) {
    const int64_t parts[] = {row->kind, row->owner,  row->function, row->path,
                             row->line, row->detail, row->binary,   row->offset};
    store_id frame = execute_once(
        writer, hash_bytes(parts, sizeof parts, 0), ADD_FRAME,
        VALUES(string(frame_kind_names[row->kind]), string(frame_owner_names[row->owner]),
               unless_zero(row->function), unless_zero(row->path), unless_zero(row->file),
               unless_zero(row->line), unless_zero(row->detail), unless_zero(row->binary),
               number_if(row->binary && !row->path, row->offset)));
    return execute_once(writer, hash_pair(caller, frame), ADD_STACK,
                        VALUES(unless_zero(caller), number(frame)));
}

void store_add_host_sample(struct store_writer *writer, store_id process, struct store_span span,
                           uint32_t thread, store_id stack) {
    execute(writer, ADD_HOST_SAMPLE,
            VALUES(unless_zero(process), SPAN(span), unless_zero(thread), unless_zero(stack)));
}

void store_add_range(struct store_writer *writer, const struct store_range *row) {
    execute(writer, ADD_RANGE,
            VALUES(unless_zero(row->process), unless_zero(row->name), unless_zero(row->domain),
                   SPAN(row->span), string(row->kind), unless_zero(row->thread)));
}

void store_add_pause(struct store_writer *writer, store_id process, struct store_span span) {
    execute(writer, ADD_PAUSE, VALUES(unless_zero(process), SPAN(span)));
}

void store_add_allocation(struct store_writer *writer, const struct store_allocation *row) {
    add_to_batch(writer, &writer->allocations,
                 VALUES(unless_zero(row->process), unless_zero(row->device), number(row->start_ns),
                        number_if(row->is_freed, row->time_ns), string(allocation_words[row->kind]),
                        unless_negative(row->bytes), unless_zero(row->stack)));
}

void store_add_shortage(struct store_writer *writer, const struct store_shortage *row) {
    /* A negative size that was made unsigned asks for more than a column holds. */
    int64_t bytes = row->bytes > INT64_MAX ? INT64_MAX : (int64_t)row->bytes;
    execute(writer, ADD_SHORTAGE,
            VALUES(unless_zero(row->process), unless_zero(row->device), number(row->start_ns),
                   string(allocation_words[row->kind]), number(bytes),
                   unless_negative(row->free_bytes), unless_zero(row->stack)));
}

void store_add_power(struct store_writer *writer, const struct store_power *row) {
    char throttles[WORDS_SIZE];
    words_join(throttles, row->throttles, throttle_words, THROTTLE_COUNT);
    execute(writer, ADD_POWER,
            VALUES(number(row->device), number(row->start_ns), unless_negative(row->energy_mj),
                   unless_negative(row->power_mw), unless_negative(row->limit_mw),
                   unless_negative(row->sm_clock_khz), unless_negative(row->memory_clock_khz),
                   string(row->throttles < 0 ? NULL : throttles)));
}

store_id store_add_file(struct store_writer *writer, const char *path, const char *text,
                        bool keeps_text) {
    char hash[SOURCE_HASH_SIZE];
    if (!text)
        return execute(writer, ADD_FILE,
                       VALUES(string(path), string(NULL), string(NULL), string(NULL)));
    return execute(writer, ADD_FILE,
                   VALUES(string(path), string(keeps_text ? text : NULL), number(strlen(text)),
                          string(source_text_hash(text, hash))));
}

void store_set_check(struct store_writer *writer, store_id device, bool on_hardware,
                     const char *self_test) {
    execute(writer, SET_CHECK, VALUES(number(device), number(on_hardware), string(self_test)));
}

void store_set_roofs(struct store_writer *writer, store_id device, const struct roofs *roofs) {
    execute(writer, CLEAR_ROOFS, VALUES(number(device)));
    for (size_t i = 0; i < ROOF_COUNT; i++) {
        const struct roof *roof = &roofs->roof[i];
        struct value rate = {SQLITE_FLOAT, .real = roof->per_second};
        if (roof->per_second > 0)
            execute(writer, ADD_ROOF,
                    VALUES(number(device), string(roof_names[i]), rate,
                           unless_zero(roof->sm_clock_khz), unless_empty(roof->method),
                           unless_zero(roofs->measured_at), unless_empty(roofs->driver),
                           number(roofs->busy)));
    }
}

void store_set_run(struct store_writer *writer, const struct store_run *row) {
    execute(writer, SET_RUN,
            VALUES(string(row->mode), string(row->command),
                   unless_zero(row->started_ns / (int64_t)NS_PER_SECOND), unless_zero(row->wall_ns),
                   number_if(!row->signal && row->exit_code >= 0, row->exit_code),
                   unless_zero(row->signal), string(CUPROBE_VERSION),
                   unless_zero(row->started_ns)));
}

void store_add_warning(struct store_writer *writer, const char *text) {
    execute(writer, ADD_WARNING, VALUES(string(text)));
}

void store_add_peer_option(struct store_writer *writer, const char *tool, const char *name,
                           const char *value) {
    execute(writer, ADD_PEER_OPTION, VALUES(string(tool), string(name), string(value)));
}
