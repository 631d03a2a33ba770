"""From the trees of a search to finished formulas, and the choice among them."""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np
from attrs import frozen

from panmix.arrays import Genes
from panmix_programs import Constant, Expression, Program, Tree
from panmix_sklearn._formula_algebra import constants_of, simplified, with_constants
from panmix_sklearn._formula_data import Data
from panmix_sklearn._formula_search import EXACT

_ROWS, _PROBES, _FINALISTS = 4096, 4096, 3
_ROUND = 100  # Multiples of a half are round up to here.


@frozen
class Formula:
    """A formula on the user's own columns, with 1 - R² and the criterion that chooses."""

    program: Program
    error: float
    cost: float


class Judge:
    """Fits finished formulas to the data, and rates them by a Bayesian information criterion."""

    def __init__(self, data: Data, tree: Tree, rng: np.random.Generator) -> None:
        self._data, self._scaled = data, data.regression(tree, slice(_ROWS))
        names = dict.fromkeys(["add", "sub", "mul", "div", "square"])
        names |= dict.fromkeys(primitive.name for primitive in tree.primitives)
        size = 3 * tree.max_size + 30
        self._tree = Tree(names, list(data.columns), Constant(-1, 1), max_size=size, max_depth=100)
        self._plain = plain = data.regression(self._tree, slice(_ROWS), scaled=False)
        self._count = min(data.count, _ROWS)
        a, b = plain.x[rng.integers(len(plain.x), size=(2, _PROBES))]
        self._probes = (a + rng.random((_PROBES, 1)) * (b - a)).T.copy()

    def front(self, archive: Genes) -> list[Formula]:
        """The best formula, and those that no smaller one matches, smallest first."""
        mean = np.average(self._plain.y, weights=self._plain.weights)
        formulas = [self._rated(float(mean))]
        for program in self._scaled.fitted(self._scaled.tree.decode(archive), steps=5):
            with suppress(ValueError):  # It may be undefined on rows that the search did not see.
                expression = self._scaled.formula(program).expression
                formulas.append(self._rated(simplified(expression, self._data.scales)))
        costs = np.array([formula.cost for formula in formulas])
        for place in {0, *costs.argsort(kind="stable")[:_FINALISTS].tolist()}:
            if costs[place] < math.inf:
                formulas[place] = self._pruned(formulas[place])
        front, best = formulas[:1], min(formulas, key=lambda formula: formula.cost)
        for formula in sorted(formulas, key=lambda formula: (len(formula.program), formula.cost)):
            if formula is best and best is not front[0]:
                front.append(formula)
            elif formula.cost < math.inf and formula.error < min(f.error for f in front):
                same_size = len(formula.program) == len(front[-1].program) and len(front) > 1
                front += [] if same_size else [formula]
        return [self._unscaled(formula) for formula in front]

    def _rated(self, expression: Expression, steps: int = 0) -> Formula:
        program = self._tree.parse(expression)
        if steps:
            (program,) = self._plain.fitted([program], steps)
            program = self._tree.parse(simplified(program.expression, {}))
        error, n = max(self._plain([program]).item(), EXACT), self._count
        free = sum(map(_price, constants_of(program.expression)))
        cost = n / 2 * math.log(error) + free / 2 * math.log(n)
        # There are few linear models to choose from, so a term of one counts as a single node.
        nodes = len(program) / 4 if _is_linear(program.expression) else len(program)
        cost += nodes / 2 * math.log(len(self._data.columns) + 11)
        trivial = not isinstance(expression, tuple | str)
        if not trivial and (2 * free > n or (error > 1e-6 and self._is_wild(program))):
            cost = math.inf
        return Formula(program, error, cost)

    def _is_wild(self, program: Program) -> bool:
        """Whether it has a pole or a gap between the rows: at points on lines that join them."""
        low, high, values = self._plain.y.min(), self._plain.y.max(), program(*self._probes)
        return not low - 2 * (high - low) <= values.min() <= values.max() <= high + 2 * (high - low)

    def _pruned(self, formula: Formula) -> Formula:
        """Try 0 or a round number for each constant. Keep the change if the criterion agrees."""
        place = 0
        while place < len(values := constants_of(formula.program.expression)):
            rivals = (self._changed(formula, place, v) for v in (0.0, _rounded(values[place])))
            better = next((rival for rival in rivals if rival and rival.cost < formula.cost), None)
            # Fitting the other constants again may have brought an earlier one near a round number.
            formula, place = (better, 0) if better else (formula, place + 1)
        return formula

    def _changed(self, formula: Formula, place: int, value: float) -> Formula | None:
        values = constants_of(formula.program.expression)
        if values[place] == value:
            return None
        values[place] = value
        shorter = simplified(with_constants(formula.program.expression, values.copy()), {})
        refit = len(constants_of(shorter)) < len(values) and formula.error > EXACT
        try:
            return self._rated(shorter, 3 if refit else 0)
        except ValueError:  # A division by 0.
            return None

    def _unscaled(self, formula: Formula) -> Formula:
        if self._data.y_scale == 1:
            return formula
        expression = _times(formula.program.expression, 1 / self._data.y_scale)
        return Formula(self._tree.parse(simplified(expression, {})), formula.error, formula.cost)


def _rounded(constant: float) -> float:
    return constant if abs(constant) > _ROUND else round(2 * constant) / 2


def _price(constant: float) -> float:
    """How much of a free parameter a constant is. A round one takes less to describe."""
    return (
        0
        if abs(constant) in (0, 1)
        else 0.5
        if abs(constant) <= _ROUND and not constant % 0.5
        else 1
    )


def _is_linear(part: Expression) -> bool:
    match part:
        case ("add" | "sub", left, right):
            return _is_linear(left) and _is_linear(right)
        case ("mul", float(), inner):
            return _is_linear(inner)
    return not isinstance(part, tuple)


def _times(part: Expression, factor: float) -> Expression:
    """The factor goes into each term of a sum, where most have a constant already."""
    if isinstance(part, tuple) and part[0] in ("add", "sub"):
        return part[0], _times(part[1], factor), _times(part[2], factor)
    return "mul", factor, part
