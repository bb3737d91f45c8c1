"""The agent in this process. It stands by from the import on, and writes records only between start and stop."""
from __future__ import annotations

import ctypes
import os
import sys

from ._command import AGENT, Error, installation

INJECTIONS = ("CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH")

library: ctypes.CDLL | None = None
refusal = ""  # why there is none


def load() -> ctypes.CDLL:
    if os.environ.get("CUPROBE_AGENT_SPOOL"):
        raise Error("the cuprobe command is already profiling this program. Run it without that command")
    other = os.environ.get(INJECTIONS[0], "")
    if other and os.path.basename(other) != AGENT:
        raise Error(f"{INJECTIONS[0]} is already set, to {other}, and CUDA takes one such tool at a time. "
                    "Run Python outside that tool, or unset the variable")
    command, agent = installation()
    loaded = ctypes.CDLL(str(agent))
    loaded.cuprobe_start.restype = loaded.cuprobe_stop.restype = ctypes.c_char_p
    loaded.cuprobe_stand_by(bytes(command), os.fsencode(sys.executable or ""))
    os.environ.update(dict.fromkeys(INJECTIONS, str(agent)))
    return loaded


def stand_by() -> None:
    """Has CUDA call the agent when it starts. A failure is told only to whoever asks for a profile."""
    global library, refusal
    try:
        library = load()
    except (Error, OSError) as error:
        refusal = str(error)


def loaded() -> ctypes.CDLL:
    if library is None:
        raise Error(refusal)
    return library


def start(folder: bytes) -> None:
    problem = loaded().cuprobe_start(folder)
    if problem:
        raise Error(problem.decode(errors="replace"))


def stop() -> list[str]:
    """Waits for the GPU, and hands over the last records. Returns warnings for the report."""
    problem = loaded().cuprobe_stop()
    return [problem.decode(errors="replace")] if problem else []
