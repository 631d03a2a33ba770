"""One production rule as an individual."""

from __future__ import annotations

from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, ClassVar, Protocol

import numpy as np
from attrs import field, frozen

from panmix import Genome, Operator
from panmix.arrays import Genes
from panmix.draws import below
from panmix.fields import as_ints, probability, rule, whole
from panmix_classifier._productions import Production
from panmix_classifier._rules import MOST_ACTIONS, MOST_BITS, SYMBOLS, WILD
from panmix_classifier._strings import RuleMutation
from panmix_operators import OnePoint

_SIGNS, _VARIABLES = ("", "-"), ("", "X", "Y")
_IGNORED = 2


def _are_widths(widths: tuple[int, ...]) -> bool:
    counts = all(isinstance(width, int | np.integer) and width > 0 for width in widths)
    return counts and 0 < sum(widths) <= MOST_BITS


WIDTHS = rule(_are_widths, f"widths that sum to 1 to {MOST_BITS:,}")


class ProductionGenome(Genome[Any], Protocol):
    """The trait "production": the genes are a row of letters, each with an alphabet of its own."""

    @property
    def alphabets(self) -> Genes:
        """How many values each gene has."""


@frozen
class ProductionString:
    """Production rule genome: one rule with several conditions and negation (Smith, 1980).

    Each individual decodes to a `Production`. A rule that acts posts a signal and then its action's
    number. Any other posts a signal and then passes on the value of X or Y. `BucketBrigade` breeds
    such rules one by one, and `ProductionSets` whole sets of them.

    The genes are the action, or one more for none; for each detector a sign and a pattern; for each
    condition a sign (or 2, to ignore it), a pattern and a variable; then a signal and a variable.

    Args:
        detectors: The bits of each detector. A rule has a pattern on each, which may be negated.
        actions: How many external actions there are.
        conditions: The most conditions that a rule has on the message list.
        signal: The bits of a signal, which those conditions match.
        wildcards: The chance in a random rule of each #, and that a condition is left out.

    >>> genome = ProductionString([2], conditions=2, signal=1)
    >>> genome.decode(genome.encode(["-1# | 0X -1X -> 1X"]))
    [<Production -1# | 0X -1X -> 1X>]
    """

    traits: ClassVar = ("string", "production")
    detectors: tuple[int, ...] = field(converter=as_ints, validator=WIDTHS)
    actions: int = field(default=2, validator=whole(2, MOST_ACTIONS))
    conditions: int = field(default=1, validator=whole(0, 100))
    signal: int = field(default=2, validator=whole(1, 100))
    wildcards: float = field(default=0.8, validator=probability)

    @cached_property
    def _columns(self) -> Genes:
        """For each gene: its alphabet, its usual value, and how many values it has otherwise."""
        symbol, free = (3, WILD, 2), -1
        columns = [(self.actions + 1, free, self.actions + 1)]
        for width in self.detectors:
            columns += [(2, 0, 1), *[symbol] * width]
        columns += [(3, _IGNORED, 2), *[symbol] * self.signal, (3, 0, 3)] * self.conditions
        return np.array([*columns, *[(2, free, 2)] * self.signal, (3, free, 3)]).T

    @property
    def alphabets(self) -> Genes:
        """How many values each gene has."""
        alphabets: Genes = self._columns[0]
        return alphabets

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        _, usual, others = self._columns
        shape = n, len(usual)
        plain = (usual >= 0) & (rng.random(shape) < self.wildcards)
        return np.where(plain, usual, below(rng, others, shape)).astype(np.int16)

    def decode(self, genes: Genes) -> list[Production]:
        return [_production(self, tuple(row)) for row in genes.tolist()]

    def encode(self, x: Any) -> Genes:
        rows = [self._genes(Production.parse(given)) for given in x]
        return np.array(rows, np.int16).reshape(-1, len(self.alphabets))

    def _genes(self, given: Production) -> Genes:
        genes = [self.actions if given.action is None else given.action]
        for text in given.detectors:
            genes += [text[0] == "-", *_symbols(text)]
        for text in given.conditions:
            genes += [text[0] == "-", *_symbols(text), _variable(text)]
        genes += [_IGNORED, *[WILD] * self.signal, 0] * (self.conditions - len(given.conditions))
        genes += [*_symbols(given.message)[: self.signal], _variable(given.message)]
        fits = len(genes) == len(self.alphabets) and (genes < self.alphabets).all()
        if not fits or _production(self, tuple(genes)) != given:
            example = self.sample(1, np.random.default_rng(0))
            raise ValueError(
                f"this genome cannot code the rule {given!s:.200}: a rule posts a signal of "
                f"{self.signal} bits and then its action in binary, or X or Y if it has none, "
                f"as in {self.decode(example)[0]!s:.200}"
            )
        return np.array(genes)

    def confine(self, genes: Genes) -> Genes:
        if not ((genes >= 0) & (genes < self.alphabets)).all():
            raise ValueError(f"a rule's genes must be below {self.alphabets.tolist()!s:.200}")
        return genes

    def operators(self) -> list[Operator]:
        return [OnePoint(), RuleMutation()]


def _symbols(text: str) -> list[int]:
    return [SYMBOLS.index(symbol) for symbol in text if symbol in SYMBOLS]


def _variable(text: str) -> int:
    return text.endswith("X") + 2 * text.endswith("Y")


@lru_cache(maxsize=1 << 12)
def _production(coding: ProductionString, row: tuple[int, ...]) -> Production:
    genes = iter(row)

    def pattern(width: int) -> str:
        return "".join(SYMBOLS[gene] for gene in islice(genes, width))

    action, conditions = next(genes), []
    detectors = [_SIGNS[next(genes)] + pattern(width) for width in coding.detectors]
    for _ in range(coding.conditions):
        sign, text = next(genes), pattern(coding.signal) + _VARIABLES[next(genes)]
        conditions += [] if sign == _IGNORED else [_SIGNS[sign] + text]
    signal = pattern(coding.signal)
    if action == coding.actions:
        return Production(detectors, conditions, signal + _VARIABLES[next(genes)])
    data = f"{action:0{(coding.actions - 1).bit_length()}b}"
    return Production(detectors, conditions, signal + data, action)
