#!/usr/bin/env python3
"""The time that tracing adds to a program, against nsys and a bare CUPTI tracer. Exits 0 when all targets are met."""
import argparse
import glob
import os
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parent / "workloads"
MOST_OF_NSYS = {"launch_storm": 0.95, "gpt2": 0.75}
MOST_OF_BARE = 1.15
OUTPUT = "{output}"


def find_nsys() -> str:
    beside_ncu = [path for root in ("/usr/local/cuda*/nsight-compute*", "/opt/nvidia/nsight-compute/*")
                  for path in glob.glob(f"{root}/host/target-linux-x64/nsys")]
    return shutil.which("nsys") or (beside_ncu or [""])[0] or sys.exit("nsys was not found: give --nsys")


def build_bare_tracer(cuprobe: str, folder: Path) -> Path:
    """On the CUPTI that cuprobe takes."""
    subprocess.run([cuprobe, "trace", "--backend", "cupti", "-o", folder / "trial", folder / "storm", "1"], check=True,
                   capture_output=True)
    with closing(sqlite3.connect(folder / "trial")) as report:
        cupti = Path(report.execute("SELECT backend_library FROM processes").fetchone()[0])
    subprocess.run(["nvcc", "-O2", "-shared", "-Xcompiler", "-fPIC", f"-Xcompiler=-idirafter,{cupti.parents[1]}/include",
                    WORKLOADS / "bare_tracer.cu", "-Xlinker", f"{cupti},-rpath={cupti.parent}",
                    "-o", folder / "bare.so"], check=True)
    return folder / "bare.so"


def time_in(output: str) -> float:
    found = re.search(r"([\d.]+) (us/launch|ms/step)", output)
    return float(found[1]) if found else sys.exit(f"a run gave no time:\n{output[-2000:]}")


@dataclass
class FreshRuns:
    command: list[str]

    def __call__(self) -> float:
        """Only its output counts: an nsys without its importer fails afterwards."""
        return time_in(subprocess.run(self.command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                      timeout=300).stdout)


class ResidentRuns:
    """Runs of a Python script in a process that stays."""

    def __init__(self, tool: list[str], script: list[str], fifo: Path) -> None:
        os.mkfifo(fifo)
        self.process = subprocess.Popen([*tool, sys.executable, WORKLOADS / "on_request.py", fifo, *script],
                                        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.requests = fifo.open("w")

    def __call__(self) -> float:
        print(file=self.requests, flush=True)
        return time_in(next((line for line in self.process.stdout or [] if "ms/step" in line), ""))


def take_turns(runners: list[tuple[str, Callable[[], float]]], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {tool: [] for tool, _ in runners}
    for _ in range(rounds):
        for tool, run in runners:
            times[tool].append(run())
    return times


def time_gpt2(tools: dict[str, list[str]], options: argparse.Namespace, folder: Path) -> dict[str, list[float]]:
    """In several processes for each tool, since one process can be slower than another for as long as it lives."""
    script = [str(WORKLOADS / "gpt2_train.py"), "--steps", str(options.steps), "--warmup", "3"]
    runners = [(tool, ResidentRuns([word.replace(OUTPUT, f"{folder}/{tool}{copy}") for word in words], script,
                                   folder / f"{tool}{copy}.fifo"))
               for copy in range(options.processes) for tool, words in tools.items()]
    with ThreadPoolExecutor(len(runners)) as pool:
        list(pool.map(lambda runner: runner[1](), runners))
    times = take_turns(list(runners), options.rounds)
    for _, runs in runners:
        runs.requests.close()
    for _, runs in runners:
        runs.process.communicate(timeout=300)
    return times


def time_storm(tools: dict[str, list[str]], options: argparse.Namespace, folder: Path) -> dict[str, list[float]]:
    return take_turns([(tool, FreshRuns([*(word.replace(OUTPUT, f"{folder}/{tool}.out") for word in words),
                                         f"{folder}/storm"])) for tool, words in tools.items()], options.rounds)


def judge(name: str, times: dict[str, list[float]]) -> bool:
    added = {tool: statistics.median(runs) - statistics.median(times["alone"]) for tool, runs in times.items()}
    for tool, runs in times.items():
        print(f"{name:13} {tool:9} adds {added[tool]:7.3f}   runs: {runs}", flush=True)
    met = True
    for ours, peer, most in (("cuprobe", "nsys", MOST_OF_NSYS[name]), ("no-api", "bare", MOST_OF_BARE)):
        ratio = added[ours] / added[peer] if added[peer] > 0 else float("nan")
        print(f"{name}: {ours} adds {ratio:.2f} of what {peer} adds (target {most})")
        met &= ratio <= most
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cuprobe")
    parser.add_argument("--only", choices=MOST_OF_NSYS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--processes", type=int, default=3, help="of GPT-2 for each tool; each takes 7 GB of the GPU")
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--nsys")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["nvcc", "-O3", WORKLOADS / "launch_storm.cu", "-o", f"{folder}/storm"], check=True)
        trace = [options.cuprobe, "trace", "-fo", OUTPUT]
        tools: dict[str, list[str]] = {
            "alone": [], "bare": ["env", f"CUDA_INJECTION64_PATH={build_bare_tracer(options.cuprobe, Path(folder))}"],
            "no-api": [*trace, "--no-api"], "cuprobe": trace,
            "nsys": [options.nsys or find_nsys(), "profile", "-t", "cuda,nvtx", "-s", "none", "--cpuctxsw", "none",
                     "-f", "true", "-o", OUTPUT]}
        outcomes = [judge(name, measure(tools, options, Path(folder)))
                    for name, measure in (("launch_storm", time_storm), ("gpt2", time_gpt2))
                    if options.only in (None, name)]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
