"""The genome protocol."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from typing_extensions import TypeVar

from panmix.arrays import Genes

X = TypeVar("X", covariant=True, default=Any)
"""The type of one individual, as the objective sees it."""


class Genome(Protocol[X]):
    """Genome: a search space, and how its individuals are coded as an array of numbers.

    `panmix.traits` has what else a genome can declare.
    """

    def sample(self, n: int, rng: np.random.Generator, /) -> Genes:
        """Draw random individuals.

        Args:
            n: How many.
            rng: The source of randomness.
        """

    def decode(self, genes: Genes, /) -> Sequence[X] | X:
        """Give what the objective sees: an array or a list of individuals, or a dict of columns.

        Args:
            genes: One individual along axis 0.
        """

    def encode(self, x: Any, /) -> Genes:
        """Code individuals as genes. Raise ValueError for one outside the space.

        Args:
            x: A sequence of individuals.
        """
