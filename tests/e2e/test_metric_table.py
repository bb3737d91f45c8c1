"""The manual and every format follow from src/metrics/table.def."""
import csv
import os
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from made_report import ROOT

PAGE = ROOT / "docs/metrics.md"


@pytest.fixture
def tables(build):
    return subprocess.check_output([build / "tests/tools/metric-table"], text=True)


def test_the_manuals_tables_are_current(tables):
    """With CUPROBE_UPDATE_DOCS=1, this writes them."""
    page = PAGE.read_text().partition("## Stored metrics")[0] + tables
    if os.environ.get("CUPROBE_UPDATE_DOCS"):
        PAGE.write_text(page)
    assert PAGE.read_text() == page


def test_each_metric_reaches_each_format(machine, tables):
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\| (\w+) \| (.)", tables, re.M)
    machine.count("push r kernel add-with-lines k launch pop sync")

    def fields(by):
        return set(next(csv.reader(machine.cuprobe("report", machine.report.path, "--by", by, "--format",
                                                   "csv").stdout.splitlines())))
    names = {name for name, _, _ in rows}
    assert len(names) > 50 and names <= fields("kernel") & fields("launch") & fields("range")
    assert names & fields("line") == {name for name, level, _ in rows if level == "instruction"}
    with closing(sqlite3.connect(machine.report.path)) as database:
        columns = {column for _, column, *_ in database.execute("PRAGMA table_info(counts)")}
    assert columns - {"id", "partial", "gaps"} == {name for name, _, start in rows if start.isalpha()}
    listed = machine.cuprobe("ncu", "--query-metrics").stdout
    assert {name for name in names if not re.search(rf"cuprobe__{name}\b", listed)} == {
        f"{kind}_{way}_bytes" for kind in ("requested", "sector", "unique") for way in ("read", "write")} | {
        "intensity", "flops_per_second", "unique_bytes_per_second"}, "these have names in ncu's style"
