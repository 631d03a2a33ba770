"""What a function can read of its process, besides variables."""

from __future__ import annotations

import decimal
import os
import platform
import sys
from collections.abc import Set
from contextlib import ExitStack, chdir
from typing import Any

import numpy as np
import psutil
from attrs import field, frozen

_earlier = ExitStack()  # Undoes what the last run set in this worker.


@frozen
class Surroundings:
    """The environment, the working directory, the search path and the rules of arithmetic."""

    host: str
    folder: str
    path: list[str]
    argv: list[str]
    changed: dict[str, str | None]  # Environment variables that the script has set or removed.
    named: dict[str, str | None]  # Those that the objective's code names.
    float_errors: Any
    decimals: decimal.Context = field(eq=repr)

    @classmethod
    def here(cls, words: Set[str], *, private: bool) -> Surroundings:
        """Those of this process. Unless the way is `private`, only variables in `words` go."""
        now, first = dict(os.environ), psutil.Process().environ()
        changed = {name for name in {*now, *first} if now.get(name) != first.get(name)}
        capitals = {word for word in words if word.isupper() and word.isidentifier()}
        decimals = decimal.getcontext().copy()
        decimals.clear_flags()
        return cls(
            platform.node(),
            os.getcwd(),
            list(map(str, sys.path)),
            list(sys.argv),
            {name: now.get(name) for name in sorted(changed if private else changed & words)},
            {name: now.get(name) for name in sorted(capitals | (now.keys() & words))},
            np.geterr(),
            decimals,
        )

    @property
    def local(self) -> bool:
        """Whether this process is on their machine."""
        return self.host == platform.node()

    def adopt(self) -> None:
        """Make them this process's. Another machine keeps its folders and its own variables."""
        leave()
        wanted = self.changed | {
            name: value
            for name, value in self.named.items()
            if self.local or name not in os.environ
        }
        _earlier.callback(_set_environment, {name: os.environ.get(name) for name in wanted})
        _set_environment(wanted)
        sys.argv = self.argv
        if self.local:
            _earlier.enter_context(chdir(self.folder))
            sys.path[:] = dict.fromkeys([*self.path, *sys.path])

    def adopt_arithmetic(self) -> None:
        """Set what each thread has for itself."""
        np.seterr(**{k: v for k, v in self.float_errors.items() if v not in ("call", "log")})
        decimal.setcontext(self.decimals.copy())


def leave() -> None:
    """Give this worker back its own environment and working directory."""
    try:
        _earlier.close()
    except FileNotFoundError:  # Its own directory has been removed since.
        return


def _set_environment(variables: dict[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
