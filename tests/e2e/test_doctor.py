"""The doctor's screen, its probes, and its word at the end of a failed run."""
import os
import random
import shutil

import pytest
from made_machine import SYSTEM, Diagnosis, fatbin, loader_cache, program


def test_a_healthy_machine_fits_one_screen(image):
    result = image.wsl().windows().binary(code=fatbin("sm_86", "compute_86:84")).live().cuprobe("doctor", "/work/a.out")
    lines = result.stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 120
    for piece in ("WSL 2", "Windows 11, build 22631", "Fake GPU 0, sm_86", "551.86", "12.4 in /usr/local/cuda",
                  "sm_86 compute_86 (it has machine code for sm_86)", "No problem found"):
        assert piece in result.stdout


def test_root_runs_nothing(image):
    mark = image.machine.root / "ran"
    image.wsl().python()
    for tool in ("/usr/local/cuda/bin/nvcc", "/usr/bin/gcc", "/usr/bin/reg.exe", "/venv/bin/python"):
        image.script(tool, f": > {mark}")
    diagnosis = image.remove("/venv/lib").doctor()
    assert not mark.exists() and diagnosis.why["run"] == "--root runs nothing"
    assert "in what could be checked" in image.cuprobe("doctor").stdout


def test_links_and_odd_files_stay_inside_the_root(image):
    outside = image.machine.fakes / "driver/libcuda.so.1"
    image.plain().link(f"{SYSTEM}/libcuda.so.1", outside).link("/usr/lib64/libcuda.so.1", f"{'../' * 30}{outside}")
    image.link("/usr/lib/libcuda.so.1", "libcuda.so.1")
    os.mkfifo(image.make_room("/etc/os-release"))
    assert image.doctor().ids == ["error driver-not-installed"]


def test_an_image_takes_this_environment_but_not_this_container(image):
    image.plain().libcuda("/opt/lib")
    env = {"KUBERNETES_SERVICE_HOST": "set", "LD_LIBRARY_PATH": "/opt/lib"}
    diagnosis = Diagnosis(image.machine.cuprobe("doctor", "--json", "--root", image.folder, env=env))
    assert diagnosis.value("libcuda") == "/opt/lib/libcuda.so.1" and "container" not in diagnosis.value("platform")


def test_a_driver_that_starts_outranks_its_file_name(image):
    assert image.plain().libcuda(SYSTEM, "550.90.07").live().doctor().ids == []


def test_an_empty_root_passes_nothing(image):
    diagnosis = image.doctor()
    assert diagnosis.ids[0] == "error driver-not-installed" and "yes" not in diagnosis.can.values()


@pytest.mark.parametrize("platform", ["plain", "wsl", "nixos"])
def test_damaged_files_are_survived(image, platform):
    getattr(image, platform)().python().write("/etc/ld.so.cache", loader_cache(SYSTEM))
    files = {path: path.read_bytes() for path in sorted(image.folder.rglob("*"))
             if not path.is_symlink() and path.is_file()}
    chance = random.Random(platform)
    for _ in range(8):
        for path, content in files.items():
            cut = content[:chance.randint(0, min(len(content), 200))]
            path.write_bytes(chance.choice([content, b"", cut, cut + b"9" * 5000, cut + chance.randbytes(99)]))
        assert image.doctor().can["run"] != "yes"


def test_a_binary_may_be_named_from_either_side(image):
    image.plain().libcuda("/work/lib").binary(runpath="$ORIGIN/lib")
    for name in ("/work/a.out", image.at("/work/a.out"), "../image/work/a.out"):
        image.operands = [name]
        assert image.doctor().value("program_libcuda") == "/work/lib/libcuda.so.1"
    (image.machine.folder / "outside").write_bytes(program(runpath="/work/lib"))
    image.operands = ["outside"]
    assert image.doctor().value("program_libcuda") == "/work/lib/libcuda.so.1"


@pytest.mark.parametrize("arguments, cause", [
    (["absent"], "no such file"),
    (["."], "it is a folder"),
    (["text"], "not an ELF file"),
    (["cut"], "cut short"),
    (["pipe"], "not a regular file"),
    (["a", "b"], "one program"),
    (["--json", "--markdown"], "not both"),
    (["--root", "absent"], "No such file"),
    (["--root", "text"], "not a folder"),
])
def test_misuse(machine, arguments, cause):
    (machine.folder / "text").write_text("words")
    (machine.folder / "cut").write_bytes(program()[:5000])
    os.mkfifo(machine.folder / "pipe")
    result = machine.cuprobe("doctor", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr


def test_markdown_names_neither_user_nor_host(image):
    image.wsl().write("/etc/hostname", "tower7.lab.example\n").set(
        USER="ada", HOME="/home/ada", LD_LIBRARY_PATH="/mnt/c/Users/Ada Byron/lib", CUDA_HOME="/data/tower7/ada/cuda")
    image.libcuda("/mnt/c/Users/Ada Byron/lib").toolkit("12.1", "/data/tower7/ada/cuda").binary("/home/bob/a|<b>")
    post = image.cuprobe("doctor", "--markdown", *image.operands).stdout
    assert r"| Program | /home/USER/a\|&lt;b> |" in post
    assert not [name for name in ("ada", "byron", "bob", "tower7") if name in post.lower()]
    assert "/data/HOST/USER/cuda" in post and "`wsl-linux-driver-shadows-stub`" in post


def test_users_text_does_not_reach_the_terminal(image):
    image.plain().module(gpu="RTX \033[2J").set(CUDA_VISIBLE_DEVICES="\033]0;x\a").binary("/work/\033[31m")
    for flags in ([], ["--markdown"], ["--json"]):
        result = image.cuprobe("doctor", *flags, *image.operands)
        assert result.returncode == 1 and "\033" not in result.stdout


def test_a_python_shows_its_cuda_packages(image):
    image.plain().python().write("/venv/lib/python3.12/site-packages/torch/lib/libtorch_cuda.so",
                                 program(code=fatbin("sm_50", "sm_70")))
    diagnosis = image.doctor()
    assert (diagnosis.value("python"), diagnosis.value("runtime")) == ("torch 2.3.0+cu121", "CUDA 12.1")
    assert diagnosis.ids == ["error no-kernel-image"]


def test_a_shim_is_asked_for_its_packages(image):
    image.plain().python().script("/shims/python3", "printf :/venv/lib/python3.12/site-packages")
    image.operands = ["/shims/python3"]
    assert image.doctor().value("python") == "not checked"
    assert image.live().doctor().value("python") == "torch 2.3.0+cu121"


@pytest.mark.parametrize("faults, answers, ability, reason", [
    ({"FAKE_CUDA_INIT_SIGNAL": 9}, "n???", "run", "crashed"),
    ({"FAKE_CUDA_INIT_SIGNAL": 19, "CUPROBE_PROBE_SECONDS": 1}, "n???", "run", "did not finish in 1 s"),
    ({"FAKE_CUDA_REFUSES_PTX": 1}, "n???", "run", "CUDA_ERROR_INVALID_PTX"),
    ({"CUPROBE_CUPTI_PATH": ""}, "y???", "trace", "finds no libcupti"),
    ({"FAKE_CUPTI_FAULT": "fault-crash"}, "y???", "trace", "crashed"),
    ({"FAKE_CUPTI_FAULT": "version-12.8 fault-unknown-gpu"}, "y??y", "trace", "no time"),
    ({"FAKE_CUPTI_FAULT": "version-12.8 counters-hang", "CUPROBE_PROBE_SECONDS": 2}, "yyyn", "counters", "not finish"),
    ({"FAKE_CUPTI_FAULT": "version-12.8 counters-not-on-vgpu"}, "yyyn", "counters", "virtual GPU"),
    ({"FAKE_CUDA_SM": 37}, "yyny", "count", "times only"),
    ({"FAKE_CUDA_SM": 50, "FAKE_CUDA_VERSION": 11000}, "y???", "trace", "only for CUDA 11.0"),
])
def test_a_probe_that_fails_leaves_the_others_true(image, faults, answers, ability, reason):
    diagnosis = image.plain().live(**{"FAKE_CUDA_SM": 90, **faults}).doctor()
    words = {"y": "yes", "n": "no", "?": "not checked"}
    assert [diagnosis.can[name] for name in ("run", "trace", "count", "counters")] == [words[a] for a in answers]
    assert reason in diagnosis.why[ability]
    assert ("uses CUDA events" in diagnosis.why["trace"]) == (ability == "trace")
    assert any(finding.startswith("error") for finding in diagnosis.ids) == (answers[0] == "n")


def test_an_old_cupti_is_no_denial(image):
    diagnosis = image.plain().live(CUPROBE_CUPTI_PATH=image.machine.fakes / "old-cupti", FAKE_CUDA_VERSION=13000,
                                   FAKE_CUPTI_COUNTERS_ERROR=35).doctor()
    assert diagnosis.ids == [] and diagnosis.can["trace"] == "yes"
    assert diagnosis.can["counters"] == "not checked" and "too old to ask" in diagnosis.why["counters"]


def test_a_silent_reg_exe_is_no_setting(image):
    diagnosis = image.wsl().script("/usr/bin/reg.exe", "exit 1").live(CUPROBE_CUPTI_PATH="").doctor()
    assert diagnosis.ids == ["warning cupti-not-installed"]
    assert "reg.exe gives no answer" in image.cuprobe("doctor").stdout


@pytest.mark.parametrize("command", ["trace", "roofline"])
@pytest.mark.parametrize("env, finding", [
    ({"CUDA_VISIBLE_DEVICES": ""}, "error: visible-devices-hides-gpu"),
    ({"FAKE_CUDA_INIT_ERROR": "34"}, "error: stub-libcuda-loaded"),
    ({"CUPROBE_CUPTI_PATH": ""}, "warning: cupti-not-installed"),
    ({"CUDA_INJECTION64_PATH": "/opt/other.so"}, "warning: cupti-multiple-subscribers"),
])
def test_a_run_that_cannot_start_ends_with_the_finding(machine, command, env, finding):
    result = machine.profile(command, "launch", "--backend", "cupti", env=env, status=1)
    assert [line for line in result.stderr.splitlines() if line.startswith(("error:", "warning:"))] == [finding]


def test_a_program_that_cannot_use_the_gpu_ends_with_the_finding(machine):
    binary = machine.install_script("work/old", "")
    binary.write_bytes(program(code=fatbin("sm_70"), main="int main(void) { return 0; }"))
    result = machine.cuprobe(binary)
    assert result.returncode == 0
    assert "never used CUDA" in result.stderr and "error: no-kernel-image" in result.stderr


def test_a_driver_that_only_the_program_knows_is_traced(machine):
    machine.program = shutil.copy(machine.program, machine.root / "bin")
    shutil.copytree(machine.env.pop("LD_LIBRARY_PATH"), machine.root / "lib")  # its run path is $ORIGIN/../lib
    machine.trace("launch sync")
    assert machine.report.of_launches("time_source") == ["undisturbed"]


def test_a_program_that_fails_by_itself_gets_no_finding(machine):
    result = machine.trace("launch sync exit 3", status=3)
    assert result.stderr.splitlines()[-1].startswith("cuprobe: the report is")
