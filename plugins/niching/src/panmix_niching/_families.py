"""The animal breeder's schemes, which select and mate by pedigree."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable, min_len
from numpy.typing import ArrayLike

from panmix import (
    Chain,
    Context,
    Mating,
    Operator,
    Population,
    Steps,
    check_fit,
    populate,
    teach,
    vary,
)
from panmix.arrays import Floats, Indices
from panmix.draws import below
from panmix.fields import as_operators, as_tuple, component, number, rule, whole
from panmix.protocols import provides

_NAMED = ("random", "inbreeding", "selfing", "cloning")
_MOST_KIN = 5_000  # Kinship is a table of all pairs.
_even = rule(lambda n: n % 2 == 0, "even")


def family_index(fitness: ArrayLike, between: float = 1.0, within: float = 1.0) -> Floats:
    """Selection index: weighs a family's mean and each member's deviation from it (Lush, 1947).

    Args:
        fitness: A row for each family. Higher is better.
        between: The weight of the mean.
        within: The weight of the deviation.

    >>> family_index([[1, 9], [6, 7]], within=0).tolist()  # Family selection takes 6 and 7.
    [[5.0, 5.0], [6.5, 6.5]]
    >>> family_index([[1, 9], [6, 7]], between=0).tolist()  # Within families, it is 9 and 7.
    [[-4.0, 4.0], [-0.5, 0.5]]
    """
    own = np.asarray(fitness, float)
    means = (own / own.shape[1]).sum(axis=1, keepdims=True)
    index: Floats = (between - within) * means + within * own
    return index


def kinship_of_children(kinship: Floats, couples: Indices, siblings: int) -> Floats:
    """The chance that alleles drawn from two children descend from one ancestral allele.

    >>> kinship_of_children(np.eye(2) / 2, np.array([[0, 1]]), 2).tolist()
    [[0.5, 0.25], [0.25, 0.5]]
    """
    of_families = kinship[couples].mean(axis=1)[:, couples].mean(axis=2)
    table: Floats = of_families.repeat(siblings, axis=0).repeat(siblings, axis=1)
    np.fill_diagonal(table, (1 + kinship[couples[:, 0], couples[:, 1]]).repeat(siblings) / 2)
    return table


def _closest_kin(parents: Indices, kinship: Floats) -> Indices:
    """Each in turn takes its nearest relative that is still free."""
    couples, left = [], parents
    while len(left):
        mate = 1 + kinship[left[0], left[1:]].argmax()
        couples.append(left[[0, mate]])
        left = np.delete(left, [0, mate])
    return np.array(couples)


def _as_matings(value: str | Mating | Iterable[str | Mating]) -> tuple[str | Mating, ...]:
    return (value,) if isinstance(value, str) else as_tuple(value)


def _is_mating(value: object) -> bool:
    return value in _NAMED or (provides(value, Mating) and not isinstance(value, type))


@frozen(kw_only=True)
class FamilyBreeding:
    """Family selection, progeny testing and mating by pedigree (Hollstien, 1971).

    A family is the children of one couple, and the population lists the families in order. Those
    with the highest `family_index` become parents: two for each family, or one if they breed alone.
    Choose it to compare breeding plans. As an optimiser, plain individual selection is as good.

    Args:
        operators: Applied in turn to copies of a couple. Each takes one parent or two.
        families: How many there are.
        siblings: The size of each, an even number.
        between: The weight of a family's mean. 0 gives within-family selection.
        within: The weight of the deviation from it. 0 gives family selection, and equal weights
            individual selection.
        progeny: An even number above 0 gives progeny testing: each is judged by the mean of so many
            children by random mates. They cost evaluations, and do not join the population.
        mating: "random", "inbreeding" (with the closest kin, for up to 5,000 individuals),
            "selfing", "cloning" (which skips the crossovers), or a mating such as `Assortative()`.
            Several are used in turn, one in each generation.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_operators import Uniform
    >>> operators, recurrent = [Uniform(), BitFlip(rate=0.02)], ["inbreeding", "random"]
    >>> herd = FamilyBreeding(operators=operators, within=0.5, mating=recurrent)
    >>> panmix.maximize(sum, Bits(30), herd, generations=200, seed=1).value
    30.0
    """

    multiobjective: ClassVar = False
    operators: tuple[Operator, ...] = field(
        converter=as_operators, validator=component("arity", "vary")
    )
    families: int = field(default=4, validator=whole(1, 10_000))
    siblings: int = field(default=4, validator=[whole(2, 1_000), _even])
    between: float = field(default=1.0, validator=number(0, 1))
    within: float = field(default=1.0, validator=number(0, 1))
    progeny: int = field(default=0, validator=[whole(0, 1_000), _even])
    mating: tuple[str | Mating, ...] = field(
        default=("random",),
        converter=_as_matings,
        validator=[min_len(1), deep_iterable(rule(_is_mating, f"a mating, or one of {_NAMED}"))],
    )

    def __attrs_post_init__(self) -> None:
        if (arity := Chain(self.operators).arity) > 2:
            raise ValueError(f"FamilyBreeding's operators must take one parent or two, got {arity}")
        if "inbreeding" in self.mating and self._size > _MOST_KIN:
            raise ValueError(
                f"inbreeding follows at most {_MOST_KIN:,} individuals, got {self._size:,}: "
                "lower families or siblings"
            )

    @property
    def _size(self) -> int:
        return self.families * self.siblings

    def check(self, ctx: Context[Any]) -> None:
        for part in (*self.operators, *(m for m in self.mating if not isinstance(m, str))):
            check_fit(part, ctx)

    def start(self, ctx: Context[Any]) -> Steps:
        ctx.state["turn"] = 0
        if "inbreeding" in self.mating:
            ctx.state["kinship"] = np.eye(self._size) / 2
        return populate(self._size, ctx)

    def step(self, population: Population, ctx: Context[Any]) -> Steps:
        ctx.population, ctx.fitness = population, Population.fitness
        merit, state = population.fitness(), ctx.state
        if self.progeny:
            tested = np.arange(self._size).repeat(self.progeny // 2)
            trials = np.column_stack([tested, below(ctx.rng, self._size, len(tested))])
            progeny = yield from _offspring(Chain(self.operators), trials, ctx.child("progeny"))
            merit = (progeny.fitness() / self.progeny).reshape(self._size, -1).sum(axis=1)
        if state["turn"]:  # The founders have no families.
            merit = family_index(merit.reshape(self.families, -1), self.between, self.within)
        best_first = np.lexsort((ctx.rng.random(self._size), -merit.ravel()))

        turn = state["turn"] % len(self.mating)
        couples = self._couples(self.mating[turn], best_first, ctx, turn)
        cloning = self.mating[turn] == "cloning"
        chain = Chain([part for part in self.operators if part.arity == 1 or not cloning])
        slot = ctx.child("clones" if cloning else "operators")
        children = yield from _offspring(chain, couples.repeat(self.siblings // 2, axis=0), slot)
        state["turn"] += 1
        if "kinship" in state:
            state["kinship"] = kinship_of_children(state["kinship"], couples, self.siblings)
        return children

    def _couples(
        self, mating: str | Mating, best_first: Indices, ctx: Context[Any], turn: int
    ) -> Indices:
        if mating in ("selfing", "cloning"):
            return best_first[: self.families, None].repeat(2, axis=1)
        parents = ctx.rng.permutation(best_first[: 2 * self.families])
        if mating == "inbreeding":
            return _closest_kin(parents, ctx.state["kinship"])
        if isinstance(mating, str):
            return parents.reshape(-1, 2)
        return np.asarray(mating.pair(parents, ctx.population, 2, ctx.child(turn)))


def _offspring(chain: Chain, couples: Indices, ctx: Context[Any]) -> Steps:
    """Two scored children of each couple."""
    genes = vary(chain, ctx.population.genes.take(couples, 0), ctx)
    children = yield genes.reshape(-1, *genes.shape[2:])
    parents = np.stack([couples, couples[:, ::-1]], axis=1).reshape(-1, 2)
    teach(chain, ctx.population, children, parents[:, : chain.arity], ctx)
    return children
