"""Memory against PyTorch's own figures, power, and the Python API."""
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WORKLOADS = ROOT / "bench/workloads"
KEEPING_LINE = 9


@pytest.fixture
def trace(cuprobe, tmp_path):
    pytest.importorskip("torch")

    def run(script, *arguments, **environment):
        report = tmp_path / "out.cuprobe"
        result = subprocess.run([cuprobe, "trace", "--pytorch", "-o", report, sys.executable, WORKLOADS / script,
                                 *arguments], capture_output=True, text=True, timeout=240, env=os.environ | environment)
        print(result.stderr)
        return result, json.loads(subprocess.check_output([cuprobe, "report", report, "--by=range", "--format=json"]))
    return run


@pytest.mark.parametrize("settings", ["", "expandable_segments:True"])
def test_the_peak_is_pytorchs_own_and_lies_on_its_line(trace, tmp_path, settings):
    result, report = trace("kept_tensors.py", PYTORCH_CUDA_ALLOC_CONF=settings)
    allocated, reserved = map(int, result.stdout.split())
    memory, = report["memory"]
    with closing(sqlite3.connect(tmp_path / "out.cuprobe")) as database:
        of_libraries, = database.execute("SELECT total(bytes) FROM allocations WHERE kind = 'device'").fetchone()
    assert of_libraries < 0.02 * allocated
    assert (memory["peak_bytes"], memory["peak_reserved_bytes"]) == (allocated + of_libraries, reserved + of_libraries)
    assert memory["held"][0]["line"] == KEEPING_LINE and memory["held"][0]["share"] > 0.98


def test_running_out_names_the_line(trace):
    result, report = trace("kept_tensors.py", "until-full")
    failure = report["memory"][0]["out_of_memory"]
    assert "OutOfMemoryError" in result.stderr and f"kept_tensors.py:{KEEPING_LINE} asked for 134 MB" in result.stderr
    assert failure["count"] == 1 and failure["held"][0]["bytes"] > 0.9 * report["devices"][0]["memory_bytes"]


def test_large_products_draw_most_of_the_power_limit(trace):
    _, report = trace("hot_gemms.py")
    (power,), (products,) = report["power"], report["ranges"]
    assert 0.5 < products["energy_joules"] / (products["wall_ns"] / 1e9) / power["limit_watts"] < 1.1


@pytest.mark.parametrize("when", ["early", "late"])
def test_blocks_in_python(cuprobe, tmp_path, when):
    pytest.importorskip("torch")
    shutil.copytree(ROOT / "python/cuprobe", tmp_path / "python/cuprobe")
    shutil.copy(ROOT / "src/run/pytorch_hook.py", tmp_path / "python/cuprobe/_hook.py")
    for name in ("cuprobe", "libcuprobe-agent.so"):
        (tmp_path / name).symlink_to(cuprobe.parent / name)
    result = subprocess.run([sys.executable, WORKLOADS / "profiled_blocks.py", when], capture_output=True, text=True,
                            timeout=240, env=os.environ | {"PYTHONPATH": str(tmp_path / "python")})
    print(result.stderr)
    seen = json.loads(result.stdout.splitlines()[-1])
    step, graph, step_again, sleep, graph_again = blocks = seen.pop("blocks")
    print(seen, [block["seconds"] for block in blocks])
    names = [[launch["short_name"] for launch in block["launches"]] for block in blocks]
    assert names[0] == names[2] and names[1] == names[4] and len(names[1]) >= 3 and len(names[3]) == 1
    assert all(launch["time_ns"] for block in blocks for launch in block["launches"]) and seen["their_kernels"] > 5
    assert any("Mul, bf16" in name for name in names[0]) and step["peak_bytes"][0] > 4 << 20
    assert len(step["warnings"]) == (when == "late") and (when == "late" or "aten::mul" in step["operators"])
    assert when == "late" or {"0", "1", "2"} <= {launch["module"] for launch in step["launches"]}
