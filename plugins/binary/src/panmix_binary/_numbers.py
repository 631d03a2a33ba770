"""Numbers coded as concatenated fields of bits."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable, min_len

from panmix.arrays import Floats, Mask
from panmix.draws import coins
from panmix.fields import Bounds, as_bounds, as_tuple, positive, whole
from panmix_binary import _words
from panmix_binary._strings import table
from panmix_binary._words import MOST_BITS, Words

_BITS = deep_iterable(whole(1, MOST_BITS))


class _Fields:
    """A bit string that spells one unsigned integer, its level, for each parameter."""

    letters: ClassVar = 2
    _gray: ClassVar = False

    @property
    def widths(self) -> Words:
        """The bits of each parameter."""
        raise NotImplementedError

    @property
    def length(self) -> int:
        """The bits of the whole string."""
        return int(self.widths.sum())

    @cached_property
    def _reader(self) -> _words.Reader:
        return _words.Reader(self.widths, self._gray)

    def sample(self, n: int, rng: np.random.Generator) -> Mask:
        return coins(rng, n, self.length)

    def to_levels(self, genes: Mask) -> Words:
        """Each parameter's integer, from 0 to 2**width - 1.

        Args:
            genes: A row of bits for each individual.
        """
        return self._reader.read(genes).astype(np.int64)

    def from_levels(self, levels: Words) -> Mask:
        """The bits that spell these integers: the inverse of `to_levels`.

        Args:
            levels: A row for each individual, with an integer for each parameter.
        """
        return _words.write(_words.to_gray(levels) if self._gray else levels, self.widths)


@frozen(slots=False)
class Unsigned(_Fields):
    """Unsigned binary coding: integers from 0, each in its own field of bits (Goldberg, 1989).

    Args:
        bits: The number of bits of each integer, at most 53.

    >>> import panmix
    >>> panmix.maximize(lambda x: x[0] ** 2 - x[1], Unsigned([5, 2]), evaluations=200, seed=1).x
    array([31,  0])
    """

    traits: ClassVar = ("string", "bits")
    bits: tuple[int, ...] = field(converter=as_tuple, validator=[min_len(1), _BITS])

    @cached_property
    def widths(self) -> Words:
        return np.array(self.bits, np.int64)

    def decode(self, genes: Mask) -> Words:
        return self.to_levels(genes)

    def encode(self, x: Any) -> Mask:
        values = table(x, len(self.bits), float)
        fits = (values >= 0) & (values < 2.0**self.widths) & (values == np.floor(values))
        if not fits.all():
            raise ValueError(f"{values[~fits][0]:g} is not a whole number that its bits can hold")
        return self.from_levels(values.astype(np.int64))


@frozen(slots=False)
class FixedPoint(_Fields):
    """Fixed-point coding: real parameters, mapped linearly from binary integers (De Jong, 1975).

    `encode` takes the nearest point of the grid.

    Args:
        bounds: A (low, high) pair for each parameter.
        bits: The bits of each, at most 53: one number for all, or one for each. 20 by default.
        precision: In place of `bits`, the largest step between values: for all, or for each.

    >>> import panmix
    >>> grid = FixedPoint([(-1, 2)], bits=2)
    >>> panmix.minimize(lambda x: abs(x[0] - 0.8), grid, evaluations=100, seed=1).x
    array([1.])
    >>> FixedPoint([(0, 145), (0, 1.1)], precision=[0.5, 0.001]).widths.tolist()
    [9, 11]
    """

    traits: ClassVar = ("string", "bits", "fixed-point")
    bounds: Bounds = field(converter=as_bounds)
    bits: tuple[int, ...] = field(default=(), converter=as_tuple, validator=_BITS)
    precision: tuple[float, ...] = field(
        default=(), converter=as_tuple, validator=deep_iterable(positive), kw_only=True
    )

    def __attrs_post_init__(self) -> None:
        name, given = type(self).__name__, self.bits or self.precision
        if self.bits and self.precision:
            raise ValueError(f"{name} takes bits or precision, not both")
        if len(given) not in (0, 1, len(self.bounds)):
            raise ValueError(
                f"{name} needs one value of bits or precision, or one for each of its "
                f"{len(self.bounds)} bounds, got {len(given)}"
            )
        if self.widths.max() > MOST_BITS:
            raise ValueError(f"{name}'s precision needs over {MOST_BITS} bits: take a larger step")

    @cached_property
    def widths(self) -> Words:
        if not self.precision:
            return np.resize(np.array(self.bits or 20, np.int64), len(self.bounds))
        steps = np.resize(self.precision, len(self.bounds)).tolist()
        spans = [
            min((hi - lo) / step, 1e18) for (lo, hi), step in zip(self.bounds, steps, strict=True)
        ]
        return np.array([max(math.ceil(span - 1e-9), 1).bit_length() for span in spans], np.int64)

    @cached_property
    def _map(self) -> tuple[Floats, Floats, Floats]:
        low, high = np.array(self.bounds).T.copy()
        step = (high - low) / (2.0**self.widths - 1)
        return _words.collapsed(low), _words.collapsed(high), _words.collapsed(step)

    @cached_property
    def _overshoots(self) -> bool:
        """Whether rounding carries a top level past its bound."""
        low, high, step = self._map
        return bool(((2.0**self.widths - 1) * step + low > high).any())

    def decode(self, genes: Mask) -> Floats:
        low, high, step = self._map
        x = self._reader.read(genes).astype(float)
        x *= step
        x += low
        return np.minimum(x, high, out=x) if self._overshoots else x

    def encode(self, x: Any) -> Mask:
        low, high, step = self._map
        values = table(x, len(self.bounds), float)
        if len(outside := np.argwhere(~((values >= low) & (values <= high)))):
            row, column = outside[0]
            raise ValueError(f"{values[row, column]:g} is outside the bounds {self.bounds[column]}")
        levels = np.rint((values - low) / np.where(step, step, 1)).astype(np.int64)
        return self.from_levels(np.minimum(levels, (1 << self.widths) - 1))


@frozen(slots=False)
class Gray(FixedPoint):
    """Gray coding: real parameters whose neighbouring values differ by one bit (Hollstien, 1971).

    Mutation then meets no Hamming cliffs, so prefer it to `FixedPoint`.

    Args:
        bounds: A (low, high) pair for each parameter.
        bits: The bits of each, at most 53: one number for all, or one for each. 20 by default.
        precision: In place of `bits`, the largest step between values: for all, or for each.

    >>> import panmix
    >>> grid = Gray([(0, 7)], bits=3)
    >>> panmix.minimize(lambda x: abs(x[0] - 4.2), grid, evaluations=100, seed=1).x
    array([4.])
    >>> grid.encode([[3], [4]]).astype(int).tolist()
    [[0, 1, 0], [1, 1, 0]]
    """

    _gray: ClassVar = True
