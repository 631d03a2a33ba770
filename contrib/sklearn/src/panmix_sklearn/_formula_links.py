"""Link functions: a formula may be a sum only in the logarithm, reciprocal or square of its target.

Least squares then finds the factors of that sum, which the search would have to guess.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np
from attrs import frozen

from panmix.arrays import Floats, Indices
from panmix_programs import Expression, Program, Regression
from panmix_sklearn._formula_algebra import simplified

_NEAR = 0.02  # An exponent this close to a simple one is taken for it.


@frozen
class Link:
    """A Box-Cox transformation of the target's magnitude, and its inverse.

    Attributes:
        power: The exponent, with 0 for the logarithm.
        needs: The function that the inverse is written with.
        inverse: Turns a formula for the transformed target into one for its magnitude.
    """

    power: int
    needs: str
    inverse: Callable[[Expression], Expression]

    def applied(self, regression: Regression) -> Regression:
        """The problem for the transformed target. Rows weigh less where errors are magnified."""
        rows = _of_usual_sign(regression.y)
        size = np.abs(regression.y[rows])
        weights = size ** (1 - self.power)
        if regression.weights is not None:
            weights = np.maximum(weights * regression.weights[rows], 1e-300)
        target = size**self.power if self.power else np.log(size)
        return Regression(regression.tree, regression.x[rows], target, weights)

    def inverted(self, regression: Regression, programs: Iterable[Program]) -> Sequence[Program]:
        """Programs for the target itself, but for those that would break the tree's limits."""
        inverses = []
        for program in programs:
            with suppress(ValueError):
                expression = self.inverse(regression.formula(program).expression)
                inverses.append(regression.tree.parse(simplified(expression, {})))
        return inverses


def links_for(regression: Regression) -> list[Link]:
    """Those that the tree's functions can undo, if nine targets in ten have the same sign."""
    if len(_of_usual_sign(regression.y)) < 0.9 * len(regression.y):
        return []
    names = {primitive.name for primitive in regression.tree.primitives}
    return [link for link in _LINKS if {"add", "mul", link.needs} <= names]


def _of_usual_sign(y: Floats) -> Indices:
    """The rows of the commoner sign, without those whose transformation could overflow."""
    return max((np.flatnonzero((side > 1e-50) & (side < 1e50)) for side in (y, -y)), key=len)


def _exponential(total: Expression) -> Expression:
    """exp of a sum, less its intercept. Simple multiples of logarithms come out as powers."""
    product: Expression = 1.0
    rest: Expression = 0.0
    while isinstance(total, tuple):
        _, total, (_, factor, term) = total
        match term, next((p for p in (0.5, 1, 2) if abs(abs(factor) - p) < _NEAR), None):
            case ("log", base), float() | int() as exponent:
                power = {0.5: ("sqrt", base), 1: base, 2: ("square", base)}[exponent]
                product = "mul" if factor > 0 else "div", product, power
            case _:
                rest = "add", rest, ("mul", factor, term)
    return "mul", product, ("exp", rest)


_LINKS = (
    Link(0, "exp", _exponential),
    Link(-1, "div", lambda total: ("div", 1.0, total)),
    Link(2, "sqrt", lambda total: ("sqrt", total)),
)
