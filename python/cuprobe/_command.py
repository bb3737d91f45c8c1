"""Finds the cuprobe command that was installed with this package, and runs it. It works out every figure."""
from __future__ import annotations

import functools
import subprocess
from pathlib import Path
from typing import NamedTuple

AGENT = "libcuprobe-agent.so"


class Error(RuntimeError):
    """cuprobe could not record, or could not read a report."""


class Installation(NamedTuple):
    command: Path
    agent: Path


@functools.lru_cache(maxsize=None)
def installation() -> Installation:
    """Under the prefix that holds this package, or in the build folder that does."""
    for folder in Path(__file__).absolute().parents:
        for found in (Installation(folder / "bin/cuprobe", folder / "lib/cuprobe" / AGENT),
                      Installation(folder / "cuprobe", folder / AGENT)):
            if found.agent.is_file() and found.command.is_file():
                return found
    raise Error(f"no folder above {Path(__file__).parent} holds bin/cuprobe and lib/cuprobe/{AGENT}. "
                "Install cuprobe with pip, or import the copy in the build folder's python/")


def failure(said: bytes, status: int) -> Error:
    return Error(said.decode(errors="replace").strip().removeprefix("cuprobe: ") or f"cuprobe ended with {status}")


def run(*arguments: str | Path) -> str:
    done = subprocess.run([installation().command, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        raise failure(done.stderr, done.returncode)
    return done.stdout.decode(errors="replace")
