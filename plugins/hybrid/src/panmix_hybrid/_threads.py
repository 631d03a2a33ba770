"""Keeping small linear algebra on one thread."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any

_LOCK = RLock()  # The limit is the whole process's, so two runs must not restore each other's.


@cache
def _libraries(with_scipy: bool) -> Any:
    """Those that are loaded. SciPy brings one of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS to one thread. It must not span a yield, or the objective would be limited too.

    Matrices of a few hundred rows gain nothing from more, and while the cores are busy with
    evaluations, threads that wait for each other make them ten times as slow.

    >>> import numpy as np
    >>> with one_thread():
    ...     np.linalg.solve(2 * np.eye(2), [2, 4])
    array([1., 2.])
    """
    with _LOCK:
        before = [(blas, blas.num_threads) for blas in _libraries("scipy.linalg" in sys.modules)]
        try:
            for blas, _ in before:
                blas.set_num_threads(1)
            yield
        finally:
            for blas, count in before:
                blas.set_num_threads(count)
