"""Whole production systems as individuals: the genome of Smith's LS-1."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar

from attrs import field, frozen

from panmix.arrays import Genes
from panmix.fields import as_ints, probability, whole
from panmix_classifier._production_string import WIDTHS, ProductionString
from panmix_classifier._production_system import ProductionSystem
from panmix_classifier._rules import MOST_ACTIONS
from panmix_classifier._sets import PaddedSets


@frozen
class ProductionSets(PaddedSets):
    """LS-1's genome: a whole rule set with negation and a working memory (Smith, 1980).

    Choose it to evolve a readable policy for trials in which the right action depends on the past.
    Each individual decodes to a `ProductionSystem`. Its rules are coded as by `ProductionString`.

    Args:
        detectors: The bits of each detector. A rule has a pattern on each, which may be negated.
        actions: How many external actions there are.
        most: The most rules in a set. The least is 1.
        conditions: The most conditions that a rule has on the working memory.
        signal: The bits of a signal, which those conditions match.
        wildcards: The chance in a random rule of each #, and that a condition is left out.

    >>> import panmix
    >>> from panmix_classifier import Maze
    >>> reward = lambda system: system.play(Maze(7), trials=1, steps=3).performance
    >>> panmix.maximize(reward, ProductionSets([8], most=4), evaluations=200, seed=1).value
    36.0
    """

    traits: ClassVar = ("rule-set",)
    detectors: tuple[int, ...] = field(converter=as_ints, validator=WIDTHS)
    actions: int = field(default=2, validator=whole(2, MOST_ACTIONS))
    most: int = field(default=12, validator=whole(1, 10_000))
    conditions: int = field(default=1, validator=whole(0, 100))
    signal: int = field(default=2, validator=whole(1, 100))
    wildcards: float = field(default=0.8, validator=probability)

    @cached_property
    def _rule(self) -> ProductionString:
        return ProductionString(
            self.detectors, self.actions, self.conditions, self.signal, self.wildcards
        )

    @property
    def length(self) -> int:
        """The bits of all the detectors."""
        return sum(self.detectors)

    def decode(self, genes: Genes) -> list[ProductionSystem]:
        return [ProductionSystem(self._rule.decode(rows[rows[:, 0] >= 0])) for rows in genes]

    def encode(self, x: Any) -> Genes:
        return self._padded([s.rules if isinstance(s, ProductionSystem) else s for s in x])

    def canonical(self, genes: Genes) -> Genes:
        # Ignored conditions, and the variable of a rule that acts, leave no trace in a system.
        return PaddedSets.canonical(self, self.encode(self.decode(genes)))
