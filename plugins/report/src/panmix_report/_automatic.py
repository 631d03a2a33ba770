"""Gives a long run a progress bar, if someone is there to see it."""

from __future__ import annotations

from panmix import Run, hookimpl
from panmix_report._terminal import watched


@hookimpl
def run_started(run: Run) -> None:
    # A run by ask and tell may be left unfinished at a prompt, where a bar would never go away.
    if run.objective is not None and watched():
        from panmix_report._progress import ProgressBar

        if not any(isinstance(plugin, ProgressBar) for plugin in run.plugins):
            ProgressBar().run_started(run)
