"""Replacements that let every child live."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from panmix._context import Context
from panmix._population import Population, consecutive
from panmix.arrays import Indices


class Succession(ABC):
    """Generational replacement, as a base class: every child lives on, after some `survivors`.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> class BestTwo(Succession):
    ...     def offspring(self, size):
    ...         return size - 2
    ...     def survivors(self, population, children, ctx):
    ...         return population.order()[:2]
    >>> ga = panmix.GA(size=10, replacement=BestTwo())
    >>> panmix.maximize(sum, Bits(9), ga, generations=3).evaluations
    34
    """

    __slots__ = ()

    @abstractmethod
    def survivors(self, population: Population, children: Population, ctx: Context, /) -> Indices:
        """Give the indices of those in `population` who live on, which may be none.

        Args:
            population: The last generation.
            children: Its offspring, with their scores.
            ctx: This component's slot.
        """

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        old = self.survivors(population, children, ctx)
        young = consecutive(len(population.genes), len(children.genes))
        return np.concatenate([old, young]) if len(old) else young
