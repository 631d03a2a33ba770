from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix import Batch
from panmix_binary import Bits, Gray, Letters, Unsigned
from panmix_schemata import (
    Bandit,
    Schema,
    deception,
    from_coefficients,
    minimal_deceptive,
    partition_coefficients,
    recessive_shares,
    schema_average,
    tabulate,
)


def tables(most):
    return st.integers(1, most).flatmap(
        lambda length: st.lists(st.integers(-4, 4), min_size=2**length, max_size=2**length)
    )


def members(pattern):
    return Schema(pattern).matches(list(product([0, 1], repeat=len(pattern))))


def test_the_books_coefficients_and_averages():
    coefficients = partition_coefficients(tabulate(lambda x: x[0] ** 2, Unsigned(3)))
    assert coefficients.tolist() == [17.5, 3.5, 7, 1, 14, 2, 4, 0]
    averages = [schema_average(coefficients, h) for h in ("***", "*11", "1*1", "**0", "111")]
    assert averages == [17.5, 29, 37, 14, 49]


@given(tables(6), st.data())
def test_the_transform_gives_every_average_and_can_be_undone(values, data):
    length, coefficients = len(values).bit_length() - 1, partition_coefficients(values)
    pattern = data.draw(st.text("01*", min_size=length, max_size=length))
    mean = np.array(values)[members(pattern)].mean()
    assert schema_average(coefficients, pattern) == pytest.approx(mean)
    assert from_coefficients(coefficients) == pytest.approx(values)


def test_tabulating_goes_through_the_coding_in_the_order_of_the_strings():
    assert tabulate(lambda x: x[0], Gray([(0, 7)], bits=3)).tolist() == [0, 1, 3, 2, 7, 6, 4, 5]
    assert (tabulate(Batch(lambda x: x[:, 0]), Unsigned(17)) == np.arange(2**17)).all()


@given(tables(4))
def test_deception_agrees_with_trying_every_schema(values):
    values, length = np.array(values), len(values).bit_length() - 1
    complement, misleading, order = len(values) - 1 - values.argmax(), [], length - 1
    for partition in range(1, len(values)):
        rivals = np.arange(len(values)) & partition
        means = {r: values[rivals == r].mean() for r in set(rivals)}
        winners = {r for r, mean in means.items() if mean == max(means.values())}
        if misleads := not winners & set(rivals[values == values.max()]):
            misleading.append(partition)
        if not misleads or winners != {complement & partition}:
            order = min(order, partition.bit_count() - 1)
    found = deception(values)
    assert (found.misleading.tolist(), found.order) == (misleading, order)


def test_a_trap_deceives_fully_and_the_minimal_problem_in_one_bit():
    trap = deception(tabulate(lambda x: 5 if x.all() else 4 - x.sum(), Bits(5)) * 1e-9 + 1)
    assert (trap.optimum, trap.order, trap.full) == ("11111", 4, True)
    minimal = deception([1, 1.05, 0, 1.1])
    assert (minimal.misleading.tolist(), minimal.full) == ([0b10], False)


@pytest.mark.parametrize(
    ("fitness", "shares", "winner"),
    [
        ((1.1, 1.05, 0), [0.25] * 4, 0b11),
        ((1.1, 0.9, 0.5), [0.25] * 4, 0b11),
        ((1.1, 0.9, 0.5), [0.7, 0.1, 0.1, 0.1], 0b00),
    ],
)
def test_the_books_minimal_deceptive_problems(fitness, shares, winner):
    history = minimal_deceptive(*fitness, shares, generations=400)
    assert history[-1, winner] > 0.999
    assert history.sum(axis=1) == pytest.approx(1)


def test_the_optimum_of_type_one_loses_ground_at_first():
    assert minimal_deceptive(1.1, 1.05, 0)[:, 3].min() < 0.25


@pytest.mark.parametrize("p", [0.1, 0.5, 0.9])
def test_the_books_equations_for_recessives(p):
    r, k = 2, 0.9
    haploid, diploid = (recessive_shares(p, r, diploid=d, survival=k)[1] for d in (False, True))
    assert haploid == pytest.approx(p * k / (p + r * (1 - p)))
    assert diploid == pytest.approx(p * k * (p + r * (1 - p)) / ((1 - r) * p * p + r))
    assert haploid < diploid


def test_even_a_lethal_recessive_lingers():
    shares = recessive_shares(0.5, np.inf, diploid=True, generations=8)
    assert shares == pytest.approx(1 / np.arange(2, 11))


def test_the_bandits_loss_is_that_of_playing_it():
    rng, bandit = np.random.default_rng(1), Bandit(means=(0.5, 1), deviations=(1, 2))
    wrong = rng.normal(0.5, 1, (20_000, 9)).mean(1) > rng.normal(1, 2, (20_000, 9)).mean(1)
    assert bandit.loss(100, 9) == pytest.approx(0.5 * (9 + 82 * wrong).mean(), rel=0.03)


@given(st.integers(0, 400), st.floats(0, 3), st.floats(0, 3))
def test_no_experiment_loses_less_than_the_best(trials, gap, deviation):
    bandit = Bandit((0, gap), (deviation, deviation))
    least = min(bandit.loss(trials, n) for n in range(trials // 2 + 1))
    assert bandit.loss(trials, bandit.best_experiment(trials)) == pytest.approx(least)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tabulate(sum, Bits(27)), "at most 26 bits, got 27"),
        (lambda: partition_coefficients(range(2**40)), "at most 26 bits, got 40"),
        (lambda: deception(np.zeros(2**16)), "at most 15 bits, got 16"),
        (lambda: tabulate(sum, Letters(3, 3)), "a string of bits"),
        (lambda: tabulate(lambda x: (1, 2), Bits(3)), "one number for each"),
        (lambda: partition_coefficients([1, 2, 3]), r"2\*\*length numbers"),
        (lambda: partition_coefficients([1, 2, np.nan, 4]), "got nan for 10"),
        (lambda: schema_average([1, 2, 3, 4], "1**"), r"2\*\*length coefficients"),
        (lambda: minimal_deceptive(1.1, 1, 0, [1, 1, 0, 0]), "add up to 1"),
        (lambda: minimal_deceptive(1.1, -1, 0), "0 or more"),
        (lambda: recessive_shares(0.5, 0.5, diploid=True), "ratio must be 1 or more"),
        (lambda: recessive_shares(0.5, 2, diploid=True, generations=10**9), "generations must"),
        (lambda: Bandit((1, 2, 3), (1, 1)), "two numbers"),
        (lambda: Bandit((1, 2), (1, 1)).loss(10, 6), "half the 10 trials"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
