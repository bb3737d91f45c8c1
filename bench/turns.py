"""Runs of one PyTorch script under cuprobe, which start side by side and then take turns."""
import csv
import os
import re
import select
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parent / "workloads"
WINDOW = ["--profile-from-start", "off"]
TRACE, ROOFLINE = ["trace"], ["roofline", "--no-roofs"]
WORK = [*ROOFLINE, "--collect", "work"]
EVERY_LAUNCH = [*WORK, "--every-launch"]
LIMIT_SECONDS = 600


class Run:
    def __init__(self, cuprobe: str, place: Path, flags: list[str], step_range: str, script: list[str]) -> None:
        self.cuprobe, self.report, self.output = cuprobe, place.with_suffix(".cuprobe"), ""
        fifos = [place.with_suffix(suffix) for suffix in (".orders", ".answers")]
        for fifo in fifos:
            fifo.unlink(missing_ok=True)
            os.mkfifo(fifo)
        with place.with_suffix(".log").open("w") as log:
            self.process = subprocess.Popen(
                [cuprobe, *flags, "-fo", self.report, *WINDOW, "--", sys.executable, WORKLOADS / "in_step.py", place,
                 step_range, WORKLOADS / script[0], *script[1:]], stdout=subprocess.PIPE, stderr=log, text=True)
        self.orders, self.answers = os.open(fifos[0], os.O_RDWR), os.open(fifos[1], os.O_RDONLY | os.O_NONBLOCK)

    def await_answer(self) -> bool:
        """Whether it has more steps."""
        select.select([self.answers], [], [], LIMIT_SECONDS)
        return (os.read(self.answers, 1) or sys.exit(f"see {self.report.with_suffix('.log')}")) == b"."

    def take_turn(self) -> bool:
        os.write(self.orders, b".")
        return self.await_answer()

    @property
    def step_ms(self) -> float:
        return float(re.findall(r"(\S+) ms/", self.output)[0])

    def query(self, sql: str) -> list[float]:
        with closing(sqlite3.connect(self.report)) as database:
            return list(database.execute(sql).fetchone())

    @property
    def paused_seconds(self) -> float:
        return self.query("SELECT total(time_ns) FROM pauses")[0] / 1e9

    def times_by_kernel(self) -> dict[str, list[int]]:
        """In launch order."""
        times: dict[str, list[int]] = {}
        with closing(sqlite3.connect(self.report)) as database:
            for name, ns in database.execute("SELECT mangled_name, time_ns FROM launches "
                                             "JOIN kernels ON kernels.id = kernel_id ORDER BY correlation"):
                times.setdefault(name, []).append(ns)
        return times

    def rows(self, by: str) -> list[dict[str, str]]:
        table = subprocess.check_output([self.cuprobe, "report", self.report, "--by", by, "--format", "csv"], text=True)
        return list(csv.DictReader(table.splitlines()))

    def against(self, traced: "Run") -> float:
        ratio = self.step_ms / traced.step_ms
        print(f"{self.report.stem}: {self.step_ms} ms a step against {traced.step_ms} traced, {ratio:.3f} times; "
              f"paused for {self.paused_seconds:.2f} s", flush=True)
        return ratio


def conduct(*groups: list[Run]) -> None:
    """Once all have started, each group in turn runs to its end."""
    everyone = [run for group in groups for run in group]
    for run in everyone:
        run.await_answer()
    for group in groups:
        while group:
            group = [run for run in group if run.take_turn()]
    for run in everyone:
        os.write(run.orders, b".")
    for run in everyone:
        run.output = run.process.communicate(timeout=LIMIT_SECONDS)[0]
