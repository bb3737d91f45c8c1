"""Call sites and causes of idle time, for programs whose comments mark the right lines."""
import json
import subprocess
import sys
from pathlib import Path

import pytest

WORKLOADS = Path(__file__).parents[2] / "bench/workloads"


def marked(name, mark):
    path = WORKLOADS / name
    number, = [i for i, line in enumerate(path.read_text().splitlines(), 1)
               if line.endswith((f"# {mark}", f"// {mark}"))]
    return f"{path}:{number}"


def trace(cuprobe, report, *command):
    run = subprocess.run([cuprobe, "trace", "-o", report, *command], capture_output=True, text=True, timeout=240)
    print(run.stderr)
    assert run.returncode == 0 and "RecordFunction" not in run.stderr
    return json.loads(subprocess.check_output([cuprobe, "report", report, "--by", "launch", "--format", "json"]))


def test_a_starved_step_gets_advice_at_its_faults(cuprobe, tmp_path):
    pytest.importorskip("torch")
    data = trace(cuprobe, tmp_path / "r.cuprobe", "--pytorch", sys.executable, WORKLOADS / "starved_step.py")
    first_of_rule = {}
    for advice in data["advice"]:
        first_of_rule.setdefault(advice["rule"], advice["call_site"])
    assert {(rule, marked("starved_step.py", rule)) for rule in (
        "data_loader", "synchronisation", "layout_copy", "attention")} <= set(list(first_of_rule.items())[:5])
    assert sum(row["idle_ns"] for row in data["idle"]) == data["activity"][0]["idle_ns"]
    assert "forward" in [row["name"] for row in data["ranges"]]
    assert ("blocks.5.up", "aten::linear", "[[2048], [16384, 512], [512, 2048], [], []]") in {
        (launch["module"], launch["parent_operator"], launch["shapes"]) for launch in data["launches"]}


def test_each_fault_of_the_host_has_its_cause_and_line(cuprobe, tmp_path):
    pytest.importorskip("torch")
    data = trace(cuprobe, tmp_path / "r.cuprobe", "--pytorch", sys.executable, WORKLOADS / "host_faults.py")
    for cause in ("host_work", "allocation", "synchronisation", "blocking_copy"):
        rows = [row for row in data["idle"] if row["call_site"] == marked("host_faults.py", cause)]
        assert max(rows, key=lambda row: row["repeated_ns"])["cause"] == cause
    assert [launch["call_site"] for launch in data["launches"] if launch["graph"]] == [
        marked("host_faults.py", f"{which} captured") for which in ("first", "second")] * 3
    assert [launch["call_site"] for launch in data["launches"] if launch["parent_operator"] == "TanhBackward0"] == [
        marked("host_faults.py", "forward")]
    assert [launch["module"] for launch in data["launches"] if launch["parent_operator"] == "SoftplusBackward0"] == [
        "0", "1", "1"]  # Without reentrance, that node computes the forward pass again.


@pytest.mark.parametrize("backend, level", [("cupti", "-O0"), ("events", "-O3")])
def test_a_launch_in_cpp_has_its_own_line_and_not_the_kernels(cuprobe, compiled, tmp_path, backend, level):
    data = trace(cuprobe, tmp_path / "r.cuprobe", "--backend", backend,
                 compiled("deep_launches", "-g", f"-Xcompiler={level}"))
    assert {launch["call_site"] for launch in data["launches"]} == {marked("deep_launches.cu", "launch")}
