#include "unit/testing.h"

#include "base/files.h"
#include "base/vec.h"
#include "scratch.h"
#include "store/database.h"
#include "store/writer.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error error;

/* Holds the first row against `expected`, written as the sqlite3 shell would with - for NULL. */
static void assert_row(const char *path, const char *sql, const char *expected) {
    sqlite3 *database;
    sqlite3_stmt *query;
    char row[1024] = "", *end = row;
    assert_int_equal(database_open(path, false, &database), SQLITE_OK);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
    assert_int_equal(sqlite3_prepare_v2(database, sql, -1, &query, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(query), SQLITE_ROW);
    for (int i = 0; i < sqlite3_column_count(query); i++) {
        const char *cell = (const char *)sqlite3_column_text(query, i);
        end = stpcpy(stpcpy(end, i ? "|" : ""), cell ? cell : "-");
    }
    sqlite3_finalize(query);
    sqlite3_close(database);
    assert_string_equal(row, expected);
}

static void assert_contents(const char *path, const char *expected) {
    char *text = file_read(path, 100, NULL, &error);
    assert_string_equal(text, expected);
    free(text);
}

static struct store_writer *create(const char *path, bool overwrite) {
    struct store_writer *writer = store_create(path, overwrite, &error);
    if (!writer)
        fail_msg("%s", error.message);
    return writer;
}

static void assert_refused(const char *path, bool overwrite, const char *reason) {
    assert_null(store_create(path, overwrite, &error));
    assert_non_null(strstr(error.message, reason));
}

static store_id add_counts(struct store_writer *writer, const struct counts *counts) {
    store_id sample = store_add_sample(writer, &(struct store_sample){METRIC_PASS_WORK, counts});
    return store_add_sample_set(writer, &sample, 1);
}

static void stores_every_field(void **state) {
    (void)state;
    struct store_writer *writer = create("r", false);
    struct store_span span = {-5, 70, true};
    store_id process = store_add_process(writer), name = store_add_text(writer, "it's");
    store_id device = store_add_device(
        writer, &(struct device){{0xab, [15] = 1}, "GPU", 9, 0, 132, 2, 3, 4, 5, 13000, 6}, 3);
    store_id kernel = store_add_kernel(writer, UINT64_MAX, "_Z1k");
    store_id launch = store_add_launch(writer, &(struct store_launch){kernel,
                                                                      process,
                                                                      device,
                                                                      span,
                                                                      -9,
                                                                      11,
                                                                      12,
                                                                      13,
                                                                      14,
                                                                      15,
                                                                      16,
                                                                      .grid = {2, 3, 4},
                                                                      {5, 6, 7},
                                                                      {0},
                                                                      32,
                                                                      8,
                                                                      9,
                                                                      0});
    struct counts counts = {.value = {[METRIC_FMUL] = 7, [METRIC_UNIQUE_READ] = 64},
                            .certainty = {[METRIC_SECTOR_READ] = VALUE_UNKNOWN,
                                          [METRIC_FADD] = VALUE_LOWER_BOUND,
                                          [METRIC_UNIQUE_READ] = VALUE_LOWER_BOUND},
                            .gaps = GAP_TEXTURE | GAP_OUTSIDE_CALL};
    store_set_launch_counts(writer, launch, add_counts(writer, &counts), "counted");
    launch = store_add_launch(writer, &(struct store_launch){.kernel = kernel});
    store_set_launch_refusal(writer, launch, name);
    store_add_transfer(writer,
                       &(struct store_transfer){process, device, span, "peer", 99, true, 2, 3, 4});
    store_add_call(writer, &(struct store_call){process, name, span, 2, 3, 4});
    store_add_range(writer, &(struct store_range){process, name, 0, span, "mark", 2});
    store_set_process(writer, process, &(struct store_process){7, 6, "a", "b", "c", 5, 4, true});
    store_set_roofs(writer, device,
                    &(struct roofs){{[ROOF_L2] = {2.5, 3, "m"}}, 0, 4, "580", true});
    store_set_run(writer, &(struct store_run){"roofline", "a b", 2000000001, 3, 0, 9});
    store_add_warning(writer, "twice");
    store_add_warning(writer, "twice");
    assert_true(store_commit(writer, &error));

    assert_row("r", "PRAGMA integrity_check", "ok");
    assert_row("r", "SELECT count(*) FROM pragma_foreign_key_check", "0");
    assert_row("r", "SELECT * FROM runs", "1|roofline|a b|2|3|-|9|" CUPROBE_VERSION "|2000000001");
    assert_row("r", "SELECT * FROM processes", "1|1|7|6|a|b|c|5|4|1|-|-");
    assert_row("r", "SELECT * FROM devices",
               "1|GPU-ab000000-0000-0000-0000-000000000001|GPU|9|0|132|2|3|4|5|6|13000|3");
    assert_row("r", "SELECT *, count(*) FROM roofs", "1|l2|2.5|3|m|4|580|1|1");
    assert_row("r", "SELECT * FROM kernels", "1|ffffffffffffffff|_Z1k");
    assert_row("r", "SELECT * FROM shapes", "1|2|3|4|5|6|7|0|0|0|32|8|9|0");
    assert_row("r", "SELECT * FROM launches",
               "1|1|1|1|1|-5|70|undisturbed|-9|11|12|13|14|15|16|1|counted|-|-");
    assert_row("r", "SELECT * FROM launches WHERE id = 2",
               "2|1|2|-|-|-|-|none|0|-|-|-|-|-|-|-|none|1|-");
    assert_row("r", "SELECT fmul, sector_read_bytes, unique_read_bytes, partial, gaps FROM counts",
               "7|-|64|fadd unique_read_bytes|texture outside_call");
    assert_row("r", "SELECT * FROM transfers", "1|1|1|-5|70|peer|99|1|2|3|4|-|-|-");
    assert_row("r", "SELECT * FROM calls", "1|1|1|-5|70|2|3|4|-");
    assert_row("r", "SELECT * FROM ranges", "1|1|1|-|-5|70|mark|2");
    assert_row("r", "SELECT count(*), text FROM warnings", "1|twice");
}

static void shares_equal_rows(void **state) {
    (void)state;
    struct store_writer *writer = create("r", false);
    struct counts one = {.value = {1}}, partly = {.value = {1}, .certainty = {VALUE_LOWER_BOUND}};
    for (int round = 0; round < 2; round++) {
        assert_int_equal(store_add_text(writer, "a"), 1);
        assert_int_equal(store_add_text(writer, ""), 2);
        assert_int_equal(store_add_kernel(writer, 1, "k"), 1);
        assert_int_equal(store_add_kernel(writer, 2, "k"), 2);
        assert_int_equal(store_add_kernel(writer, 1, "j"), 3);
        assert_int_equal(add_counts(writer, &one), 1);
        assert_int_equal(add_counts(writer, &partly), 2);
        assert_int_equal(store_add_device(writer, &(struct device){.uuid = {1}}, 0), 1);
        assert_int_equal(store_add_device(writer, &(struct device){.uuid = {2}}, 1), 2);
    }
    store_discard(writer);
    assert_int_equal(scratch_count_files("."), 0);
}

static store_id add_divided(struct store_writer *writer, store_id kernel, store_id file,
                            uint64_t first_part) {
    struct store_site_counts sites[3] = {0};
    for (int i = 0; i < 3; i++) {
        struct store_site site = {kernel, 16 * (int64_t)i, "FADD", file, i ? 8 : 7};
        sites[i].site = store_add_site(writer, &site);
        sites[i].counts.value[METRIC_FADD] = i ? (10 - first_part) / 2 : first_part;
    }
    struct counts launch = {.value = {[METRIC_FADD] = 10}};
    store_id sample =
        store_add_sample(writer, &(struct store_sample){METRIC_PASS_WORK, &launch, sites, 3});
    return store_add_sample_set(writer, &sample, 1);
}

static void keeps_each_instructions_results_once(void **state) {
    (void)state;
    struct store_writer *writer = create("r", false);
    store_id lined = store_add_kernel(writer, 1, "k"), bare = store_add_kernel(writer, 2, "k");
    store_id file = store_add_file(writer, "k.cu", "text", false);
    store_id metric = store_add_hardware_metric(writer, "dram__bytes.sum", "byte");
    for (int round = 0; round < 2; round++) {
        assert_int_equal(add_divided(writer, lined, file, 4), 1);
        assert_int_equal(add_divided(writer, lined, file, 0), 2);
        assert_int_equal(add_divided(writer, bare, 0, 4), 3);
        store_set_launch_hardware(writer, store_add_launch(writer, &(struct store_launch){lined}),
                                  store_add_hardware_sample(writer, &metric, &(double){2.5}, 1));
    }
    assert_true(store_commit(writer, &error));
    assert_row("r", "SELECT count(*) FROM samples", "4");
    assert_row("r", "SELECT count(*), sum(value) FROM site_values", "8|30");
    assert_row("r", "SELECT * FROM sites ORDER BY id DESC", "6|2|32|FADD|-|-");
    assert_row("r",
               "SELECT group_concat(part) FROM (SELECT line || ':' || fadd AS part FROM lines"
               " JOIN counts ON id = counts_id ORDER BY launch_counts_id, line)",
               "7:4,8:6,8:10");
    assert_row("r", "SELECT count(*), sum(value) FROM measurements", "2|5.0");
}

static void appears_at_commit_with_the_usual_mode(void **state) {
    (void)state;
    struct stat status;
    mode_t before = umask(027);
    struct store_writer *writer = create("r", false);
    umask(before);
    assert_int_not_equal(stat("r", &status), 0);
    assert_true(store_commit(writer, &error));
    assert_int_equal(stat("r", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
    assert_int_equal(scratch_count_files("."), 1);
}

static void replaces_only_when_asked(void **state) {
    (void)state;
    assert_true(file_replace("r", "old", 3, &error));
    assert_int_equal(symlink("r", "link"), 0);
    assert_refused("r", false, "r exists; use -f");
    struct store_writer *writer = create("link", true);
    assert_contents("r", "old");
    assert_true(store_commit(writer, &error));
    assert_row("r", "PRAGMA user_version", "2");
}

static void loses_neither_file_when_the_name_is_taken_meanwhile(void **state) {
    (void)state;
    struct store_writer *writer = create("r", false);
    assert_true(file_replace("r", "other", 5, &error));
    assert_false(store_commit(writer, &error));
    assert_contents("r", "other");
    assert_row(strrchr(error.message, ' ') + 1, "PRAGMA user_version", "2");
}

static void refuses_what_is_no_file(void **state) {
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_refused("pipe", true, "not an ordinary file");
    assert_refused(".", true, "is a folder");
    assert_refused("", true, "empty");
    assert_refused("missing/r", true, "missing/r: No such file");
    assert_refused("missing/", true, "missing/: No such file");
    assert_refused("pipe/r", true, "Not a directory");
    assert_int_equal(scratch_count_files("."), 1);
}

static void takes_any_path_as_a_path(void **state) {
    (void)state;
    char deep[3 * 256] = "";
    for (size_t level = 0; level < 3; level++) {
        memset(deep + level * 256, 'x', 255);
        if (level < 2) {
            assert_int_equal(mkdir(deep, 0700), 0);
            deep[level * 256 + 255] = '/';
        }
    }
    const char *paths[] = {":memory:", "file:r?mode=memory", "a%20b #'\"", deep};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_true(store_commit(create(paths[i], false), &error));
        assert_row(paths[i], "PRAGMA user_version", "2");
    }
}

static void keeps_the_old_file_when_the_disk_fills(void **state) {
    (void)state;
    struct rlimit before;
    assert_true(file_replace("r", "old", 3, &error));
    struct store_writer *writer = create("r", true);
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, before.rlim_max});
    for (int i = 0; i < 10000; i++)
        store_add_call(writer, &(struct store_call){.span = {i, i, true}});
    bool committed = store_commit(writer, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(committed);
    assert_non_null(strstr(error.message, "r: File too large"));
    assert_contents("r", "old");
    assert_int_equal(scratch_count_files("."), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(stores_every_field),
        SCRATCH_TEST(shares_equal_rows),
        SCRATCH_TEST(keeps_each_instructions_results_once),
        SCRATCH_TEST(appears_at_commit_with_the_usual_mode),
        SCRATCH_TEST(replaces_only_when_asked),
        SCRATCH_TEST(loses_neither_file_when_the_name_is_taken_meanwhile),
        SCRATCH_TEST(refuses_what_is_no_file),
        SCRATCH_TEST(takes_any_path_as_a_path),
        SCRATCH_TEST(keeps_the_old_file_when_the_disk_fills),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
