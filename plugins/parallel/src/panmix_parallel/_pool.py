"""Worker processes as the run sees them: one candidate each, and replaced when they are lost."""

from __future__ import annotations

import math
import os
import pickle
import select
import signal
import socket
import subprocess
import sys
from collections import deque
from contextlib import suppress
from time import perf_counter

from attrs import define

from panmix import Failure
from panmix_parallel._parcel import Parcel
from panmix_parallel._session import Outcomes
from panmix_parallel._task import ADVICE, read_outcome
from panmix_parallel._wire import receive, send

_BOOT = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from panmix_parallel._forkserver import main; main(int(sys.argv[1]))"
)
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
_LOADING = 120.0  # Seconds, beyond the timeout, in which a worker must load the objective.
_GRACE = 2.0  # Seconds in which an idle worker may run its exit handlers.


@define(eq=False)
class _Worker:
    line: socket.socket
    lifeline: socket.socket  # To its supervisor, which kills it when this closes.
    due: float
    ready: bool = False
    ticket: int | None = None
    job: bytes = b""

    def kill(self) -> str:
        """Wait until it has gone with all that it started, and say how it ended."""
        with self.line, self.lifeline:
            with suppress(OSError):
                self.lifeline.shutdown(socket.SHUT_WR)
            code = int(receive(self.lifeline) or -signal.SIGKILL)
        return f"exit code {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"

    def let_go(self, until: float) -> None:
        """Give it time to end by itself."""
        (ending := select.poll()).register(self.lifeline, select.POLLIN)
        ending.poll(max(until - perf_counter(), 0) * 1000)


class Pool:
    """The backend of `Processes`."""

    def __init__(self, parcel: Parcel, size: int, timeout: float, threads: int) -> None:
        self.parcel, self._timeout = parcel, timeout
        self._queue: deque[tuple[int, bytes]] = deque()
        self._workers: dict[int, _Worker] = {}
        self._idle: list[_Worker] = []
        self._terminated: set[bytes] = set()
        self._poll = select.poll()
        self._next_due = math.inf  # No worker is due before this.
        self._control, theirs = _pair()
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-u", "-c", _BOOT, str(theirs.fileno()), *map(str, sys.path)],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the run, which then ends the workers.
                env=_environment(threads),
            )
        try:
            with suppress(ConnectionError):
                send(self._control, pickle.dumps(parcel))
            receive(self._control)
            for _ in range(size):
                self._add()
            while len(self._idle) < size:
                self._listen(1.0)
        except BaseException:
            self.close()
            raise

    def submit(self, jobs: dict[int, bytes]) -> None:
        self._queue.extend(jobs.items())
        if self._idle:  # One that died while idle must not be blamed on a candidate.
            for descriptor, _ in self._poll.poll(0):
                if (worker := self._workers[descriptor]) in self._idle:
                    self._replace(worker)

    def collect(self, seconds: float) -> Outcomes:
        # Work goes out only once earlier outcomes are in the run's hands, and so in its store.
        while self._idle and self._queue:
            worker = self._idle.pop()
            worker.ticket, worker.job = self._queue.popleft()
            worker.due = perf_counter() + self._timeout
            self._next_due = min(self._next_due, worker.due)
            try:
                send(worker.line, worker.job)
            except ConnectionError:
                self._queue.appendleft((worker.ticket, worker.job))
                self._replace(worker)
        return self._listen(seconds)

    def withdraw(self) -> list[int]:
        tickets = [ticket for ticket, _ in self._queue]
        self._queue.clear()
        return tickets

    def close(self) -> None:
        until = perf_counter() + _GRACE
        try:
            for worker in self._idle:
                worker.line.close()
            for worker in self._idle:
                worker.let_go(until)
        finally:
            for worker in self._workers.values():
                worker.kill()
            with self._control, suppress(OSError):
                self._control.shutdown(socket.SHUT_RDWR)  # A fork may hold a copy of it.
            self._server.wait()

    def _listen(self, seconds: float) -> Outcomes:
        outcomes: Outcomes = []
        wait = max(min(seconds, self._next_due - perf_counter()), 0)
        events, now = self._poll.poll(wait * 1000), perf_counter()
        for worker in [self._workers[descriptor] for descriptor, _ in events]:
            if (message := receive(worker.line)) is None:
                worker.let_go(now + _GRACE)
                outcomes += self._lose(worker, None)
                continue
            outcome = read_outcome(message)
            if worker.ticket is not None:
                outcomes.append((worker.ticket, outcome))
            elif outcome is not None:
                raise _cannot_start(outcome.summary) from outcome.error()
            worker.ready, worker.ticket, worker.due = True, None, math.inf
            self._idle.append(worker)
        if now >= self._next_due:
            for worker in [worker for worker in self._workers.values() if worker.due <= now]:
                outcomes += self._lose(worker, f"timed out after {self._timeout:g} s")
            self._next_due = min(worker.due for worker in self._workers.values())
        return outcomes

    def _lose(self, worker: _Worker, reason: str | None) -> Outcomes:
        ending = f"the worker died ({self._replace(worker)})"
        if not worker.ready:
            raise _cannot_start("loading it takes too long" if reason else ending)
        if worker.ticket is None:
            return []
        if f"signal {signal.SIGTERM:d}," in ending and worker.job not in self._terminated:
            self._terminated.add(worker.job)  # That came from outside, unless it happens again.
            self._queue.appendleft((worker.ticket, worker.job))
            return []
        return [(worker.ticket, Failure(reason or ending))]

    def _replace(self, worker: _Worker) -> str:
        self._poll.unregister(worker.line)
        del self._workers[worker.line.fileno()]
        if worker in self._idle:
            self._idle.remove(worker)
        ending = worker.kill()
        self._add()
        return ending

    def _add(self) -> None:
        (line, far_line), (lifeline, far_lifeline) = _pair(), _pair()
        worker = _Worker(line, lifeline, perf_counter() + self._timeout + _LOADING)
        self._workers[line.fileno()] = worker
        self._poll.register(line, select.POLLIN)
        self._next_due = min(self._next_due, worker.due)
        try:
            with far_line, far_lifeline:
                socket.send_fds(self._control, [b"+"], [far_line.fileno(), far_lifeline.fileno()])
                if receive(self._control) is None:  # macOS loses descriptors closed on their way.
                    raise ConnectionError
        except ConnectionError:
            raise RuntimeError(
                f"the process that makes workers ended with exit code {self._server.wait()}"
            ) from None


def _pair() -> tuple[socket.socket, socket.socket]:
    pair = socket.socketpair()
    for end in pair:
        end.setblocking(True)  # Whatever `socket.setdefaulttimeout` was given.
    return pair


def _environment(threads: int) -> dict[str, str]:
    """Share the cores out among the threads of numeric libraries, unless the user has."""
    chosen = any(name in os.environ for name in _THREAD_LIMITS)
    limits = dict.fromkeys(() if chosen else _THREAD_LIMITS, str(threads))
    return limits | dict(os.environ) | {"PANMIX_PROGRESS": "0"}  # No bars from nested runs.


def _cannot_start(why: str) -> RuntimeError:
    return RuntimeError(f"a worker cannot start the objective: {why}. {ADVICE}")
