"""Fogel's mutation of finite-state machines."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context, Genome, Operator
from panmix.arrays import Genes
from panmix.draws import sites
from panmix.fields import as_floats, probability, rule
from panmix_programs._automaton import NEXT, OUTPUT, AutomatonGenome


@frozen
class AutomatonMutation:
    """Fogel's mutation: changes an output, a transition, the number of states or the first state.

    A new state is random, and one transition is led to it. Transitions into a deleted state are
    led elsewhere at random (Fogel, Owens and Walsh, 1966).

    Args:
        rate: The probability that a machine is mutated.
        weights: How often each of the four changes is made, in proportion.

    >>> import panmix
    >>> from panmix_programs import Automaton, Machine
    >>> ga = panmix.GA(size=1, operators=AutomatonMutation(weights=[1, 0, 0, 0]))
    >>> silent = Machine([{0: (0, 0)}])
    >>> panmix.maximize(lambda m: m([0])[0], Automaton(1, 2), ga, start=silent, generations=1).x
    Machine([{0: (1, 0)}])
    """

    arity = 1
    needs: ClassVar = "automaton"
    rate: float = field(default=1.0, validator=probability)
    weights: tuple[float, ...] = field(
        default=(1, 1, 1, 1),
        converter=as_floats,
        validator=rule(
            lambda w: len(w) == 4 and min(w) >= 0 and 0 < sum(w) < np.inf,
            "four numbers of 0 or more, not all 0",
        ),
    )

    def vary(self, families: Genes, ctx: Context[AutomatonGenome]) -> Genes:
        rng, outputs = ctx.rng, len(ctx.genome.outputs)
        rows, counts = sites(rng, len(families), self.rate), ctx.genome.lengths(families[:, 0])
        changes = rng.choice(4, len(rows), p=np.divide(self.weights, sum(self.weights)))
        for row, change in zip(rows.tolist(), changes.tolist(), strict=True):
            table, count = families[row, 0], int(counts[row])
            entry = table[rng.integers(count), rng.integers(table.shape[1])]
            if change == 0:
                entry[OUTPUT] = _another(entry[OUTPUT], outputs, rng)
            elif change == 1:
                entry[NEXT] = _another(entry[NEXT], count, rng)
            elif change == 3:
                _swap(table, 0, _another(0, count, rng))
            elif count < len(table) and (count == 1 or rng.random() < 0.5):
                table[count] = rng.integers([count + 1, outputs], size=table.shape[1:])
                entry[NEXT] = count
            elif count > 1:
                _swap(table, int(rng.integers(1, count)), count - 1)
                table[count - 1] = -1
                lost = table[..., NEXT] == count - 1
                table[lost, NEXT] = rng.integers(count - 1, size=lost.sum())
        return families


def _another(old: int, count: int, rng: np.random.Generator) -> int:
    return int(old + 1 + rng.integers(max(count - 1, 1))) % count


def _swap(table: Genes, a: int, b: int) -> None:
    """Exchange the numbers of two states."""
    table[[a, b]] = table[[b, a]]
    to = table[..., NEXT]
    to[...] = np.where(to == a, b, np.where(to == b, a, to))


def operators(genome: Genome) -> list[Operator]:
    """Fogel's mutation, and no crossover."""
    return [AutomatonMutation()]
