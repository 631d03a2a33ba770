"""A genome says what individuals exist, and how they are kept as an array of genes."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Operator
from panmix.arrays import Floats
from panmix.fields import whole
from panmix_template._operator import Pour


@frozen
class Mixture:
    """Shares of several `parts` that sum to 1, as in an alloy or a portfolio.

    >>> Mixture(2).encode([[0.25, 0.75]])
    array([[0.25, 0.75]])
    """

    traits: ClassVar = ("mixture",)  # Operators name these in their `needs`.
    parts: int = field(validator=whole(2))

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        """Draw `n` individuals, one to a row."""
        return rng.dirichlet(np.ones(self.parts), n)

    def decode(self, genes: Floats) -> Floats:
        """Give what the objective sees."""
        return genes

    def encode(self, x: Any) -> Floats:
        """Turn individuals back into genes, and refuse any that is outside the space."""
        genes = np.array(x, float)
        fits = genes.shape[1:] == (self.parts,) and (genes >= 0).all()
        if not fits or not np.allclose(genes.sum(axis=1), 1):
            raise ValueError(f"a mixture is {self.parts} shares, none below 0, that sum to 1")
        return genes

    def operators(self) -> list[Operator]:
        """Optional: with this, `panmix.minimize` needs no algorithm."""
        return [Pour()]
