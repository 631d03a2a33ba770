"""Gives a long run a progress bar, if someone is there to see it."""

from __future__ import annotations

import os
import sys

from panmix import Run, hookimpl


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


@hookimpl
def run_started(run: Run) -> None:
    # A run by ask and tell may be left unfinished at a prompt, where a bar would never go away.
    if run.objective is not None and watched():
        from panmix_report._progress import ProgressBar

        if not any(isinstance(plugin, ProgressBar) for plugin in run.plugins):
            ProgressBar().run_started(run)
