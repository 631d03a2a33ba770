"""Aligning two X-ray images by a sample of their pixels (Grefenstette and Fitzpatrick, 1985).

The pair is synthetic. Between the exposures the patient moves, and dye fills an artery.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import field, frozen

from panmix import GA, Context, Solutions
from panmix.arrays import Floats, Indices, Rows
from panmix.draws import below, blocks
from panmix.fields import whole
from panmix_binary import BitFlip, FixedPoint, Gray
from panmix_operators import Generational, Tournament, Uniform
from panmix_problems import Problem
from panmix_problems._noisy import NoisyProblem
from panmix_problems._options import check_flag
from panmix_recipes import r1

SIDE, REACH = 100, 8
DIFFERENCES = 200_000  # The pixels that a run may compare.

_EVERY_PIXEL = np.arange(SIDE * SIDE)
_DOWN, _ACROSS = np.divmod(_EVERY_PIXEL, SIDE)
_U, _V = _DOWN / (SIDE - 1), _ACROSS / (SIDE - 1)
_PULLS = np.column_stack([(1 - _U) * (1 - _V), (1 - _U) * _V, _U * (1 - _V), _U * _V])
_PLACES = np.column_stack([_DOWN, _ACROSS]) + REACH
_WIDTH = SIDE + 2 * REACH + 1


def moved(warps: Floats, pixels: Indices) -> Floats:
    """Where each warp takes its row of pixels. A warp is (down, across) for the four corners.

    Args:
        warps: Rows of eight numbers.
        pixels: Flat indices: one row for all warps, or one for each.
    """
    places: Floats = _PLACES.take(pixels, 0) + _PULLS.take(pixels, 0) @ warps.reshape(-1, 4, 2)
    return places


@frozen
class Angiogram:
    """A pair of images, and the evaluator that compares `samples` random pixels for each warp.

    Args:
        samples: How many.
        instance: Picks the tissue and the movement.
    """

    samples: int = field(default=3, validator=whole(1, SIDE * SIDE))
    instance: int = field(default=0, validator=whole(0))

    @cached_property
    def warp(self) -> Floats:
        """The movement that is to be found."""
        return np.random.default_rng([self.instance, 1]).uniform(-6, 6, 8).round(1)

    @cached_property
    def before(self) -> Floats:
        """The first image, with a margin that no warp can leave."""
        return self._tissue(np.moveaxis(np.indices((_WIDTH, _WIDTH), float), 0, -1))

    @cached_property
    def after(self) -> Floats:
        """The second."""
        tissue = self._tissue(moved(self.warp, _EVERY_PIXEL)[0])
        dye: Floats = 60 * np.exp(-((_ACROSS - 50 - 20 * np.sin(_DOWN / 15)) ** 2) / 4)
        return (tissue - dye).reshape(SIDE, SIDE)

    def subtract(self, warps: Floats, pixels: Indices = _EVERY_PIXEL) -> Floats:
        """For each warp, the warped first image less the second, at its row of pixels or at all.

        Args:
            warps: As for `moved`.
            pixels: Likewise. By default all.
        """
        part, cell = np.modf(moved(warps, pixels))
        down, across = part[..., 0], part[..., 1]
        first = (cell[..., 0] * _WIDTH + cell[..., 1]).astype(np.intp)
        a, b, c, d = (self.before.take(first + step) for step in (0, 1, _WIDTH, _WIDTH + 1))
        grey = (a + (b - a) * across) * (1 - down) + (c + (d - c) * across) * down
        differences: Floats = grey - self.after.take(pixels)
        return differences

    def evaluate(self, x: Floats, ctx: Context) -> Iterator[tuple[Rows, Floats]]:
        for rows in blocks(len(x), 8 * self.samples):
            pixels = below(ctx.rng, SIDE * SIDE, (len(x[rows]), self.samples))
            yield rows, np.abs(self.subtract(x[rows], pixels)).mean(axis=1)

    def _tissue(self, places: Floats) -> Floats:
        rng = np.random.default_rng([self.instance, 2])
        waves, phases = rng.normal(0, 0.12, (2, 24)), rng.uniform(0, 2 * np.pi, 24)
        grey: Floats = 128 + 10 * np.sin(places @ waves + phases).sum(axis=-1)
        return grey


def registration(samples: int = 3, instance: int = 0, book: bool = False) -> Problem:
    """The warp that aligns two images, found by comparing a few of their pixels at a time.

    The budget is 200,000 pixel differences, so fewer `samples` buy more evaluations. The answer is
    the median of the last population, and its value the mean absolute difference of all pixels.

    Args:
        samples: The pixels that an evaluation compares.
        instance: Picks the pair of images.
        book: Use a simple GA on plain binary, as the book does, in place of tournaments and
            uniform crossover on Gray code. It gives no settings, so they are those of `r1`.
    """
    check_flag("book", book)
    pair = Angiogram(samples, instance)
    ga = GA(
        size=80,
        selection=Tournament(size=2),
        operators=[Uniform(), BitFlip(rate=0.005)],
        replacement=Generational(elites=0),
    )

    def estimate(last: Solutions) -> tuple[Floats, float]:
        warp = np.median(last.x, axis=0)
        return warp, np.abs(pair.subtract(warp)).mean()

    return NoisyProblem(
        objective=pair,
        genome=(FixedPoint if book else Gray)([(-REACH, REACH)] * 8, bits=8),
        evaluations=DIFFERENCES // samples,
        algorithm=r1(size=80) if book else ga,
        estimate=estimate,
        details=lambda x: {"true_warp": pair.warp, "pixels_off": np.abs(x - pair.warp).mean()},
    )
