"""Causes of idle time, the advice about lines, and their comparison."""
import json
import random
import subprocess

import pytest
from made_program import US, Program
from made_report import CUPROBE, refusal

LOADER = "/site-packages/torch/utils/data/dataloader.py"
ELEMENTWISE = "_ZN2at6native29vectorized_elementwise_kernelILi4E%sEEvi"
STRIDED_COPY = "_ZN2at6native18elementwise_kernelILi128ELi2E23direct_copy_kernel_cudaEEvi"


@pytest.fixture
def program(tmp_path):
    """Its first kernel ends at 1,000 us."""
    program = Program(tmp_path / "r.cuprobe")
    program.kernel(0, 5, 1000, 1)
    return program


@pytest.mark.parametrize("call, cause", [
    ("cudaDeviceSynchronize", "synchronisation"), ("cuEventSynchronize", "synchronisation"),
    ("cudaMemcpy", "blocking_copy"), ("cudaMemcpyAsync", "blocking_copy"), ("cudaMalloc", "allocation"),
    ("cudaFree", "allocation"), ("cuMemHostRegister", "allocation"), ("cuModuleLoadData", "compilation"),
    ("cudaGraphInstantiate", "compilation")])
def test_a_call_that_holds_the_host_up_is_the_cause(program, call, cause):
    program.call(call, 2, 1400, 2)
    program.kernel(1410, 1420, 1500, 3)
    assert program.idle() == {(cause, 2): 420}


@pytest.mark.parametrize("kind, size, cause", [
    ("device_to_host", 4, "synchronisation"), ("device_to_host", 1 << 20, "blocking_copy"),
    ("host_to_device", 4, "blocking_copy")])
def test_a_copy_and_its_wait_are_one(program, kind, size, cause):
    program.call("cudaMemcpyAsync", 10, 15, 2)
    program.copy(10, 1003, 1005, kind, size, 2)
    program.call("cudaStreamSynchronize", 16, 1010, 2)
    program.kernel(1030, 1035, 1100, 3)
    assert program.idle() == {(cause, 2): 33}


@pytest.mark.parametrize("frames, expected", [
    ((2,), ("host_work", 2)), ((2, "/numpy/sort.py"), ("host_work", 2)), ((2, LOADER, 9), ("host_work", 2)),
    ((2, "/torch/_dynamo/convert_frame.py"), ("compilation", 2)),
    ((2, "<frozen importlib._bootstrap>"), ("compilation", 2)),
    ((1, "<frozen importlib._bootstrap>", 2), ("host_work", 2)),
    ((2, "/torch/autograd/graph.py", "/triton/compiler/compiler.py"), ("compilation", 2)),
    ((2, "/torch/distributed/distributed_c10d.py"), ("other_rank", 2))])
def test_a_sample_names_the_cause_and_the_line(program, frames, expected):
    program.sample(500, 2500, *frames)
    program.call("cudaEventQuery", 2000, 2001)
    program.kernel(3000, 3005, 3100, 3)
    assert program.idle() == {expected: 2000, ("launch_rate", 3): 5}


def test_a_librarys_start_may_come_between_two_launches_of_one_kernel(program):
    program.kernel(10, 1000, 1010, 2)
    program.sample(500, 2500, 2, "/torch/nn/modules/conv.py")
    program.kernel(3000, 3000, 3010, 2)
    program.kernel(3002, 3010, 3020, 1)
    program.sample(3500, 3900, 2, "/torch/nn/modules/conv.py")
    program.kernel(4000, 4000, 4010, 2)
    assert program.idle() == {("compilation", 2): 1990, ("host_work", 2): 980}
    assert [row["repeated_ns"] // US for row in program.json()["idle"]] == [0, 980]


def test_samples_share_a_gap(program):
    program.sample(300, 1500, 2)
    program.sample(2000, 2800, 4)
    program.kernel(3000, 3000, 3100, 3)
    assert program.idle() == {("host_work", 2): 500, ("host_work", 4): 1500}


def test_without_samples_host_work_is_before_the_next_call(program):
    program.kernel(3000, 3000, 3100, 3)
    row, = program.csv("--by", "idle")
    assert (row["cause"], row["call_site"], row["idle_ns"]) == ("host_work", "/app.py:3", "2000000")
    assert "Host work before app.py:3 " in program.text("--by", "idle")


def test_autograds_thread_waits_for_the_main_one(program):
    program.sample(500, 2500, 2)
    program.kernel(3000, 3000, 3100, 1, ("MmBackward0", None), thread=78)
    assert program.idle() == {("host_work", 2): 2000}


def test_late_launches_are_a_waits_fault_while_its_lost_lead_lasts(program):
    program.call("cudaDeviceSynchronize", 100, 1000, 2)
    for start in range(1100, 3100, 110):
        program.kernel(start, start, start + 10, 3)
    assert program.idle() == {("synchronisation", 2): 900, ("launch_rate", 3): 1000}


@pytest.mark.parametrize("name, rank, start, cause", [
    ("k", None, 1003, "queued"), ("k", None, 2000, "queued"), ("k", 1, 2000, "other_rank"),
    ("new", None, 2000, "compilation")])
def test_work_that_was_queued_in_time(program, name, rank, start, cause):
    program.db.execute("UPDATE processes SET rank = ?", [rank])
    program.kernel(10, start, 2100, 3, name=name)
    assert program.idle() == {(cause, 3): start - 1000}


def test_cuprobes_pauses_are_their_own_cause(program):
    program.add("pauses", process_id=1, start_ns=1500 * US, time_ns=1000 * US)
    program.kernel(3000, 3000, 3100, 3)
    assert program.idle() == {("cuprobe", None): 1000, ("host_work", 3): 1000}


@pytest.mark.parametrize("seed", range(8))
def test_the_causes_add_up_however_events_overlap(program, seed):
    choose = random.Random(seed)
    for _ in range(150):
        start = choose.randrange(40000)
        end, line, thread = start + choose.choice([0, 3, 80, 900]), choose.randrange(5), choose.choice([77, 78, None])
        choose.choice([
            lambda: program.kernel(start + choose.randrange(-400, 20), start, end + 1, line, name=f"k{line}",
                                   thread=thread),
            lambda: program.copy(start - 9, start, end + 1, "device_to_host", 4 << line * 4, line),
            lambda: program.call(choose.choice(["cudaMalloc", "cudaMemcpy", "cuCtxSynchronize"]), start, end, line),
            lambda: program.sample(start, end, line),
            lambda: program.add("pauses", process_id=1, start_ns=start * US, time_ns=(end - start) * US)])()
    report = program.json()
    gpu, = report["activity"]
    paused = sum(row["idle_ns"] for row in report["idle"] if row["cause"] == "cuprobe")
    assert (sum(row["idle_ns"] for row in report["idle"]) - paused, paused) == (gpu["idle_ns"], gpu["paused_ns"])
    assert sum(row["idle_ns"] for row in report["sites"]) == gpu["idle_ns"]
    assert sum(row["idle_share"] for row in report["idle"]) == pytest.approx(1)


def add_steps(program, loading=4000, shift=0):
    for start in range(1000, 1000 + 5 * (loading + 3100), loading + 3100):
        program.sample(start + 200, start + loading - 100, 10 + shift, LOADER, 5)
        now = start + loading
        program.kernel(now, now, now + 2000, 11 + shift, ("aten::mm", "[]"), name="product")
        program.kernel(now + 10, now + 2000, now + 3000, 12 + shift, ("aten::contiguous", "[[8, 8]]"), name="copy")
        program.call("cudaStreamSynchronize", now + 20, now + 3100, 13 + shift)


def test_advice_ranks_idle_time_with_the_kernels(program):
    add_steps(program)
    assert program.advice() == [("data_loader", 10, 16000), ("synchronisation", 13, 12320), ("layout_copy", 12, 5000)]
    text = " ".join(program.text().split())
    assert "Waiting for the data loader at app.py:10 (about 16.0 ms at stake)" in text
    assert "Idle for host work 20.0 ms, synchronisation 400 us; see --by idle." in text


@pytest.mark.parametrize("frames, expected", [
    ((3, "/torch/nn/functional.py"), []), ((2,), [("host_work", 2, 499000)]),
    ((3, "/triton/compiler/compiler.py"), [("compilation", 3, 499000)])])
def test_what_happens_once_gets_advice_unless_it_is_a_librarys_start(program, frames, expected):
    program.sample(1200, 400000, *frames)
    program.kernel(500000, 500000, 500100, 3, name="new")
    assert program.advice() == expected


@pytest.mark.parametrize("work, expected", [
    ([(2, "aten::bmm", "[]"), (3, "aten::div", "[]"), (4, "aten::softmax", "[[2, 9, 9], []]"),
      (5, "aten::bmm", "[]"), (5, "aten::linear", "[]"), (6, "aten::add", "[]")], [("attention", 4, 2400)]),
    ([(2, "aten::matmul", "[]"), (2, "aten::softmax", "[[64, 10], []]")], []),
    ([(2, "aten::bmm", "[]"), (3, "aten::softmax", "[[2, 9, 9], []]")], []),
    ([(2, "aten::to", "[]", STRIDED_COPY)], []),
    ([(2, None, None, STRIDED_COPY)], [("layout_copy", 2, 1000)]),
    ([(2, None, None, ELEMENTWISE % name) for name in ("3Add", "3Mul", "3Exp")], [("elementwise_chain", 2, 1500)]),
    ([(2, None, None, ELEMENTWISE % "3Add")] * 3, []),
], ids=["attention", "a classifier", "no second product", "a cast", "a strided copy", "a chain", "one operator"])
def test_advice_on_a_lines_kernels(program, work, expected):
    for i, (line, operator, shapes, *name) in enumerate(work, 1):
        frames = (line, (operator, shapes)) if operator else (line,)
        program.kernel(2 * i, 1000 * i, 1000 * (i + 1), *frames, name=name[0] if name else "k")
    assert program.advice() == expected


@pytest.mark.parametrize("shapes, expected", [
    (None, [("host_work", 3, 10000), ("launch_bound", 2, 8910)]),
    ("[[8]]", [("launch_bound", 2, 3965), ("host_work", 3, 2000)])])
def test_what_shapes_cost_the_host_is_not_at_stake(program, shapes, expected):
    for start in range(1000, 11000, 100):
        program.kernel(start, start, start + 10, 2, ("aten::add", shapes))
    for start in range(12910, 21000, 2010):
        program.sample(start - 1500, start - 500, 3, "/torch/optim/adam.py")
        program.kernel(start, start, start + 10, 1)
    assert program.advice() == expected


def test_a_wait_after_each_launch_gets_advice_even_among_long_pauses(program):
    program.add("pauses", process_id=1, start_ns=1000 * US, time_ns=99000 * US)
    for start in range(100000, 101500, 15):
        program.kernel(start - 5, start, start + 1, 2)
        program.call("cudaDeviceSynchronize", start - 3, start + 8, 3)
    assert program.advice() == [("synchronisation", 3, 1386)]


def test_a_librarys_attention_is_weighed_by_its_own_lines(program):
    for i, operator in enumerate(["aten::mul", "aten::bmm", "aten::softmax", "aten::bmm", "aten::gelu"], 1):
        program.kernel(2 * i, 1000 * i, 1000 * (i + 1), 2, -i, (operator, "[[2, 9, 9]]"))
    assert program.advice() == [("attention", 2, 1800)]


def test_a_diff_compares_wall_time_causes_and_sites_that_have_moved(tmp_path):
    paths = tmp_path / "a", tmp_path / "b"
    for path, loading, shift, digits in zip(paths, (4000, 1000), (0, 1), "01"):
        program = Program(path)
        add_steps(program, loading, shift)
        program.db.execute("UPDATE frames SET file_id = ? WHERE owner = 'user'",
                           [program.add("files", path="/app.py", hash=digits * 16)])
        program.db.execute("UPDATE runs SET wall_ns = ?", [loading * 10 * US])
    diff = json.loads(subprocess.check_output([CUPROBE, "diff", *paths, "--format", "json"]))
    assert diff["wall"] == {"before_ns": 40_000_000, "after_ns": 10_000_000}
    assert [(row["cause"], row["before_ns"] // US, row["after_ns"] // US) for row in diff["idle"]] == [
        ("host_work", 16000, 4000), ("synchronisation", 400, 400)]
    assert [(pair["before"]["line"], pair["after"]["line"]) for pair in diff["sites"]] == [
        (10, 11), (11, 12), (12, 13), (13, 14)]
    text = " ".join(subprocess.check_output([CUPROBE, "diff", *paths], text=True).split())
    assert "Wall time 40.0 ms 10.0 ms -30.0 ms" in text and "app.py:11 (was app.py:10) 16.0 ms 4.00 ms" in text


def test_the_programs_text_stays_text(program):
    program.kernel(10, 1000, 1001, 2, "/a;b\n\x1b[2J.py", name="x;y")
    assert program.text("--format", "folded").splitlines()[1] == (
        r"step (app.py:2);(unknown) (a:b\x0a\x1b[2J.py:1);x:y 1000")


def test_a_stack_that_calls_itself_is_refused(program):
    program.db.execute("UPDATE stacks SET caller_id = id")
    assert "refers to nothing" in refusal(program.path)
