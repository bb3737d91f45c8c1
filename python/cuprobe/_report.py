"""A report, as `cuprobe report` shows it."""
from __future__ import annotations

import errno
import html
import json
import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any, Dict

from . import _command
from ._command import Error

Row = Dict[str, Any]

# The list of the JSON object that each `--by` fills.
LISTS = {"kernel": "kernels", "launch": "launches", "line": "lines", "range": "ranges", "operator": "operators",
         "site": "sites", "idle": "idle", "allocation": "allocations"}
FORMATS = {".txt": "text", ".csv": "csv", ".json": "json", ".svg": "svg", ".html": "html", ".perfetto": "perfetto"}
FRAME_HEIGHT = 720


def remove_folder(folder: str, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


class Report:
    """Rows are dicts with the fields of `cuprobe report --format json`. An unknown value is None."""

    def __init__(self, path: Path, is_complete: bool) -> None:
        self.path = path
        self._is_complete = is_complete
        self._documents: dict[str, Row] = {}

    @classmethod
    def of_file(cls, path: str | os.PathLike[str]) -> Report:
        report = cls(Path(path).absolute(), True)
        if not report.path.exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
        report.json()
        return report

    @classmethod
    def pending(cls) -> Report:
        """Its file is temporary, and goes with it."""
        folder = tempfile.mkdtemp(prefix="cuprobe.")
        report = cls(Path(folder, "profile.cuprobe"), False)
        weakref.finalize(report, remove_folder, folder, os.getpid())
        return report

    def complete(self) -> None:
        self._is_complete = True

    def _file(self) -> Path:
        if not self._is_complete:
            raise Error("the report is ready only after its `with` block has ended well")
        return self.path

    def json(self, by: str = "kernel") -> Row:
        """The whole object of `cuprobe report --format json --by BY`."""
        if by not in self._documents:
            self._documents[by] = json.loads(_command.run("report", self._file(), "--format=json", f"--by={by}"))
        return self._documents[by]

    def rows(self, by: str = "kernel") -> list[Row]:
        """The rows of `--by BY`."""
        if by not in LISTS:
            raise ValueError(f"by must be one of {', '.join(LISTS)}, not {by!r}")
        return self._list(LISTS[by], by)

    def _list(self, name: str, by: str = "kernel") -> list[Any]:
        return list(self.json(by)[name])

    @property
    def kernels(self) -> list[Row]:
        """A row for each kernel and GPU, the longest total time first."""
        return self.rows("kernel")

    @property
    def launches(self) -> list[Row]:
        """A row for each launch, in their order."""
        return self.rows("launch")

    @property
    def advice(self) -> list[Row]:
        return self._list("advice")

    @property
    def memory(self) -> list[Row]:
        """For each process and GPU: the peak, who held it, the timeline, and any failure to allocate."""
        return self._list("memory")

    @property
    def power(self) -> list[Row]:
        """For each GPU that NVML could read: energy, throttling and the samples."""
        return self._list("power")

    @property
    def warnings(self) -> list[str]:
        return self._list("warnings")

    def text(self, by: str = "kernel", *, all: bool = False) -> str:
        """The tables of `cuprobe report --by BY`, and with `all` every row."""
        return _command.run("report", self._file(), f"--by={by}", *(["--all"] if all else [])).rstrip("\n")

    def to_pandas(self, by: str = "kernel") -> Any:
        """Those rows as a pandas.DataFrame."""
        import pandas  # type: ignore
        rows = self.rows(by)
        if rows:
            return pandas.DataFrame(rows)
        header = _command.run("report", self._file(), "--format=csv", f"--by={by}")
        return pandas.DataFrame(columns=header.strip().split(","))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the report, or the format that an ending such as .html or .csv names. It replaces an older file."""
        source, target = self._file(), Path(path).absolute()
        form = FORMATS.get(target.suffix.lower())
        if form:
            _command.run("report", source, f"--format={form}", "--force", f"--output={target}")
            return
        with tempfile.TemporaryDirectory(prefix=".cuprobe-draft-", dir=target.parent) as folder:
            os.replace(shutil.copyfile(source, Path(folder, "report")), target)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return self.text() if self._is_complete else "<cuprobe.Report, not ready>"

    def _repr_html_(self) -> str | None:
        """The viewer, in a frame that cannot reach the notebook."""
        if not self._is_complete:
            return None
        page = html.escape(_command.run("report", self.path, "--format=html"))
        return (f'<iframe title="cuprobe" sandbox="allow-scripts allow-downloads" srcdoc="{page}" '
                f'style="width: 100%; height: {FRAME_HEIGHT}px; border: 0; resize: vertical"></iframe>')
