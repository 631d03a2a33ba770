"""Any individual as JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from panmix import describe

_DEEPEST = 30
_ATOMS = {str, int, float, bool, type(None)}


def as_json(value: Any) -> str:
    """Arrays become lists, and objects and keys that JSON does not know become descriptions.

    >>> print(as_json({(0, 1): {"order": np.arange(2), "cost": len}}))
    {"(0, 1)": {"order": [0, 1], "cost": "len"}}
    """
    return json.dumps(_plain(value, _DEEPEST), default=describe)


def _plain(value: Any, depth: int) -> Any:
    if type(value) in _ATOMS:
        return value
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist(), depth) if value.dtype.hasobject else value.tolist()
    if isinstance(value, Mapping) and depth:
        return {_key(key): _plain(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple) and depth:
        return [_plain(item, depth - 1) for item in value]
    return value if isinstance(value, str | int | float) else describe(value)


def _key(key: Any) -> Any:
    if isinstance(key, tuple):
        return f"({describe(key)[1:-1]})"
    plain = _plain(key, 0)
    return plain if isinstance(plain, str | int | float | None) else describe(key)
