"""These tests hold the decoder and the rewriter against NVIDIA's tools, where those are installed."""
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from audit import SassTool
from listing import Kernel, kernels_of
from nvcc_results import after_nvcc

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("CUPROBE_BUILD", ROOT / "build/checked"))
TOOL = SassTool(BUILD / "tests/tools/sass-tool")
NVCC_12 = Path(os.environ.get("CUPROBE_RELEASE_BUILD", ROOT / "build")) / "nvcc12/bin"
FORMS = ROOT / "tests/sass/forms.cu"
# Every target gets FORMS and the self-test's kernels. The longer workloads go to one target of each encoding.
WORKLOADS = {70: ["kernels"], 75: ["kernels"], 86: ["kernels", "awkward"], 90: ["kernels", "awkward"],
             100: ["kernels"], 120: ["kernels", "awkward"]}


@dataclass
class Target:
    sm: int
    name: str  # such as "86" or "90a"
    cubin: Path
    kernels: dict[str, Kernel]  # with life ranges


def pytest_generate_tests(metafunc):
    if "target" in metafunc.fixturenames and not metafunc.definition.get_closest_marker("parametrize"):
        metafunc.parametrize("target", [int(sm) for sm, in TOOL("targets")], indirect=True)


@pytest.fixture(scope="session")
def sass_tool():
    return TOOL


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def nvdisasm():
    """From here on, the nvdisasm on the PATH answers from the build folder what it was asked before."""
    real, remembering = tool("nvdisasm"), Path(__file__).with_name("remembering")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REAL_NVDISASM", real)
        patch.setenv("NVDISASM_ANSWERS", str(BUILD / "tests/listings"))
        patch.setenv("PATH", str(remembering), prepend=os.pathsep)
        yield remembering / "nvdisasm"


@pytest.fixture(scope="session")
def nvcc():
    return tool("nvcc")


@pytest.fixture(scope="session")
def compiler(nvcc):
    """Its targets."""
    return subprocess.check_output([nvcc, "--list-gpu-code"])


def compiled(source, name, kind, architecture):
    """`name` gives the source's language."""
    return after_nvcc({name: source}, "-O3", f"-{kind}", f"-arch=sm_{architecture}", name, "-o", "result") / "result"


def compiled_for_volta(ptx):
    """CUDA 13 makes the PTX, but only the tools of CUDA 12 know the target."""
    ptx = re.sub(r"\.version \S+\n\.target sm_75", ".version 8.8\n.target sm_70", ptx)
    ptx = re.sub(r"\.visible \.entry tensor_fp16.*?\n}", "", ptx, flags=re.S)
    path = BUILD / "tests/cubins" / f"volta-{hashlib.sha256(ptx.encode()).hexdigest()[:12]}.cubin"
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            Path(folder, "all.ptx").write_text(ptx)
            subprocess.run([(NVCC_12 / "ptxas").resolve(), "-arch=sm_70", "all.ptx", "-o", "result"], cwd=folder,
                           check=True)
            Path(folder, "result").rename(path)
    return path


@cache
def built_for(sm):
    """All of a target's kernels in one module, since nvdisasm is slow to start."""
    def ptx_of(path, architecture):
        return compiled(path.read_text(), path.name, "ptx", architecture).read_text()

    name = f"{sm}a" if sm >= 90 else str(sm)
    parts = [(ROOT / f"kernels/{each}.ptx").read_text() for each in ["self_test"] + ["self_test_sm80"] * (sm >= 80)]
    parts += [ptx_of(ROOT / f"bench/workloads/{each}.cu", 75) for each in WORKLOADS.get(sm, [])]
    forms = compiled(f"#define SM {sm}\n{FORMS.read_text()}", FORMS.name, "ptx", name if sm > 70 else 75)
    ptx = forms.read_text() + "".join(part.partition(".address_size 64")[2] for part in parts)
    cubin = compiled(ptx, "all.ptx", "cubin", name) if sm > 70 else compiled_for_volta(ptx)
    return Target(sm, name, cubin, kernels_of(cubin, life_ranges=True))


@pytest.fixture
def target(request, compiler, nvdisasm, monkeypatch):
    if request.param == 70:
        if not NVCC_12.exists():
            pytest.skip("ptxas 12.9 is not installed")
        monkeypatch.setenv("REAL_NVDISASM", str((NVCC_12 / "nvdisasm").resolve()))
    elif f"sm_{request.param}\n".encode() not in compiler:
        pytest.skip(f"nvcc does not know sm_{request.param}")
    return built_for(request.param)


@pytest.fixture
def cubin_of(compiler):
    def build(source, sm):
        if f"sm_{str(sm).removesuffix('a')}\n".encode() not in compiler:
            pytest.skip(f"nvcc does not know sm_{sm}")
        return compiled(source.read_text(), source.name, "cubin", sm)
    return build
