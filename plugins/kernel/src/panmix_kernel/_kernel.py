"""Sequential loops, compiled by numba when they are first called and cached on disk."""

from __future__ import annotations

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from importlib import import_module
from typing import Any, TypeVar, cast

import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])

wide = cast("Callable[[Any], int]", np.intp)
"""In a kernel, widens an integer, so that the kernels it goes to are compiled only once."""


def kernel(function: _Function) -> _Function:
    """Just-in-time compilation: like `numba.njit(cache=True)`, but numba loads at the first call.

    Kernels may call one another. When one is not in the cache, the logger "panmix" says once
    that its package is compiling. It is compiled again when any kernel or constant that it uses
    has changed, or its cache is damaged. Indices are not checked, so callers check their input.

    Args:
        function: A loop that numba can compile, to be called with positional arguments.

    >>> triangle = kernel(lambda n: n * (n + 1) // 2)
    >>> triangle(4)
    10
    """
    return cast("_Function", _Kernel(function, allocates=True))


def in_place_kernel(function: _Function) -> _Function:
    """A `kernel` that counts no references to arrays, which is faster where it passes many on.

    It may use only the arrays that it is given, and views of them. It neither makes an array, nor
    gets one from another kernel, nor returns one.

    Args:
        function: A loop that numba can compile, to be called with positional arguments.

    >>> ends = in_place_kernel(lambda row: row[0] + row[-1])
    >>> ends(np.arange(5))
    4
    """
    return cast("_Function", _Kernel(function, allocates=False))


class _Kernel:
    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        self.function, self.allocates = function, allocates
        update_wrapper(self, function)

    def __call__(self, *args: Any) -> Any:
        return self.compiled(*args)

    @cached_property
    def compiled(self) -> Any:
        from panmix_kernel._cache import Cache

        dispatcher = _numba().njit(
            self.function, error_model="numpy", no_cfunc_wrapper=True, _nrt=self.allocates
        )
        if dispatcher is self.function:  # NUMBA_DISABLE_JIT is set.
            return dispatcher
        with suppress(RuntimeError, OSError):  # With no folder to write to, nothing is cached.
            dispatcher._cache = Cache(self.function)
        dispatcher.panmix_package = self.function.__module__.partition(".")[0]
        return dispatcher


@cache
def _numba() -> Any:
    numba, event = import_module("numba"), import_module("numba.core.event")

    class Notice(event.Listener):  # type: ignore[misc, name-defined]
        def on_start(self, compiling: Any) -> None:
            if package := getattr(compiling.data["dispatcher"], "panmix_package", None):
                _announce(package)

        def on_end(self, compiling: Any) -> None:
            pass

    event.register("numba:compile", Notice())
    numba.extending.typeof_impl.register(_Kernel, lambda lazy, _: numba.typeof(lazy.compiled))
    return numba


@cache
def _announce(package: str) -> None:
    logging.getLogger("panmix").warning("compiling %s for its first use; this is cached", package)
