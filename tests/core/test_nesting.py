"""What an algorithm that nests another need not forward, and what the parts of a run share."""

import numpy as np
import pytest

from panmix import GA, Nested, altered, arguments, measure_noise, minimize, populate, together, walk
from panmix_binary import BitFlip, Bits, Letters
from small_runs import ga, weighted


class Around:
    def __init__(self, *inner):
        self.inner = inner

    def start(self, ctx):
        return self.each(Nested.start, ctx)

    def step(self, population, ctx):
        return self.each(lambda nested: nested.step(population), ctx)

    def each(self, move, ctx):
        steps = [move(Nested(inner, ctx.child(i))) for i, inner in enumerate(self.inner)]
        return (yield from steps[0]) if len(steps) == 1 else (yield from together(steps))[0]


class Counting:
    """Notes the size of each reply, and is finished after some steps."""

    def __init__(self, steps=99, eager=False):
        self._steps, self.eager, self.replies = steps, eager, []

    def start(self, ctx):
        population = yield from populate(4, ctx)
        self.replies.append(len(population))
        ctx.state["made"] = ctx.state.get("made", 0) + 1
        return population

    def step(self, population, ctx):
        return self.start(ctx)

    def finished(self, ctx):
        return ctx.state["made"] > self._steps


class Judge(Around):
    def step(self, population, ctx):
        if Nested(self.inner[0], ctx.child(0)).finished(population):
            raise TimeoutError(ctx.generation - 1)
        return super().step(population, ctx)


@pytest.mark.parametrize(
    ("inner", "steps"),
    [
        (Counting(3), 3),
        (Around(Around(Counting(3))), 3),
        (Around(Counting(3), Counting(5)), 5),
        (Around(Counting(3), ga(size=4)), 40),
    ],
)
def test_an_outer_algorithm_is_finished_when_those_in_it_are(inner, steps):
    with pytest.raises(TimeoutError, match=f"^{steps}$"):
        minimize(lambda x: 0, Bits(8), Judge(inner), generations=99)


def test_an_eager_algorithm_stays_eager_when_nested_and_others_get_whole_batches():
    alone, beside, patient = Counting(eager=True), Counting(eager=True), Counting()
    for algorithm in (Around(Around(alone)), Around(beside, patient)):
        minimize(weighted, Bits(8), algorithm, generations=2)
    assert (alone.replies, beside.replies, patient.replies) == ([1] * 3, [4] * 3, [4] * 3)


def test_the_parts_of_plain_objects_are_found_checked_and_altered():
    outer = Around(Counting(3), ga(operators=BitFlip()))
    assert BitFlip() in walk(outer)
    with pytest.raises(ValueError, match="BitFlip does not suit Letters"):
        minimize(weighted, Letters(4, 3), outer)
    assert arguments(altered(Counting(3), eager=True)) == {"steps": 3, "eager": True}


class Measuring(Counting):
    def finished(self, ctx):
        return False

    def start(self, ctx):
        population = yield from populate(9, ctx)
        self.replies.append((yield from measure_noise(population, ctx)))
        return population


def test_noise_is_measured_once_for_the_whole_run():
    rng, squares = np.random.default_rng(1), []
    for _ in range(100):
        algorithm = Measuring()
        f = lambda x: 1000 * weighted(x) + rng.normal(0, 2)  # noqa: E731
        assert minimize(f, Bits(30), Around(algorithm), generations=1).evaluations == 21
        assert algorithm.replies[0] == algorithm.replies[1]
        squares.append(algorithm.replies[0] ** 2)
    assert np.mean(squares) == pytest.approx(4, rel=0.25)


def test_a_ga_fills_in_what_is_left_out():
    assert minimize(weighted, Letters(6, 4), GA(size=30), generations=40, seed=1).value == 0
