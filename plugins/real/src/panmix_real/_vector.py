"""Vectors of real numbers, of integers and of shares."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional
from numpy.typing import NDArray

from panmix.arrays import Floats
from panmix.fields import Bounds, as_bounds, number, rule, whole
from panmix_real._bounded import LARGEST, LARGEST_WHOLE, Boxed, moderate

_MOST_ROOM = 2**31  # Its square fits in an int64.


@frozen(slots=False)
class Real(Boxed):
    """Real-valued vector: floats, each within its bounds (Janikow and Michalewicz, 1991).

    The genes are the numbers themselves.

    Args:
        bounds: A (low, high) pair for each variable, within ±1e150. Equal bounds make a constant.

    >>> import panmix
    >>> f = lambda x: (x[0] - 0.25) ** 2 + x[1]
    >>> panmix.minimize(f, Real([(0, 1), (3, 5)]), evaluations=500, seed=1).x.round(2)
    array([0.25, 3.  ])
    """

    traits: ClassVar = ("string", "reals")
    bounds: Bounds = field(converter=as_bounds, validator=moderate)

    def decode(self, genes: Floats) -> Floats:
        return genes

    def encode(self, x: Any) -> Floats:
        return self._within(x)


def _are_whole(bounds: Bounds) -> bool:
    return bool((np.rint(bounds) == bounds).all() and np.abs(bounds).max() <= LARGEST_WHOLE)


@frozen(slots=False)
class Integers(Boxed):
    """Integer vector: whole numbers that have an order, such as counts or levels of stock.

    The objective gets an array of int64. For labels, which have no order, choose `Letters`.

    Args:
        bounds: A (low, high) pair for each variable, within ±2⁵². Both ends are included.
        total: A sum that every individual has. What the genes lack or exceed is shared among the
            variables, in proportion to the room that their bounds leave.

    >>> import panmix
    >>> f = lambda x: abs(x - [3, 14, 20]).sum()
    >>> panmix.minimize(f, Integers([(0, 20)] * 3), evaluations=900, seed=1).x
    array([ 3, 14, 20])
    >>> crews = Integers([(1, 6)] * 3, total=10)
    >>> panmix.maximize(lambda x: x @ [1, 3, 2], crews, evaluations=900, seed=1).x
    array([1, 6, 3])
    """

    traits: ClassVar = ("string", "mixed")
    categories: ClassVar[tuple[int, ...]] = ()
    bounds: Bounds = field(
        converter=as_bounds, validator=rule(_are_whole, "whole numbers within ±2**52")
    )
    total: int | None = field(
        default=None, validator=optional(whole(-LARGEST_WHOLE, LARGEST_WHOLE))
    )

    def __attrs_post_init__(self) -> None:
        if self.total is not None:
            least, most = (sum(map(int, ends)) for ends in zip(*self.bounds, strict=True))
            if not least <= self.total <= most:
                raise ValueError(
                    f"Integers's total must be from {least} to {most}, got {self.total}"
                )
            if most - least > _MOST_ROOM:
                raise ValueError(
                    f"with a total, the bounds' widths must sum to {_MOST_ROOM:,} or less"
                )

    @cached_property
    def integers(self) -> tuple[int, ...]:
        """The positions of the whole numbers: all of them."""
        return tuple(range(len(self.bounds)))

    def decode(self, genes: Floats) -> NDArray[np.int64]:
        x = genes.astype(np.int64)
        if self.total is not None:
            lacking = self.total - x.sum(axis=1, keepdims=True)
            room = np.where(lacking > 0, self._box.high - genes, genes - self._box.low)
            # Rounding the running sum keeps the total exact, and each share within its room.
            running = room.astype(np.int64).cumsum(axis=1)
            all_room = np.maximum(running[:, -1:], 1)
            x += np.diff((running * lacking + all_room // 2) // all_room, prepend=0)
        return x

    def encode(self, x: Any) -> Floats:
        genes = self._within(x)
        if len(broken := genes[genes != np.rint(genes)]):
            raise ValueError(f"{broken[0]} is not a whole number")
        sums = genes.astype(np.int64).sum(axis=1)
        if self.total is not None and len(wrong := sums[sums != self.total]):
            raise ValueError(f"the numbers must sum to {self.total}, got {wrong[0]}")
        return genes + 0.0

    def canonical(self, genes: Floats) -> Floats:
        return genes if self.total is None else self.decode(genes).astype(float)


@frozen(slots=False)
class Simplex(Boxed):
    """Simplex: shares of 0 or more with a fixed sum, as in a blend or a portfolio.

    The genes are weights from 0 to 1, and each share is in proportion to its weight. So the sum
    holds, up to rounding, under any operator for reals, and a share can be exactly 0.

    Args:
        size: The number of shares.
        total: Their sum.

    >>> import panmix
    >>> f = lambda x: ((x - [0.8, 0.4, -1]) ** 2).sum()
    >>> panmix.minimize(f, Simplex(3), evaluations=900, seed=1).x.round(2)
    array([0.7, 0.3, 0. ])
    """

    traits: ClassVar = ("string", "reals")
    size: int = field(validator=whole(1, 10_000_000))
    total: float = field(default=1.0, validator=number(1 / LARGEST, LARGEST))

    @cached_property
    def bounds(self) -> Bounds:  # type: ignore[override]
        """Those of the weights."""
        return ((0.0, 1.0),) * self.size

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        weights = rng.exponential(size=(n, self.size))  # These give shares that are uniform.
        scaled: Floats = weights / weights.max(axis=1, keepdims=True)
        return scaled

    def decode(self, genes: Floats) -> Floats:
        weights = genes + ~genes.any(axis=1, keepdims=True)  # No weight at all gives equal shares.
        shares: Floats = weights / weights.sum(axis=1, keepdims=True) * self.total
        return shares

    def encode(self, x: Any) -> Floats:
        shares = self._rows(x)
        sound = (shares >= 0).all(axis=1) & (abs(shares.sum(axis=1) / self.total - 1) <= 1e-6)
        if not sound.all():
            wrong = shares[sound.argmin()]
            raise ValueError(f"shares must be 0 or more and sum to {self.total}, got {wrong}")
        weights: Floats = shares / shares.max(axis=1, keepdims=True)
        return weights

    def canonical(self, genes: Floats) -> Floats:
        return self.decode(genes)
