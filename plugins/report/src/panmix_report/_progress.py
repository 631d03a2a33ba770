"""When the progress bar is drawn: by a thread that looks at the run, so the run does nothing."""

from __future__ import annotations

import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar, TextIO

from attrs import field, frozen
from attrs.validators import optional

from panmix import Run, hookimpl
from panmix.fields import flag, number
from panmix_report._terminal import watched

_INTERVAL = 0.25


@frozen
class ProgressBar:
    """Progress bar: the best value, evaluations, failures and time left, on standard error.

    `minimize` adds one by itself, so pass your own only to change it. Of nested or simultaneous
    runs, the first decides and the others stay silent.

    Args:
        enabled: None draws in a terminal or notebook, unless `PANMIX_PROGRESS` is 0.
        delay: For how many seconds it stays hidden.

    >>> import contextlib, io, panmix
    >>> from panmix_binary import Bits
    >>> with contextlib.redirect_stderr(io.StringIO()) as screen:
    ...     _ = panmix.maximize(sum, Bits(9), start=[1] * 9, evaluations=1,
    ...                         plugins=[ProgressBar(enabled=True, delay=0)])
    >>> "100%  best 9  1 evaluations  0 failed" in screen.getvalue()
    True
    """

    enabled: bool | None = field(default=None, validator=optional(flag))
    delay: float = field(default=2.0, validator=number(0, 1e6))
    _outermost: ClassVar[weakref.ref[Run] | None] = None

    @hookimpl
    def run_started(self, run: Run) -> None:
        outer = self._outermost and self._outermost()
        if outer and outer.stop_reason is None:
            return
        ProgressBar._outermost = weakref.ref(run)
        if watched() if self.enabled is None else self.enabled:
            _alarm.set(self.delay, _Ticker(run, sys.stderr).start)


class _Alarm:
    """Makes the latest call that it was given, once that is due.

    Starting a thread costs several percent of a short run, so runs in quick succession share one.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def set(self, delay: float, call: Callable[[], None]) -> None:
        if not delay:
            call()
            return
        with self._lock:
            self._due, self._call = time.monotonic() + delay, call
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._wait, daemon=True)
                self._thread.start()

    def _wait(self) -> None:
        while True:
            time.sleep(_INTERVAL)
            with self._lock:
                if time.monotonic() >= self._due:
                    self._thread = None
                    self._call()
                    return


_alarm = _Alarm()


class _Ticker:
    """Draws one run's bar until the run ends, or until nobody holds the run any more."""

    def __init__(self, run: Run, stream: TextIO) -> None:
        self._run, self._stream = weakref.ref(run), stream
        self._starting, self._ended = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._tick, name="panmix-progress", daemon=True)

    def start(self) -> None:
        if (run := self._run()) is not None:
            with self._starting:
                run.plug(self)
                if run.stop_reason is None:  # So `run_ended` is still to come, and will be heard.
                    self._thread.start()

    @hookimpl(tryfirst=True)
    def run_ended(self) -> None:
        with self._starting:
            self._ended.set()
        if self._thread.is_alive():
            self._thread.join()

    def _tick(self) -> None:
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
