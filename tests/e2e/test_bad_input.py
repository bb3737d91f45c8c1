"""Each mistake gets one clear message, before the program runs."""

import os
import shutil
import socket
import subprocess

import pytest

WOULD_PRINT = "print ran launch"


def refusal(result, status=1, diagnosed=False):
    assert result.returncode == status, result.stderr
    assert result.stdout == ""
    message, _, finding = result.stderr.partition("\n")
    assert message.startswith("cuprobe: ") and bool(finding) == diagnosed, result.stderr
    return message


@pytest.mark.parametrize("command", ["trace", "roofline"])
@pytest.mark.parametrize("arguments, cause", [
    ([], "name a program"),
    (["--nonsense", "x"], "no option --nonsense"),
    (["-o"], "needs a value"),
    (["--profile-from-start", "later", "x"], "on or off"),
    (["-o", "", "x"], "is empty"),
    (["-o", "a%z", "x"], "'%z'"),
    (["-o", "a%", "x"], "'%'"),
    (["-o", "%q", "x"], "{VARIABLE}"),
    (["-o", "%q{RANK", "x"], "{VARIABLE}"),
    (["-o", "%q{RANK}", "x"], "RANK, which is not set"),
])
def test_misuse(machine, command, arguments, cause):
    assert cause in refusal(machine.cuprobe(command, *arguments), 2)


@pytest.mark.parametrize("program, status, cause", [
    ("absent", 127, "neither on the PATH nor in this folder"),
    ("", 127, "neither on the PATH nor in this folder"),
    ("./absent", 127, "No such file"),
    ("plain", 126, "not executable"),
    ("plain-on-path", 126, "not executable"),
    ("/", 126, "is a folder"),
    ("./no-interpreter", 127, "interpreter"),
    ("./junk", 126, "neither a program"),
])
def test_program_that_cannot_run(machine, program, status, cause):
    (machine.folder / "plain").touch()
    (machine.root / "bin/plain-on-path").touch()
    machine.install_script("work/no-interpreter", "#!/absent/sh\n")
    machine.install_script("work/junk", "\0\1\2")
    before = set(machine.folder.iterdir())
    assert cause in refusal(machine.cuprobe("-o", "out", program), status)
    assert set(machine.folder.iterdir()) == before


def test_bare_name_is_sought_on_the_path_then_here(machine):
    machine.install_script("work/tool", "#!/bin/sh\necho here")
    assert machine.cuprobe("tool").stdout == "here\n"
    machine.install_script("bin/tool", "#!/bin/sh\necho path")
    assert machine.cuprobe("tool").stdout == "path\n"


def test_existing_output_needs_force(machine):
    machine.report.path.write_text("precious")
    assert "exists" in refusal(machine.cuprobe("-o", machine.report.path, *machine.script(WOULD_PRINT)))
    assert machine.report.path.read_text() == "precious"
    machine.trace("launch sync")
    assert len(machine.report.launches) == 1


@pytest.mark.parametrize("output", ["absent/out", ".", "/proc/out"])
def test_unwritable_output(machine, output):
    assert output in refusal(machine.cuprobe("-fo", output, *machine.script(WOULD_PRINT)))


def test_unwritable_counted_log(machine):
    assert "absent/log" in refusal(machine.count(WOULD_PRINT, "--counted-log", "absent/log", status=1))
    assert not os.listdir(machine.folder)


def test_counted_log_is_not_the_report(machine):
    assert "same file" in refusal(machine.count(WOULD_PRINT, "--counted-log", "./out.cuprobe", status=2), 2)
    assert not os.listdir(machine.folder)


def test_output_name_expands(machine):
    process = machine.start("-o", "%h-%p-%q{RANK}-100%%", *machine.script("launch sync"), env={"RANK": "%p7"})
    assert machine.finish(process).returncode == 0
    assert os.listdir(machine.folder) == [f"{socket.gethostname()}-{process.pid}-%p7-100%"]


def test_no_cache_folder(machine):
    del machine.env["HOME"]
    assert "-o" in refusal(machine.cuprobe(*machine.script(WOULD_PRINT)))


def test_missing_agent(machine):
    machine.binary = shutil.copy(machine.binary, machine.root / "bin")
    assert "libcuprobe-agent.so" in refusal(machine.trace(WOULD_PRINT, status=1))


@pytest.mark.parametrize("env, cause", [
    ({"CUDA_INJECTION64_PATH": "/opt/other.so"}, "already set, to /opt/other.so"),
    ({"FAKE_CUDA_GPUS": "0"}, "no GPU"),
    ({"FAKE_CUDA_INIT_ERROR": "34"}, "stub"),
    ({"FAKE_CUDA_INIT_ERROR": "803"}, "803"),
])
def test_unfit_machine(machine, env, cause):
    assert cause in refusal(machine.trace(WOULD_PRINT, env=env, status=1), diagnosed=True)
    assert not os.listdir(machine.folder)


def test_no_driver(machine):
    del machine.env["LD_LIBRARY_PATH"]
    if subprocess.run(machine.script(""), env=machine.env, capture_output=True).returncode != 127:
        pytest.skip("this machine has a libcuda.so.1 of its own")
    assert "no NVIDIA driver" in refusal(machine.trace(WOULD_PRINT, status=1), diagnosed=True)


@pytest.mark.parametrize("command", ["trace", "roofline"])
@pytest.mark.parametrize("script", ["print ran exit 3", "push only-nvtx pop print ran exit 3"])
def test_program_without_cuda(machine, command, script):
    machine.report.path.write_text("precious")
    result = machine.profile(command, script, status=3)
    assert result.stdout == "ran\n"
    said, = [line for line in result.stderr.splitlines() if "measuring the roofs" not in line]
    assert "never used CUDA" in said
    assert os.listdir(machine.folder) == ["out.cuprobe"] and machine.report.path.read_text() == "precious"
