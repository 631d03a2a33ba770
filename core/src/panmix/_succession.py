"""Replacements that let every child live."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from panmix._context import Context
from panmix._population import Population
from panmix.arrays import Indices


class Succession(ABC):
    """A base for replacements in which all children live on, after some `survivors`.

    Knowing that, a GA copies only the survivors.
    """

    __slots__ = ()

    @abstractmethod
    def survivors(self, population: Population, children: Population, ctx: Context, /) -> Indices:
        """Give the indices of those in `population` who live on, which may be none."""

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        old = np.asarray(self.survivors(population, children, ctx), np.intp)
        return np.concatenate([old, len(population) + np.arange(len(children))])
