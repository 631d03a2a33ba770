"""Whether someone is there to see a progress bar."""

from __future__ import annotations

import os
import sys


def in_notebook(stream: object) -> bool:
    return type(stream).__module__.startswith("ipykernel.")


def watched() -> bool:
    """Whether standard error is a terminal or a notebook, and this process no worker."""
    if os.environ.get("PANMIX_PROGRESS", "").lower() in ("0", "false", "no", "off"):
        return False
    if (processes := sys.modules.get("multiprocessing")) and processes.parent_process():
        return False
    stream = sys.stderr
    terminal = hasattr(stream, "isatty") and stream.isatty() and os.environ.get("TERM") != "dumb"
    return terminal or in_notebook(stream)
