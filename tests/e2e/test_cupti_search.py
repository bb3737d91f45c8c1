"""Which CUPTI a run uses. The fake's version and faults follow the name of its folder."""

import shutil

import pytest

WHEEL = "lib/python3.12/site-packages/nvidia/cu13/lib"


@pytest.fixture(autouse=True)
def without_system_cupti(machine):
    machine.env["CUPROBE_CUPTI_PATH"] = ""


def library_in_use(machine, *flags, program=None, script="launch sync", **options):
    command = machine.script(script)
    result = machine.cuprobe("-fo", machine.report.path, *flags, program or command[0], *command[1:], **options)
    assert result.returncode == 0, result.stderr
    assert machine.report.of_launches("time_source") == ["undisturbed"]
    return machine.report.column("SELECT backend_library FROM processes")[0]


def make_environment(machine, name, settings=""):
    """A virtual environment whose python is a link to the fake program, installed under base/."""
    base = machine.root / "base/bin/python3.12"
    base.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(machine.program, base)
    machine.install_script(f"{name}/pyvenv.cfg", settings)
    python = machine.root / name / "bin/python3"
    python.parent.mkdir()
    python.symlink_to(base)
    return python


def test_order_of_places(machine):
    root = machine.root
    program = make_environment(machine, "own")
    machine.install_script("bin/python3", f'#!/bin/sh\nexec "{make_environment(machine, "wrapped")}" "$@"\n')
    (root / "bin/nvcc").symlink_to(machine.install_script("toolkit/bin/nvcc", ""))
    machine.env["LD_LIBRARY_PATH"] += f":{root}/loader"
    for variable in ("VIRTUAL_ENV", "PYTHONPATH", "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH", "CUPROBE_CUPTI_PATH"):
        machine.env[variable] = str(root / variable)
    best_first = [machine.install_cupti(folder) for folder in (
        f"own/{WHEEL}",
        "own/lib/python3.12/site-packages/nvidia/cuda_cupti/lib",
        "own/lib/python3.12/site-packages/triton/backends/nvidia/lib/cupti",
        "base/lib",  # the fake program's run path is $ORIGIN/../lib
        f"wrapped/{WHEEL}",
        f"VIRTUAL_ENV/{WHEEL}",
        "PYTHONPATH/nvidia/cu13/lib",
        f"home/.local/{WHEEL}",
        "loader",
        "CONDA_PREFIX/lib",
        "CUDA_HOME/extras/CUPTI/lib64",
        "CUDA_PATH/targets/x86_64-linux/lib",
        "toolkit/lib64",
        "CUPROBE_CUPTI_PATH",
    )]
    chosen = machine.install_cupti("chosen")
    assert library_in_use(machine, "--cupti", "../chosen/libcupti.so.13", program=program) == str(chosen)
    assert library_in_use(machine, "--cupti", chosen.parent, program=program) == str(chosen)
    for library in best_first:
        assert library_in_use(machine, program=program) == str(library)
        library.unlink()


def test_environment_sees_its_base_only_if_it_says_so(machine):
    library = machine.install_cupti(f"base/{WHEEL}")
    assert machine.cuprobe("--backend", "cupti", make_environment(machine, "closed"), "launch").returncode == 1
    python = make_environment(machine, "open", "include-system-site-packages = true\n")
    assert library_in_use(machine, program=python) == str(library)


def test_launcher_script_leads_to_its_environment(machine):
    python = make_environment(machine, "env[1]{a,b}*")
    library = machine.install_cupti(f"env[1]{{a,b}}*/{WHEEL}")
    launcher = machine.install_script("work/launcher", f"#!/bin/sh\nexec '{python}' \"$@\"\n")
    assert library_in_use(machine, program=launcher) == str(library)


def test_copy_in_the_process_wins(machine):
    own, other = machine.install_cupti("own"), machine.install_cupti("other")
    assert library_in_use(machine, "--cupti", other, script=f"dlopen {own} launch sync") == str(own)


@pytest.mark.parametrize("folder, name, env, objection, package", [
    ("a", "libcupti.so.13", {"FAKE_CUDA_VERSION": "12080"}, "only for CUDA 12.8", "nvidia-cuda-cupti-cu12"),
    ("a", "libcupti.so", {"FAKE_CUDA_VERSION": "12080"}, "only for CUDA 12.8", "nvidia-cuda-cupti-cu12"),
    ("a", "libcupti.so.13", {"FAKE_CUDA_SM": "70"}, "needs sm_75", "nvidia-cuda-cupti-cu12"),
    ("version-12.6", "libcupti.so.12", {"FAKE_CUDA_SM": "120"}, "needs CUPTI 12.8", "nvidia-cuda-cupti==13.*"),
    ("fault-crash", "libcupti.so.13", {}, "crashed", "nvidia-cuda-cupti==13.*"),
    ("fault-driver", "libcupti.so.13", {}, "does not work with this driver", "nvidia-cuda-cupti==13.*"),
])
def test_unfit_copy_is_explained_or_passed_over(machine, folder, name, env, objection, package):
    unfit = machine.install_cupti(folder, name)
    machine.env.update(env, CUPROBE_CUPTI_PATH=f"{unfit.parent}:{machine.root}/version-12.8")
    result = machine.trace("print ran", "--backend", "cupti", status=1)
    rejection, = [line for line in result.stderr.splitlines() if "rejected" in line]
    assert str(unfit) in rejection and objection in rejection
    assert "looked in LD_LIBRARY_PATH" in result.stderr and package in result.stderr
    assert result.stdout == ""
    assert package in machine.trace("launch").stderr
    assert machine.report.column("SELECT backend FROM processes") == ["events"]

    fit = machine.install_cupti("version-12.8", "libcupti.so.12")
    assert library_in_use(machine) == str(fit)


@pytest.mark.parametrize("content, objection", [(None, "No such file"), ("text", "too short")])
def test_bad_chosen_file_is_not_replaced(machine, content, objection):
    machine.env["CUPROBE_CUPTI_PATH"] = str(machine.fakes / "cupti")
    if content:
        (machine.folder / "chosen.so").write_text(content)
    result = machine.trace("print ran", "--cupti", "chosen.so", status=1)
    assert "rejected chosen.so" in result.stderr and objection in result.stderr


def test_a_wrapper_of_nvcc_leads_to_its_toolkit(machine):
    machine.install_script("bin/nvcc", f'#!/bin/sh\nexec {machine.install_script("toolkit/bin/nvcc", "")} "$@"\n')
    library = machine.install_cupti("toolkit/lib64")
    assert library_in_use(machine) == str(library)


def test_mixed_gpus_get_a_cupti_that_suits_all_or_else_events(machine):
    newer = machine.install_cupti("a")
    machine.env |= {"FAKE_CUDA_GPUS": "2", "FAKE_CUDA_SM": "86,61",
                    "CUPROBE_CUPTI_PATH": f"{newer.parent}:{machine.root}/version-12.8"}
    assert "nvidia-cuda-cupti-cu12" in machine.trace("gpu 1 launch sync").stderr
    assert machine.report.of_launches("time_ns") == [2000]
    assert library_in_use(machine, "--backend", "cupti") == str(newer)
    older = machine.install_cupti("version-12.8", "libcupti.so.12")
    assert "failed a trial" in machine.trace("launch", env={"FAKE_CUPTI_FAULT": "fault-second-gpu",
                                                            "XDG_CACHE_HOME": str(machine.root / "other")}).stderr
    assert library_in_use(machine, script="gpu 1 launch sync") == str(older)


def test_the_advised_install_has_a_target_and_is_found(machine):
    """A Python that the system manages refuses any other."""
    target = machine.trace("launch").stderr.partition("pip install --target ~/")[2].split()[0]
    library = machine.install_cupti(f"home/{target}/nvidia/cu13/lib")
    assert library_in_use(machine) == str(library)
