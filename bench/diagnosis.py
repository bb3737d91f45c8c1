#!/usr/bin/env python3
"""diagnosis.py CUPROBE PROGRAM [FOLDER]: a diagnosis against `ncu --set full`, in time and in the hottest lines.

PROGRAM is built with -lineinfo, and FOLDER keeps both reports.
Exits 0 if cuprobe is 30 times faster, and names ncu's line in 85% of the launches.
"""
import csv
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from itertools import groupby
from pathlib import Path

LEAST_SPEEDUP, LEAST_SHARE = 30, 0.85
WARP_TIME = """
    SELECT offset, line, sum(value) FROM sample_set_members JOIN site_values USING (sample_id)
    JOIN sites ON sites.id = site_id JOIN sample_metrics m ON m.id = metric_id
    WHERE set_id = ? AND m.pass = ? GROUP BY site_id"""


def seconds_of(*command: object) -> float:
    start = time.monotonic()
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    return time.monotonic() - start


def samples_by_offset(report: Path) -> list[Counter[int]]:
    """ncu's PC samples, for each launch."""
    page = subprocess.check_output(["ncu", "-i", report, "--page", "source", "--print-source", "sass", "--csv"],
                                   text=True)
    launches: list[Counter[int]] = []
    for row in csv.reader(page.splitlines()):
        if row[0] == "Address":
            column, first = row.index("# Samples"), None
            launches.append(Counter())
        elif row[0].startswith("0x"):
            first = first or int(row[0], 16)
            launches[-1][int(row[0], 16) - first] = int(row[column].replace(",", ""))
    # It may print a launch twice.
    return [samples for samples, _ in groupby(launches)]


def hottest_lines(report: Path, theirs: list[Counter[int]]) -> list[tuple[str, int, int]]:
    """For each launch: its kernel, our hottest line and ncu's. Both go by the report's table of lines."""
    found = []
    with closing(sqlite3.connect(report)) as database:
        launches = database.execute("SELECT mangled_name, counts_id FROM launches JOIN kernels k ON k.id = kernel_id"
                                    " ORDER BY call_ns").fetchall()
        for (name, counts), samples in zip(launches, theirs, strict=True):
            ours, ncus = Counter[int](), Counter[int]()
            for _, line, cycles in database.execute(WARP_TIME, (counts, "clock")):
                ours[line] += cycles
            for offset, line, _ in database.execute(WARP_TIME, (counts, "instructions")):
                ncus[line] += samples[offset]
            found.append((name, max(ours, key=ours.__getitem__, default=0), max(ncus, key=ncus.__getitem__)))
    return found


def main(cuprobe: str, program: str, kept: str = "") -> int:
    with tempfile.TemporaryDirectory() as temporary:
        ours, theirs = (Path(kept or temporary, name) for name in ("diagnosis.cuprobe", "diagnosis.ncu-rep"))
        seconds_of(cuprobe, "roofline", "-fo", ours, "--", program)  # fills the caches of the self-test and the roofs
        our_time = seconds_of(cuprobe, "roofline", "-fo", ours, "--", program)
        ncu_time = seconds_of("ncu", "--set", "full", "--clock-control", "none", "-fo", theirs, program)
        print(f"cuprobe {our_time:.2f} s, ncu {ncu_time:.1f} s: {ncu_time / our_time:.0f} times faster")
        lines = hottest_lines(ours, samples_by_offset(theirs))
    for name, our_line, ncu_line in lines:
        if our_line != ncu_line:
            print(f"  {name}: line {our_line}, not {ncu_line}")
    same = sum(our_line == ncu_line for _, our_line, ncu_line in lines)
    print(f"the hottest line is ncu's in {same} of {len(lines)} launches")
    return ncu_time < LEAST_SPEEDUP * our_time or same < LEAST_SHARE * len(lines)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else __doc__)
