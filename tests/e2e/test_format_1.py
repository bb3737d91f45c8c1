"""Reports of format 1 open whole, and say what their own release said. reports/format1/make.py made the records."""
import csv
import gzip
import io
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from made_report import CUPROBE, ROOT, refusal, run

FOLDER = ROOT / "tests/e2e/reports/format1"
PRINTED = json.loads(gzip.decompress((FOLDER / "printed.json.gz").read_bytes()))
each_report = pytest.mark.parametrize("name", PRINTED, ids=os.path.basename)


def cuprobe(*arguments):
    return subprocess.run([CUPROBE, *arguments], capture_output=True, text=True, check=True).stdout


def cells(view, text):
    """Each value, by the path that leads to it."""
    def walk(path, value):
        if isinstance(value, (dict, list)):
            if isinstance(value, list):
                yield (*path, "length"), len(value)
            for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                yield from walk((*path, key), inner)
        else:
            yield path, value
    return dict(walk((), json.loads(text) if "json" in view else list(csv.DictReader(io.StringIO(text)))))


def changes(name, path):
    for view, text in PRINTED[name].items():
        words = view.replace("--page raw", "--page raw --print-units base").split()
        now = cells(view, cuprobe(*(path if word == "FILE" else word for word in words)))
        for place, value in cells(view, text).items():
            if value != "n/a" and now[place] != value and place[-1] != "remedy":  # a library's kernel has its own
                yield place[-1], now[place]


def copy_of(name, folder, sql=""):
    path = shutil.copy(ROOT / name, folder)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(sql)
    return path


@each_report
def test_every_field_keeps_its_value(name):
    """But for those that came from a lower bound, which one launch of `gaps` has for its bytes."""
    changed = {(field, now in (None, "", "n/a")) for field, now in changes(name, ROOT / name)}
    now_unknown = """intensity unique_bytes_per_second roof share dram_share l1_share saving_ns coalescing
        read_coalescing write_coalescing cuprobe__dram_roof.pct cuprobe__l1_roof.pct cuprobe__unique_bytes.sum"""
    of_gaps = {(field, True) for field in now_unknown.split()} | {("counted_time_share", False), ("partial", False)}
    assert changed == (of_gaps if name.endswith("gaps.cuprobe") else set())


@each_report
def test_no_command_writes_to_the_report_or_beside_it(name, tmp_path):
    (tmp_path / "shelf").mkdir()
    path = copy_of(name, tmp_path / "shelf")
    os.chmod(path, 0o444)
    os.chmod(tmp_path / "shelf", 0o555)
    before = [os.stat(each).st_mtime_ns for each in (path, tmp_path / "shelf")]
    for form in ("text", "html", "perfetto", "nsys-sqlite"):
        cuprobe("report", path, "--format", form, "-o", tmp_path / form)
    cuprobe("diff", path, ROOT / name, "--threshold", "0")
    cuprobe("merge", "-o", tmp_path / "merged", path, ROOT / name)
    cuprobe("nvprof", "-i", path)
    cuprobe("nsys", "stats", path)
    assert [os.stat(each).st_mtime_ns for each in (path, tmp_path / "shelf")] == before
    assert (tmp_path / "shelf" / os.path.basename(name)).read_bytes() == (ROOT / name).read_bytes()


QUERIES = [
    "SELECT l.id, counts_source, c.* FROM launches l JOIN counts c ON c.id = counts_id",
    "SELECT mangled_name, path, line, launch.fadd, c.* FROM lines JOIN counts c ON c.id = counts_id"
    " JOIN counts launch ON launch.id = launch_counts_id JOIN files f ON f.id = file_id"
    " JOIN kernels k ON k.id = kernel_id",
    "SELECT launch_id, name, unit, value FROM measurements JOIN metrics ON metrics.id = metric_id",
    "SELECT tool, name, value FROM peer_options",
]


@each_report
def test_queries_give_the_same_rows_in_format_2(name, tmp_path):
    """A merge with a later run that did nothing writes the report out in format 2."""
    idle = copy_of(FOLDER / "traced.cuprobe", tmp_path / "idle",
                   "DELETE FROM launches; UPDATE runs SET started_ns = 8e18")
    cuprobe("merge", "-o", tmp_path / "new", ROOT / name, idle)
    with closing(sqlite3.connect(copy_of(name, tmp_path / "old"))) as old, \
            closing(sqlite3.connect(tmp_path / "new")) as new:
        assert new.execute("PRAGMA user_version").fetchone() == (2,)
        assert new.execute("PRAGMA foreign_key_check").fetchall() == []
        tables = {table for table, in old.execute("SELECT name FROM sqlite_master")}
        for query in QUERIES:
            if query.split("FROM ")[1].split()[0] in tables:
                columns = [column[0] for column in old.execute(query).description]
                assert rows(new, query, columns) == rows(old, query, columns)


def rows(database, query, columns):
    found = database.execute(query)
    kept = [at for at, (column, *_) in enumerate(found.description) if column in columns and (column != "id" or not at)]
    return sorted(([row[at] for at in kept] for row in found), key=repr)


def test_an_unknown_tensor_fp4_is_not_0(tmp_path):
    path = copy_of(FOLDER / "lines.cuprobe", tmp_path, "UPDATE counts SET tensor_fp4 = NULL")
    assert {row["tensor_fp4"] for row in json.loads(run(path, "--format", "json").stdout)["kernels"]} == {None}


def test_a_report_from_before_some_columns_and_tables(tmp_path):
    path = copy_of(FOLDER / "lines.cuprobe", tmp_path, """
        DROP TABLE lines; DROP TABLE files; DROP TABLE pauses; DROP TABLE checks; ALTER TABLE processes DROP rank;
        ALTER TABLE counts DROP tensor_fp4; ALTER TABLE counts DROP sfu_instructions""")
    kernels = {row["name"]: row for row in json.loads(run(path, "--format", "json").stdout)["kernels"]}
    assert (kernels["k"]["flops"], kernels["k"]["sfu_instructions"]) == (352, None)


@pytest.mark.parametrize("sql, message", [
    ("DROP TABLE calls", "no such table"),
    ("DELETE FROM counts WHERE id = (SELECT max(counts_id) FROM launches)", "counts_id refers to nothing"),
    ("DELETE FROM counts WHERE id = (SELECT max(counts_id) FROM lines)", "counts_id"),
    ("UPDATE counts SET ffma = -1", "is negative"),
    ("UPDATE counts SET ffma = 'many'", "is not a whole number"),
    ("UPDATE lines SET file_id = 8", "file_id refers to nothing"),
    ("DELETE FROM metrics WHERE id = 1", "metric_id"),
    ("UPDATE metrics SET name = 'a\",=b' WHERE id = 1", "name"),
    ("ALTER TABLE lines RENAME TO other; CREATE VIEW lines AS SELECT * FROM other", "view"),
])
def test_damage_is_named(tmp_path, sql, message):
    complaint = refusal(copy_of(FOLDER / "counters.cuprobe", tmp_path, sql), "--format", "json", "-o", tmp_path / "out")
    assert "is damaged" in complaint and message in complaint
