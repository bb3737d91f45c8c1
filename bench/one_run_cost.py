#!/usr/bin/env python3
"""What counting in one run costs GPT-2, as ratios to `cuprobe trace` and to ncu. Exits 0 when all targets are met."""
import argparse
import csv
import fcntl
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
GPT2 = BENCH / "workloads/gpt2_train.py"
ONE_STEP = ["--layers", "2", "--steps", "1"]
WINDOW = ["--profile-from-start", "off"]
BALLAST = 0.81  # with both models, 90% of an H200
MOST_SLOWDOWN, LEAST_SPEEDUP = 1.15, 30
STEADY_COUNTS = ("flops", "int_ops", "requested_read_bytes", "requested_write_bytes", "sector_read_bytes",
                 "sector_write_bytes", "unique_read_bytes", "unique_write_bytes")


@dataclass
class Run:
    cuprobe: str
    report: Path
    output: str

    @property
    def step_ms(self) -> float:
        return step_ms(self.output)

    def rows(self, by: str) -> list[dict[str, str]]:
        table = subprocess.check_output([self.cuprobe, "report", self.report, "--by", by, "--format", "csv"], text=True)
        return list(csv.DictReader(table.splitlines()))

    @property
    def costs(self) -> str:
        with closing(sqlite3.connect(self.report)) as database:
            paused_ns, = database.execute("SELECT total(time_ns) FROM pauses").fetchone()
            starts = [start for start, in database.execute(
                "SELECT start_ns FROM ranges r JOIN texts t ON t.id = name_id WHERE text = 'forward' ORDER BY 1")]
        usual_ns = statistics.median(after - before for before, after in zip(starts, starts[1:]))
        return f"{self.step_ms} ms/step (median {usual_ns / 1e6:.2f}, paused for {paused_ns / 1e9:.2f} s)"


def step_ms(output: str) -> float:
    return float(re.findall(r"(\S+) ms/step", output)[0])


def profile(options: argparse.Namespace, name: str, flags: list[str], script: list[str]) -> Run:
    report = options.folder / f"{name}.cuprobe"
    with (options.folder / f"{name}.log").open("w") as log:
        output = subprocess.check_output([options.cuprobe, *flags, "-fo", report, *WINDOW, "--", sys.executable,
                                          *script], stderr=log, text=True, timeout=600)
    print(f"{name}: {' '.join(output.split())}", flush=True)
    return Run(options.cuprobe, report, output)


def judge_long_run(run: Run, traced: Run) -> bool:
    kernels = run.rows("kernel")
    ours, theirs = ({row["name"]: int(row["median_ns"]) for row in rows} for rows in (kernels, traced.rows("kernel")))
    far = {name[:60]: round(ours.get(name, 0) / ns, 3) for name, ns in theirs.items()
           if abs(ours.get(name, 0) - ns) > max(1000, 0.03 * ns)}
    tally = ", ".join(f"{sum(int(row[column]) for row in kernels)} {column}"
                      for column in ("launches", "counted_launches", "inherited_launches", "varying_launches"))
    ratio = run.step_ms / traced.step_ms
    print(f"{run.output.splitlines()[-1]}: {ratio:.3f} times the traced run: {run.costs} against {traced.costs}\n"
          f"  {tally}\n  medians within 3% or 1 us for {len(theirs) - len(far)} of {len(theirs)} kernels {far or ''}")
    return ratio <= MOST_SLOWDOWN and not far


def judge_inheritance(run: Run, every: Run) -> bool:
    launches = run.rows("launch")
    pairs = [(ours, theirs) for ours, theirs in zip(launches, every.rows("launch"), strict=True)
             if ours["counts_source"] == "inherited"]
    wrong = [ours["short_name"] for ours, theirs in pairs if any(ours[name] != theirs[name] for name in STEADY_COUNTS)]
    varying = sum(launch["counts_source"] == "varying" for launch in launches)
    print(f"inherited counts equal --every-launch's in {len(pairs) - len(wrong)} of {len(pairs)} launches; "
          f"{varying} of all {len(launches)} are varying {sorted(set(wrong)) or ''}")
    return not wrong


def judge_speed(every: Run, options: argparse.Namespace) -> bool:
    ncu_ms = options.ncu_ms or step_ms(subprocess.check_output(
        [BENCH / "ncu-reference", options.folder / "ncu.csv", *WINDOW, sys.executable, GPT2, *ONE_STEP], text=True))
    print(f"--every-launch --collect work: {every.step_ms} ms for the step, against {ncu_ms} under ncu"
          f"{' (as given)' if options.ncu_ms else ''}: {ncu_ms / every.step_ms:.0f} times faster")
    return bool(ncu_ms / every.step_ms >= LEAST_SPEEDUP)


def measure(options: argparse.Namespace, scratch: str) -> bool:
    def in_turn(queue: str, ballast: float) -> list[str]:
        return [str(BENCH / "workloads/in_turn.py"), f"{scratch}/{queue}", str(ballast)]

    def in_step(role: str, pair: str) -> list[str]:
        os.mkfifo(f"{scratch}/{pair}.{role}")
        return [str(BENCH / "workloads/in_step.py"), role, f"{scratch}/{pair}", str(GPT2),
                "--steps", str(options.steps), "--warmup", "0"]

    alone, few = [*in_turn("short", 0), str(GPT2)], ["--layers", "2", "--steps", "4"]
    count, every = ["roofline", "--no-roofs"], ["roofline", "--no-roofs", "--every-launch", "--collect", "work"]
    plans = {"one-step": (every, alone + ONE_STEP), "inherited": (count, alone + few), "every": (every, alone + few)}
    short = list(plans)
    for pair, ballast in (("roomy", 0.0), ("full", BALLAST)):
        # The traced run goes first, so that it has its memory before a snapshot takes what is free.
        plans[f"{pair}-traced"] = (["trace"], in_step("first", pair))
        plans[pair] = (count, in_turn("long", ballast) + in_step("second", pair))
    # The long runs wait, since whichever run comes first reads cuBLAS and cuDNN from the disk.
    with ThreadPoolExecutor(len(plans)) as pool, open(f"{scratch}/long", "w") as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        started = {name: pool.submit(profile, options, name, *plan) for name, plan in plans.items()}
        wait([started[name] for name in short])
    runs = {name: future.result() for name, future in started.items()}
    return all([*(judge_long_run(runs[pair], runs[f"{pair}-traced"]) for pair in ("roomy", "full")),
                judge_inheritance(runs["inherited"], runs["every"]), judge_speed(runs["one-step"], options)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cuprobe")
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--ncu-ms", type=float, help="ncu's time for the step, instead of a minute's run of it")
    parser.add_argument("--folder", type=Path, help="keep the reports and logs here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.folder = options.folder or Path(scratch)
        options.folder.mkdir(parents=True, exist_ok=True)
        return not measure(options, scratch)


if __name__ == "__main__":
    sys.exit(main())
