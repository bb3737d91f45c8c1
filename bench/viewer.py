#!/usr/bin/python3
"""viewer.py CUPROBE [LAUNCHES]: turns a report of a million launches into HTML, and opens that in Chromium.

The report repeats the run of examples/gpt2.cuprobe, calls, ranges and operators too, with every time jittered. The
peer is the text summary of the same report. Exits 0 when the page meets its targets and holds every launch exactly.
"""
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests/e2e"))
from browsers import Chromium  # noqa: E402

JITTER = 0.03
# Waits for two frames, so that the view has been painted.
PAINTED = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
# Pans a frame at a time, zoomed in by so many steps. Gives the milliseconds between the frames, the longest last.
PAN = """
    const [zooms, done] = arguments, times = [];
    const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const frame = () => new Promise(requestAnimationFrame);
    press("0");
    for (let i = 0; i < zooms; i++) press("w");
    for (let i = 0, last = await frame(); i < 60; i++) {
        press("ad"[i % 2]);
        times.push(-last + (last = await frame()));
    }
    done(times.sort((a, b) => a - b))"""
SUM_UP_LAUNCHES = """
    import("viewer/timeline/events.js").then(({ allEvents, eventsOf }) => {
        const launches = eventsOf((kind) => kind.type === "launch"), { start, time } = allEvents();
        const sum = (values) => launches.reduce((all, event) => all + (values[event] || 0) % 1e9, 0);
        arguments[0]([launches.length, sum(start), sum(time)]);
    })"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory_mb: float
    file_mb: float


def repeat_table(database: sqlite3.Connection, table: str, steps: int, period_ns: int, correlations: int) -> None:
    columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")][1:]
    changed = {"start_ns": f"start_ns + step * {period_ns} + jitter(1000) - 1000",
               "call_ns": f"call_ns + step * {period_ns}",
               "time_ns": "jitter(time_ns)",
               "correlation": f"correlation + step * {correlations}",
               "counts_source": "replace(counts_source, 'counted', 'inherited')"}
    database.execute(f"CREATE TEMP TABLE first_{table} AS SELECT * FROM {table}")
    database.execute(f"""
        WITH RECURSIVE steps(step) AS (VALUES (1) UNION ALL SELECT step + 1 FROM steps WHERE step < {steps - 1})
        INSERT INTO {table} ({', '.join(columns)})
        SELECT {', '.join(changed.get(name, name) for name in columns)} FROM steps CROSS JOIN first_{table}""")


def make_report(path: Path, launches: int) -> list[int]:
    """Returns the number of launches, and checksums of their starts and times."""
    shutil.copy(ROOT / "examples/gpt2.cuprobe", path)
    chance = random.Random(1)

    def jitter(ns: int | None) -> int | None:
        return ns and round(ns * chance.gauss(1, JITTER))

    with closing(sqlite3.connect(path)) as database:
        database.create_function("jitter", 1, jitter)
        (each,) = database.execute("SELECT count(*) FROM launches").fetchone()
        period_ns, correlations = database.execute("""SELECT max(start_ns + time_ns) - min(start_ns) + 100000,
            max(correlation) - min(correlation) + 1 FROM calls""").fetchone()
        for table in ("launches", "transfers", "calls", "ranges"):
            repeat_table(database, table, -(-launches // each), period_ns, correlations)
            print(f"{database.execute(f'SELECT count(*) FROM {table}').fetchone()[0]:>10,} {table}")
        database.commit()
        return list(database.execute(
            "SELECT count(*), sum(start_ns % 1000000000), sum(time_ns % 1000000000) FROM launches").fetchone())


def export(cuprobe: str, report: Path, output: Path, form: str) -> Cost:
    began = time.monotonic()
    process = subprocess.Popen([cuprobe, "report", report, "--format", form, "-o", output])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"the export to {form} failed")
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6,
                output.stat().st_size / 1e6)


def open_views(page: Path) -> tuple[dict[str, float], list[list[float]], list[int]]:
    """The seconds until each view is painted from a blank tab, the frames' times in pans, and the page's launches."""
    seconds = {}
    with Chromium() as browser:
        for view in ("overview", "roofline", "kernels", "kernel/0", "ranges", "stacks", "memory", "advice", "timeline"):
            browser.get("about:blank")
            browser.execute_async_script(PAINTED)
            began = time.monotonic()
            browser.get(f"{page.as_uri()}#{view}")
            browser.execute_async_script(PAINTED)
            seconds[view] = time.monotonic() - began
        pans = [browser.execute_async_script(PAN, zooms) for zooms in (1, 12, 24)]
        held = browser.execute_async_script(SUM_UP_LAUNCHES)
        if errors := browser.take_errors():
            sys.exit(f"the page failed: {errors}")
    return seconds, pans, held


def main(cuprobe: str, launches: str = "1000000") -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        recorded = make_report(folder / "large.cuprobe", int(launches))
        html = export(cuprobe, folder / "large.cuprobe", folder / "large.html", "html")
        peer = export(cuprobe, folder / "large.cuprobe", folder / "large.txt", "text")
        seconds, pans, held = open_views(folder / "large.html")
    print(f"{'':12} {'html':>8} {'text':>9} {'ratio':>6}")
    for field, ours, theirs in zip(Cost._fields[:-1], html, peer):
        print(f"{field:12} {ours:8.1f} {theirs:9.1f} {ours / theirs:6.2f}")
    print(f"the page has {html.file_mb:.1f} MB")
    print("seconds to open:", ", ".join(f"{view} {taken:.2f}" for view, taken in seconds.items()))
    print("ms between frames of a pan, far out to far in:",
          ", ".join(f"median {times[30]:.0f} and worst {times[-1]:.0f}" for times in pans))
    targets = {"under 10 s": html.seconds < 10, "under 500 MB of memory": html.memory_mb < 500,
               "under 60 MB": html.file_mb < 60, "opens in under 3 s": max(seconds.values()) < 3,
               "pans at 30 frames a second": max(times[30] for times in pans) < 34,
               f"holds all {recorded[0]:,} launches": held == recorded}
    for target, met in targets.items():
        print("met " if met else "MISS", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
