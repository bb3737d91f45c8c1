"""Call stacks, from real interpreters and native programs on the fake driver."""
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from made_report import ROOT

TOOLS = Path(os.environ.get("CUPROBE_RELEASE_BUILD", ROOT / "build"))
PYTHONS = ["3.9", "3.10", "3.11", "3.12", "3.13", "3.13t", "3.14", "3.14t"]
PRELUDE = """import fake_gpu, json, sys, threading, time, traceback
from fake_gpu import main, script
main(*script("kernel add k stream 1")); LAUNCH = script("launch"); SYNC = script("sync")
"""


def conda_python(version):
    path = TOOLS / f"python{version}/bin/python3"
    return path if path.exists() else pytest.skip(f"needs Python {version}, which `make test` installs")


def trace(machine, text, python=sys.executable, command=("trace",), env=None):
    path = machine.install_script("work/main.py", PRELUDE + text)
    result = machine.cuprobe(*command, "-fo", machine.report.path, python, path,
                             env=machine.python_env() | (env or {}))
    assert result.returncode == 0, result.stderr
    return result


def view(machine, *options):
    result = machine.cuprobe("report", machine.report.path, *options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def data(machine, by="launch"):
    return json.loads(view(machine, "--by", by, "--format", "json"))


def marks(machine, rows):
    """The comment that ends the line of each row's call site."""
    path = machine.folder / "main.py"
    lines = path.read_text().splitlines()
    comments = {f"{path}:{number}": line.partition("  # ")[2] for number, line in enumerate(lines, 1)}
    return [comments.get(row["call_site"]) for row in rows]


def stacks(machine, table="launches"):
    """Of each row that has one: its frames, the outermost first."""
    frames = {row["id"]: row for row in machine.report.rows("""
        SELECT s.id, caller_id, kind, owner, line, f.text AS function, p.text AS path FROM stacks s
        JOIN frames ON frames.id = frame_id LEFT JOIN texts f ON f.id = function_id
        LEFT JOIN texts p ON p.id = path_id""")}

    def unroll(stack):
        while stack:
            yield frames[stack]
            stack = frames[stack]["caller_id"]
    return [list(unroll(stack))[::-1] for stack in machine.report.column(
        f"SELECT stack_id FROM {table} WHERE stack_id ORDER BY {'call_ns' if table == 'launches' else 'id'}")]


EVERY_KIND_OF_FRAME = """
seen = []
def note():
    seen.append([(f.filename, f.lineno, f.name) for f in traceback.extract_stack()[:-1]])
def launch():
    note(); main(*LAUNCH)
class Thing:
    def __init__(self):
        launch()
    def __add__(self, other):
        return [launch()
                for _ in range(1)]
def generate():
    try:
        yield launch()
    finally:
        launch()
async def awaited():
    launch()
def recurse(depth):
    return recurse(depth - 1) if depth else launch()
def work():
    for _ in range(30):  # enough to be specialised
        (Thing()
         + 1)
    list(generate())
    sorted([1], key=lambda _: launch())
    try:
        awaited().send(None)
    except StopIteration:
        recurse(100)
work()
for name in ("caf\\xe9.py", "\\u6a21\\u578b.py", "\\U0001f600.py", "raw\\udcff.py", "x"):
    text = "\\n" * 700 + "def \\u03c0():\\n" + " a = 1\\n" * 300 + "\\n" * 300 + " launch()\\n\\u03c0()"
    exec(compile(text, name, "exec"))
for cell in range(40):  # each takes the last one's memory
    exec(compile("launch()", "/tmp/ipykernel_1/%d.py" % (1000 + cell), "exec"))
def in_thread():
    main(*script("gpu 0 kernel add k")); work()
thread = threading.Thread(target=in_thread); thread.start(); thread.join()
main(*SYNC); print(json.dumps(seen))
"""


@pytest.mark.parametrize("version", PYTHONS)
def test_stacks_are_those_of_pythons_own_tracebacks(machine, version):
    expected = json.loads(trace(machine, EVERY_KIND_OF_FRAME, conda_python(version)).stdout)
    assert len(expected) > 170 and machine.report.warnings == []
    assert [[[frame["path"], frame["line"], frame["function"].rpartition(".")[2]] for frame in stack]
            for stack in stacks(machine)] == expected


@pytest.mark.parametrize("version", PYTHONS)
def test_idle_time_goes_to_the_line_that_the_host_was_in(machine, version):
    trace(machine, """
def churn():
    while True:
        sorted(range(50), key=lambda i: exec("i"))
threading.Thread(target=churn, daemon=True).start()
def prepare():
    time.sleep(0.1)  # long
for _ in range(4):
    prepare()
    time.sleep(0.03)  # short
    main(*LAUNCH)
main(*SYNC)
""", conda_python(version))
    rows = [row for row in data(machine, "idle")["idle"] if row["cause"] == "host_work"][:2]
    assert marks(machine, rows) == ["long", "short"] and [row["is_before"] for row in rows] == [False, False]


def test_another_threads_frames_may_change_while_they_are_read(machine):
    result = trace(machine, """
def busy():
    main(*script("gpu 0"))
    def deep(depth):
        return sum(deep(depth - 1) for _ in range(1)) if depth else eval("1")
    end = time.time() + 0.05
    while time.time() < end:
        deep(60)
for _ in range(4):
    threads = [threading.Thread(target=busy) for _ in range(3)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
print("done")
""")
    assert result.stdout == "done\n"
    assert any(stack[-1]["function"] != "<module>" for stack in stacks(machine, "host_samples"))


def test_an_unknown_python_gets_a_message(machine):
    trace(machine, "main(*LAUNCH); main(*SYNC)", conda_python("3.8"))
    warning, = machine.report.warnings
    assert warning.startswith("Python's lines are unknown") and " 3.8." in warning
    assert len(machine.report.launches) == 1 and machine.report.column("SELECT DISTINCT kind FROM frames") == ["native"]


@pytest.mark.parametrize("command", [("trace",), ("roofline", "--no-roofs")])
def test_launches_copies_waits_and_graphs_have_their_lines(machine, command):
    trace(machine, """
main(*LAUNCH)  # launch
main(*script("upload 640"))  # copy
main(*script("begin-capture"))
main(*LAUNCH)  # first
main(*script("grid 2 launch grid 1"))  # wider
main(*LAUNCH)  # third
main(*script("end-capture repeat 2 { replay }"))
main(*script("begin-capture launch grid 2 launch grid 1 launch update-graph"))  # update
main(*script("replay"))
main(*SYNC)  # wait
""", command=command)
    report = data(machine)
    assert marks(machine, report["launches"]) == ["launch", *["first", "wider", "third"] * 2, *["update"] * 3]
    sites = dict(zip(marks(machine, report["sites"]), report["sites"]))
    assert (sites["copy"]["transfers"], sites["wait"]["waits"], sites["first"]["launches"]) == (1, 1, 2)


def test_the_site_is_the_innermost_line_of_the_users(machine):
    helper = "import fake_gpu\ndef call(f=None):\n    f() if f else fake_gpu.main(*fake_gpu.script('launch'))\n"
    for name in ("cupy/core", "other/core"):
        machine.install_script(f"site-packages/{name}.py", helper)
    trace(machine, """
sys.path.insert(0, "../site-packages")
import cupy.core, other.core
cupy.core.call()  # through a framework
other.core.call()  # through a library
def back():
    cupy.core.call()  # called back
other.core.call(back)
exec(compile("main(*LAUNCH)", "/cache/" + "c" * 52 + ".py", "exec"))  # generated
main(*SYNC)
""")
    assert marks(machine, data(machine)["launches"]) == [
        "through a framework", "through a library", "called back", "generated"]
    assert sorted(view(machine, "--format", "folded").splitlines())[0] == (
        "<module> (main.py:11);call (core.py:3);back (main.py:10);call (core.py:3);k 2000")


# The files and functions by which the agent knows PyTorch.
TORCH = {
    "nn/modules/module": "class Module:\n    def _wrapped_call_impl(self):\n        self.forward()\n"
                         "    __call__ = _wrapped_call_impl\n",
    "autograd/profiler": "import fake_gpu\nclass record_function:\n    def __enter__(self):\n"
                         "        fake_gpu.main(*fake_gpu.script('push \"region, op_id = 9\"'))\n"
                         "    def __exit__(self, *_):\n        fake_gpu.main(*fake_gpu.script('pop'))\n",
    "autograd/graph": "import fake_gpu\ndef _engine_run_backward(text):\n"
                      "    fake_gpu.main(*fake_gpu.script('thread { name pt_autograd_0 %s } join' % text))\n",
    "utils/data/dataloader": "def batch(dataset):\n    return dataset()\n",
}
WITH_TORCH = """
sys.path.insert(0, "../site-packages")
from torch.nn.modules.module import Module
from torch.autograd.profiler import record_function
from torch.autograd.graph import _engine_run_backward
from torch.utils.data.dataloader import batch
def node(name, number):
    return (f"push 'autograd::engine::evaluate_function: {name}, op_id = 5' "
            f"push '{name}{number}, op_id = 6' launch pop pop ")
"""


@pytest.fixture
def torch(machine):
    for name, text in TORCH.items():
        machine.install_script(f"site-packages/torch/{name}.py", text)
    return lambda text: trace(machine, WITH_TORCH + text + "main(*SYNC)")


def test_launches_have_their_module_operators_and_shapes(machine, torch):
    torch("""
class Linear(Module):
    def forward(self):
        main(*script("push 'aten::linear, op_id = 1, sizes = [[8, 4]], input_op_ids = [(0,-1)]' "
                     "push 'aten::mm, op_id = 2, sizes = [[8, 4], [4, 2]], input_op_ids = []' launch pop pop"))
root, blocks, layers = Module(), Module(), [Linear(), Linear(), Linear()]
for parent, name, child in ((blocks, 0, layers[0]), (blocks, 1, layers[1]), (root, "blocks", blocks)):
    main(*script("mark 'cuprobe module %x %x %s'" % (id(child), id(parent), name)))
with record_function():
    for layer in layers * 2:
        layer()
""")
    report = data(machine)
    assert [(launch["module"], launch["module_class"]) for launch in report["launches"]] == [
        ("blocks.0", "Linear"), ("blocks.1", "Linear"), (None, "Linear")] * 2
    assert {(row["operator"], row["parent_operator"], row["shapes"]) for row in report["launches"] + report["sites"][:1]
            } == {("aten::mm", "aten::linear", "[[8, 4], [4, 2]]")}
    assert [(row["name"], row["launches"]) for row in data(machine, "range")["ranges"]] == [("region", 6)]


def test_backward_kernels_lead_to_their_forward_lines(machine, torch):
    torch("""
main(*script("push 'aten::t, seq = 4, op_id = 1' pop"))  # made no node
main(*script("push 'aten::mm, seq = 4, op_id = 2' launch pop"))  # product
main(*script("push 'aten::relu, seq = 5, op_id = 3' launch pop"))  # relu
_engine_run_backward(node("ReluBackward0", ", seq = 5") + node("MmBackward0", ", seq = 4") + node("Keep", ""))  # all
_engine_run_backward("launch")  # without operators
""")
    report = data(machine)
    assert marks(machine, report["launches"]) == ["product", "relu", "relu", "product", "all", "without operators"]
    sites = dict(zip(marks(machine, report["sites"]), report["sites"]))
    assert (sites["relu"]["time_ns"], sites["relu"]["backward_ns"]) == (4000, 2000)


def test_the_wait_for_a_batch_is_at_the_line_that_asks_for_it(machine, torch):
    summary = torch("""
def dataset():
    time.sleep(0.1)
for _ in range(5):
    batch(dataset)  # loader
    main(*LAUNCH)
""").stderr
    advice = data(machine)["advice"][0]
    assert (advice["rule"], marks(machine, [advice])) == ("data_loader", ["loader"])
    assert "most often at main.py:15" in advice["evidence"] and "batch(dataset)  # loader" in summary


NATIVE = """#include <alloca.h>
#include <dlfcn.h>
#include <stdlib.h>
static int (*script)(int, const char **);
static const char *start[] = {"", "kernel", "add", "k", 0}, *launch[] = {"", "launch", "sync", 0};
static volatile int after;
#define APART __attribute__((noinline))
APART static void leaf() { script(3, launch); after++; }
static inline __attribute__((always_inline)) void inlined() { leaf(); after++; }
APART static void left() { inlined(); after++; }
APART static void right() { leaf(); after += 2; }
APART static void grown(int size) { ((volatile char *)alloca(size))[0] = 1; leaf(); after++; }
APART void __device_stub__Z5scalePf(float *) { script(3, launch); after++; }
APART void scale(float *data) { __device_stub__Z5scalePf(data); after++; }
int main(int, char **words) {
    script = (int (*)(int, const char **))dlsym(dlopen(words[1], RTLD_NOW), "main");
    script(4, start);
    for (volatile int i = 1; i < 4; i++) {
        left();
        right();
        grown(i % 2 * 4096 + 1);
        scale(0);
    }
}
"""


def run_native(machine, *flags):
    machine.install_script("work/app.cc", NATIVE)
    subprocess.run(["gcc", "-fno-exceptions", *flags, "app.cc", "-o", "app", "-ldl"], cwd=machine.folder, check=True)
    result = machine.cuprobe("-fo", machine.report.path, "./app", machine.fakes / "program/libscript.so",
                             env=machine.python_env())
    assert result.returncode == 0, result.stderr
    return stacks(machine)


@pytest.mark.parametrize("flags", [
    ["-g", "-O0"], ["-g", "-O2", "-fomit-frame-pointer"], ["-gdwarf-4", "-gz", "-no-pie"]])
def test_native_frames_have_their_functions_and_lines(machine, flags):
    assert [[(frame["function"], frame["line"]) for frame in stack
             if frame["path"] == str(machine.folder / "app.cc") and frame["owner"] == "user"]
            for stack in run_native(machine, *flags)] == [
        [("main", 19), ("left", 10), ("inlined", 9), ("leaf", 8)], [("main", 20), ("right", 11), ("leaf", 8)],
        [("main", 21), ("grown", 12), ("leaf", 8)], [("main", 22)]] * 3


def test_without_debug_information_frames_have_their_symbols(machine):
    assert [frame["function"] for frame in run_native(machine)[1] if frame["owner"] == "library"][:3] == [
        "main", "right", "leaf"]


@pytest.mark.parametrize("flags, env", [(["--no-api"], {}), ([], {"CUPROBE_NO_STACKS": "1"})])
def test_stacks_can_be_left_out(machine, flags, env):
    machine.trace("kernel add k launch upload 64 sync", *flags, env=env)
    assert machine.report.rows("SELECT * FROM stacks") == []
    assert "No call site is known" in view(machine, "--by", "site")


@pytest.mark.parametrize("flag, in_report, shown", [
    ("--source", True, True), ("-f", False, True), ("--no-source", False, False)])
def test_a_lines_text_is_in_a_report_only_if_asked_for(machine, flag, in_report, shown):
    trace(machine, "main(*LAUNCH)  # secret\nmain(*SYNC)", command=("trace", flag))
    assert (b"secret" in machine.report.path.read_bytes()) == in_report
    assert ("secret" in view(machine, "--format", "json")) == in_report
    assert ("secret" in view(machine, "--by", "site", "--format", "csv")) == shown


def test_a_merged_report_has_one_row_for_a_line(machine):
    for name in "ab":
        trace(machine, "main(*LAUNCH)  # here\nmain(*SYNC)")
        machine.report.path.rename(machine.folder / name)
    assert machine.cuprobe("merge", "a", "b", "-o", machine.report.path).returncode == 0
    first = data(machine, "site")["sites"][0]
    assert (marks(machine, [first]), first["launches"]) == (["here"], 2)
