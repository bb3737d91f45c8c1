"""The cell magic `%%cuprobe [NAME]`."""
from __future__ import annotations

from typing import Any

from ._cells import running_shell
from ._profile import Profile
from ._report import Report


def profile_cell(shell: Any, line: str, cell: str) -> Report:
    from IPython.core.error import UsageError  # type: ignore
    from IPython.display import display  # type: ignore
    name = line.strip()
    if name and not name.isidentifier():
        raise UsageError(f"%%cuprobe takes at most the name of a variable for the report, not {name!r}")
    # With a line for the magic, so that line numbers are those of the cell.
    source = "\n" * (1 + len(cell) - len(cell.lstrip("\n"))) + shell.transform_cell(cell)
    code = shell.compile(source, shell.compile.cache(source, shell.execution_count), "exec")
    report = None
    try:
        with Profile("%%cuprobe") as report:
            if name:
                shell.user_ns[name] = report
            exec(code, shell.user_global_ns, shell.user_ns)
    except BaseException:
        if report is not None:
            display(report)
        raise
    return report


def add_magic(shell: Any) -> None:
    def cuprobe(line: str, cell: str) -> Report:
        """Profiles the cell, and shows the report. `%%cuprobe NAME` keeps that in a variable too."""
        return profile_cell(shell, line, cell)
    shell.register_magic_function(cuprobe, "cell")


def add_magic_if_interactive() -> None:
    shell = running_shell()
    if shell is not None:
        add_magic(shell)
