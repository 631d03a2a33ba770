"""Operators made of plain functions, or of other operators."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix import fields
from panmix._context import Context
from panmix._population import Population
from panmix._protocols import Operator
from panmix.arrays import Genes, Indices
from panmix.draws import sites


def vary(operator: Operator, families: Genes, ctx: Context) -> Genes:
    """Apply an operator to contiguous families whose size is a multiple of its arity."""
    shape, arity = families.shape, operator.arity
    given = families if shape[1] == arity else families.reshape((-1, arity, *shape[2:]))
    children = operator.vary(given, ctx)
    if children is given:
        return families
    return _like(given, children, f"{type(operator).__name__}.vary").reshape(shape)


def teach(
    operator: Operator, population: Population, children: Population, parents: Indices, ctx: Context
) -> None:
    """Tell an operator how its children did, if it wants to know."""
    if hasattr(operator, "learn"):
        operator.learn(population, children, parents, ctx)


def _like(parents: Genes, children: Any, maker: str) -> Genes:
    """Check that foreign code made genes like those it was given."""
    made = np.asarray(children)
    if made.shape != parents.shape:
        got = "None" if children is None else f"the shape {made.shape}"
        raise ValueError(f"{maker} must return genes of the shape {parents.shape}, got {got}")
    cast = np.ascontiguousarray(made, parents.dtype)
    if made.dtype != cast.dtype and cast.dtype.kind != "f" and (cast != made).any():
        raise ValueError(f"{maker} returned values that genes of type {cast.dtype} cannot hold")
    return cast


@frozen
class _Lifted:
    arity: ClassVar[int]
    function: Callable[..., Any] = field(validator=fields.function)
    rate: float = field(default=1.0, validator=fields.probability)
    needs: str | tuple[str, ...] = field(default=(), kw_only=True)

    def __attrs_post_init__(self) -> None:
        names = ["x", "rng"] if self.arity == 1 else ["a", "b", "rng"]
        try:
            inspect.signature(self.function).bind(*names)
        except TypeError:
            wanted = ", ".join(names)
            raise ValueError(f"{type(self).__name__}'s function must take ({wanted})") from None

    def vary(self, families: Genes, ctx: Context) -> Genes:
        maker = f"{type(self).__name__}'s function"
        for row in sites(ctx.rng, len(families), self.rate).tolist():
            parents = families[row, 0] if self.arity == 1 else families[row]
            parents[...] = _like(parents, self.function(*families[row], ctx.rng), maker)
        if hasattr(ctx.genome, "confine"):
            genes: Genes = ctx.genome.confine(families.reshape(-1, *families.shape[2:]))
            return genes.reshape(families.shape)
        return families


@frozen
class Mutation(_Lifted):
    """Lifts `function(x, rng) -> x`, on one individual's genes, into an operator.

    `rate` is for each individual. `needs` names the traits of the genomes that it suits.
    It is a Python call for each, so it costs more than an operator on whole arrays.

    >>> shift = Mutation(lambda x, rng: np.roll(x, 1))
    >>> shift.vary(np.array([[[1, 2, 3]]]), Context(None)).tolist()
    [[[3, 1, 2]]]
    """

    arity: ClassVar[int] = 1


@frozen
class Crossover(_Lifted):
    """Lifts `function(a, b, rng) -> (a, b)`, on two individuals' genes, into an operator.

    `rate` is for each mating. `needs` names the traits of the genomes that it suits.

    >>> extremes = Crossover(lambda a, b, rng: (a & b, a | b))
    >>> extremes.vary(np.array([[[1, 0], [0, 1]]]), Context(None)).tolist()
    [[[0, 0], [1, 1]]]
    """

    arity: ClassVar[int] = 2


@frozen
class _Group:
    operators: tuple[Operator, ...] = field(
        converter=fields.as_tuple, validator=fields.component("arity", "vary")
    )
    arity: int = field(init=False, repr=False)
    learners: tuple[int, ...] = field(init=False, repr=False)  # The slots that have `learn`.

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "arity", math.lcm(*(part.arity for part in self.operators)))
        learners = (slot for slot, part in enumerate(self.operators) if hasattr(part, "learn"))
        object.__setattr__(self, "learners", tuple(learners))


@frozen
class Chain(_Group):
    """Applies operators one after another, as one operator.

    >>> double, add = Mutation(lambda x, rng: 2 * x), Mutation(lambda x, rng: x + 1)
    >>> Chain([double, add]).vary(np.array([[[1, 2]]]), Context(None)).tolist()
    [[[3, 5]]]
    """

    def vary(self, families: Genes, ctx: Context) -> Genes:
        for slot, operator in enumerate(self.operators):
            families = vary(operator, families, ctx.child(slot))
        return families

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> None:
        for slot in self.learners:
            teach(self.operators[slot], population, children, parents, ctx.child(slot))


@frozen
class OneOf(_Group):
    """Gives each family to one of several operators, chosen by weight (equal by default).

    >>> double, add = Mutation(lambda x, rng: 2 * x), Mutation(lambda x, rng: x + 1)
    >>> OneOf([double, add], weights=[0, 1]).vary(np.array([[[5]]]), Context(None)).tolist()
    [[[6]]]
    """

    weights: tuple[float, ...] = field(default=(), converter=fields.as_tuple)

    @weights.validator
    def _check(self, _: object, weights: tuple[float, ...]) -> None:
        given = np.array(weights or [1] * len(self.operators), float)
        if len(given) != len(self.operators) or (given < 0).any() or not 0 < given.sum() < np.inf:
            raise ValueError(
                f"OneOf needs operators, and for each a weight of 0 or more (not all 0), "
                f"got {len(self.operators)} operators and weights={weights}"
            )

    def vary(self, families: Genes, ctx: Context) -> Genes:
        # A component that adapts the weights keeps its own in the state.
        weights = ctx.state.get("weights", self.weights or [1] * len(self.operators))
        edges = np.cumsum(weights, dtype=float)
        chosen = edges.searchsorted(ctx.rng.random(len(families)) * edges[-1], side="right")
        ctx.state["chosen"] = chosen
        for slot, operator in enumerate(self.operators):
            if len(rows := np.flatnonzero(chosen == slot)):
                families[rows] = vary(operator, families.take(rows, 0), ctx.child(slot))
        return families

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> None:
        makers = ctx.state["chosen"].repeat(self.arity)[: len(children)]
        for slot in self.learners:
            if len(rows := np.flatnonzero(makers == slot)):
                own = children.take(rows), parents[rows]
                teach(self.operators[slot], population, *own, ctx.child(slot))
