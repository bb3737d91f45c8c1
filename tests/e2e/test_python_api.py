"""`import cuprobe`, in plain Python and in a Jupyter kernel, on the fake driver."""
import html
import json
import re
import subprocess
import sys

import pytest
from made_report import ROOT
from test_pytorch import FAKE_TORCH

EXAMPLE = ROOT / "tests/e2e/reports/gpt2-h200.cuprobe"
IMPORTS = "import json, cuprobe, fake_gpu; from fake_gpu import run\n"
HELPERS = """
def show(*values): print(json.dumps(values))
def names(report): return [row["name"] for row in report.launches]
"""


@pytest.fixture
def python(machine):
    """What the script has shown. Its own first line is line 1."""
    def run(script, imports=IMPORTS, **options):
        machine.install_script("work/helpers.py", "import json\n" + HELPERS)
        result = machine.python(imports.rstrip("\n") + "; from helpers import *" + script, **options)
        return json.loads(result.stdout)
    return run


def test_each_block_has_its_own_launches_with_their_times(python):
    assert python("""
run("kernel add before launch")
with cuprobe.profile() as first:
    run("kernel add a takes 200000000 launch")
run("kernel add between takes 2000 launch")
with cuprobe.profile() as second:
    run("thread { kernel add b launch } join kernel add a launch begin-capture launch end-capture replay")
with cuprobe.profile() as idle:
    pass
show(names(first), first.kernels[0]["time_ns"], names(second), second.json()["run"]["timed_launches"], idle.kernels,
     first.warnings + second.warnings + idle.warnings)
""") == [["a"], 200_000_000, ["b", "a", "a"], 3, [], []]


def test_cuda_may_start_inside_a_block_and_many_blocks_leave_nothing_behind(python):
    counts, descriptors = python("""
import os
counts, descriptors = [], set()
for count in range(1, 13):
    with cuprobe.profile() as report:
        run(f"kernel add k repeat {count} {{ launch }}")
    counts.append(report.kernels[0]["launches"])
    descriptors.add(len(os.listdir("/proc/self/fd")))
show(counts, len(descriptors))
""")
    assert counts == list(range(1, 13)) and descriptors == 1


def test_rows_and_text_are_those_of_the_command(machine, python):
    kernels, launches, text = python("""
with cuprobe.profile() as report:
    run("kernel add k push step launch launch pop")
for name in ("saved.cuprobe", "saved.cuprobe", "page.html", "rows.csv"):
    report.save(name)
assert cuprobe.open("saved.cuprobe").kernels == report.kernels and report.rows("range")[0]["launches"] == 2
assert report.rows("site")[0]["launches"] == 2 and isinstance(report.rows("idle"), list)
show(report.kernels, report.launches, str(report))
""")

    def printed(*flags):
        return machine.cuprobe("report", "saved.cuprobe", *flags).stdout
    assert kernels == json.loads(printed("--format", "json"))["kernels"] and text + "\n" == printed()
    assert launches == json.loads(printed("--format", "json", "--by", "launch"))["launches"]
    assert launches[0]["call_site"] and kernels[0]["launches"] == 2
    assert re.match(r"cuprobe trace: .*main.py:2\n", text)
    assert (machine.folder / "rows.csv").read_text() == printed("--format", "csv")
    assert (machine.folder / "page.html").read_text().startswith("<!DOCTYPE html>")


def test_a_block_knows_the_memory_and_the_graphs_from_before_it(python):
    held, launch = python("""
torch = fake_gpu.load_torch(); run("kernel add k")
old = torch.tensor_new(3000)
fake_gpu.main(*fake_gpu.script("stream 1 begin-capture launch end-capture"))
for _ in range(2):
    with cuprobe.profile() as report:
        torch.tensor_free(torch.tensor_new(2000)); run("replay")
show({row["line"]: row["bytes"] for row in report.rows("allocation") if "main.py" in row["file"]}, report.launches[0])
""")
    assert held == {"3": 3000, "7": 2000} and launch["time_ns"] == 2000 and launch["code_hash"]
    assert launch["call_site"].endswith("main.py:4")


def test_if_cuda_started_first_it_gives_what_can_be_had_and_says_why(python):
    launched, time_ns, peak, (warning,) = python("""
torch = fake_gpu.load_torch(); run("kernel add k launch sync"); old = torch.tensor_new(3000)
import cuprobe
with cuprobe.profile() as report:
    run("launch"); torch.tensor_new(2000); torch.tensor_free(old)
show(names(report), report.kernels[0]["time_ns"], report.memory[0]["peak_bytes"], report.warnings)
""", imports="import fake_gpu; from fake_gpu import run")
    assert (launched, time_ns, peak) == (["k"], 2000, 5000) and "CUDA had started before `import cuprobe`" in warning


@pytest.mark.parametrize("ending", ["raise KeyError", "os.killpg(0, signal.SIGINT); time.sleep(60)"])
def test_a_block_that_fails_has_its_report_and_its_exception(python, ending):
    assert python(f"""
import os, signal, time
try:
    with cuprobe.profile() as report:
        run("kernel add k launch"); {ending}
except (KeyError, KeyboardInterrupt):
    with cuprobe.profile() as later:
        run("launch launch")
    show(names(report), names(later))
""") == [["k"], ["k", "k"]]


def test_a_forked_child_neither_ends_the_block_nor_holds_it_up(python):
    """It sleeps since a fork while threads start would leave the child with AddressSanitizer's allocator locked."""
    assert python("""
import os, sys
wait, release = os.pipe()
with cuprobe.profile() as report:
    run("kernel add k launch sync sleep 550")
    if not os.fork(): os.close(release); os.read(wait, 1); os._exit(0)
    if not (leaver := os.fork()): sys.exit()
    os.waitpid(leaver, 0); run("launch")
os.close(release); os.wait()
show(names(report))
""") == [["k", "k"]]


def test_misuse_is_named(python):
    nested, early, missing, damaged, grouping = python("""
def refusal(function, *arguments):
    try: function(*arguments)
    except Exception as error: return f"{type(error).__name__}: {error}"
with cuprobe.profile() as report:
    said = [refusal(cuprobe.profile().__enter__), refusal(lambda: report.kernels)]
show(*said, refusal(cuprobe.open, "none"), refusal(cuprobe.open, "main.py"), refusal(report.rows, "colour"))
""")
    assert "do not nest" in nested and "only after its `with` block" in early and "FileNotFoundError" in missing
    assert damaged.startswith("Error: ") and "main.py" in damaged and "one of kernel, launch" in grouping


@pytest.mark.parametrize("before, env, cause", [
    ("run('sync')", {"CUPROBE_CUPTI_PATH": "/none"}, "no usable CUPTI"),
    ("", {"CUPROBE_CUPTI_PATH": "/none"}, "no usable CUPTI"),
    ("", {"CUDA_INJECTION64_PATH": "/other/tool.so"}, "already set, to /other/tool.so")])
def test_a_profile_that_cannot_be_made_says_why(machine, before, env, cause):
    result = machine.python(f"{IMPORTS}{before}\nwith cuprobe.profile():\n    run('kernel add k launch')", env=env,
                            status=1)
    assert cause in result.stderr.splitlines()[-1]


def test_the_command_and_the_package_keep_out_of_each_others_way(machine):
    machine.python(IMPORTS + "run('kernel add k launch sync')", "trace", "-fo", machine.report.path)
    assert machine.report.of_launches("name") == ["k"]
    words = [str(word) for word in (machine.binary, "-fo", machine.report.path, *machine.script("kernel add c launch"))]
    machine.python(f"import cuprobe, subprocess\nsubprocess.run({words}, check=True)")
    assert machine.report.of_launches("name") == ["c"]


def test_pytorchs_observer_is_on_only_in_the_block_and_gives_way(machine, python):
    machine.install_script("work/torch/__init__.py", FAKE_TORCH)
    seen, (warning,) = python("""
import torch
switches, seen = torch.autograd.profiler, []
original = switches._enable_profiler
with cuprobe.profile() as report:
    seen.append(torch.profiler())
    switches._enable_profiler("own", set()); seen.append(torch.profiler()); switches._disable_profiler()
with cuprobe.profile(pytorch=False):
    seen.append(torch.profiler())
show(seen + [torch.profiler(), switches._enable_profiler is original], report.warnings)
""")
    assert seen == ["nvtx", "own", None, None, True] and "a PyTorch profiler of its own" in warning


def test_the_agent_is_told_once_of_modules_that_were_built_before_the_block(machine, python):
    machine.install_script("work/torch/__init__.py", FAKE_TORCH + """
marks = []
_C._nvtx, compiler = types.SimpleNamespace(markA=marks.append), types.SimpleNamespace(is_compiling=bool)
class nn:
    class Module:
        def __init__(self, **children): self._modules = children
""")
    assert python("""
import torch
model = torch.nn.Module(block=torch.nn.Module(attention=torch.nn.Module()))
for _ in range(2):
    with cuprobe.profile(): pass
show(*sorted(mark.split()[-1] for mark in torch.marks))
""") == ["attention", "block"]


def test_reading_needs_no_gpu_and_gives_pandas(python):
    pytest.importorskip("pandas")
    shape, fields, empty = python(f"""
report = cuprobe.open({str(EXAMPLE)!r})
with cuprobe.profile() as idle:
    pass
show(report.to_pandas("launch").shape, [len(report.launches), len(report.launches[0])],
     list(idle.to_pandas().columns) == list(report.to_pandas().columns))
""", imports="import cuprobe", env={"LD_LIBRARY_PATH": ""})
    assert shape == fields and empty


def test_pip_installs_the_package_with_its_types(machine, tmp_path):
    def call(*command, **options):
        return subprocess.check_output(command, text=True, timeout=120, **options).strip()
    pytest.importorskip("pip")
    call("cmake", "--install", machine.binary.parent, "--prefix", tmp_path / "prefix")
    wheel = call(sys.executable, ROOT / "packaging/wheel_backend.py", tmp_path / "prefix", tmp_path, "any")
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    call(sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python", "install", "-q", "--no-index",
         tmp_path / wheel)
    script = IMPORTS + "with cuprobe.profile() as r: run('kernel add k launch')\nprint(r.kernels[0]['name'])"
    env = machine.python_env() | {"PYTHONPATH": str(ROOT / "tests/fakes/python")}
    assert call(tmp_path / "venv/bin/python", "-c", script, env=env, cwd=machine.folder) == "k"
    assert list(tmp_path.glob("venv/lib/*/site-packages/cuprobe/py.typed"))


def test_a_browser_shows_the_displayed_report_as_the_viewer(page, python):
    frame, = python("""
with cuprobe.profile() as report:
    run("kernel add 'only<kernel>' launch")
show(report._repr_html_())
""")
    page.path.write_text(f"<meta charset=utf-8>{frame}")
    page.load()
    page.browser.switch_to.frame(0)
    page.click("Kernels")
    shown = page.text("main")
    page.browser.switch_to.default_content()
    assert "only<kernel>" in shown


@pytest.fixture
def cell(machine):
    """Runs a cell in a real kernel. Returns its status, and what it displayed."""
    pytest.importorskip("ipykernel")
    from jupyter_client.manager import KernelManager
    manager = KernelManager(transport="ipc", ip=str(machine.root / "k"), connection_file=str(machine.root / "k.json"))
    manager.start_kernel(env=machine.python_env(), cwd=machine.folder)
    client = manager.client()
    client.start_channels()

    def run(code):
        outputs = []
        reply = client.execute_interactive(code, timeout=120, output_hook=lambda said: outputs.append(said["content"]))
        return reply["content"], [output["data"] for output in outputs if "data" in output]
    try:
        client.wait_for_ready(120)
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


def test_a_notebook(cell):
    assert cell(IMPORTS + "run('kernel add k')")[0]["status"] == "ok"
    for count in (1, 2):
        reply, (shown,) = cell(f"%%cuprobe kept\nrun('repeat {count} {{ launch }}')\nanswer = 42")
        assert reply["status"] == "ok" and f"{count} launch" in shown["text/plain"]
        page = html.unescape(re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"[^<>]*></iframe>', shown["text/html"])[1])
        assert page.startswith("<!DOCTYPE html>") and "%%cuprobe" in page
    assert cell("answer, len(kept.launches)")[1] == [{"text/plain": "(42, 2)"}]
    assert cell("%%cuprobe kept\n\nfake_gpu.main(*fake_gpu.script('hold 9000000'))")[0]["execution_count"] == 5
    assert cell("kept.rows('allocation')[0]['call_site']")[1] == [{"text/plain": "'In[5]:3'"}]
    _, (shown,) = cell("with cuprobe.profile() as report:\n    run('launch')\nreport")
    assert "<iframe" in shown["text/html"]
    reply, (shown,) = cell("%%cuprobe\nrun('launch')\n1 / 0")
    assert reply["ename"] == "ZeroDivisionError" and "1 launch" in shown["text/plain"]
    assert re.search(r"line 3|-> 3", re.sub(r"\x1b\[[\d;]*m", "", "".join(reply["traceback"])))
    assert cell("%%cuprobe --fast\npass")[0]["ename"] == "UsageError"
