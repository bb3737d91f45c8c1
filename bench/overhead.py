#!/usr/bin/env python3
"""
The time that tracing adds to a program, against nsys and a bare CUPTI tracer. Exits 0 when all targets are met.

A shared host changes speed from second to second. So the program stays alive under each tool, the tools take short
turns on one CPU, and each run is held against the plain run of its round.
"""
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
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parent / "workloads"
MOST_OF_NSYS = {"launch_storm": 1.0, "gpt2": 0.75}
MOST_OF_BARE = 1.15
FLOORS = ("driver", "driver+runtime", "driver+records")  # see bare_tracer.cu

Tools = dict[str, Callable[[str], list[str]]]  # the words before a program, given a file to write
Program = Callable[[str], list[str]]  # given a FIFO


def find_nsys() -> str:
    beside_ncu = [path for root in ("/usr/local/cuda*/nsight-compute*", "/opt/nvidia/nsight-compute/*")
                  for path in glob.glob(f"{root}/host/target-linux-x64/nsys")]
    return shutil.which("nsys") or (beside_ncu or [""])[0] or sys.exit("nsys was not found: give --nsys")


def build_bare_tracer(cuprobe: str, folder: str) -> str:
    """On the CUPTI that cuprobe takes."""
    subprocess.run([cuprobe, "trace", "--backend", "cupti", "-o", f"{folder}/trial", f"{folder}/storm", "1"],
                   check=True, capture_output=True)
    with closing(sqlite3.connect(f"{folder}/trial")) as report:
        cupti = Path(report.execute("SELECT backend_library FROM processes").fetchone()[0])
    subprocess.run(["nvcc", "-O2", "-shared", "-Xcompiler", f"-fPIC,-idirafter,{cupti.parents[1]}/include",
                    WORKLOADS / "bare_tracer.cu", "-Xlinker", f"{cupti},-rpath={cupti.parent}",
                    "-o", f"{folder}/bare.so"], check=True)
    return f"{folder}/bare.so"


def with_hooks(tracer: list[str], hooks: str, _: str) -> list[str]:
    return [*tracer, f"BARE_TRACER_HOOKS={hooks}"]


class Resident:
    """A program that does a timed run for each line in its FIFO."""

    def __init__(self, tool: list[str], program: Program, fifo: str) -> None:
        os.mkfifo(fifo)
        self.words = program(fifo)
        self.process = subprocess.Popen(tool + self.words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.requests = os.open(fifo, os.O_RDWR)

    def run(self) -> float:
        os.write(self.requests, b"\n")
        output = ""
        for line in self.process.stdout or []:
            output += line
            if found := re.search(r"([\d.]+) (us/launch|ms/step)", line):
                return float(found[1])
        sys.exit(f"{self.process.args!r} gave no time:\n{output[-2000:]}")

    def pin(self, cpu: int) -> None:
        """Only the threads that launch."""
        for task in Path("/proc").glob("[0-9]*/task/*"):
            with suppress(OSError):
                launches = task.name == task.parents[1].name or "autograd" in (task / "comm").read_text()
                if launches and (task / "cmdline").read_text().split("\0")[1:-1] == self.words[1:]:
                    os.sched_setaffinity(int(task.name), {cpu})

    def end(self) -> str:
        os.close(self.requests)
        return self.process.communicate(timeout=300)[0]


def measure(tools: Tools, program: Program, place: str, options: argparse.Namespace) -> dict[str, list[float]]:
    """In several processes for each tool, since one process can be slower than another for as long as it lives."""
    residents = [(tool, Resident(words(f"{place}-{tool}-{copy}"), program, f"{place}-{tool}-{copy}.fifo"))
                 for copy in range(options.processes) for tool, words in tools.items()]
    times: dict[str, list[float]] = {tool: [] for tool in tools}
    everyone = [resident for _, resident in residents]
    with ThreadPoolExecutor(len(everyone)) as pool:
        list(pool.map(Resident.run, everyone))
        for resident in () if options.unpinned else everyone:
            resident.pin(max(os.sched_getaffinity(0)))
        for tool, resident in residents * options.rounds:
            times[tool].append(resident.run())
        last_words = dict(zip(tools, pool.map(Resident.end, everyone)))
    if "bare" in tools and not re.search(r"bare tracer: [1-9]", last_words["bare"]):
        sys.exit("the bare tracer recorded nothing")
    return times


def judge(name: str, times: dict[str, list[float]]) -> bool:
    added = {}
    for tool, runs in times.items():
        low, added[tool], high = statistics.quantiles([run - alone for run, alone in zip(runs, times["alone"])])
        print(f"{name:13} {tool:14} takes {statistics.median(runs):7.3f} and adds {added[tool]:6.3f} "
              f"(quartiles {low:.3f} and {high:.3f} of {len(runs)} runs)", flush=True)
    met = True
    for ours, peer, most in (("cuprobe", "nsys", MOST_OF_NSYS[name]), ("no-api", "bare", MOST_OF_BARE)):
        ratio = added[ours] / added[peer] if added[peer] > 0 else float("nan")
        print(f"{name}: {ours} adds {ratio:.2f} of what {peer} adds (target {most})", flush=True)
        met &= ratio <= most
    return met


def prepare(options: argparse.Namespace, folder: str) -> tuple[Tools, dict[str, Program]]:
    subprocess.run(["nvcc", "-O3", WORKLOADS / "launch_storm.cu", "-o", f"{folder}/storm"], check=True)
    bare = ["env", f"CUDA_INJECTION64_PATH={build_bare_tracer(options.cuprobe, folder)}"]
    nsys = options.nsys or find_nsys()
    tools: Tools = {
        "alone": lambda _: [],
        "bare": lambda _: bare,
        "no-api": lambda file: [options.cuprobe, "trace", "--no-api", "-o", file],
        "cuprobe": lambda file: [options.cuprobe, "trace", "-o", file],
        "nsys": lambda file: [nsys, "profile", "-t", "cuda,nvtx", "-s", "none", "--cpuctxsw", "none", "-o", file]}
    for hooks in FLOORS if options.floors else ():
        tools[hooks] = partial(with_hooks, bare, hooks)
    return tools, {
        "launch_storm": lambda fifo: [f"{folder}/storm", str(options.launches), fifo],
        "gpt2": lambda fifo: [sys.executable, str(WORKLOADS / "on_request.py"), fifo, str(WORKLOADS / "gpt2_train.py"),
                              "--steps", str(options.steps), "--warmup", "2"]}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cuprobe")
    parser.add_argument("--only", choices=MOST_OF_NSYS)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--processes", type=int, default=2, help="for each tool; one of GPT-2 takes 7 GB of the GPU")
    parser.add_argument("--launches", type=int, default=40000, help="in a run of launch_storm")
    parser.add_argument("--steps", type=int, default=15, help="in a run of GPT-2")
    parser.add_argument("--floors", action="store_true", help="also the bare tracer with hooks that do nothing")
    parser.add_argument("--unpinned", action="store_true", help="leave the threads to the scheduler, as programs do")
    parser.add_argument("--nsys")
    return parser.parse_args()


def main() -> int:
    options = read_options()
    with tempfile.TemporaryDirectory() as folder:
        tools, programs = prepare(options, folder)
        return not all([judge(name, measure(tools, program, f"{folder}/{name}", options))
                        for name, program in programs.items() if options.only in (None, name)])


if __name__ == "__main__":
    sys.exit(main())
