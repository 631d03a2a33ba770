"""Named compositions, and the default algorithm for each genome.

Every run loads this package for its hook, so each name is imported only when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from panmix_recipes._default import default, operators_for

if TYPE_CHECKING:
    from panmix_recipes._classics import plain_ga, sga
    from panmix_recipes._dejong import r1, r2, r3, r4, r5, r6

_HOMES = {"plain_ga": "_classics", "sga": "_classics"} | {f"r{k}": "_dejong" for k in range(1, 7)}

__all__ = ["default", "operators_for", "plain_ga", "r1", "r2", "r3", "r4", "r5", "r6", "sga"]

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
