"""--pytorch, on a stand-in for PyTorch's profiler switches. tests/gpu has the real thing."""
import json
import sys

import pytest

# As in PyTorch, a thread takes one profiler at a time.
FAKE_TORCH = """
import sys, threading, types
local = threading.local()

def profiler():
    return getattr(local, "config", None)

def enable(config, activities):
    if profiler():
        raise RuntimeError("Profiler is already enabled on this thread")
    local.config = config

def disable():
    return vars(local).pop("config")

def module(name, **names):
    sys.modules[name] = types.ModuleType(name)
    vars(sys.modules[name]).update(names)
    return sys.modules[name]

switches = {"_enable_profiler": enable, "_disable_profiler": disable}
autograd = module("torch.autograd", profiler=module("torch.autograd.profiler", **switches),
                  _profiler_enabled=lambda: bool(profiler()), **switches)
_C = types.SimpleNamespace(_profiler=types.SimpleNamespace(
    ProfilerConfig=lambda state, *rest: state, ProfilerState=types.SimpleNamespace(NVTX="nvtx"),
    _ExperimentalConfig=object))
"""
WITH_OPERATOR = "kernel add k push 'aten::add, op_id = 1' launch pop sync"


@pytest.fixture
def python(machine):
    """Runs a script that ends by running the fake CUDA program. Returns its output and cuprobe's warnings."""
    def run(script, cuda=WITH_OPERATOR, flags=(), command="trace", **options):
        machine.install_script("work/torch/__init__.py", FAKE_TORCH)
        program = [str(word) for word in machine.script(cuda)]
        path = machine.install_script("work/main.py", f"{script}\nimport subprocess\nsubprocess.run({program!r})\n")
        result = machine.cuprobe(command, "--pytorch", "-fo", machine.report.path, sys.executable, *flags, path,
                                 **options)
        assert result.returncode == 0 and "Traceback" not in result.stderr and "sitecustomize" not in result.stderr
        return result.stdout.split(), machine.report.warnings
    return run


@pytest.mark.parametrize("command", ["trace", "roofline"])
def test_the_observer_is_on_in_every_thread_and_child_until_it_ends(python, command):
    assert python("""
import atexit, importlib.util, os, subprocess, sys, threading
atexit.register(lambda: print(torch.profiler()))
importlib.util.find_spec("torch")
import torch
def show(): print(torch.profiler(), flush=True)
show()
thread = threading.Thread(target=show); thread.start(); thread.join()
if not os.fork(): show(); os._exit(0)
os.wait()
subprocess.run([sys.executable, "-c", "import torch; print(torch.profiler())"])
""", command=command) == (["nvtx"] * 4 + ["None"], [])


def test_the_programs_own_profiler_gets_its_turn(python):
    output, warnings = python("""
import torch
switches = torch.autograd.profiler
switches._enable_profiler("own", set())
print(torch.profiler(), switches._disable_profiler(), torch.profiler())
""")
    assert output == ["own", "own", "nvtx"]
    assert len(warnings) == 1 and warnings[0].startswith("--pytorch may have missed operators: it gave way")


# What the hook needs for shapes and for modules' names.
MORE_OF_TORCH = """
from types import SimpleNamespace as space
_C._profiler.ProfilerConfig = lambda state, shapes, *rest: "shapes" if shapes else "plain"
_C._nvtx, compiler, hooks = space(markA=lambda text: marks.append(text)), space(is_compiling=lambda: False), []
marks = []
autograd._engine_run_backward = lambda: profiler()
class FakeTensorMode:
    def __init__(self): pass
class Module:
    def __init__(self, **children):
        self._modules = children
        [hook(self, *child) for child in children.items() for hook in hooks]
    def train(self, mode=True): return self
class TransformerEncoder(Module): pass
_subclasses = space(fake_tensor=space(FakeTensorMode=FakeTensorMode))
nested = space(__all__=["nested_tensor"], nested_tensor=lambda: None)
nn = space(TransformerEncoder=TransformerEncoder,
           modules=space(module=space(register_module_module_registration_hook=hooks.append)))
"""
WITH_MORE = f"open('torch/__init__.py', 'a').write({MORE_OF_TORCH!r})\nimport torch\n"


@pytest.mark.parametrize("sign, after", [
    ("torch.TransformerEncoder().train()", "shapes"), ("torch.TransformerEncoder().train(False)", "plain"),
    ("torch.FakeTensorMode()", "plain"), ("torch.nested.nested_tensor()", "plain")])
def test_shapes_are_asked_for_only_while_that_is_harmless(python, sign, after):
    assert python(WITH_MORE + f"""
print(torch.profiler(), torch.autograd._engine_run_backward(), torch.profiler())
{sign}
print(torch.profiler(), hasattr(torch.autograd._engine_run_backward, "__wrapped__"))
""") == (["shapes", "plain", "shapes", after, str(after == "shapes")], [])


def test_a_module_keeps_its_first_name_until_it_is_gone(python):
    output, _ = python(WITH_MORE + """
import copy
block = torch.Module(up=torch.Module())
model = torch.Module(first=block, copied=copy.deepcopy(block))
torch.Module(again=block)
del model
print(*[(mark.split() + ["gone"])[4] for mark in torch.marks])
""")
    assert output == ["up", "first", "copied", "up", "gone", "gone"]


@pytest.mark.parametrize("has_own", [False, True])
def test_the_users_path_and_sitecustomize_are_kept(machine, python, has_own):
    script = "import sys\nprint(*sys.path, getattr(sys.modules.get('sitecustomize'), '__file__', None))\nimport torch"
    own = machine.install_script("own/sitecustomize.py", "print('customized')")
    env = {"PYTHONPATH": str(own.parent) if has_own else ""}
    hooked, _ = python(script, env=env)
    plain = machine.cuprobe("-fo", machine.report.path, sys.executable, "main.py", env=env).stdout.split()
    assert hooked == plain and ("customized" in hooked) == has_own


@pytest.mark.parametrize("script, flags, cause", [
    ("import torch", ["-E"], "ignores PYTHONPATH"),
    ("", [], "no Python that it entered imported torch"),
    ("import torch", [], "no operator called CUDA"),
    ("import threading\nt = threading.Thread(target=__import__, args=['torch']); t.start(); t.join()", [],
     "outside the main thread"),
    ("open('torch/__init__.py', 'a').write('del _C')\nimport torch", [], "has no attribute '_C'"),
])
def test_it_says_why_it_had_no_effect(python, script, flags, cause):
    _, (warning,) = python(script, "kernel add k launch sync", flags)
    assert warning.startswith("--pytorch had no effect: ") and cause in warning


def test_operators_lose_their_numbers_and_those_without_cuda_calls_are_dropped(machine):
    summary = machine.trace("kernel add k push step repeat 2 { push 'aten::linear, seq = 5, op_id = 1' "
                            "push 'aten::t, op_id = 2' pop push 'aten::mm, op_id = 3, sizes = [[2, 2]]' launch pop "
                            "pop } launch pop sync").stderr
    assert "\naten::mm " in summary
    assert machine.report.column("SELECT text FROM ranges JOIN texts t ON t.id = name_id") == [
        "aten::mm", "aten::linear"] * 2 + ["step"]
    for by, expected in (("operator", [("aten::mm", 2)]), ("range", [("step", 3)])):
        rows = json.loads(machine.cuprobe("report", machine.report.path, "--by", by, "--format", "json").stdout)
        assert [(row["name"], row["launches"]) for row in rows[by + "s"]] == expected
