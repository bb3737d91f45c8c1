"""Names a notebook's cells in a report as the notebook does. Jupyter's own names for them are files of no meaning."""
from __future__ import annotations

import contextlib
import sys
from pathlib import Path
from typing import Any


def running_shell() -> Any:
    """IPython's, or None."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def rename_in(report: Path) -> None:
    numbers: dict[str, int] = getattr(getattr(running_shell(), "compile", None), "_filename_map", {})
    names = [(f"In[{number}]", file) for file, number in numbers.items()]
    if not names:
        return
    import sqlite3
    with contextlib.closing(sqlite3.connect(report)) as database, database:
        paths = {path for path, in database.execute("SELECT text FROM frames JOIN texts t ON t.id = path_id")}
        used = [pair for pair in names if pair[1] in paths]
        database.executemany("UPDATE texts SET text = ? WHERE text = ?", used)
        database.executemany("UPDATE files SET path = ? WHERE path = ?", used)
        database.executemany("UPDATE runs SET command = replace(command, ?2, ?1)", names)
