"""Symbolic regression: the error of trees on data, and the fitting of their constants."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional
from numpy.typing import ArrayLike

from panmix import Context, Population, Steps
from panmix.arrays import Floats, Genes, Indices
from panmix.fields import rule, whole
from panmix_programs._editing import find_ends
from panmix_programs._grammar import Expression
from panmix_programs._least_squares import find_terms, fit_trees, measure, scratch
from panmix_programs._primitives import Constant
from panmix_programs._program import Program
from panmix_programs._size import last_places
from panmix_programs._tree import Tree

_ROUNDING = 1e-26  # Errors below this are all the same, so that the smallest exact tree wins.
_SEEN = 16_381  # A prime number of places for the errors of trees that were tried.


def _as_array(value: ArrayLike) -> Floats:
    return np.array(value, float)


def _as_weights(value: ArrayLike | None) -> Floats | None:
    return None if value is None else _as_array(value)


@frozen(eq=False)
class Regression:
    """Symbolic regression as a `Batch` objective: 1 - R² of each program, in one compiled call.

    Each term of a program's outermost sum gets its best factor, beside an intercept: linear
    scaling (Keijzer, 2003). So the search has only to find shapes, and `formula` adds the factors.
    A program that is undefined on any row fails.

    Args:
        tree: A genome of built-in arithmetic.
        x: A row for each observation, and a column for each of the tree's variables.
        y: The target of each row.
        weights: A positive weight for each row, or None.
        terms: The most terms that are scaled. With 0, programs are taken as they are.

    >>> import panmix
    >>> x = np.linspace(1, 2, 20)[:, None]
    >>> tree = Tree(["add", "mul", "log"], "x")
    >>> regression = Regression(tree, x, 3 * np.log(x[:, 0]) + 7)
    >>> result = panmix.minimize(panmix.Batch(regression), tree, evaluations=2000, seed=1)
    >>> round(regression.formula(result.x)(np.e), 6)
    10.0
    """

    tree: Tree = field(
        validator=rule(
            lambda tree: isinstance(tree, Tree) and tree.grammar.compiled,
            "a Tree whose primitives are all built-in arithmetic",
        )
    )
    x: Floats = field(converter=_as_array, repr=False)
    y: Floats = field(converter=_as_array, repr=False)
    weights: Floats | None = field(default=None, converter=_as_weights, repr=False)
    terms: int = field(default=9, kw_only=True, validator=whole(0, 100))
    _columns: Floats = field(init=False, repr=False)
    _data: Floats = field(init=False, repr=False)
    _variance: float = field(init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        x, y, count = self.x, self.y, len(self.tree.variables)
        weights = np.ones(y.shape) if self.weights is None else self.weights
        if y.ndim != 1 or not len(y) or x.shape != (len(y), count) or weights.shape != y.shape:
            raise ValueError(
                f"Regression needs x of the shape (rows, {count}), and y and any weights of the "
                f"shape (rows,), got {x.shape}, {y.shape} and {weights.shape}"
            )
        if not all(np.isfinite(part).all() for part in (x, y, weights)) or weights.min() <= 0:
            raise ValueError("Regression needs finite x and y, and finite weights above 0")
        weights = weights / weights.sum()
        centred = y - (weights * y).sum()
        extra = 0, -len(y) % 4  # Rows without weight make up a multiple of four.
        data = np.sqrt(weights) * [centred if self.terms else y, np.ones(len(y))]
        object.__setattr__(self, "_columns", np.pad(x, (extra, (0, 0)), "edge").T.copy())
        object.__setattr__(self, "_data", np.pad(data, ((0, 0), extra)))
        object.__setattr__(self, "_variance", (weights * centred**2).sum() if np.ptp(y) else 1.0)

    def __call__(self, programs: Iterable[Program]) -> Floats:
        return self._fit(self.tree.encode(programs), 0, np.inf)

    def fitted(self, programs: Iterable[Program], steps: int = 10) -> Sequence[Program]:
        """The programs with their real constants fitted by Levenberg-Marquardt.

        Args:
            programs: Programs of the tree.
            steps: The most steps for each.
        """
        self._fit(genes := self.tree.encode(programs), steps, np.inf)
        return self.tree.decode(genes)

    def complexity(self, genes: Genes) -> Indices:
        """The nodes of each tree, with 1 more for each real constant and 2 for each further term.

        Args:
            genes: Those of the tree.
        """
        return self._measure(genes)[0]

    def formula(self, program: Program) -> Program:
        """The program with its intercept and factors written out, as one to predict with.

        Args:
            program: One that has not failed.
        """
        if not self.terms:
            return program
        parts, weights = self._terms(program), self._data[1, : len(self.y)] ** 2
        values = np.array([part(*self.x.T) * np.ones(len(self.y)) for part in parts])
        if not np.isfinite(values).all():
            raise ValueError(f"{program} is undefined on some rows")
        means = (values * weights).sum(axis=1)
        design = (values - means[:, None]) * np.sqrt(weights)
        scales = np.abs(design).max(axis=1)
        scales[scales <= 1e-13 * np.abs(means)] = np.inf
        target = self._data[0, : len(self.y)]
        factors = np.linalg.lstsq(design.T / scales, target, rcond=1e-9)[0] / scales
        total: Expression = float((weights * self.y).sum() - (factors * means).sum())
        for factor, part in zip(factors.tolist(), parts, strict=True):
            total = ("add", total, ("mul", factor, part.expression)) if factor else total
        return self._formulas.parse(total)

    @cached_property
    def _formulas(self) -> Tree:
        """A tree with room for the factors."""
        names = dict.fromkeys(["add", "mul", *(p.name for p in self.tree.primitives)])
        size = min(self.tree.max_size + 2 * self.terms + 2, 10_000)
        depth = min(self.tree.max_depth + self.terms + 1, 100)
        variables = list(self.tree.grammar.variables)
        return Tree(names, variables, Constant(-1, 1), max_size=size, max_depth=depth)

    def _terms(self, program: Program) -> list[Program]:
        grammar, nodes = self.tree.grammar, self.tree.parse(program).nodes
        ends, roots = np.empty((2, len(nodes)), np.intp)
        find_ends(nodes, grammar.table, ends)
        count = find_terms(nodes, grammar.table, ends, self.terms, roots)
        return [Program(grammar, nodes[root : ends[root]]) for root in roots[:count]]

    def _measure(self, genes: Genes) -> tuple[Indices, Indices]:
        sizes, constants = np.empty((2, len(genes)), np.intp)
        measure(np.ascontiguousarray(genes), self.tree.grammar.table, self.terms, sizes, constants)
        return sizes, constants

    def _fit(self, genes: Genes, steps: int, goals: Floats | float) -> Floats:
        errors, limits = np.empty(len(genes)), np.full(len(genes), goals * self._variance)
        given = self.tree.grammar.table, self._columns, self._data, self.terms, steps, limits
        fit_trees(genes, *given, errors, *scratch(genes.shape[1], self._data.shape[1]))
        with np.errstate(over="ignore"):
            return np.maximum(errors / self._variance, _ROUNDING)


@frozen
class FitConstants:
    """Constant fitting: tunes the real constants of trees by Levenberg-Marquardt (Kommenda, 2013).

    It works on the data, with exact derivatives, and then asks for one evaluation of each tree that
    it has improved. The tuned tree replaces the old one if the objective agrees.

    Args:
        regression: The data. It is usually the objective too.
        steps: The most steps for each tree.
        rivals: With a number, effort goes only where it can pay, as under `ParetoSurvival`. A
            tree is passed over if its score has been met before, and given up when it cannot beat
            all but so many of the parents that are no more complex. The objective must then be
            `regression` itself.

    >>> import panmix
    >>> from panmix_programs import Constant
    >>> x = np.linspace(0, 1, 20)[:, None]
    >>> tree = Tree(["mul", "exp"], "x", Constant(-1, 1))
    >>> regression = Regression(tree, x, np.exp(-2.5 * x[:, 0]))
    >>> ga = panmix.GA(size=1, improver=FitConstants(regression))
    >>> objective = panmix.Batch(regression)
    >>> panmix.minimize(objective, tree, ga, start="exp(-1 * x)", generations=0).x.text(digits=6)
    'exp(-2.5 * x)'
    """

    needs: ClassVar = "tree"
    multiobjective: ClassVar = False
    regression: Regression = field(
        validator=rule(lambda r: isinstance(r, Regression), "a Regression")
    )
    steps: int = field(default=6, validator=whole(1, 1000))
    rivals: int | None = field(default=None, validator=optional(whole()))

    def check(self, ctx: Context[Any]) -> None:
        if ctx.genome != self.regression.tree:
            raise ValueError("FitConstants needs a Regression that was made with this run's Tree")

    def improve(self, population: Population, ctx: Context[Tree]) -> Steps:
        sizes, constants = self.regression._measure(population.genes)
        rows = np.flatnonzero((constants > 0) & (population.violation < np.inf))
        goals = np.full(len(rows), np.inf)
        if self.rivals is not None and ctx.breeding and len(rows):
            rows = rows[_are_new(population.scores[rows, 0], sizes[rows], ctx)]
            goals = self._goals(ctx.population, sizes[rows], self.rivals)
        genes = population.genes[rows]
        errors = self.regression._fit(genes, self.steps, goals)
        hopeful = np.flatnonzero(errors < goals)
        hopeful = hopeful[(genes[hopeful] != population.genes[rows[hopeful]]).any(axis=(1, 2))]
        if not len(hopeful):
            return population
        tuned, rows = (yield genes[hopeful]), rows[hopeful]
        better = np.flatnonzero(tuned.beats(population.take(rows)))
        keep = np.arange(len(population))
        keep[rows[better]] = len(population) + better
        return population.take_with(tuned, keep)

    def _goals(self, parents: Population, sizes: Indices, rivals: int) -> Floats:
        errors, own = np.abs(parents.scores[:, 0]), self.regression.complexity(parents.genes)
        last = last_places(own, errors.argsort(kind="stable"), rivals, int(sizes.max(initial=0)))
        goals: Floats = np.append(errors, np.inf)[last[sizes]]
        return goals


def _are_new(scores: Floats, sizes: Indices, ctx: Context[Any]) -> Any:
    """Which scores have not been met at that size or below. Equal scores mean equal functions."""
    if "seen" not in ctx.state:
        ctx.state["seen"] = np.zeros((_SEEN, 2), np.int64)
    seen, keys = ctx.state["seen"], scores.view(np.int64) >> 20  # About ten digits.
    places = keys % _SEEN
    new = (seen[places, 0] != keys) | (sizes < seen[places, 1])
    seen[places[new], 0], seen[places[new], 1] = keys[new], sizes[new]
    return new
