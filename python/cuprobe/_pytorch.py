"""PyTorch's operators and modules for one block, through the hook of `--pytorch`."""
from __future__ import annotations

import contextlib
import functools
import gc
import importlib
import sys
from typing import Any, Iterator


def hook() -> Any:
    """The build's copy of src/run/pytorch_hook.py."""
    return importlib.import_module("._hook", __package__)


@functools.lru_cache(maxsize=None)
def module_namer(torch: Any) -> Any:
    return hook().module_namer(torch)


def name_modules() -> None:
    """The models were built before the block, so they are searched for. Failing that, modules have their classes."""
    with contextlib.suppress(KeyError, AttributeError):
        torch = sys.modules["torch"]
        name_child, module_class = module_namer(torch), torch.nn.Module
        for module in [each for each in gc.get_objects() if issubclass(type(each), module_class)]:
            for name, child in list(vars(module).get("_modules", {}).items()):
                name_child(module, name, child)


@contextlib.contextmanager
def observing(warnings: list[str]) -> Iterator[None]:
    """Adds to `warnings` why operators are missing. It never fails the block."""
    def note(name: str, text: str = "") -> None:
        if name == "failed":
            warnings.append(f"PyTorch's operators were not recorded: {' '.join(text.split())}")
        elif name == "gave-way":
            warnings.append("PyTorch's operators are missing where the program ran a PyTorch profiler of its own")

    hook().leave_note = note
    with contextlib.ExitStack() as undoing:
        if "torch" not in sys.modules:
            note("failed", "torch had not been imported when the block began")
        else:
            try:
                undoing.callback(hook().observe_for_now(sys.modules["torch"]))
            except Exception as error:
                note("failed", str(error))
        yield
