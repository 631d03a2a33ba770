"""When the progress bar is drawn: by a thread that looks at the run, so the run does nothing."""

from __future__ import annotations

import sys
import threading
import weakref
from contextlib import suppress
from typing import ClassVar, TextIO

from attrs import field, frozen
from attrs.validators import optional

from panmix import Search, hookimpl
from panmix.fields import flag, number
from panmix_report._automatic import watched

_INTERVAL = 0.25


@frozen
class ProgressBar:
    """Shows the best value, the evaluations, the failures and the time left, on standard error.

    `minimize` adds one by itself, so pass your own only to change it. Of nested or simultaneous
    runs, the first decides and the others stay silent.

    Attributes:
        enabled: None draws in a terminal or notebook, unless `PANMIX_PROGRESS` is 0.
        delay: For how many seconds it stays hidden.

    >>> quiet = ProgressBar(enabled=False)  # For `plugins=[quiet]`.
    >>> quiet.delay
    2.0
    """

    enabled: bool | None = field(default=None, validator=optional(flag))
    delay: float = field(default=2.0, validator=number(0, 1e6))
    _outermost: ClassVar[weakref.ref[Search] | None] = None

    @hookimpl
    def run_started(self, run: Search) -> None:
        outer = self._outermost and self._outermost()
        if outer and outer.stop_reason is None:
            return
        ProgressBar._outermost = weakref.ref(run)
        if watched() if self.enabled is None else self.enabled:
            run.plug(_Ticker(run, self.delay, sys.stderr))


class _Ticker:
    """The thread of one run. It ends with the run, or when nobody holds the run any more."""

    def __init__(self, run: Search, delay: float, stream: TextIO) -> None:
        self._run, self._delay, self._stream = weakref.ref(run), delay, stream
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._tick, name="panmix-progress", daemon=True)
        self._thread.start()

    @hookimpl(tryfirst=True)
    def run_ended(self) -> None:
        self._ended.set()
        self._thread.join()

    def _tick(self) -> None:
        if self._delay and self._ended.wait(self._delay):
            return
        with suppress(OSError):  # The terminal has gone.
            while self._draw():
                self._ended.wait(_INTERVAL)
            print(file=self._stream, flush=True)

    def _draw(self) -> bool:
        """Write over the line, and say whether there is more to come."""
        from panmix_report._status import status_line

        if (run := self._run()) is None:
            return False
        # Scores now come in within a generation too, at a cost that a short run is spared.
        run.context.latency = min(run.context.latency, _INTERVAL)
        going = run.stop_reason is None
        if not going:
            self._ended.wait(_INTERVAL)  # The last scores are being counted in.
        print("\r" + status_line(run, self._stream), end="", file=self._stream, flush=True)
        return going
