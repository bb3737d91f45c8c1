"""Profiles CUDA from Python. Import it before CUDA starts.

    with cuprobe.profile() as report:
        step()
    print(report)
"""
from __future__ import annotations

import os
import sys
from typing import Any

from . import _agent, _notebook
from ._command import Error
from ._profile import Profile
from ._report import Report, Row

__all__ = ["Error", "Profile", "Report", "Row", "open", "profile"]


def profile(*, pytorch: bool | None = None) -> Profile:
    """Records what all threads of this process do on their GPUs during a `with` block.

    `pytorch` records PyTorch's operators too, as `--pytorch` does. By default it is on if torch has been imported.
    """
    caller = sys._getframe(1)
    return Profile(f"{caller.f_code.co_filename}:{caller.f_lineno}", pytorch)


def open(path: str | os.PathLike[str]) -> Report:
    """Reads a report. It needs no GPU."""
    return Report.of_file(path)


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext cuprobe`. Importing cuprobe in IPython does the same."""
    _notebook.add_magic(shell)


_agent.stand_by()
_notebook.add_magic_if_interactive()
