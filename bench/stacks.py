#!/usr/bin/env python3
"""What call stacks add to a launch, beside the usual ways of taking one. Needs a GPU and nvcc.

usage: bench/stacks.py build/cuprobe [DEPTH]
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).parent / "workloads/deep_launches.cu"
ROUNDS = 3
IN_PYTHON = """
import ctypes, sys, time, traceback
library = ctypes.CDLL(sys.argv[1])
def least_ns(work, batches):
    times = []
    for _ in range(batches):
        start = time.perf_counter_ns()
        for _ in range(200):
            work()
        times.append((time.perf_counter_ns() - start) / 200)
        library.drain()
    return min(times)
def descend(depth):
    return descend(depth - 1) if depth else (least_ns(library.launch, 200), least_ns(traceback.extract_stack, 3))
print(*descend(int(sys.argv[2])))
"""


def measure(cuprobe: str, report: Path, command: list[str], no_stacks: str) -> list[float]:
    run = subprocess.run([cuprobe, "trace", "-fo", report, *command], check=True, capture_output=True, text=True,
                         env=os.environ | {"CUPROBE_NO_STACKS": no_stacks})
    return [float(word) for word in run.stdout.split()]


def main(cuprobe: str, depth: str = "50") -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program, library = str(folder / "program"), str(folder / "library.so")
        builds = [subprocess.Popen(["nvcc", "-O2", "-g", "-arch=native", SOURCE, *flags])
                  for flags in (["-o", program], ["-shared", "-Xcompiler=-fPIC", "-o", library])]
        if any([build.wait() for build in builds]):
            sys.exit("nvcc failed")
        for language, peer, command in (
                ("C++", "backtrace", [program, depth]),
                ("Python", "traceback.extract_stack", [sys.executable, "-c", IN_PYTHON, library, depth])):
            runs = [[measure(cuprobe, folder / "report.cuprobe", command, no_stacks) for no_stacks in "01"]
                    for _ in range(ROUNDS)]
            with_ns, without_ns = (min(run[side][0] for run in runs) for side in (0, 1))
            peer_ns = min(run[1][1] for run in runs)
            print(f"{language}, {depth} frames deep: a launch takes {with_ns:.0f} ns with stacks and {without_ns:.0f} "
                  f"without: {with_ns - without_ns:+.0f} ns, {(with_ns - without_ns) / peer_ns:.3f} times {peer}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if 2 <= len(sys.argv) <= 3 else sys.exit(__doc__)
