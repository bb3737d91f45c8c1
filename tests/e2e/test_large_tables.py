"""Tables of many pages, laid out in every way that SQLite allows, and damaged."""
import random
import sqlite3
from contextlib import closing

import pytest

from made_report import Report, refusal, run

LAUNCHES = 1000
PAGE = 4096


@pytest.fixture
def report(tmp_path):
    report = Report(tmp_path / "r.cuprobe")
    for i in range(LAUNCHES):
        report.launch(f"k{i % 3}", 1000 + i, start_ns=5000 * i, call_ns=5000 * i - 100, correlation=i)
    return report


def remade(definition):
    """The launches again, in a table whose columns start with `definition`."""
    columns = ("kernel_id, time_ns, start_ns, call_ns, time_source, shape_id, process_id, device_id, thread, context, "
               "stream, graph, counts_id, counts_source, reason_id, stack_id")
    return (f"ALTER TABLE launches RENAME TO old; CREATE TABLE launches {definition.format(columns)};"
            f"INSERT INTO launches (id, correlation, {columns}) SELECT id, correlation, {columns} FROM old")


@pytest.mark.parametrize("sql", [
    "ALTER TABLE launches ADD note; UPDATE launches SET note = zeroblob(9000) WHERE id = 500",
    "UPDATE launches SET counts_source = printf('%0200d', 1) WHERE id = 500",
    "UPDATE launches SET id = -1 WHERE id = 1",
    "ALTER TABLE launches RENAME process_id TO old; ALTER TABLE launches ADD process_id DEFAULT 1",
    "UPDATE kernels SET id = 9 WHERE id = 2; UPDATE launches SET kernel_id = 9 WHERE kernel_id = 2",
    "PRAGMA page_size = 512; PRAGMA auto_vacuum = FULL; VACUUM",
    remade("(id, correlation, {})"),
    remade("(id, twice AS (2 * id), correlation, {})"),
    remade("(id, correlation, {}, PRIMARY KEY (id)) WITHOUT ROWID"),
])
def test_how_the_rows_are_stored_changes_nothing(report, sql):
    before = report.json()
    report.db.executescript(sql)
    assert report.json() == before and before["run"]["launches"] == LAUNCHES


def test_text_may_be_utf16(report, tmp_path):
    report.add("transfers", kind="peer")
    before, script = report.json(), "\n".join(report.db.iterdump())
    for pragma in ("application_id", "user_version"):
        script += f"PRAGMA {pragma} = {report.db.execute(f'PRAGMA {pragma}').fetchone()[0]};"
    report.path = tmp_path / "wide.cuprobe"
    with closing(sqlite3.connect(report.path)) as wide:
        wide.executescript("PRAGMA encoding = 'UTF-16';" + script)
    assert report.json() == before


def pages_of_launches(report):
    """The file's bytes, and where the table's root and its last leaf start in them."""
    data = bytearray(report.path.read_bytes())
    root = PAGE * (report.db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'launches'").fetchone()[0] - 1)
    return data, root, PAGE * (int.from_bytes(data[root + 8:root + 12], "big") - 1)


@pytest.mark.parametrize("damage", ["loop", "lost row", "lost page", "rows out of order"])
def test_damaged_pages_are_refused(report, damage):
    data, root, leaf = pages_of_launches(report)
    if damage == "loop":
        data[root + 8:root + 12] = (root // PAGE + 1).to_bytes(4, "big")
    elif damage == "rows out of order":
        data[root + int.from_bytes(data[root + 12:root + 14], "big") + 4] -= 1
    else:
        data[(leaf if damage == "lost row" else root) + 4] -= 1
    report.path.write_bytes(data)
    assert "is damaged" in refusal(report.path)


def test_a_report_too_large_for_the_whole_check_still_loses_no_page(report):
    report.add("texts", text="x" * 2 ** 24)
    assert f"{LAUNCHES:,} launches" in report.text()
    data, root, _ = pages_of_launches(report)
    data[root + 4] -= 1
    report.path.write_bytes(data)
    assert "is damaged" in refusal(report.path)


def test_flipped_bytes_lose_no_launch(report):
    data, root, leaf = pages_of_launches(report)
    chance = random.Random(1)
    for _ in range(60):
        damaged = bytearray(data)
        damaged[chance.choice([root, leaf]) + chance.choice([chance.randrange(24), PAGE - chance.randrange(1, 80)])] \
            = chance.randrange(256)
        report.path.write_bytes(damaged)
        result = run(report.path)
        assert f"{LAUNCHES:,} launches" in result.stdout or (result.returncode, result.stderr.count("\n")) == (1, 1)
