"""Unit-cube scaling of any genome whose variables are numbers within bounds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from panmix._context import Context
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.protocols import provides
from panmix.traits import Bounded, CodedReals, Confining, traits_of

NUMBERS = ("reals", "mixed", "fixed-point")
"""The traits of the genomes that have a box and a unit cube."""


class _HasIntegers(Protocol):
    integers: Sequence[int]


class _HasCategories(Protocol):
    categories: Sequence[int]


class Box:
    """The bounds of a genome's variables, as arrays.

    Args:
        genome: One with a trait in `NUMBERS`.

    Attributes:
        low: The lower bounds.
        high: The upper bounds.
        width: Their difference.
        whole: Which variables are integers or categories.
        unordered: Which are categories.
        rounds: Whether any is whole.
        step: The distance between neighbouring values of each, or 0 for a real number.

    >>> from panmix_real import Float, Int, Space
    >>> Box(Space(a=Float(0, 1), b=Int(0, 9))).fit(np.array([[1.5, 3.4]]))
    array([[1., 3.]])
    """

    def __init__(self, genome: Bounded) -> None:
        self.low, self.high = np.array(genome.bounds, float).T.copy()
        self.width: Floats = self.high - self.low
        self.whole: Mask = np.zeros(len(self.low), bool)
        self.unordered: Mask = self.whole.copy()
        if provides(genome, _HasIntegers):
            self.whole[list(genome.integers)] = True
        if provides(genome, _HasCategories):
            self.whole[list(genome.categories)] = self.unordered[list(genome.categories)] = True
        self.step: Floats = self.whole.astype(float)
        if "fixed-point" in traits_of(genome) and provides(genome, CodedReals):
            self.step = self.width / (2.0**genome.widths - 1)
        self.rounds = bool(self.whole.any())
        # Equal bounds are clipped against two numbers, several times faster than against two rows.
        alike = not (np.ptp(self.low) or np.ptp(self.high))
        self._limits = (self.low[0], self.high[0]) if alike else (self.low, self.high)

    @staticmethod
    def of(ctx: Context[Any]) -> Box:
        """The box of the genome that a slot sees, made once.

        Args:
            ctx: The slot.
        """
        if Box not in ctx.scratch:
            ctx.scratch[Box] = Box(ctx.genome)
        box: Box = ctx.scratch[Box]
        return box

    def fit(self, x: Floats) -> Floats:
        """Move variables, in place, to the nearest values within the bounds.

        Args:
            x: The variables along the last axis.
        """
        if self.rounds:
            # Adding zero turns -0.0 into 0.0, so that equal individuals have equal bytes.
            np.rint(x, out=x, where=self.whole)
            x += 0.0
        return x.clip(*self._limits, out=x)


class UnitCube:
    """Unit-cube scaling: maps genes to points with coordinates from 0 to 1, and back.

    A constant has no coordinate.

    Args:
        genome: One with a trait in `NUMBERS`.
        integers: Whether integers have coordinates.
        categories: Whether categories have them.

    Attributes:
        box: The bounds of all the variables.
        axes: The position of the variable that each coordinate stands for.
        size: The number of coordinates.
        steps: For each, the distance between neighbouring values, or 0 for a real number.
        resolution: For each, the distance that is lost in the rounding of a float.

    >>> from panmix_real import Real
    >>> genome = Real([(0, 10), (3, 3), (-1, 1)])
    >>> UnitCube(genome).points(np.array([[2.0, 3.0, 0.0]]))
    array([[0.2, 0.5]])
    """

    def __init__(self, genome: Bounded, integers: bool = True, categories: bool = False) -> None:
        self._genome, self._coded = genome, "fixed-point" in traits_of(genome)
        self.box = box = Box(genome)
        wanted = np.where(box.unordered, categories, integers | ~box.whole)
        self.axes: Indices = np.flatnonzero(wanted & (box.width > 0))
        self.size = len(self.axes)
        self._low, self._width = box.low[self.axes], box.width[self.axes]
        self.steps: Floats = box.step[self.axes] / self._width
        largest = np.maximum(-box.low, box.high)[self.axes]
        self.resolution: Floats = np.spacing(largest) / self._width

    @staticmethod
    def of(ctx: Context[Any], integers: bool = True, categories: bool = False) -> UnitCube:
        """The unit cube of the genome that a slot sees, made once.

        Args:
            ctx: The slot.
            integers: Whether integers have coordinates.
            categories: Whether categories have them.
        """
        if (key := (UnitCube, integers, categories)) not in ctx.scratch:
            ctx.scratch[key] = UnitCube(ctx.genome, integers, categories)
        cube: UnitCube = ctx.scratch[key]
        return cube

    def points(self, genes: Genes) -> Floats:
        """A row of coordinates for each individual.

        Args:
            genes: The individuals.
        """
        points: Floats = (self._variables(genes).take(self.axes, 1) - self._low) / self._width
        return points

    def genes(self, points: Floats, base: Genes | None = None) -> Genes:
        """The individuals that are nearest to some points. NaN counts as 0.

        Args:
            points: A row of coordinates for each.
            base: Its first individual gives the variables that have no coordinate. Without it,
                they are at their lower bounds.
        """
        x = np.fmax(points, 0.0) * self._width + self._low
        if self.size < len(self.box.low):
            rest = self.box.low[None] if base is None else self._variables(base[:1])
            whole = rest.repeat(len(x), 0)
            whole[:, self.axes], x = x, whole
        x = self.box.fit(x)
        if self._coded:
            return self._genome.encode(x)
        return self._genome.confine(x) if provides(self._genome, Confining) else x

    def _variables(self, genes: Genes) -> Floats:
        return np.asarray(self._genome.decode(genes)) if self._coded else genes


__all__ = ["NUMBERS", "Box", "UnitCube"]
