"""Whether a run is part of another run's evaluation, so that Ctrl-C must go on to that one."""

from __future__ import annotations

import inspect
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import CodeType, FrameType

from panmix._loop import Loop

_driving = ContextVar("driving", default=False)
_asker: ContextVar[tuple[weakref.ref[Loop], int, CodeType]] = ContextVar("asker")


@contextmanager
def driving() -> Iterator[None]:
    """The time in which an evaluator scores a run's candidates."""
    token = _driving.set(True)
    try:
        yield
    finally:
        _driving.reset(token)


def note_asker(loop: Loop, frame: FrameType | None) -> None:
    """Remember who was handed candidates. Holding the frame itself would keep the run alive."""
    if frame is not None:
        _asker.set((weakref.ref(loop), id(frame), frame.f_code))


def is_enclosed() -> bool:
    """Whether an evaluator is at work, or a caller of this has candidates to tell."""
    if _driving.get():
        return True
    if (asker := _asker.get(None)) is None or not ((loop := asker[0]()) and loop.out):
        return False
    frame = inspect.currentframe()
    while frame is not None and (id(frame), frame.f_code) != asker[1:]:
        frame = frame.f_back
    return frame is not None
