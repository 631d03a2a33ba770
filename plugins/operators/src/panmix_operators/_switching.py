"""A crossover whose disruption can be set anywhere from one cut to uniform."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from panmix.arrays import Mask
from panmix.fields import probability
from panmix_operators._cuts import _Masked


@frozen
class Segmented(_Masked):
    """Segmented crossover: switches parents at each place with a set chance (Frantz, 1972).

    Choose it to tune how often neighbouring genes are parted. At 0.5 it is uniform crossover.

    Args:
        rate: The probability that a pair is crossed.
        aligned: Cut only between the parameters of a genome that has `widths`.
        switch: The probability of a cut before each gene.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Everyone, Generational
    >>> parts = {"selection": Everyone(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(size=2, operators=Segmented(rate=1, switch=1), **parts)
    >>> panmix.maximize(sum, Bits(4), ga, start=["0101", "1010"], generations=1).value
    4.0
    """

    switch: float = field(default=0.2, validator=probability)

    def _masks(self, rng: np.random.Generator, crossing: Mask, length: int) -> Mask:
        cuts = (rng.random((len(crossing), length)) < self.switch) & crossing[:, None]
        return np.logical_xor.accumulate(cuts, axis=1)
