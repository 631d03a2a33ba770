"""Vectors of real numbers."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix.arrays import Floats
from panmix.fields import Bounds, as_bounds, rule
from panmix_real._box import LARGEST, Boxed

moderate = rule(lambda bounds: np.abs(bounds).max() <= LARGEST, f"within ±{LARGEST:g}")


@frozen(slots=False)
class Real(Boxed):
    """A vector of floats, each between its (low, high) `bounds` (Janikow and Michalewicz, 1991).

    The genes are the numbers themselves. A variable whose bounds are equal is a constant.

    >>> Real([(0, 1), (3, 3)]).sample(1, np.random.default_rng(1)).round(2)
    array([[0.51, 3.  ]])
    """

    traits: ClassVar = ("string", "reals")
    bounds: Bounds = field(converter=as_bounds, validator=moderate)

    def decode(self, genes: Floats) -> Floats:
        return genes

    def encode(self, x: Any) -> Floats:
        return self._within(x)
