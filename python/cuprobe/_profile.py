"""One recording: the agent in this process writes it, and a cuprobe command turns it into a report."""
from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import threading
import warnings
from types import TracebackType
from typing import Iterator

from . import _agent, _cells, _pytorch
from ._command import Error, failure, installation
from ._report import Report


class Recorder:
    """The other end is src/cli/python_api.c."""

    def __init__(self, report: Report, title: str) -> None:
        # In a session of its own, a Ctrl-C does not reach it.
        self.process = subprocess.Popen([installation().command, "--python", "record", report.path, title],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        start_new_session=True)
        assert self.process.stdout
        self.folder = self.process.stdout.readline().removesuffix(b"\n")
        if not self.folder:
            self.finish([])

    def finish(self, notes: list[str]) -> None:
        """The NUL ends the recording, since a forked child may keep the pipe open."""
        _, said = self.process.communicate("".join(note + "\n" for note in notes).encode(errors="replace") + b"\0")
        if self.process.returncode:
            raise failure(said, self.process.returncode)


class Profile:
    """What `cuprobe.profile()` returns. Entering it gives a report, which is ready once the block has ended."""

    _turn = threading.Lock()

    def __init__(self, title: str, pytorch: bool | None = None) -> None:
        self._title, self._pytorch = title, pytorch

    @contextlib.contextmanager
    def _record(self) -> Iterator[Report]:
        _agent.loaded()
        observes = "torch" in sys.modules if self._pytorch is None else self._pytorch
        if observes:
            _pytorch.name_modules()
        report = Report.pending()
        recorder = Recorder(report, self._title)
        try:
            _agent.start(recorder.folder)
        except BaseException:
            with contextlib.suppress(Error):
                recorder.finish([])
            raise
        notes: list[str] = []
        owner = os.getpid()
        try:
            with _pytorch.observing(notes) if observes else contextlib.nullcontext():
                yield report
        finally:
            if os.getpid() == owner:
                try:
                    notes += _agent.stop()
                finally:
                    recorder.finish(notes)
                    _cells.rename_in(report.path)
                    report.complete()

    def __enter__(self) -> Report:
        if not self._turn.acquire(blocking=False):
            raise Error("a profile is already being recorded in this process, and they do not nest")
        try:
            self._recording = self._record()
            return self._recording.__enter__()
        except BaseException:
            self._turn.release()
            raise

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 traceback: TracebackType | None) -> None:
        try:
            self._recording.__exit__(None, None, None)
        except Error as trouble:
            if error is None:
                raise
            # The program's own exception says more.
            warnings.warn(f"cuprobe made no report: {trouble}", RuntimeWarning, stacklevel=2)
        finally:
            self._turn.release()
