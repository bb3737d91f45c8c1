"""`report --format perfetto`, as Perfetto's own trace processor reads it."""
import json

import pytest
from made_report import ROOT, Report, refusal, run
from trace_processor import query

ODD_NAME = 'a"\\</script>\n\u00e9'
QUERIES = {
    "problems": "SELECT name, value FROM stats WHERE value > 0 AND severity != 'info'",
    "slices": """SELECT s.name, category, pid, thread.name, ts, dur, depth FROM slice s
                 JOIN thread_track t ON t.id = track_id JOIN thread USING (utid) JOIN process USING (upid)""",
    "start_ends": """SELECT s.name, pid, ts, dur FROM slice s
                     JOIN process_track t ON t.id = track_id JOIN process USING (upid) ORDER BY ts""",
    "flows": """SELECT a.name, b.name, EXTRACT_ARG(a.arg_set_id, 'args.correlation'),
                       EXTRACT_ARG(b.arg_set_id, 'args.correlation')
                FROM flow JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in ORDER BY b.ts""",
    "counts": """SELECT name, EXTRACT_ARG(arg_set_id, 'args.flops'), EXTRACT_ARG(arg_set_id, 'args.unique_bytes')
                 FROM slice WHERE category = 'kernel' ORDER BY ts""",
    "counters": """SELECT t.name, ts, CAST(value AS INT) FROM counter JOIN process_counter_track t ON t.id = track_id
                   ORDER BY ts, t.name""",
    "processes": "SELECT pid, name FROM process WHERE pid ORDER BY pid",
}


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    report = Report(tmp_path_factory.mktemp("perfetto") / "r.cuprobe")
    report.db.execute("UPDATE processes SET command = './app'")
    worker = report.add("processes", run_id=1, pid=88, command="./worker", complete=1)

    def call(name, start_ns, correlation, process_id=1, thread=77):
        report.add("calls", process_id=process_id, name_id=report.add("texts", text=name), start_ns=start_ns,
                   time_ns=50, thread=thread, correlation=correlation)

    call("cudaLaunchKernel", 101, 1)
    report.launch("plain", 1001, {"ffma": 5, "unique_read_bytes": 64}, start_ns=1003, stream=7, correlation=1)
    call("cudaGraphLaunch", 200, 2)
    report.launch("left", 1000, start_ns=3000, stream=7, correlation=2, graph=1)
    report.launch("right", 1000, start_ns=3500, stream=7, correlation=2, graph=1)
    call("cudaMemcpy", 300, 3)
    report.add("transfers", process_id=1, kind="host_to_device", start_ns=5000, time_ns=9, stream=7, correlation=3)
    call("cuLaunchKernel", 400, 1, worker, 88)
    report.launch(ODD_NAME, 10, start_ns=6000, stream=7, correlation=1, process_id=worker)
    report.launch("call_lost", 10, start_ns=7000, stream=9, correlation=4)
    call("cudaLaunchKernel", 500, 5)
    report.launch("time_lost", None, correlation=5)
    report.range("step", 0, 450)
    report.range("aten::mm", 100, 160, domain="PyTorch operator")
    report.range("crossing", 400, 600, domain="library")
    report.range("here", 700, 700, kind="mark")
    report.range("request", 10, 800, kind="start_end")
    report.range("request", 20, 900, kind="start_end")
    report.add("pauses", process_id=1, start_ns=8000, time_ns=100)
    report.add("allocations", process_id=1, device_id=1, kind="device", start_ns=50, time_ns=900, bytes=4096)
    report.add("power_samples", device_id=1, start_ns=2000, power_mw=300_000)
    return report.text("--format", "perfetto")


@pytest.fixture(scope="module")
def seen(trace):
    return query(trace.encode(), **QUERIES)


def test_it_is_json_whose_flows_have_both_ends(trace):
    events = json.loads(trace)["traceEvents"]
    starts, ends = (sorted(event["id"] for event in events if event["ph"] == phase) for phase in "sf")
    assert starts == ends and len(set(starts)) == 5
    assert ODD_NAME in {event["name"] for event in events}


def test_each_event_lies_on_its_track_to_the_nanosecond(seen):
    assert seen["problems"] == []
    assert seen["processes"] == [(77, "./app"), (88, "./worker")]
    assert set(seen["slices"]) == {
        ("step", "nvtx", 77, "Thread 77", 0, 450, 0),
        ("aten::mm", "operator", 77, "Thread 77", 100, 60, 1),
        ("cudaLaunchKernel", "api", 77, "Thread 77", 101, 50, 2),
        ("cudaGraphLaunch", "api", 77, "Thread 77", 200, 50, 1),
        ("cudaMemcpy", "api", 77, "Thread 77", 300, 50, 1),
        ("cudaLaunchKernel", "api", 77, "Thread 77", 500, 50, 0),
        ("here", "nvtx", 77, "Thread 77", 700, 0, 0),
        ("crossing", "nvtx", 77, "Thread 77: library", 400, 200, 0),
        ("plain", "kernel", 77, "GPU 0 stream 7", 1003, 1001, 0),
        ("left", "kernel", 77, "GPU 0 stream 7", 3000, 1000, 0),
        ("right", "kernel", 77, "GPU 0 stream 7 (2)", 3500, 1000, 0),
        ("host_to_device", "copy", 77, "GPU 0 stream 7 copies", 5000, 9, 0),
        ("call_lost", "kernel", 77, "GPU 0 stream 9", 7000, 10, 0),
        ("paused to count", "cuprobe", 77, "cuprobe", 8000, 100, 0),
        ("cuLaunchKernel", "api", 88, "Thread 88", 400, 50, 0),
        (ODD_NAME, "kernel", 88, "GPU 0 stream 7", 6000, 10, 0),
    }
    assert seen["start_ends"] == [("request", 77, 10, 790), ("request", 77, 20, 880)]


def test_flows_lead_from_each_call_to_its_work(seen):
    assert [flow[:2] for flow in seen["flows"]] == [
        ("cudaLaunchKernel", "plain"), ("cudaGraphLaunch", "left"), ("cudaGraphLaunch", "right"),
        ("cudaMemcpy", "host_to_device"), ("cuLaunchKernel", ODD_NAME)]


def test_counts_are_arguments_and_unknown_ones_are_absent(seen):
    assert seen["counts"][:2] == [("plain", 10, 64), ("left", None, None)]


def test_a_real_training_step():
    example = ROOT / "tests/e2e/reports/gpt2-h200.cuprobe"
    summary = json.loads(run(example, "--by", "launch", "--format", "json").stdout)
    seen = query(run(example, "--format", "perfetto").stdout.encode(), **QUERIES)
    assert seen["problems"] == []
    assert sorted(row[4:6] for row in seen["slices"] if row[1] == "kernel") == sorted(
        (row["start_ns"], row["time_ns"]) for row in summary["launches"])
    assert sum(flops or 0 for _, flops, _ in seen["counts"]) == sum(row["flops"] or 0 for row in summary["launches"])
    assert len(seen["flows"]) == summary["run"]["launches"] + sum(row["count"] for row in summary["transfers"])
    assert all(of_call == of_work for _, _, of_call, of_work in seen["flows"])


def test_an_empty_report_and_misuse(tmp_path):
    report = Report(tmp_path / "r.cuprobe")
    assert json.loads(report.text("--format", "perfetto"))["traceEvents"] == []
    assert "cannot go with --by range" in refusal(report.path, "--format", "perfetto", "--by", "range", status=2)


def test_memory_and_power_are_counters(seen):
    assert [tuple(row) for row in seen["counters"]] == [
        ("GPU 0 bytes", 50, 4096), ("GPU 0 reserved_bytes", 50, 4096), ("GPU 0 bytes", 950, 0),
        ("GPU 0 reserved_bytes", 950, 0), ("GPU 0 watts", 2000, 300)]
