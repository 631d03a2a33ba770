"""Candidates and their scores as bytes."""

from __future__ import annotations

import io
import pickle
import reprlib
from collections.abc import Mapping, Sequence
from enum import Enum
from numbers import Number
from types import FunctionType
from typing import Any

import cloudpickle
import numpy as np

from panmix import Genome, Score, arguments, individuals
from panmix_parallel._pickling import importable


def is_numeric(x: Any) -> bool:
    """Whether this is a plain array of numbers."""
    return type(x) is np.ndarray and x.dtype.kind in "biuf"


def options_of(genome: Genome | None) -> list[Any]:
    """The objects that a genome, or a part of it at any depth, may put into an individual."""
    options: list[Any] = []
    waiting: list[tuple[Any, bool]] = [(genome, False)]
    seen: dict[int, Any] = {}
    while waiting:
        value, listed = waiting.pop()
        if value is None or isinstance(value, Number | np.number) or id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, type | FunctionType | str | bytes):
            options.append(value)
        elif _is_part(value):
            held = arguments(value) | getattr(value, "__dict__", {})
            waiting += [(part, False) for part in held.values()]
            options += [type(value)] if importable(type(value)) else []
            options += [value] * (listed and not type(value).__module__.startswith("panmix"))
        else:
            inner = _elements(value)
            waiting += [(each, True) for each in inner]
            options += [value] * (listed and not any(map(_is_part, inner)))
    return options


def may_be_altered(option: Any) -> bool:
    """Whether an option is an object with a state, and not a name, a function or a container."""
    plain = type, FunctionType, str, bytes, Enum, Mapping, tuple, list, set, frozenset
    return not isinstance(option, plain)


def _is_part(value: Any) -> bool:
    return hasattr(type(value), "decode") and not isinstance(value, bytes)


def _elements(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return list(value.values())
    if isinstance(value, np.ndarray):
        return list(value.flat) if value.dtype == object else []
    return list(value) if isinstance(value, tuple | list | set | frozenset) else []


class Packer:
    """Packs candidates. An option goes as its number, so that it arrives as itself."""

    def __init__(self, options: Sequence[Any]) -> None:
        self.options = options
        self._numbers = {id(each): n for n, each in enumerate(options) if each is not None}

    def pack(self, candidate: Any) -> bytes:
        # Plain arrays go as their bytes, which takes a quarter of the time of numpy's own pickle.
        if is_numeric(candidate):
            return b"A" + pickle.dumps((candidate.shape, candidate.dtype.str, candidate.tobytes()))
        _Writer(file := io.BytesIO(), self._numbers).dump(candidate)
        return file.getvalue()

    def unpack(self, packed: bytes) -> Any:
        if packed.startswith(b"A"):
            shape, dtype, content = pickle.loads(packed[1:])
            return np.ndarray(shape, dtype, bytearray(content))
        reader = _Reader(io.BytesIO(packed))
        reader.options = self.options
        return reader.load()


class _Writer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, numbers: dict[int, int]) -> None:
        super().__init__(file)
        self._numbers = numbers

    def persistent_id(self, value: Any) -> int | None:
        return self._numbers.get(id(value))


class _Reader(pickle.Unpickler):
    options: Sequence[Any]

    def persistent_load(self, number: int) -> Any:
        if self.options[number] is None:
            raise pickle.UnpicklingError("an option of this candidate cannot be sent to workers")
        return self.options[number]


def batches_of_one(x: Any) -> list[Any]:
    """Each individual of a decoded batch, as a batch."""
    return [_row(x, row) for row in range(len(individuals(x)))]


def _row(x: Any, row: int) -> Any:
    if isinstance(x, Mapping):
        return type(x)({name: _row(column, row) for name, column in x.items()})  # type: ignore[call-arg]
    return x[row : row + 1]


def only_score(answers: Any) -> Any:
    """The score of the one individual in a batch."""
    if isinstance(answers, Score):
        limits = map(_only_limits, (answers.constraints, answers.equalities))
        extras = answers.extras and {k: _only_extra(v) for k, v in answers.extras.items()}
        objectives = only_score(answers.objectives)
        return Score(objectives, next(limits), next(limits), extras, tolerance=answers.tolerance)
    if isinstance(answers, Mapping):
        return {name: only_score(column) for name, column in answers.items()}
    if isinstance(answers, list | tuple) and len(answers) == 1:
        return answers[0]
    if np.shape(answers)[:1] != (1,):
        raise ValueError(f"a Batch must give one score for each row, got {reprlib.repr(answers)}")
    return np.asanyarray(answers)[0]


def _only_limits(part: Any) -> Any:
    if isinstance(part, Mapping):
        return only_score(part)
    return np.ravel(part) if np.size(part) else ()


def _only_extra(column: Any) -> Any:
    whole = isinstance(column, str | Mapping) or not hasattr(column, "__len__")
    return column if whole else next(iter(column))


def pack_score(answer: Any) -> bytes:
    """An objective's answer as bytes."""
    if isinstance(answer, np.generic):
        answer = answer.item()
    return pickle.dumps(answer) if type(answer) in (float, int) else cloudpickle.dumps(answer)
