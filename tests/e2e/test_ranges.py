"""`report --by range` and `--by operator`. Thread 77 is the main one."""
import json
import random

import pytest
from made_report import ROOT, Report, run

OPERATOR = "PyTorch operator"


class Run(Report):
    def launch_at(self, *calls_ns, thread=77, stream=7, name="k", time_ns=10, **row):
        for call_ns in calls_ns:
            self.launch(name, time_ns, call_ns=call_ns, thread=thread, stream=stream, **{"start_ns": call_ns} | row)

    def rows(self, by="range"):
        return {row["name"]: row for row in self.json("--by", by)[by + "s"]}

    def launches(self, by="range"):
        return {name: row["launches"] for name, row in self.rows(by).items()}


@pytest.fixture
def report(tmp_path):
    return Run(tmp_path / "r.cuprobe")


def pick(row, *names):
    return tuple(row[name] for name in names)


def test_nested_and_repeated_ranges_form_a_tree(report):
    for start in (0, 1000):
        report.range("forward", start, start + 300)
        report.range("norm", start + 10, start + 20)
        report.range("norm", start + 310, start + 320)
        report.range("backward", start + 300, start + 900)
        report.range("step", start, start + 900)
        report.launch_at(start + 10, counts={"ffma": 4, "unique_read_bytes": 32})
        report.launch_at(start + 300, start + 400, counts={"fadd": 1})
        report.launch_at(start + 900)
    assert [pick(row, "name", "parent", "depth", "count", "launches", "time_ns", "wall_ns", "flops", "unique_bytes")
            for row in report.rows().values()] == [
        ("step", None, 0, 2, 6, 60, 1800, 20, 64),
        ("backward", "step", 1, 2, 4, 40, 1200, 4, 0),
        ("forward", "step", 1, 2, 2, 20, 600, 16, 64),
        ("norm", "step", 1, 4, 2, 20, 40, 16, 64)]
    text = report.text("--by", "range")
    assert "\n  backward " in text and "(in no range) 2 20 ns 25%" in " ".join(text.split())
    assert [list(row) for row in report.csv("--by", "range")] == [list(row) for row in report.rows().values()]


def test_a_launch_belongs_where_it_was_called_not_where_it_ran(report):
    report.range("first", 0, 100)
    report.range("second", 100, 1000)
    report.launch_at(50, start_ns=500)
    assert report.launches() == {"first": 1, "second": 0}


def test_a_range_inside_itself_counts_its_time_and_launches_once(report):
    report.range("solve", 10, 50)
    report.range("solve", 0, 100)
    report.launch_at(20)
    assert pick(report.rows()["solve"], "count", "launches", "wall_ns", "parent") == (2, 1, 100, None)


def test_domains_are_apart_and_may_cross(report):
    report.range("work", 0, 100)
    report.range("work", 50, 150, domain="library")
    report.range("here", 60, 60, kind="mark")
    report.launch_at(10, 60, 110, 120)
    assert [pick(row, "domain", "launches") for row in report.csv("--by", "range")] == [("library", "3"), ("", "2")]


def test_processes_keep_their_launches_and_share_rows(report):
    other = report.add("processes", run_id=1, pid=88, complete=1)
    report.range("step", 0, 100)
    report.range("step", 200, 300, process_id=other, thread=88)
    report.launch_at(50, 250)
    report.launch_at(50, 250, 260, process_id=other, thread=88)
    assert pick(report.rows()["step"], "count", "launches", "wall_ns") == (2, 3, 200)


def test_a_graph_whose_launches_lack_their_call_finds_it(report):
    report.range("replay", 0, 100)
    report.range("later", 100, 1000)
    report.add("calls", process_id=1, start_ns=50, time_ns=5, thread=77, correlation=9)
    report.launch_at(500, 600, thread=None, correlation=9, graph=1)
    assert report.launches() == {"replay": 2, "later": 0}


def test_a_start_end_range_covers_every_thread_that_does_not_say_otherwise(report):
    report.range("request", 0, 1000, kind="start_end")
    report.range("decode", 100, 200, thread=2)
    report.range("its own", 300, 400, kind="start_end", thread=3)
    report.range("outlasting", 900, 1100, thread=4)
    for thread, call_ns in ((2, 150), (3, 350), (4, 950), (5, 500)):
        report.launch_at(call_ns, thread=thread, stream=thread)
    assert report.launches() == {"request": 2, "decode": 1, "its own": 1, "outlasting": 1}


def training_step(report, start=0, thread=77, autograd=2, **where):
    report.range("forward", start, start + 100, thread=thread)
    report.launch_at(start + 10, thread=thread, **where)
    report.range("backward", start + 100, start + 500, thread=thread)
    report.launch_at(start + 110, start + 400, start + 410, thread=autograd, **where)


def test_the_backward_pass_lands_in_its_range_with_its_own_ranges_inside(report):
    report.range("sort", -90, -80, thread=2, domain="CCCL")
    report.launch_at(-85, -50, thread=2)
    training_step(report)
    report.range("recompute", 390, 405, thread=2)
    rows = report.rows()
    assert pick(rows["backward"], "launches", "adopted_launches") == (3, 3)
    assert pick(rows["recompute"], "launches", "parent") == (1, "backward")


def test_operators_tell_an_autograd_thread_whose_every_launch_has_a_range(report):
    training_step(report)
    report.range("layer", 106, 420, thread=2)
    report.range("autograd::engine::evaluate_function: MmBackward0", 105, 430, thread=2, domain=OPERATOR)
    assert report.launches() == {"backward": 3, "layer": 3, "forward": 1}


@pytest.mark.parametrize("stream", [7, 8])
@pytest.mark.parametrize("start, end, calls", [(-10, 900, [50, 200]), (190, 210, [200]), (50, 450, [200, 460])],
                         ids=["throughout", "inside", "across"])
def test_a_thread_with_ranges_of_its_own_neither_gives_nor_takes(report, stream, start, end, calls):
    training_step(report)
    report.range("load", start, end, thread=3)
    report.launch_at(*calls, thread=3, stream=stream)
    assert report.launches() == {"backward": 3, "forward": 1, "load": sum(call < end for call in calls)}


def test_without_a_range_around_it_the_backward_pass_joins_no_bystander(report):
    report.range("prefetch", 0, 1000, thread=3)
    report.launch_at(10)
    report.launch_at(200, thread=2)
    assert report.launches() == {"prefetch": 0}


def test_of_two_trainers_the_stream_picks_one(report):
    for thread, name in ((3, "a"), (4, "b")):
        report.range(name, thread, 1000 + thread, thread=thread)
        report.launch_at(10, thread=thread, stream=thread)
    report.launch_at(100, 200, thread=2, stream=3)
    report.launch_at(300, thread=2, stream=4)
    assert report.launches() == {"a": 3, "b": 2}


def test_the_bundled_training_step():
    report = json.loads(run(ROOT / "tests/e2e/reports/gpt2-h200.cuprobe", "--by", "range", "--format", "json").stdout)
    phases = {row["name"]: row for row in report["ranges"] if not row["depth"]}
    assert sum(row["launches"] for row in phases.values()) == report["run"]["launches"]
    assert phases["backward"]["flops"] / phases["forward"]["flops"] == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize("wall_ns, share", [(4000, 0.25), (100, 1 / 3)], ids=["host is slower", "GPU is slower"])
def test_the_share_of_peak_is_over_the_longer_of_wall_and_span(report, wall_ns, share):
    report.range("step", 0, wall_ns)
    report.launch_at(1, start_ns=1000, time_ns=1000, counts={"tensor_bf16": 10**8, "unique_read_bytes": 500_000})
    report.launch_at(2, start_ns=3000, time_ns=1000, reason="why not")
    row = report.rows()["step"]
    assert pick(row, "span_ns", "compute_share", "counted_time_share") == (3000, 1, 0.5)
    assert pick(row, "peak_share", "peak_dram_share") == pytest.approx((share, share / 2), rel=1e-5)
    assert f">{share:.0%}" in report.text("--by", "range")


def test_a_range_over_two_gpus_is_held_against_both(report):
    report.range("step", 0, 2000)
    for device in (1, report.add_device("Slower GPU", {"fp32": 5e12})):
        report.launch_at(1, time_ns=1000, counts={"fadd": 5 * 10**6}, device_id=device)
    assert pick(report.rows()["step"], "elapsed_ns", "peak_share", "share") == (4000, 0.375, None)


def test_our_pauses_are_not_the_programs_time(report):
    other = report.add("processes", run_id=1, pid=88, complete=1)
    for process, start, end in ((1, -50, 50), (1, 200, 500), (1, 300, 600), (1, 990, 2000), (other, 0, 1000)):
        report.add("pauses", process_id=process, start_ns=start, time_ns=end - start)
    report.range("step", 0, 1000)
    report.launch_at(100, 700)
    assert pick(report.rows()["step"], "wall_ns", "span_ns") == (540, 210)
    assert report.json()["ranges"][0]["time_ns"] == 540


def test_the_share_of_peak_comes_from_ranges_without_a_pause(report):
    report.add("pauses", process_id=1, start_ns=100, time_ns=1000)
    report.range("step", 0, 5000)
    report.launch_at(10, counts={"fadd": 5 * 10**6})
    assert pick(report.rows()["step"], "paused_count", "peak_share") == (1, 0.125)
    assert ">12%" in report.text("--by", "range") and "Run more steps" in " ".join(report.text("--by", "range").split())
    report.range("step", 5000, 6000)
    report.launch_at(5010, counts={"fadd": 5 * 10**6})
    report.db.execute("UPDATE launches SET counts_source = 'varying' WHERE id = 2")
    assert pick(report.rows()["step"], "count", "paused_count", "varying_launches", "peak_share") == (2, 1, 1, 0.5)
    assert {"50%", "~2"} <= set(report.text("--by", "range").split())


def test_a_kernel_that_ran_on_through_a_pause_keeps_its_span(report):
    report.add("pauses", process_id=1, start_ns=20, time_ns=1000)
    report.range("step", 0, 1030)
    report.launch_at(10, time_ns=900)
    assert pick(report.rows()["step"], "wall_ns", "span_ns") == (30, 900)


def test_a_launch_has_one_operator_and_operators_are_no_ranges(report):
    report.range("step", 0, 1000)
    report.range("aten::linear", 0, 100, domain=OPERATOR)
    report.range("aten::addmm", 10, 90, domain=OPERATOR)
    report.range("aten::addmm", 25, 80, domain=OPERATOR)
    report.launch_at(20, name="bias")
    report.launch_at(30, name="gemm", time_ns=500)
    report.launch_at(200)
    assert [pick(row, "name", "count", "launches", "main_kernel") for row in report.csv("--by", "operator")] == [
        ("aten::addmm", "1", "2", "gemm")]
    assert report.launches() == {"step": 3} and [row["name"] for row in report.json()["ranges"]] == ["step"]
    assert [line.split()[0] for line in report.text("--by", "operator").split("Operator")[1].splitlines()[1:5]] == [
        "aten::addmm", "gemm", "bias", "(in"]
    assert "\naten::addmm " in report.text()


def test_without_rows_the_text_says_how_to_get_them(report):
    report.launch_at(1)
    assert "opened no NVTX range" in report.text("--by", "range") and "--pytorch" in report.text("--by", "operator")
    assert report.csv("--by", "range") == [] and report.rows("operator") == {}


def test_the_text_keeps_the_longest_rows_with_their_parents(report):
    report.range("outer", 0, 10_000)
    for i in range(50):
        report.range(f"r{i}", 100 * i, 100 * i + 50)
        report.launch_at(100 * i, time_ns=i + 1)
    text = report.text("--by", "range")
    assert "\nouter " in text and "  r49 " in text and "  r5 " not in text and "(21 more; see --all)" in text
    assert "  r5 " in report.text("--by", "range", "--all")


def test_odd_names_and_times(report):
    report.range("=cmd()\x1b[2J", 0, 100)
    report.range("", 5, 5)
    report.range("backwards", 50, 10)
    report.range("endless", 2**62, 2**63 - 1)
    report.launch_at(10, 2**63 - 1, -2**63 + 1, None)
    report.launch_at(20, start_ns=2**63 - 1, time_ns=2**63 - 1)
    assert [pick(row, "name", "launches") for row in report.csv("--by", "range")] == [
        ("'=cmd()\\x1b[2J", "2"), ("", "0")]
    assert "\x1b" not in report.text("--by", "range")
    assert json.loads(report.text("--format", "perfetto"))["traceEvents"]


@pytest.mark.parametrize("seed", range(5))
def test_any_ranges_of_one_thread_hold_the_launches_between_their_ends(report, seed):
    chance = random.Random(seed)
    ranges = [(chance.choice("abcdefgh"), start, start + chance.choice([0, 3, 30, 200]))
              for start in chance.choices(range(1000), k=60)]
    calls = chance.choices(range(1100), k=200)
    for name, start, end in ranges:
        report.range(name, start, end, kind=chance.choice(["push_pop", "start_end"]))
    report.launch_at(*calls)
    covered = {name: {ns for other, start, end in ranges if other == name for ns in range(start, end)}
               for name, _, _ in ranges}
    assert {name: pick(row, "launches", "wall_ns") for name, row in report.rows().items()} == {
        name: (sum(call in times for call in calls), len(times)) for name, times in covered.items()}


def test_from_a_running_program(machine):
    machine.count("kernel scale k value 3 push step launch push backward thread { launch launch } join pop pop "
                  "begin-capture launch launch end-capture push replay replay pop sync")
    rows = json.loads(run(machine.report.path, "--by", "range", "--format", "json").stdout)["ranges"]
    assert [pick(row, "name", "launches") for row in sorted(rows, key=lambda row: row["name"])] == [
        ("backward", 2), ("replay", 2), ("step", 3)]
    assert rows[0]["flops"] == 3 * 2 * 32 * 3
