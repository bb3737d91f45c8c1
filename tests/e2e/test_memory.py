"""The timeline of GPU memory, who held its peak, and who held it when it ran out."""
import csv
import io
import json
import random

import pytest
from made_report import Report

MIB = 1 << 20
DATA = 1 << 16  # that the fake program allocates first
START = "import ctypes, fake_gpu\ntorch = fake_gpu.load_torch()\nfake_gpu.run('sync')\n"  # three lines
DRIVER = """import ctypes, fake_gpu
cuda, address = ctypes.CDLL('libcuda.so.1'), ctypes.c_uint64()
fake_gpu.run('sync')
"""


@pytest.fixture
def traced(machine):
    def trace(script, *flags, command="trace", **options):
        summary = machine.python(script, command, "-fo", machine.report.path, *flags, **options).stderr
        return " ".join(summary.split()), shown(machine)["memory"]
    return trace


def shown(machine, *flags):
    return json.loads(machine.cuprobe("report", machine.report.path, "--format", "json", *flags).stdout)


def by_line(held):
    return {row["line"]: (row["bytes"], row["count"]) for row in held if row["file"].endswith("main.py")}


@pytest.mark.parametrize("flags", [[], ["--backend", "events"]])
def test_the_peak_is_of_tensors_and_not_of_their_segments(traced, flags):
    summary, (memory,) = traced(START + """kept = [torch.tensor_new(1000) for _ in range(3)]
for _ in range(4): torch.tensor_free(torch.tensor_new(5_000_000))
for tensor in kept: torch.tensor_free(tensor)
torch.tensor_new(2_000_000)
assert ctypes.c_int.in_dll(torch, "fake_torch_reports").value == 15
""", *flags)
    assert (memory["peak_bytes"], memory["peak_reserved_bytes"]) == (DATA + 5_003_000, DATA + 10 * MIB)
    assert by_line(memory["held"]) == {5: (5_000_000, 1), 4: (3000, 3)} and memory["has_tensors"]
    assert max(step["bytes"] for step in memory["timeline"]) == memory["peak_bytes"]
    assert memory["timeline"][-1]["bytes"] == DATA + 2_000_000 and memory["out_of_memory"] is None
    assert "GPU memory peaked at 5.07 MB of 67.1 MB" in summary and "main.py:5 held 5.00 MB of it" in summary


def test_pytorch_is_heard_though_it_is_loaded_after_cuda_has_started(traced):
    _, (memory,) = traced("import fake_gpu\nfake_gpu.run('sync')\nfake_gpu.load_torch().tensor_new(1000)")
    assert by_line(memory["held"]) == {3: (1000, 1)}


@pytest.mark.parametrize("command, flags", [("trace", []), ("roofline", ["--no-roofs"])])
def test_only_the_programs_own_memory_on_the_gpu_counts(machine, command, flags):
    machine.profile(command, "kernel add k launch host-data managed-data mapped-data hold 1000000 launch sync", *flags)
    memory, = shown(machine)["memory"]
    assert memory["peak_bytes"] == 3 * DATA + 1_000_000 and not memory["has_tensors"]


def test_a_reset_frees_everything_and_each_gpu_has_its_own_peak(machine):
    machine.trace("hold 3000000 reset hold 2000000 gpu 1 hold 1000000", env={"FAKE_CUDA_GPUS": "2"})
    assert [(each["device"], each["peak_bytes"]) for each in shown(machine)["memory"]] == [
        (0, DATA + 3_000_000), (1, DATA + 1_000_000)]


def test_a_recording_starts_with_what_is_held_by_then(traced):
    _, (memory,) = traced(START + """torch.tensor_free(torch.tensor_new(9_000_000))
torch.tensor_new(1000)
fake_gpu.run('start-profiler kernel add k launch sync')
torch.tensor_new(2000)
fake_gpu.run('stop-profiler')
torch.tensor_new(8_000_000)
""", "--profile-from-start", "off")
    assert by_line(memory["held"]) == {5: (1000, 1), 7: (2000, 1)}


def test_what_a_killed_process_held_is_known(machine):
    machine.trace("hold 3000000 kernel add k launch sync await-flush raise 9", status=-9)
    assert shown(machine)["memory"][0]["peak_bytes"] == DATA + 3_000_000


def test_out_of_memory_says_what_was_asked_for_and_who_held_the_rest(traced):
    summary, (memory,) = traced(START + """kept = [torch.tensor_new(10_000_000) for _ in range(4)]
torch.tensor_new(3_000_000)
if torch.tensor_new(30_000_000) < 0: raise SystemExit(1)
""", status=1)
    failure = memory["out_of_memory"]
    assert (failure["count"], failure["bytes"], failure["free_bytes"]) == (1, 30_000_000, 21 * MIB - DATA)
    assert by_line(failure["held"]) == {4: (40_000_000, 4), 5: (3_000_000, 1)}
    assert "Out of memory: main.py:6 asked for 30.0 MB, with 22.0 MB free. The process had 43.1 MB in use." in summary
    assert "main.py:4 40.0 MB 93% 4 10.0 MB" in summary


def test_a_refusal_that_the_allocator_gets_round_is_no_failure(traced):
    summary, (memory,) = traced(START + "torch.tensor_free(torch.tensor_new(40_000_000))\ntorch.tensor_new(50_000_000)")
    assert memory["out_of_memory"] is None and "Out of memory" not in summary
    assert memory["peak_reserved_bytes"] == DATA + 48 * MIB


@pytest.mark.parametrize("flags", [[], ["--backend", "events"]])
def test_the_drivers_refusal_is_a_failure(traced, flags):
    summary, (memory,) = traced(DRIVER + """cuda.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(50_000_000))
for size in (40_000_000, 30_000_000): cuda.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(size))
""", *flags)
    assert by_line(memory["out_of_memory"]["held"]) == {4: (50_000_000, 1)}
    assert "Out of memory 2 times; the last time: main.py:5 asked for 30.0 MB" in summary


def test_rows_by_allocation(machine, traced):
    traced(START + "torch.tensor_new(3_000_000)")
    rows = shown(machine, "--by", "allocation")["allocations"]
    assert rows[0]["call_site"].endswith("main.py:4") and sum(row["share"] for row in rows) == pytest.approx(1)
    text = machine.cuprobe("report", machine.report.path, "--by", "allocation", "--format", "csv").stdout
    assert [(list(row), int(row["bytes"])) for row in csv.DictReader(io.StringIO(text))] == [
        (list(row), row["bytes"]) for row in rows]
    assert "main.py:4 3.00 MB 98% 1" in " ".join(
        machine.cuprobe("report", machine.report.path, "--by", "allocation").stdout.split())


def test_no_api_records_no_memory_and_says_so(machine):
    assert "GPU memory" not in machine.trace("kernel add k launch sync", "--no-api").stderr
    assert "--no-api" in machine.cuprobe("report", machine.report.path, "--by", "allocation").stdout


def test_others_hold_what_is_neither_free_nor_the_processs(tmp_path):
    report = Report(tmp_path / "made.cuprobe", mode="trace")
    report.db.execute("UPDATE devices SET memory_bytes = 80e9")
    owner = {"process_id": 1, "device_id": 1}
    report.add("allocations", **owner, kind="segment", start_ns=1, bytes=30 * 10**9)
    report.add("allocations", **owner, kind="tensor", start_ns=2, bytes=21 * 10**9)
    report.add("shortages", **owner, kind="tensor", start_ns=3, bytes=4 * 10**9, free_bytes=10**9)
    text = " ".join(report.text().split())
    assert "cached 9.00 GB more" in text and "expandable_segments" in text and "other processes held 49.0 GB" in text
    report.db.execute("UPDATE shortages SET free_bytes = 40e9")
    assert "memory_fraction" not in text and "memory_fraction" in report.text()


def test_the_peak_of_random_allocations_survives_the_thinning(tmp_path):
    report, chance = Report(tmp_path / "made.cuprobe", mode="trace"), random.Random(5)
    made = [(chance.randrange(20_000), chance.randrange(1, 50), chance.randrange(1, 10**9)) for _ in range(5000)]
    report.db.executemany("INSERT INTO allocations (kind, start_ns, time_ns, bytes) VALUES ('device', ?, ?, ?)", made)
    levels = [0] * 20_100
    for start, length, size in made:
        for moment in range(start, start + length):
            levels[moment] += size
    memory, = report.json()["memory"]
    assert (memory["peak_bytes"], memory["peak_ns"]) == (max(levels), levels.index(max(levels)))
    assert memory["held"][0]["bytes"] == max(levels) == max(step["bytes"] for step in memory["timeline"])
    assert len(memory["timeline"]) <= 2002 and all(levels[s["start_ns"]] == s["bytes"] for s in memory["timeline"])
