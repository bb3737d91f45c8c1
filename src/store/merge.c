#include "store/merge.h"

#include "store/cursor.h"
#include "store/draft.h"
#include "store/reader.h"
#include "store/schema.h"

#include <string.h>
#include <sys/stat.h>

/* A table comes after those that it refers to. Rows with equal `identity` become one. */
static const struct table_plan {
    const char *name;
    bool is_referred_to;
    const char *identity;
} tables[] = {
    {"runs", true},
    {"texts", true, "text"},
    {"processes", true},
    {"devices", true, "ifnull(uuid, name)"},
    {"kernels", true, "ifnull(code_hash, '') || mangled_name"},
    {"shapes", true},
    {"files", true, "path || ':' || ifnull(hash, '') || ':' || ifnull(text, '')"},
    {"sample_metrics", true, "name"},
    {"sites", true},
    {"samples", true},
    {"sample_values"},
    {"site_values"},
    {"sample_sets", true},
    {"sample_set_members"},
    {"peer_options", true, "tool || ' ' || name || ' ' || value"},
    {"warnings"},
    {"device_attributes"},
    {"checks"},
    {"roofs"},
    {"frames", true},
    {"stacks", true},
    {"host_samples"},
    {"launches", true},
    {"launch_samples"},
    {"transfers"},
    {"calls"},
    {"ranges"},
    {"pauses"},
    {"allocations"},
    {"shortages"},
    {"power_samples"},
};

struct merge_input {
    const char *path;
    struct report *report;
    int64_t started_ns;
};

/* temp.new_TABLE gives each row of the part its id in the whole. */
static void renumber(struct sql_run *run, const struct table_plan *table) {
    const char *name = table->name;
    sql_execute(run, "CREATE TEMP TABLE new_%s (old INTEGER PRIMARY KEY, new INTEGER)", name);
    if (table->identity)
        sql_execute(run,
                    "INSERT OR IGNORE INTO new_%s SELECT a.id, b.id"
                    " FROM (SELECT id, %s AS identity FROM %s) a"
                    " JOIN (SELECT min(id) AS id, %s AS identity FROM whole.%s GROUP BY 2) b"
                    " USING (identity)",
                    name, table->identity, name, table->identity, name);
    sql_execute(run,
                "INSERT OR IGNORE INTO new_%s SELECT id,"
                " row_number() OVER (ORDER BY id) + (SELECT ifnull(max(id), 0) FROM whole.%s)"
                " FROM %s",
                name, name, name);
}

/* SQLite itself lists what to copy, from what our own schema says the columns refer to. */
static void copy_table(struct sql_run *run, const struct table_plan *table, int64_t shift_ns) {
    const char *name = table->name;
    char *values =
        sql_text(run,
                 "SELECT group_concat(value) FROM (SELECT CASE"
                 " WHEN name = 'id' AND NOT %d THEN 'NULL'"
                 " WHEN name = 'id' OR \"table\" NOTNULL"
                 "  THEN '(SELECT new FROM new_' || ifnull(\"table\", %Q) || ' WHERE old = p.' || "
                 "name || ')'"
                 " WHEN name IN ('start_ns', 'call_ns') THEN name || ' + %lld'"
                 " ELSE name END AS value"
                 " FROM pragma_table_info(%Q, 'whole')"
                 " LEFT JOIN pragma_foreign_key_list(%Q, 'whole') ON \"from\" = name ORDER BY cid)",
                 table->is_referred_to, name, (long long)shift_ns, name, name);
    sql_execute(run, "INSERT OR IGNORE INTO whole.%s SELECT %s FROM %s p", name, values, name);
    sqlite3_free(values);
}

/* A table or column that a later release or a user added, for sqlite3_free; or NULL. */
static char *find_unknown_part(struct sql_run *run, const char *schema) {
    return sql_text(
        run,
        "SELECT 'table ' || name FROM %s.sqlite_master WHERE type = 'table'"
        " AND name NOT LIKE 'sqlite%%' AND name NOT IN (SELECT name FROM whole.sqlite_master)"
        " UNION ALL SELECT 'column ' || t.name || '.' || c.name"
        " FROM whole.sqlite_master t, pragma_table_info(t.name, %Q) c WHERE t.type = 'table'"
        " AND c.name NOT IN (SELECT name FROM pragma_table_info(t.name, 'whole'))",
        schema, schema);
}

static void copy_all(struct sql_run *run, const char *path, int64_t shift_ns) {
    const char *name = basename(path), *ending = strrchr(name, '.');
    sql_execute(run, "PRAGMA whole.journal_mode = OFF; PRAGMA whole.synchronous = OFF; BEGIN");
    for (const struct table_plan *table = tables; table < tables + COUNT_OF(tables); table++) {
        if (table->is_referred_to)
            renumber(run, table);
        copy_table(run, table, shift_ns);
    }
    sql_execute(run,
                "UPDATE whole.processes SET host = '%.*q' WHERE host ISNULL;"
                "UPDATE whole.runs SET mode = (SELECT min(mode) FROM whole.runs),"
                " wall_ns = max(wall_ns, (SELECT ifnull(max(wall_ns), 0) FROM runs) + %lld)"
                " WHERE id = 1; COMMIT",
                (int)(ending && ending > name ? ending - name : (ptrdiff_t)strlen(name)), name,
                (long long)shift_ns);
}

/* Works on the input's own connection, where plain names find its tables as format 2 has them. */
static bool add_input(const struct merge_input *input, int64_t shift_ns, const char *whole,
                      struct error *error) {
    const struct storage *storage = input->report->storage;
    struct sql_run run = {storage->database};
    /* A name that it lacks would find the whole's table. */
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        sql_execute(&run, "SELECT 1 FROM %s LIMIT 0", tables[i].name);
    if (!run.code)
        run.code = database_attach(run.database, whole, true, "whole");
    char *unknown = find_unknown_part(&run, storage->file_schema);
    if (unknown) {
        error_format(error,
                     "cannot merge %s: its %s is not one of this cuprobe's, and would be lost",
                     input->path, unknown);
        sqlite3_free(unknown);
        return false;
    }
    copy_all(&run, input->path, shift_ns);
    sql_execute(&run, "DETACH whole");
    return !run.code || FAIL(error, "cannot merge %s: %s", input->path,
                             database_failure(run.database, run.code));
}

static bool open_input(struct merge_input *input, struct error *error) {
    if (!(input->report = report_open(input->path, error)))
        return false;
    struct cursor row = cursor_open(
        input->report->storage,
        "SELECT ifnull(started_ns, started_at * 1000000000) FROM runs ORDER BY id LIMIT 1", error);
    input->started_ns = cursor_next_row(&row) ? cursor_amount(&row) : UNKNOWN;
    return cursor_close(&row) && (input->started_ns != UNKNOWN ||
                                  FAIL(error, "%s does not say when it started", input->path));
}

static bool is_same_file(const char *path, const char *other_path) {
    struct stat one, other;
    return !stat(path, &one) && !stat(other_path, &other) && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool open_inputs(struct merge_input *inputs, size_t count, const char *output,
                        struct error *error) {
    for (struct merge_input *input = inputs; input < inputs + count; input++) {
        if (!open_input(input, error))
            return false;
        if (is_same_file(input->path, output))
            return FAIL(error, "the output would overwrite the report %s itself", input->path);
        for (const struct merge_input *earlier = inputs; earlier < input; earlier++)
            if (is_same_file(earlier->path, input->path))
                return FAIL(error, "%s is named twice", input->path);
    }
    return true;
}

static int by_start(const void *left, const void *right) {
    const struct merge_input *a = left, *b = right;
    return a->started_ns != b->started_ns ? ORDER_OF(a->started_ns, b->started_ns)
                                          : strcmp(a->path, b->path);
}

static bool start_whole(const struct draft *draft, struct error *error) {
    struct sql_run run;
    run.code = database_open(draft->path, true, &run.database);
    schema_create_report(&run);
    bool done = !run.code || FAIL(error, "cannot write %s: %s", draft->target,
                                  database_failure(run.database, run.code));
    sqlite3_close(run.database);
    return done;
}

static bool write_whole(struct merge_input *inputs, size_t count, struct draft *draft,
                        struct error *error) {
    bool done = start_whole(draft, error);
    qsort(inputs, count, sizeof *inputs, by_start);
    for (size_t i = 0; done && i < count; i++)
        done = add_input(&inputs[i], inputs[i].started_ns - inputs->started_ns, draft->path, error);
    if (done)
        return draft_publish(draft, error);
    draft_discard(draft);
    return false;
}

bool store_merge(char *const *paths, size_t count, const char *output, bool overwrite,
                 struct error *error) {
    struct merge_input *inputs = calloc(count, sizeof *inputs);
    struct draft draft;
    if (!inputs)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        inputs[i].path = paths[i];
    bool done = open_inputs(inputs, count, output, error) &&
                draft_open(&draft, output, overwrite, error) &&
                write_whole(inputs, count, &draft, error);
    for (size_t i = 0; i < count; i++)
        report_close(inputs[i].report);
    free(inputs);
    return done;
}
