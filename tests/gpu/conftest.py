"""These tests need an sm_90 GPU and nvcc, and some of them PyTorch or ncu. `make test-gpu` runs them."""
import csv
import functools
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[2]
CUPROBE = Path(os.environ.get("CUPROBE_BUILD", ROOT / "build")).resolve() / "cuprobe"


def run(command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
    return result


@pytest.fixture(scope="session", autouse=True)
def gpu_name():
    if not shutil.which("nvidia-smi"):
        pytest.skip("there is no GPU")
    name, capability = run(["nvidia-smi", "-i", "0", "--query-gpu=name,compute_cap", "--format=csv,noheader"]
                           ).stdout.strip().split(", ")
    return name if capability == "9.0" else pytest.skip(f"counting needs sm_90, not an {name}")


@pytest.fixture(scope="session")
def cuprobe():
    return CUPROBE


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not installed")

    @functools.cache
    def build(name, *flags):
        binary = tmp_path_factory.mktemp("bin") / Path(name).name
        target = [] if any("-arch" in flag for flag in flags) else ["-gencode=arch=compute_90a,code=sm_90a"]
        run(["nvcc", "-O3", *target, *flags, ROOT / f"bench/workloads/{name}.cu", "-o", binary])
        return binary
    return build


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    """Runs a command under `cuprobe roofline`, once for each set of arguments."""
    @functools.cache
    def roofline(*command, options=(), **environment):
        folder = tmp_path_factory.mktemp("profile")
        report, log, table = folder / "report.cuprobe", folder / "counted.log", folder / "launches.csv"
        logged = ("--counted-log", log) if "application" in options else ()
        first = run([CUPROBE, "roofline", "-o", report, *logged, *options, "--", *command],
                    env=os.environ | environment)
        outputs = {first.stdout, log.read_text()} if logged else {first.stdout}
        run([CUPROBE, "report", report, "--by", "launch", "-o", table])
        with table.open() as file:
            return SimpleNamespace(output=first.stdout, summary=first.stderr, outputs=outputs,
                                   report=report, table=table, launches=list(csv.DictReader(file)))
    return roofline


@pytest.fixture(scope="session")
def plain_output():
    return functools.cache(lambda *command: run(command).stdout)


@pytest.fixture(scope="session")
def ncu_counts(gpu_name, tmp_path_factory):
    """ncu's CSV for a workload: the stored one on the card that it came from, else a new one."""
    @functools.cache
    def counts(name, *command):
        stored = ROOT / f"tests/gpu/reference/ncu-h200-{name}.csv"
        if gpu_name == "NVIDIA H200" and stored.exists():
            return stored
        if not shutil.which("ncu"):
            pytest.skip("ncu is not installed")
        fresh = tmp_path_factory.mktemp("ncu") / f"{name}.csv"
        run([ROOT / "bench/ncu-reference", fresh, *command])
        return fresh
    return counts
