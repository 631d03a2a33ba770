"""The processes behind `Processes`.

The fork server is a fresh interpreter that holds the objective as bytes and has run none of the
user's code, so it is safe to fork. For each worker it forks a supervisor, which forks the worker
and, once that or the run has gone, kills whatever the objective started. A thread in the worker
could not do this while the objective holds the GIL.
"""

from __future__ import annotations

import ctypes
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from socket import recv_fds, socket

import numpy as np
import psutil

from panmix_parallel._task import Raised, Task
from panmix_parallel._wire import receive, send

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_STOPPING = signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT


def main(descriptor: int) -> None:
    """Make a worker for each pair of sockets that arrives, until the run has gone."""
    # A scheduler signals every process of a job. The supervisors must live to clean up after it.
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOPPING)
    control = socket(fileno=descriptor)
    if (objective := receive(control)) is None:
        return
    with suppress(ConnectionError):
        send(control, b"")
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system reaps the supervisors.
    while descriptors := _request(control):
        line, lifeline = (socket(fileno=descriptor) for descriptor in descriptors)
        if not os.fork():
            control.close()
            _fork_worker(objective, line, lifeline)
            return
        line.close()
        lifeline.close()
    with suppress(ChildProcessError):
        os.wait()  # With the signal ignored, this waits for all of them.
    os._exit(0)


def _request(control: socket) -> list[int]:
    try:
        descriptors = recv_fds(control, 1, 2)[1]
        send(control, b"")
    except ConnectionError:
        return []
    return descriptors


def _fork_worker(objective: bytes, line: socket, lifeline: socket) -> None:
    """Only the worker returns, so that it ends as any Python program does."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)  # Orphans, even those that left the group, come here.
    if worker := os.fork():
        line.close()
        _supervise(worker, lifeline)
        os._exit(0)
    lifeline.close()
    os.setpgid(0, 0)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPPING)
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    line.set_inheritable(False)
    with line, suppress(ConnectionError):
        _work(objective, line)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _work(objective: bytes, line: socket) -> None:
    np.random.seed()  # noqa: NPY002 (as in a new process, for what is drawn on import)
    try:
        task = Task.load(pickle.loads(objective), alone=True)
    except BaseException as error:
        send(line, pickle.dumps(Raised.of(error)))
        return
    send(line, pickle.dumps(None))
    while (job := receive(line)) is not None:
        send(line, task(job))


def _supervise(worker: int, lifeline: socket) -> None:
    """Outlive the worker and all its descendants, and report its exit code."""

    def watch() -> None:
        receive(lifeline)
        _kill_descendants()

    threading.Thread(target=watch, daemon=True).start()
    while (ended := os.wait())[0] != worker:
        pass
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0] or _kill_descendants():
            pass
    with suppress(ConnectionError):
        send(lifeline, b"%d" % os.waitstatus_to_exitcode(ended[1]))


def _kill_descendants() -> bool:
    """Say whether there were any that could be killed."""
    killed = False
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
            killed = True
    return killed
