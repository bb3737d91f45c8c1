#!/usr/bin/env python3
"""What counting in one run costs GPT-2, as ratios to `cuprobe trace` and to ncu. Exits 0 when all targets are met."""
import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from turns import EVERY_LAUNCH, ROOFLINE, TRACE, WINDOW, WORK, WORKLOADS, Run, conduct

ONE_STEP = ["--layers", "2", "--steps", "1"]
MOST_SLOWDOWN = {"work": 1.05, "passes": 1.10}
LEAST_SPEEDUP = 200
STEADY_COUNTS = ("flops", "int_ops", "requested_read_bytes", "requested_write_bytes", "sector_read_bytes",
                 "sector_write_bytes", "unique_read_bytes", "unique_write_bytes")


def judge_times(run: Run, traced: Run) -> bool:
    """Launch against launch: the median of a kernel that has two sizes falls on the edge of one of them."""
    ours, theirs, far = run.times_by_kernel(), traced.times_by_kernel(), {}
    for name, times in theirs.items():
        pairs = [(a, b) for a, b in zip(ours[name], times, strict=True) if a and b]
        ratio = statistics.median(a / b for a, b in pairs)
        if abs(ratio - 1) > 0.03 and abs(statistics.median(a - b for a, b in pairs)) > 1000:
            far[name[:60]] = round(ratio, 3)
    print(f"  times within 3% or 1 us for {len(theirs) - len(far)} of {len(theirs)} kernels {far or ''}")
    return not far


def judge_long_run(run: Run, traced: Run, most: float) -> bool:
    ratio = run.against(traced)
    kernels = run.rows("kernel")
    tally = ", ".join(f"{sum(int(row[column]) for row in kernels)} {column}"
                      for column in ("launches", "counted_launches", "inherited_launches", "varying_launches"))
    print(f"  {tally}")
    return judge_times(run, traced) and ratio <= most


def judge_inheritance(run: Run, every: Run) -> bool:
    launches = run.rows("launch")
    pairs = [(ours, theirs) for ours, theirs in zip(launches, every.rows("launch"), strict=True)
             if ours["counts_source"] == "inherited"]
    wrong = [ours["short_name"] for ours, theirs in pairs if any(ours[name] != theirs[name] for name in STEADY_COUNTS)]
    varying = sum(launch["counts_source"] == "varying" for launch in launches)
    print(f"inherited counts equal --every-launch's in {len(pairs) - len(wrong)} of {len(pairs)} launches; "
          f"{varying} of all {len(launches)} are varying {sorted(set(wrong)) or ''}")
    return not wrong


def time_ncu(folder: Path) -> float:
    output = subprocess.check_output([WORKLOADS.with_name("ncu-reference"), folder / "ncu.csv", *WINDOW, sys.executable,
                                      WORKLOADS / "gpt2_train.py", *ONE_STEP], text=True)
    return float(re.findall(r"(\S+) ms/step", output)[0])


def judge_speed(every: Run, options: argparse.Namespace) -> bool:
    ncu_ms = options.ncu_ms or time_ncu(options.folder)
    print(f"--every-launch --collect work: {every.step_ms} ms for the step, against {ncu_ms} under ncu"
          f"{' (as given)' if options.ncu_ms else ''}: {ncu_ms / every.step_ms:.0f} times faster")
    return bool(ncu_ms / every.step_ms >= LEAST_SPEEDUP)


def measure(options: argparse.Namespace) -> bool:
    def start(name: str, flags: list[str], words: list[str]) -> Run:
        return Run(options.cuprobe, options.folder / name, flags, "forward", ["gpt2_train.py", *words])

    long, few = ["--steps", str(options.steps), "--warmup", "0"], ["--layers", "2", "--steps", "4"]
    one_step, inherited = start("one-step", EVERY_LAUNCH, ONE_STEP), start("inherited", ROOFLINE, few)
    every, traced = start("every", EVERY_LAUNCH, few), start("traced", TRACE, long)
    counted = {"work": start("work", WORK, long), "passes": start("passes", ROOFLINE, long)}
    # The short runs go first, since whichever does reads cuBLAS and cuDNN from the disk.
    conduct([inherited], [every], [one_step], [traced, *counted.values()])
    return all([*(judge_long_run(run, traced, MOST_SLOWDOWN[name]) for name, run in counted.items()),
                judge_inheritance(inherited, every), judge_speed(one_step, options)])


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
        return not measure(options)


if __name__ == "__main__":
    sys.exit(main())
