#include "peers/layouts/nsys_query.h"

#include "base/files.h"
#include "console/say.h"
#include "store/database.h"
#include "text/units.h"

#include <math.h>
#include <string.h>

extern const char nsys_sources[];

enum {
    MAX_COLUMNS = 32
};

typedef VEC(double) values;

static void keep_value(sqlite3_context *context, int count, sqlite3_value **arguments) {
    values *kept = sqlite3_aggregate_context(context, sizeof *kept);
    (void)count;
    if (sqlite3_value_type(*arguments) != SQLITE_NULL &&
        !(kept && VEC_PUSH(kept, sqlite3_value_double(*arguments))))
        sqlite3_result_error_nomem(context);
}

static int ascending(const void *left, const void *right) {
    return ORDER_OF(*(const double *)left, *(const double *)right);
}

static double median_of(values *kept) {
    VEC_SORT(kept, ascending);
    return (kept->items[(kept->count - 1) / 2] + kept->items[kept->count / 2]) / 2;
}

static double deviation_of(values *kept) {
    double total = 0, squares = 0, count = (double)kept->count;
    VEC_EACH (value, kept)
        total += *value;
    VEC_EACH (value, kept)
        squares += pow(*value - total / count, 2);
    return count > 1 ? sqrt(squares / (count - 1)) : 0;
}

static const struct aggregate {
    const char *name;
    double (*of)(values *kept);
} aggregates[] = {{"median", median_of}, {"deviation", deviation_of}};

static void finish_aggregate(sqlite3_context *context) {
    const struct aggregate *aggregate = sqlite3_user_data(context);
    values *kept = sqlite3_aggregate_context(context, 0);
    if (kept && kept->count)
        sqlite3_result_double(context, aggregate->of(kept));
    if (kept)
        VEC_FREE(kept);
}

/* Returns where it ends, or NULL. Without a number, it leaves `*ns` alone. */
static const char *read_time(const char *text, int64_t *ns) {
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1},       {"ns", 1},     {"nsec", 1},     {"us", 1e3},  {"usec", 1e3},
                 {"ms", 1e6},   {"msec", 1e6}, {"s", 1e9},      {"sec", 1e9}, {"m", 6e10},
                 {"min", 6e10}, {"h", 3.6e12}, {"hour", 3.6e12}};
    for (long double total = 0; *text && *text != '/';) {
        char *end;
        long double amount = strtold(text, &end);
        size_t length = strspn(end, "abcdefghijklmnopqrstuvwxyz"), unit = 0;
        while (unit < COUNT_OF(units) &&
               (strncmp(units[unit].name, end, length) != 0 || units[unit].name[length]))
            unit++;
        if (end == text || unit == COUNT_OF(units))
            return NULL;
        total += amount * units[unit].ns;
        if (!(fabsl(total) < 9e18))
            return NULL;
        *ns = (int64_t)total;
        text = end + length;
    }
    return text;
}

bool nsys_period_parse(struct nsys_period *period, const char *text, struct error *error) {
    *period = NSYS_ALL_TIME;
    const char *slash = read_time(text, &period->since_ns);
    const char *end = slash && *slash ? read_time(slash + 1, &period->until_ns) : NULL;
    return (end && !*end && period->since_ns <= period->until_ns) ||
           FAIL(error, "--filter-time needs [START]/[END], such as 1s/2.5s, not '%.200s'", text);
}

static bool narrow_to_range(struct sql_run *run, const char *range, struct error *error) {
    const char *slash = strrchr(range, '/');
    bool has_index = slash && slash[1] && !slash[1 + strspn(slash + 1, "0123456789")];
    sql_execute(run,
                "DELETE FROM period; INSERT INTO period SELECT start, end FROM NVTX_EVENTS e"
                " WHERE eventType IN (59, 60) AND text || CASE WHEN domainId THEN '@' ||"
                "  (SELECT text FROM NVTX_EVENTS WHERE eventType = 75 AND domainId = e.domainId)"
                "  ELSE '' END = '%.*q' ORDER BY start LIMIT 1 OFFSET %lld",
                (int)(has_index ? (size_t)(slash - range) : strlen(range)), range,
                has_index ? strtoll(slash + 1, NULL, 10) : 0);
    return run->code || sqlite3_changes(run->database) ||
           FAIL(error, "there is no NVTX range '%.200s'", range);
}

sqlite3 *nsys_query_open(const char *export_path, struct nsys_period period, const char *range,
                         struct error *error) {
    struct sql_run run;
    run.code = database_open(NULL, true, &run.database);
    if (!run.code)
        run.code = database_attach(run.database, export_path, false, "export");
    for (size_t i = 0; i < COUNT_OF(aggregates) && !run.code; i++)
        run.code =
            sqlite3_create_function(run.database, aggregates[i].name, 1, SQLITE_UTF8,
                                    (void *)&aggregates[i], NULL, keep_value, finish_aggregate);
    sql_execute(&run, "CREATE TABLE period AS SELECT %lld AS since, %lld AS until",
                (long long)period.since_ns, (long long)period.until_ns);
    bool done = !range || narrow_to_range(&run, range, error);
    sql_execute(&run, "%s", nsys_sources);
    if (done && !run.code)
        return run.database;
    if (done)
        error_format(error, "cannot read %s as an export of cuprobe's: %s", export_path,
                     database_failure(run.database, run.code));
    sqlite3_close(run.database);
    return NULL;
}

static void bind_arguments(sqlite3_stmt *statement, const struct nsys_report *report,
                           const char *arguments) {
    for (const char *end; *arguments; arguments = end) {
        end = strchrnul(arguments + 1, ':');
        struct units argument = units_format("%.*s", (int)(end - arguments), arguments);
        char *value = argument.text, *name = strsep(&value, "=");
        for (char *dash; (dash = strchr(name, '-'));)
            *dash = '_';
        int place = sqlite3_bind_parameter_index(statement, name);
        if (place)
            sqlite3_bind_int64(statement, place, value ? strtoll(value, NULL, 10) : 1);
        else
            say("%s takes no argument %.*s, and goes on without it", report->name,
                (int)(end - arguments), arguments);
    }
}

static void add_cell(sqlite3_stmt *statement, int column, const struct nsys_format *format,
                     const struct nsys_unit *unit, struct sheet *sheet) {
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER)
        nsys_format_add_number(format, unit, sqlite3_column_int64(statement, column), true, sheet);
    else if (type == SQLITE_FLOAT)
        nsys_format_add_number(format, unit, sqlite3_column_double(statement, column), false,
                               sheet);
    else
        sheet_text(sheet, (const char *)sqlite3_column_text(statement, column));
}

bool nsys_query_run(sqlite3 *database, const struct nsys_report *report, const char *arguments,
                    const struct nsys_format *format, struct sheet *sheet, struct error *error) {
    if (!report->query)
        return true;
    const struct nsys_unit *units[MAX_COLUMNS] = {0};
    int count = 0;
    for (const char *title = report->columns, *end = title; *end; title = end + 1) {
        end = strchrnul(title, '|');
        units[count++] = nsys_format_add_title(
            format, units_format("%.*s", (int)(end - title), title).text, sheet);
    }
    char *sql = text_format("%s%s", nsys_shared_clauses, report->query);
    sqlite3_stmt *statement = NULL;
    int code = sql ? sqlite3_prepare_v2(database, sql, -1, &statement, NULL) : SQLITE_NOMEM;
    free(sql);
    if (!code) {
        bind_arguments(statement, report, arguments);
        while ((code = sqlite3_step(statement)) == SQLITE_ROW)
            for (int column = 0; column < count; column++)
                add_cell(statement, column, format, units[column], sheet);
    }
    if (code != SQLITE_DONE)
        error_format(error, "cannot make %s: %s", report->name, database_failure(database, code));
    sqlite3_finalize(statement);
    return code == SQLITE_DONE;
}
