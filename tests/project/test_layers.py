"""Dependencies run one way, and the binaries need and export only what they promise."""
import os
import re
import subprocess
from pathlib import Path

import pytest
from dependencies import calls, circles, files_of, includes, module_of, strangers

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "src"
MAY_INCLUDE = {
    "base": set(), "metrics": set(), "cuda": set(), "elf": set(), "sass": set(), "spool": set(), "preload": set(),
    "probes": {"sass"},
    "ptx": {"elf", "sass", "probes"},
    "count": {"elf", "sass", "probes", "ptx"},
    "agent": {"cuda", "elf", "sass", "probes", "ptx", "count", "spool", "preload"},
    "gpu": {"cuda"},
    "store": set(),
    "locate": {"cuda", "elf"},
    "run": {"cuda", "sass", "gpu", "spool", "locate"},
    "ingest": {"sass", "count", "gpu", "spool", "store", "run"},
    "analysis": {"store"},
    "text": set(),
    "output": {"store", "analysis", "text"},
    "console": {"text"},
    "peers": {"spool", "locate", "run", "store", "analysis", "output", "console", "text"},
    "doctor": {"cuda", "elf", "spool", "gpu", "locate", "run", "output", "text"},
    "cli": {"sass", "probes", "spool", "gpu", "locate", "run", "ingest", "store", "analysis", "output", "doctor",
            "console", "peers", "text"},
}
# File names with one meaning, in modules that do not use each other.
SHARED_NAMES = {
    "reader", "writer",  # of what the folder is named after
    "parts",  # the header that a folder keeps to itself
    "preload", "window",  # the command's end, and the end in the program
    "report",  # the command, and what it shows
}
PARTS_OF_LIBC = re.compile(r"(libc|libm|libdl|libpthread|librt|ld-linux[\w-]*)\.so")


@pytest.fixture(scope="module")
def uses():
    return includes(SOURCE) | calls(SOURCE, Path(os.environ.get("CUPROBE_BUILD", ROOT / "build/checked")))


@pytest.mark.parametrize("layer", sorted(path.name for path in SOURCE.iterdir()))
def test_a_layer_includes_only_those_below_it(layer):
    included = {used.split("/")[0] for user, used in includes(SOURCE) if user.startswith(f"{layer}/")}
    assert included - {layer, "base", "metrics"} <= MAY_INCLUDE[layer]


def test_no_folder_has_a_circle_among_its_modules_and_subfolders(uses):
    found = list(circles(uses))
    assert not found, "\n".join(", ".join(f"{user} uses {used}" for user, used in circle) for circle in found)


def test_modules_of_one_name_have_one_subject(uses):
    groups = strangers({module_of(path, SOURCE) for path in files_of(SOURCE)}, uses)
    assert [group for group in groups if Path(group[0]).name not in SHARED_NAMES] == []


def test_a_call_through_a_shared_header_is_seen(uses):
    assert ("cli/main", "cli/peaks") in uses - includes(SOURCE)


@pytest.mark.parametrize("text, count", [
    ("a/x>a/y a/y>a/z a/x>a/z a/x>a/x", 0),
    ("a/x>a/y a/y>a/z a/z>a/x", 1),
    ("a/x>b/x b/y>a/y", 1),
    ("a/s/x>a/t/x a/t/y>a/s/y", 1),
    ("a/s/x>a/x a/x>a/s/y", 1),
    ("a/s>a/s/x a/s/x>a/y", 0),
])
def test_what_is_a_circle(text, count):
    assert len(list(circles({tuple(use.split(">")) for use in text.split()}))) == count


def test_what_is_one_subject():
    assert list(strangers({"a/x", "b/x", "c/x", "a/y", "b/y", "c/y"},
                          {("c/x", "b/x"), ("c/x", "a/x"), ("a/y", "b/y")})) == [["a/y", "b/y", "c/y"]]


def inspect(tool, *flags, binary):
    build = Path(os.environ.get("CUPROBE_RELEASE_BUILD", ROOT / "build"))
    return subprocess.check_output([tool, *flags, build / binary], text=True)


@pytest.mark.parametrize("binary", ["cuprobe", "libcuprobe-agent.so"])
def test_only_libc_is_needed(binary):
    needed = re.findall(r"NEEDED.*\[(.*)\]", inspect("readelf", "-d", binary=binary))
    assert needed and [name for name in needed if not PARTS_OF_LIBC.match(name)] == []


def test_the_agent_exports_only_its_entry_points():
    symbols = inspect("nm", "-D", "--defined-only", binary="libcuprobe-agent.so").splitlines()
    assert [line.split()[-1] for line in symbols] == [
        "InitializeInjection", "InitializeInjectionNvtx2", "cuprobe_stand_by", "cuprobe_start", "cuprobe_stop"]
