"""Writes the reports of this folder, and what the release of format 1 printed for them.

    make.py BUILD

BUILD is a `make checked` of commit bed019f. The reports beside this folder and in examples/ are only read.
"""
import gzip
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[3]
WORK = Path("/tmp/format1")  # the reports hold this path
SOURCE = "__global__ void k(float *data) {\n    float v = data[i];\n    v += 1;\n    data[i] = v;\n}\n"
LINES = "kernel add-with-lines k grid 2 repeat 3 { launch } grid 5 launch"
MIXED = "push step kernel scale s value 3 repeat 4 { launch } pop kernel unknown-jump refused launch upload 64"
RUNS = {
    "traced": f"trace -o traced.cuprobe ./app mark start {MIXED} clear 128 stream 2 launch sync",
    "lines": f"roofline -o lines.cuprobe ./app {LINES} {MIXED} new-data grid 1 kernel follow f"
             " repeat 40 { next-value store-value launch } sync",
    "counters": f"roofline -o counters.cuprobe --metrics smsp__inst_executed ./app {LINES} {MIXED} sync",
    "gaps": "roofline -o gaps.cuprobe --replay application --no-source ./app push all launch kernel tensor t launch"
            f" {LINES} foreign-data launch pop sync",
    "ncu": f"ncu -o ncu.ncu-rep --set roofline -k s -c 2 ./app {LINES} {MIXED} sync",
}
VIEWS = [f"report FILE --by {by} --format {form}" for by in ("kernel", "launch", "line", "range")
         for form in ("csv", "json")] + ["ncu -i FILE --csv --page raw"]


def main():
    build = Path(sys.argv[1]).resolve()
    WORK.mkdir()
    for name, origin in [("app", "fake-program"), ("libcuda.so.1", "driver/libcuda.so.1"),
                         ("libcupti.so.13", "cupti/libcupti.so.13")]:
        shutil.copy(build / "tests/fakes" / origin, WORK / name)
    (WORK / "kernel.cu").write_text(SOURCE)
    environment = {"HOME": WORK, "LD_LIBRARY_PATH": WORK, "CUPROBE_CUPTI_PATH": WORK, "CUPROBE_SELF_TEST": "skip"}

    def cuprobe(*arguments):
        return subprocess.check_output([build / "cuprobe", *arguments], cwd=WORK, env=environment, text=True)

    for command in RUNS.values():
        cuprobe(*shlex.split(command))
    cuprobe("merge", "-o", "merged.cuprobe", "lines.cuprobe", "counters.cuprobe", "traced.cuprobe")
    made = [Path(shutil.copy(path, HERE)) for path in [*WORK.glob("*.cuprobe"), WORK / "ncu.ncu-rep"]]
    shutil.rmtree(WORK)
    WORK.mkdir()
    printed = {str(path.relative_to(ROOT)): {view: cuprobe(*(path if word == "FILE" else word for word in view.split()))
                                             for view in VIEWS}
               for path in [*sorted(made), HERE.parent / "gpt2-h200.cuprobe", HERE.parent / "kernels-h200.cuprobe"]}
    (HERE / "printed.json.gz").write_bytes(gzip.compress(json.dumps(printed).encode(), mtime=0))
    shutil.rmtree(WORK)


if __name__ == "__main__":
    main()
