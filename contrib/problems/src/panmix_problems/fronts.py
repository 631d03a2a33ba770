"""Test problems with several objectives, all of them minimised."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from panmix import Batch
from panmix.arrays import Floats
from panmix_problems import Problem
from panmix_real import Real

_MOST_VARIABLES = 100_000


def _problem(f: Callable[[Floats], Floats], bounds: Any, objectives: int = 2) -> Problem:
    genome = Real(bounds)
    return Problem(objective=Batch(f), genome=genome, objectives=objectives, evaluations=25_000)


def _among(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most:,}, got {value!r:.200}")
    return int(value)


def schaffer() -> Problem:
    """Schaffer's F2 (1984): t² and (t - 2)², whose front is t from 0 to 2."""
    return _problem(lambda t: (t - [0, 2]) ** 2, [(-10, 10)])


def kursawe() -> Problem:
    """Kursawe's problem (1990) in 3 variables, whose front is in pieces."""

    def f(x: Floats) -> Floats:
        first = -10 * np.exp(-0.2 * np.hypot(x[:, :-1], x[:, 1:]))
        second = np.abs(x) ** 0.8 + 5 * np.sin(x**3)
        return np.column_stack([first.sum(axis=1), second.sum(axis=1)])

    return _problem(f, [(-5, 5)] * 3)


def _zdt(number: int, x: Floats) -> Floats:
    first, rest = x[:, 0], x[:, 1:]
    if number == 4:
        g = 1 + (10 + rest**2 - 10 * np.cos(4 * np.pi * rest)).sum(axis=1)
    else:
        g = 1 + 9 * rest.mean(axis=1) ** (0.25 if number == 6 else 1)
    if number == 6:
        first = 1 - np.exp(-4 * first) * np.sin(6 * np.pi * first) ** 6
    h = 1 - (first / g) ** (2 if number in (2, 6) else 0.5)
    if number == 3:
        h -= first / g * np.sin(10 * np.pi * first)
    return np.column_stack([first, g * h])


def zdt(number: int = 1, variables: int | None = None) -> Problem:
    """ZDT 1, 2, 3, 4 or 6, each with two objectives (Zitzler, Deb and Thiele, 2000).

    The fronts are convex, concave, in pieces, behind many local ones, and unevenly reached.

    Args:
        number: Which problem.
        variables: How many. By default 30 for the first three, and 10 for the others.
    """
    if number not in (1, 2, 3, 4, 6):
        raise ValueError(f"zdt's number must be 1, 2, 3, 4 or 6, got {number!r:.200}")
    usual = 30 if number < 4 else 10
    count = _among("variables", usual if variables is None else variables, 2, _MOST_VARIABLES)
    bounds = [(0, 1)] + [(-5, 5) if number == 4 else (0, 1)] * (count - 1)
    return _problem(partial(_zdt, number), bounds)


def _products(kept: Floats, turned: Floats) -> Any:
    """Column i multiplies all but the last i of `kept`, and the next one of `turned`."""
    ones = np.ones((len(kept), 1))
    return (np.hstack([ones, kept.cumprod(axis=1)]) * np.hstack([turned, ones]))[:, ::-1]


def _dtlz(number: int, objectives: int, x: Floats) -> Any:
    place, rest = x[:, : objectives - 1], x[:, objectives - 1 :]
    if number == 7:
        g = 1 + 9 * rest.mean(axis=1)
        ripples = (place * (1 + np.sin(3 * np.pi * place))).sum(axis=1)
        return np.column_stack([place, (1 + g) * objectives - ripples])
    terms = rest**0.1 if number == 6 else (rest - 0.5) ** 2
    if number in (1, 3):
        terms = 100 * (1 + terms - np.cos(20 * np.pi * (rest - 0.5)))
    g = terms.sum(axis=1, keepdims=True)
    if number == 1:
        return (1 + g) / 2 * _products(place, 1 - place)
    angles = np.pi / 2 * place ** (100 if number == 4 else 1)
    if number in (5, 6):
        angles[:, 1:] = np.pi / 4 * (1 + 2 * g * place[:, 1:]) / (1 + g)
    return (1 + g) * _products(np.cos(angles), np.sin(angles))


def dtlz(number: int = 2, objectives: int = 3, variables: int | None = None) -> Problem:
    """DTLZ 1 to 7, with any number of objectives (Deb, Thiele, Laumanns and Zitzler, 2002).

    The front of 1 is a plane, those of 2 to 4 a sphere, of 5 and 6 a curve, and of 7 in pieces.

    Args:
        number: Which problem.
        objectives: How many, from 2 to 100.
        variables: How many. By default objectives - 1 place a point along the front, and 5, 10 or
            (for 7) 20 more set its distance from it.
    """
    number, objectives = _among("number", number, 1, 7), _among("objectives", objectives, 2, 100)
    usual = objectives - 1 + {1: 5, 7: 20}.get(number, 10)
    count = usual if variables is None else variables
    bounds = [(0, 1)] * _among("variables", count, objectives, _MOST_VARIABLES)
    return _problem(partial(_dtlz, number, objectives), bounds, objectives)
