import numpy as np
import pytest

import panmix
import panmix_operators as ops
from panmix import Context
from panmix_binary import Bits
from small_runs import ga

BOOK = np.array([169.0, 576, 64, 361])
COPIES = [0.578, 1.969, 0.219, 1.234]
UNBIASED = [
    ops.Roulette(),
    ops.StochasticUniversal(),
    ops.StochasticRemainder(),
    ops.StochasticRemainder(replacement=True),
]
ALL = [
    entry.load()()
    for entry in panmix.registry.entries("selections")
    if "-operators" in entry.package
]


def counts(selection, fitness, n, rounds=3000):
    ctx, fitness = Context(None, seed=1), np.array(fitness, float)
    pools = [selection.select(fitness, n, ctx) for _ in range(rounds)]
    return np.array([np.bincount(pool, minlength=len(fitness)) for pool in pools])


def shares(selection, fitness):
    return counts(selection, fitness, 60_000, rounds=1)[0] / 60_000


def test_the_books_expected_copies():
    assert 4 * ops.probabilities(BOOK) == pytest.approx(COPIES, abs=5e-4)


@pytest.mark.parametrize("selection", UNBIASED, ids=repr)
def test_proportional_selections_are_unbiased(selection):
    assert counts(selection, BOOK, 4).mean(axis=0) == pytest.approx(COPIES, abs=0.05)
    assert shares(selection, [1, 1, 1.01]) == pytest.approx(1 / 3, abs=0.01)


@pytest.mark.parametrize("selection", [ops.StochasticUniversal(), ops.StochasticRemainder()])
def test_copies_are_rounded_up_or_down(selection):
    assert (abs(counts(selection, BOOK, 4, 300) - COPIES) < 1).all()


def test_remainders_with_replacement_can_give_two_more():
    copies = counts(ops.StochasticRemainder(replacement=True), BOOK, 4, 300)
    assert (copies.min(axis=0).tolist(), copies.max(axis=0)[0]) == ([0, 1, 0, 1], 2)


def test_expected_value_equals_spinning_a_fixed_wheel_that_bars_the_used_up():
    rng, slow = np.random.default_rng(2), np.zeros(4)
    for _ in range(2000):
        left = np.array(COPIES)
        for _ in range(4):
            wheel = np.where(left > 0, COPIES, 0).cumsum()
            winner = wheel.searchsorted(rng.random() * wheel[-1])
            left[winner] -= 1
            slow[winner] += 1 / 2000
    copies = counts(ops.ExpectedValue(), BOOK, 4)
    assert copies.mean(axis=0) == pytest.approx(slow, abs=0.05)
    assert (copies <= np.ceil(COPIES)).all()


def test_expected_value_does_not_favour_a_poor_string():
    copies = counts(ops.ExpectedValue(), np.r_[0.2, np.full(49, 49.8 / 49)], 50)
    assert copies[:, 0].mean() == pytest.approx(0.22, abs=0.04)  # It is due 0.2.


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (ops.Tournament(1), [1 / 3] * 3),
        (ops.Tournament(2), [1 / 9, 5 / 9, 3 / 9]),
        (ops.Tournament(3), [1 / 27, 19 / 27, 7 / 27]),
        (ops.Tournament(2, win=0.75), [2 / 9, 4 / 9, 3 / 9]),
        (ops.Wetzel(), [1 / 36, 27 / 36, 8 / 36]),
        (ops.TruncationSelection(0.6), [0, 0.5, 0.5]),
        (ops.SigmaRule(), [0, 2 / 3, 1 / 3]),
    ],
    ids=repr,
)
def test_distributions(selection, expected):
    assert shares(selection, [1, 3, 2]) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("selection", ALL, ids=repr)
@pytest.mark.parametrize("level", [0, 0.1])
def test_equals_are_treated_equally_whatever_their_row(selection, level):
    assert counts(selection, [level] * 5, 3, 1500).mean(axis=0) == pytest.approx(0.6, abs=0.07)


@pytest.mark.parametrize("selection", ALL, ids=repr)
def test_the_pool_is_in_random_order(selection):
    pool = selection.select(np.arange(1000.0), 1000, Context(None, seed=1))
    assert abs(np.corrcoef(pool, np.arange(1000))[0, 1]) < 0.12


def test_awkward_fitness_gives_sound_probabilities():
    assert ops.probabilities(np.zeros(3)).tolist() == [1 / 3] * 3
    assert ops.probabilities(np.array([-1.0, -9.0])).tolist() == [1, 0]
    close = ops.probabilities(-6480 + np.array([0, 5e-11, 1e-10]))
    assert (close.sum(), close.argmax()) == (pytest.approx(1), 2)


def test_roulette_favours_the_lower_cost_when_minimising():
    algorithm = ga(size=2, selection=ops.Roulette(), operators=[])
    result = panmix.minimize(
        lambda x: 9 if x[0] else 1, Bits(1), algorithm, generations=1, start=[[0], [1]]
    )
    assert result.population.values.tolist() == [1, 1]
