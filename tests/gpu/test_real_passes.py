"""The passes after the work pass, against ncu's counters."""
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "tests/gpu/reference"
GPT2 = (sys.executable, ROOT / "bench/workloads/gpt2_train.py", "--layers", "2", "--steps", "1")


@pytest.fixture
def shortfalls(gpu_name):
    if gpu_name != "NVIDIA H200":
        pytest.skip("the references are an H200's; bench/ncu-diagnosis makes others")

    def compare(reference, table, *limits):
        result = subprocess.run([ROOT / "bench/compare_diagnosis.py", REFERENCE / reference, table, *limits],
                                capture_output=True, text=True)
        print(result.stdout)
        return set(re.fullmatch("every check holds|short in: (.*)", result.stdout.splitlines()[-1]).groups("")[0]
                   .replace(",", "").split())
    return compare


def test_the_clinic_is_diagnosed_as_by_ncu(profile, compiled, plain_output, shortfalls):
    clinic = compiled("clinic", "-lineinfo")
    profiled = profile(clinic)
    assert profiled.output == plain_output(clinic)
    assert shortfalls("ncu-h200-clinic.csv", profiled.table, REFERENCE / "limits-clinic.tsv") == set()


def test_library_kernels_get_every_pass(profile, shortfalls):
    profiled = profile(*GPT2, options=("--profile-from-start", "off"))
    long_ones = [launch for launch in profiled.launches if int(launch["time_ns"]) >= 20_000]
    assert [launch["short_name"] for launch in long_ones if launch["missing_passes"] or not launch["limiter"]] == []
    assert all(float(launch["producer_warp_cycles"]) for launch in long_ones if "nvjet" in launch["short_name"])
    assert shortfalls("ncu-h200-gpt2-diagnosis.csv", profiled.table) == set()
