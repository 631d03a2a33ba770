"""Designing the detectors of an n-tuple classifier (Bledsoe and Browning, 1959; Cavicchio, 1970).

A detector is a few pixels. Training notes the states that it takes in each class, and an image
goes to the class for which most detectors are in a state that was seen. The sizes and operators
are the book's. It gives no images and no match score, so those are our own.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import GA, Crossover, Mutation, OneOf
from panmix.arrays import Floats, Indices, Mask
from panmix.fields import whole
from panmix_binary import Subset, SubsetMutation
from panmix_niching import Preselection
from panmix_operators import Tournament
from panmix_problems import Problem
from panmix_real import ListCrossover, ListMutation, OnItems, Repeated

SIDE, CLASSES = 25, 10
FEWEST, MOST = 2, 6
DETECTOR = Subset(SIDE * SIDE, size=(FEWEST, MOST))


def split_by_sign(chromosome: ArrayLike) -> list[Indices]:
    """The detectors of Cavicchio's notation, in which the sign changes from one to the next.

    Args:
        chromosome: Signed pixel numbers.

    >>> [d.tolist() for d in split_by_sign([+5, +372, +9, -518, -213, -35, -76])]
    [[5, 372, 9], [518, 213, 35, 76]]
    """
    signed = np.asarray(chromosome, np.intp)
    return np.split(np.abs(signed), np.flatnonzero(np.diff(signed > 0)) + 1)


def accuracy(detectors: Sequence[ArrayLike], training: Mask, trial: Mask) -> float:
    """The share of images that an n-tuple classifier gets right. A tie earns its share.

    Args:
        detectors: The pixels of each, at most 16. They may be any binary features.
        training: The images that it learns from, as (pixels, classes, examples).
        trial: Those that it must recognise, likewise.
    """
    tuples = [np.asarray(detector) for detector in detectors]
    sizes = np.array([len(pixels) for pixels in tuples])
    if not len(sizes) or not 1 <= sizes.min() <= sizes.max() <= 16:
        raise ValueError(f"give detectors of 1 to 16 pixels each, got the sizes {sizes!r:.200}")
    # A short detector repeats its last pixel, which tells it nothing new.
    columns = np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)
    pixels = np.concatenate(tuples)[(sizes.cumsum() - sizes)[:, None] + columns]

    def states(images: Mask) -> Indices:
        """(detectors, classes, examples), with a range of numbers for each detector."""
        codes = np.zeros((len(pixels), *images.shape[1:]), np.uint16)
        for column in pixels.T:
            codes += codes + images[column]
        numbers: Indices = codes + (np.arange(len(pixels))[:, None, None] << pixels.shape[1])
        return numbers

    classes = np.arange(training.shape[1])
    seen = np.zeros((len(pixels) << pixels.shape[1], len(classes)), np.int32)
    seen[states(training), classes[:, None]] = 1
    votes = seen.take(states(trial), 0).sum(axis=0, dtype=np.int32)
    best = votes == votes.max(axis=2, keepdims=True)
    return float((best[classes, :, classes] / best.sum(axis=2)).mean())


@frozen
class Glyphs:
    """Ten made-up letters of three strokes, each written shifted by up to 3 pixels and speckled.

    Args:
        instance: Picks the letters.
    """

    instance: int = field(default=0, validator=whole(0))

    @cached_property
    def sets(self) -> list[Mask]:
        """8 examples of each letter for training, 40 for fitness and 100 for the final test."""
        rng = np.random.default_rng([self.instance, 3])
        ends = rng.uniform(4, SIDE - 5, (2, CLASSES, 3, 2))
        strokes = np.linspace(ends[0], ends[1], 40).round().astype(np.intp)
        letters = np.zeros((CLASSES, SIDE, SIDE), bool)
        letters[np.arange(CLASSES)[:, None], strokes[..., 0], strokes[..., 1]] = True
        for axis in (1, 2):
            letters |= np.roll(letters, 1, axis)
        shifts = rng.integers(-3, 4, (CLASSES, 148, 2))
        images = np.array([
            [np.roll(letter, shift, (0, 1)).ravel() for shift in own]
            for letter, own in zip(letters, shifts, strict=True)
        ])  # fmt: skip
        images ^= rng.random(images.shape) < 0.02
        return [part.copy() for part in np.split(images.transpose(2, 0, 1), [8, 48], axis=2)]

    def __call__(self, device: Sequence[ArrayLike]) -> float:
        return accuracy(device, self.sets[0], self.sets[1])

    def test(self, device: Sequence[ArrayLike]) -> float:
        """The accuracy on images that the search never saw.

        Args:
            device: The pixels of each detector.
        """
        return accuracy(device, self.sets[0], self.sets[2])


# These work on the genes of `Repeated`: a row for each detector, with a 1 and then its pixels.


def _section(count: int, rng: np.random.Generator) -> slice:
    return slice(*np.sort(rng.choice(count + 1, 2, replace=False)))


def _two_point(a: Floats, b: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    section = _section(int(min(a[:, 0].sum(), b[:, 0].sum())), rng)
    a[section], b[section] = b[section].copy(), a[section].copy()
    return a, b


def _invert(genes: Floats, rng: np.random.Generator) -> Floats:
    section = _section(int(genes[:, 0].sum()), rng)
    genes[section] = genes[section][::-1]
    return genes


def _regroup(genes: Floats, rng: np.random.Generator) -> Floats:
    """Move a pixel to a neighbouring detector, if both stay within their sizes."""
    at = rng.integers(genes[:, 0].sum() - 1)
    giver, taker = (genes[at + side, 1:] for side in rng.permutation(2))
    given, taken = (giver >= 0).sum(), (taker >= 0).sum()
    if given > FEWEST and taken < MOST and giver[given - 1] not in taker:
        taker[taken], giver[given - 1] = giver[given - 1], -1
    return genes


def _redraw(_: Indices, rng: np.random.Generator) -> Any:
    return DETECTOR.sample(1, rng)[0]


REDRAW = OnItems(Mutation(_redraw))
"""The mutation that replaces one whole detector."""


def detectors(count: int = 110, instance: int = 0) -> Problem:
    """The detectors with which an n-tuple classifier recognises the most letters, at most 1.

    Args:
        count: About how many detectors a device has, from 3 to 1,000. It may vary by a tenth.
        instance: Picks the letters.
    """
    if not isinstance(count, int) or not 3 <= count <= 1_000:
        raise ValueError(f"count must be a whole number from 3 to 1,000, got {count!r:.200}")
    glyphs = Glyphs(instance)
    genome = Repeated(DETECTOR, length=(count - count // 10, count + count // 10))

    def details(x: Sequence[Indices]) -> dict[str, Any]:
        drawn: Any = genome.decode(genome.sample(20, np.random.default_rng(0)))
        return {
            "detectors": len(x),
            "on_new_images": glyphs.test(x),
            "random_detectors": np.mean([glyphs.test(device) for device in drawn]),
        }

    return Problem(
        objective=glyphs,
        genome=genome,
        maximize=True,
        evaluations=4_000,
        algorithm=GA(
            size=20,
            selection=Tournament(),
            operators=[
                OneOf([ListCrossover(), Crossover(_two_point, rate=0.9)]),
                OnItems(SubsetMutation(resize=0)),
                REDRAW,
                Mutation(_regroup, rate=0.5),
                Mutation(_invert, rate=0.1),
                ListMutation(),  # It duplicates and deletes.
            ],
            replacement=Preselection(),
        ),
        details=details,
    )
