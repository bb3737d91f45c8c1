"""PyTorch's operators for one block, through the hook of `--pytorch`."""
from __future__ import annotations

import contextlib
import importlib
import sys
from typing import Any, Iterator


@contextlib.contextmanager
def observing(warnings: list[str], is_wanted: bool) -> Iterator[None]:
    """Adds to `warnings` why operators are missing. It never fails the block."""
    def note(name: str, text: str = "") -> None:
        if name == "failed":
            warnings.append(f"PyTorch's operators were not recorded: {' '.join(text.split())}")
        elif name == "gave-way":
            warnings.append("PyTorch's operators are missing where the program ran a PyTorch profiler of its own")

    with contextlib.ExitStack() as undoing:
        if is_wanted and "torch" not in sys.modules:
            note("failed", "torch had not been imported when the block began")
        elif is_wanted:
            hook: Any = importlib.import_module("._hook", __package__)
            hook.leave_note = note
            try:
                undoing.callback(hook.observe_for_now(sys.modules["torch"]))
            except Exception as error:
                note("failed", str(error))
        yield
