"""Test data co-evolved against the program that it tests (after Epstein's course).

The program measures the slope of a surface from eleven noisy readings of its height. Near ones
magnify the noise and far ones the bends. One GA tunes their weights to lower the worst error, while
another breeds surfaces and noise to raise it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import GA, Batch, Context, Population, maximize
from panmix.arrays import Floats, Mask, Rows
from panmix.fields import flag
from panmix_binary import BitFlip, Bits
from panmix_operators import Generational, Tournament, Truncation, Uniform
from panmix_problems import Problem
from panmix_problems._noisy import NoisyProblem
from panmix_real import Blend, MultiScale, Real

READINGS, BEND = 11, 0.25
TESTS = Bits(2 * READINGS)
HUNTER = GA(
    size=100, selection=Tournament(), operators=[Uniform(), BitFlip()], replacement=Truncation()
)


def errors(programs: Floats, tests: Mask) -> Floats:
    """How far each program (rows) is off on each test (columns).

    A program weighs how the outer readings differ from the middle one. A test's first half bends
    the surface up or down at each point, and its second half puts each reading 1 too high or low.

    Args:
        programs: Rows of ten weights.
        tests: Rows of 22 bits.
    """
    bends, noise = np.split(2.0 * tests - 1, 2, axis=1)
    heights, middle = BEND * bends.cumsum(axis=1).cumsum(axis=1), READINGS // 2
    readings = (heights + noise).T
    measured = programs @ (np.delete(readings, middle, 0) - readings[middle])
    off: Floats = np.abs(measured - (heights[:, middle + 1] - heights[:, middle - 1]) / 2)
    return off


@frozen
class Examiner:
    """Scores programs by their worst error on a suite of tests, which it renews for each batch.

    Args:
        coevolve: Whether new tests are bred from the suite, or drawn at random and not kept.
    """

    coevolve: bool = field(default=True, validator=flag)

    def evaluate(self, x: Floats, ctx: Context) -> Iterator[tuple[Rows, Floats]]:
        size = HUNTER.size
        if self.coevolve and "suite" in ctx.state:
            suite = ctx.state["suite"]
            bred, _ = HUNTER.breed(suite, size, ctx.child("hunter", TESTS))
            tests = np.unique(np.concatenate([suite.genes, bred]), axis=0)
        else:
            tests = TESTS.sample(2 * size, ctx.rng)
        found = errors(x, tests)
        worst = found.max(axis=1)
        # A test lives on if it is nearly the hardest for some program, so no weakness is forgotten.
        merit = (found - worst[:, None]).max(axis=0)
        suite = Population(tests, merit[:, None], np.zeros(len(tests)))
        ctx.state["suite"] = suite.take(suite.order()[:size])
        yield slice(None), worst


def hunt(coevolve: bool = True) -> Problem:
    """A measuring program, tuned against test surfaces that evolve to defeat it.

    Without `coevolve` it meets as many random tests. The value is the worst error that they showed.
    Either way, a last search looks for the hardest test of the finished program.

    Args:
        coevolve: Whether the tests are bred, or drawn at random.
    """

    def details(x: Floats) -> dict[str, Any]:
        error = Batch(lambda tests: errors(x[None], tests)[0])
        hardest = maximize(error, TESTS, HUNTER, generations=50, seed=0)
        return {"hardest_test": hardest.x, "its_error": hardest.value}

    return NoisyProblem(
        objective=Examiner(coevolve),
        genome=Real([(-1, 1)] * (READINGS - 1)),
        evaluations=100_000,
        algorithm=GA(
            size=100,
            selection=Tournament(size=4),
            operators=[Blend(), MultiScale()],
            replacement=Generational(elites=0),
        ),
        details=details,
    )
