"""Doing a chore as often as it can be afforded."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter

_RATIO = 50


class Pace:
    """Keeps the time of a repeated chore near 2% of all time."""

    def __init__(self) -> None:
        self._due = 0.0

    def when_due(self, chore: Callable[[], object]) -> None:
        if (began := perf_counter()) >= self._due:
            chore()
            self._due = began + _RATIO * (perf_counter() - began)
