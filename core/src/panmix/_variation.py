"""Operators made of plain functions, or of other operators."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from attrs import field, frozen

import panmix.fields as fields
from panmix._components import Operator
from panmix._context import Context
from panmix._population import Population
from panmix.arrays import Genes, Indices
from panmix.draws import sites
from panmix.protocols import Learning, provides
from panmix.traits import Confining


def vary(operator: Operator, families: Genes, ctx: Context) -> Genes:
    """Apply an operator that another one holds, and check what it returns.

    Args:
        operator: The inner operator.
        families: Contiguous, and each of a size that is a multiple of its arity.
        ctx: The inner operator's slot.

    >>> from panmix_binary import BitFlip, Bits
    >>> vary(BitFlip(rate=1), np.zeros((1, 2, 1), bool), Context(Bits(1))).tolist()
    [[[True], [True]]]
    """
    shape, arity = families.shape, operator.arity
    given = families if shape[1] == arity else families.reshape((-1, arity, *shape[2:]))
    children = operator.vary(given, ctx)
    if children is given:
        return families
    return _like(given, children, f"{type(operator).__name__}.vary").reshape(shape)


def teach(
    operator: Operator, population: Population, children: Population, parents: Indices, ctx: Context
) -> None:
    """Tell an operator that another one holds how its children did, if it learns.

    Args:
        operator: The inner operator.
        population: Those from whom the parents came.
        children: The scored children.
        parents: Row i indexes `population`: the one that child i began as, then its mates.
        ctx: The inner operator's slot.

    >>> class Listening:
    ...     def learn(self, population, children, parents, ctx):
    ...         print(children.scores.max() - population.scores.max())
    >>> old, new = (Population(np.eye(1), np.array([[s]]), np.zeros(1)) for s in (1.0, 4.0))
    >>> teach(Listening(), old, new, np.array([[0]]), Context(None))
    3.0
    """
    if provides(operator, Learning):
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
    arity = 1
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
        if provides(ctx.genome, Confining):
            genes = ctx.genome.confine(families.reshape(-1, *families.shape[2:]))
            return genes.reshape(families.shape)
        return families


@frozen
class Mutation(_Lifted):
    """Mutation by a function of your own.

    It is a Python call for each individual, so it costs more than an operator on whole arrays.

    Args:
        function: Takes one individual's genes and a numpy generator, and returns the new genes.
        rate: The probability that an individual is mutated.
        needs: The traits of the genomes that it suits, of which one is enough. Any by default.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=1, operators=Mutation(lambda x, rng: np.r_[True, x[:-1]]))
    >>> panmix.maximize(sum, Bits(5), ga, start=[0] * 5, generations=3).x.astype(int)
    array([1, 1, 1, 0, 0])
    """


@frozen
class Crossover(_Lifted):
    """Crossover by a function of your own.

    Args:
        function: Takes two individuals' genes and a numpy generator, and returns two children's.
        rate: The probability that a pair is crossed.
        needs: The traits of the genomes that it suits, of which one is enough. Any by default.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=6, operators=Crossover(lambda a, b, rng: (a & b, a | b)))
    >>> panmix.maximize(sum, Bits(2), ga, start=[[0, 1], [1, 0]] * 3, generations=3, seed=1).x
    array([ True,  True])
    """

    arity = 2


@frozen
class _Group:
    operators: tuple[Operator, ...] = field(
        converter=fields.as_operators, validator=fields.component("arity", "vary")
    )
    arity: int = field(init=False, repr=False)
    learners: tuple[int, ...] = field(init=False, repr=False)  # The slots that have `learn`.

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "arity", math.lcm(*(part.arity for part in self.operators)))
        learners = (slot for slot, part in enumerate(self.operators) if provides(part, Learning))
        object.__setattr__(self, "learners", tuple(learners))


@frozen
class Chain(_Group):
    """A sequence of operators, applied one after another as one operator.

    Args:
        operators: In the order in which they are applied.

    >>> import panmix
    >>> from panmix_real import Real
    >>> double, add = Mutation(lambda x, rng: 2 * x), Mutation(lambda x, rng: x + 1)
    >>> ga = panmix.GA(size=1, operators=Chain([double, add]))
    >>> panmix.maximize(sum, Real([(0, 9)]), ga, start=[2], generations=1).value
    5.0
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
    """A random choice of operators: gives each family to one of them.

    Args:
        operators: Those to choose from.
        weights: How often each is chosen, in proportion. Equal by default.

    >>> import panmix
    >>> from panmix_real import Real
    >>> double, add = Mutation(lambda x, rng: 2 * x), Mutation(lambda x, rng: x + 1)
    >>> ga = panmix.GA(size=1, operators=OneOf([double, add], weights=[0, 1]))
    >>> panmix.maximize(sum, Real([(0, 99)]), ga, start=[5], generations=3).value
    8.0
    """

    weights: tuple[float, ...] = field(default=(), converter=fields.as_floats)

    @weights.validator
    def _check(self, _: object, weights: tuple[float, ...]) -> None:
        given = np.array(weights or [1] * len(self.operators), float)
        if len(given) != len(self.operators) or (given < 0).any() or not 0 < given.sum() < np.inf:
            raise ValueError(
                f"OneOf needs operators, and for each a weight of 0 or more (not all 0), "
                f"got {len(self.operators)} operators and weights={weights}"
            )

    def shares(self, ctx: Context) -> Sequence[float]:
        """The weights in force. A subclass that adapts them overrides this.

        Args:
            ctx: This component's slot.
        """
        return self.weights or [1] * len(self.operators)

    def makers(self, ctx: Context) -> Indices:
        """For each child of the last `vary`, the position of the operator that made it.

        Args:
            ctx: This component's slot.
        """
        chosen: Indices = ctx.state["chosen"]
        return chosen.repeat(self.arity)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        edges = np.cumsum(self.shares(ctx), dtype=float)
        chosen = edges.searchsorted(ctx.rng.random(len(families)) * edges[-1], side="right")
        ctx.state["chosen"] = chosen
        for slot, operator in enumerate(self.operators):
            if len(rows := np.flatnonzero(chosen == slot)):
                families[rows] = vary(operator, families.take(rows, 0), ctx.child(slot))
        return families

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> None:
        makers = self.makers(ctx)[: len(children)]
        for slot in self.learners:
            if len(rows := np.flatnonzero(makers == slot)):
                own = children.take(rows), parents[rows]
                teach(self.operators[slot], population, *own, ctx.child(slot))
