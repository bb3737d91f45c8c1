#include "store/migrate.h"

#include "base/vec.h"
#include "metrics/table.h"
#include "store/schema.h"

extern const char store_migration[];

/* Every report has the first ones. */
#define REQUIRED_TABLES                                                                            \
    "old.runs, old.warnings, old.texts, old.processes, old.devices, old.roofs, old.kernels,"       \
    " old.shapes, old.counts, old.launches, old.transfers, old.calls, old.ranges"
static const char *const kept_tables[] = {
    "runs",         "warnings",         "texts",  "processes", "devices",
    "roofs",        "kernels",          "shapes", "launches",  "transfers",
    "calls",        "ranges",           "pauses", "checks",    "files",
    "peer_options", "device_attributes"};

/*
 * A table is read where it is, through a view if it lacks some of today's columns. One that is
 * absent stays empty.
 */
static void keep_table(struct sql_run *run, const char *table) {
    char *shared = sql_text(run, "SELECT name FROM pragma_table_xinfo(%Q, 'old')", table);
    char *columns =
        sql_text(run,
                 "SELECT CASE WHEN count(*) > count(old_name) THEN group_concat("
                 " ifnull(old_name, ifnull(dflt_value, 'NULL') || ' AS ' || name)) END"
                 " FROM (SELECT new.name, new.dflt_value, old.name AS old_name"
                 "  FROM pragma_table_info(%Q, 'main') new"
                 "  LEFT JOIN pragma_table_xinfo(%Q, 'old') old USING (name) ORDER BY new.cid)",
                 table, table);
    if (shared)
        sql_execute(run, "DROP TABLE main.%s", table);
    if (shared && columns)
        sql_execute(run, "CREATE TEMP VIEW %s AS SELECT %s FROM old.%s", table, columns, table);
    sqlite3_free(shared);
    sqlite3_free(columns);
}

static void convert_column(struct sql_run *run, enum metric_id metric) {
    const char *name = metric_name(metric);
    char *column =
        sql_text(run, "SELECT name FROM pragma_table_info('counts', 'old') WHERE name = %Q", name);
    /* A report without that column is from a GPU without that unit. */
    const char *value = !column && metric == METRIC_TENSOR_FP4 ? "0 * fadd" : column;
    if (value)
        sql_execute(run,
                    "INSERT INTO sample_values SELECT id, %d, %s,"
                    " instr(' ' || ifnull(partial, '') || ' ', ' %s ') > 0"
                    " FROM sample_sets JOIN old.counts USING (id) WHERE %s NOTNULL;"
                    "INSERT INTO site_values SELECT launch_counts_id, s.id, %d, %s"
                    " FROM line_sites s JOIN old.counts c ON c.id = counts_id WHERE %s != 0",
                    metric + 1, value, name, value, metric + 1, value, value);
    sqlite3_free(column);
}

void migrate_from_format_1(struct sql_run *run, const char *path) {
    char *encoding = sql_text(run, "PRAGMA encoding");
    if (!run->code) {
        sqlite3_close(run->database);
        run->code = database_open(NULL, true, &run->database);
    }
    sql_execute(run, "PRAGMA encoding = %Q", encoding);
    sqlite3_free(encoding);
    schema_create_tables(run);
    if (!run->code)
        run->code = database_attach(run->database, path, false, FORMAT_1_FILE);
    sql_execute(run, "SELECT 1 FROM " REQUIRED_TABLES " LIMIT 0");
    for (size_t i = 0; i < COUNT_OF(kept_tables); i++)
        keep_table(run, kept_tables[i]);
    sql_execute(run, "%s", store_migration);
    for (enum metric_id metric = 0; metric_is_stored(metric); metric++)
        convert_column(run, metric);
}
