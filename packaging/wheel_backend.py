"""pip's build back end, which needs no package from an index. Run as a script: INSTALLED FOLDER PLATFORM."""
import base64
import hashlib
import os
import platform
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"project\(cuprobe VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
STEM = f"cuprobe-{VERSION}"
PACKAGES = Path("lib/python3/dist-packages")
METADATA = f"""Metadata-Version: 2.1
Name: cuprobe
Version: {VERSION}
Summary: A CUDA profiler that needs no privilege and no hardware counters
Description-Content-Type: text/markdown

"""


def record_of(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def place_in_wheel(path: Path) -> str:
    if PACKAGES in path.parents:
        return str(path.relative_to(PACKAGES))
    return f"{STEM}.data/scripts/{path.name}" if path.parent.name == "bin" else f"{STEM}.data/data/{path}"


def pack(installed: Path, folder: Path, platform_tag: str) -> str:
    """Makes a wheel of an installation: pip puts its files back in the same places under its own prefix."""
    tag, files = f"py3-none-{platform_tag}", {}
    for path in sorted(path for path in installed.rglob("*") if path.is_file()):
        files[place_in_wheel(path.relative_to(installed))] = path.read_bytes()
    files[f"{STEM}.dist-info/METADATA"] = METADATA.encode() + (ROOT / "README.md").read_bytes()
    files[f"{STEM}.dist-info/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = f"{STEM}.dist-info/RECORD"
    files[record] = ("".join(record_of(*file) for file in files.items()) + f"{record},,\n").encode()
    with zipfile.ZipFile(folder / f"{STEM}-{tag}.whl", "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if "/scripts/" in name else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return f"{STEM}-{tag}.whl"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        # pip is no place to ask for root: CMake names what is missing.
        subprocess.run(["make", "-C", ROOT, "install", f"BUILD={scratch}/build", f"PREFIX={scratch}/prefix"],
                       env=dict(os.environ, CUPROBE_NO_INSTALL="1", DESTDIR=""), check=True)
        return pack(Path(scratch, "prefix"), Path(wheel_directory), f"linux_{platform.machine()}")


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    archive = Path(sdist_directory, f"{STEM}.tar.gz").resolve()
    subprocess.run(["git", "-C", ROOT, "archive", f"--prefix={STEM}/", f"--add-virtual-file={STEM}/PKG-INFO:{METADATA}",
                    "-o", archive, "HEAD"], check=True)
    return archive.name


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]))
