"""XCS on single- and multi-step tasks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix_classifier import XCS, Examples, InertialObject, Maze, Multiplexer, Woods


def trained(task, trials, seed=1, **settings):
    xcs = XCS(seed=seed, **settings)
    xcs.train(task, trials)
    return xcs


@pytest.mark.parametrize(("length", "trials"), [(6, 20_000), (11, 40_000), (20, 120_000)])
def test_compaction_leaves_the_right_rules(length, trials):
    xcs = trained(task := Multiplexer(length), trials)
    small = xcs.compact(task)
    assert sorted(map(str, small.rules)) == sorted(map(str, task.solution()))
    assert xcs.test(task).performance == small.test(task).performance == 1
    assert len(xcs.rules) > len(small.rules)


def test_a_message_of_several_words():
    messages = np.random.default_rng(1).random((3000, 150)) < 0.5
    labels = messages[:, 70] * 1 + messages[:, 149]
    xcs = trained(Examples(messages[:2500], labels[:2500]), 40_000, size=1500)
    assert np.mean(xcs.predict(messages[2500:]) == labels[2500:]) > 0.98


def test_predictions_are_the_discounted_payoffs():
    xcs = trained(Maze(7), 3000, wildcards=0, mutation=0, discount=0.5)
    predictions = dict(zip(map(str, xcs.rules), xcs.statistics["prediction"], strict=True))
    assert [predictions[f"{node:08b}:1"] for node in range(3)] == pytest.approx([9, 18, 36])


def test_the_shortest_paths_through_the_woods_survive_compaction():
    xcs = trained(woods := Woods(), 5000)
    small = xcs.compact(woods)
    assert small.test(woods, 5000).steps == pytest.approx(woods.best, abs=0.03)
    assert len(small.rules) <= 16


@pytest.mark.slow
def test_the_inertial_object_is_centred():
    outcome = trained(InertialObject(), 800).test(InertialObject(), 50, steps=30)
    assert outcome.performance > 0.9 and outcome.steps < 10


def test_subsumption_shrinks_the_population():
    sizes = [len(trained(Multiplexer(6), 10_000, subsumption=on).rules) for on in (True, False)]
    assert sizes[0] < sizes[1] / 1.5


@given(st.integers(16, 80), st.sampled_from([0, 0.04, 1]), st.sampled_from([0, 0.5, 1]))
def test_a_crowded_population_keeps_its_size_and_its_numbers_sound(size, mutation, wildcards):
    xcs = XCS(size=size, mutation=mutation, wildcards=wildcards, period=0, seed=size)
    xcs.train(Woods(), 60, steps=30)
    statistics = xcs.statistics
    assert statistics["numerosity"].min() >= 1 and statistics["numerosity"].sum() <= size
    assert all(np.isfinite(column).all() for column in statistics.values())


def test_the_curve_counts_on_from_earlier_training():
    xcs = trained(Multiplexer(6), 100)
    curve = xcs.train(Multiplexer(6), 5e3, every=2000)
    assert curve.trials.tolist() == [2100, 4100, 5100]
    assert 0.5 < curve.performance[0] < curve.performance[-1] <= 1
    assert curve.steps.tolist() == [1, 1, 1]


def test_misuse_is_named():
    with pytest.raises(ValueError, match="train it first"):
        XCS().predict(["010101"])
    xcs = trained(Multiplexer(6), 10)
    with pytest.raises(ValueError, match="messages of 6 bits and 2 actions"):
        xcs.train(Multiplexer(11), 10)
    with pytest.raises(ValueError, match="6 bits"):
        xcs.predict(np.zeros((2, 5)))
    with pytest.raises(ValueError, match="trials must be a whole number"):
        xcs.train(Multiplexer(6), -1)
    with pytest.raises(ValueError, match="twice the 8 actions"):
        XCS(size=10).train(Woods(), 1)
