"""What holds of every default: no repeats on an exact objective, an honest value on a noisy one."""

import numpy as np
import pytest

import panmix
from panmix import Batch, Run, Score, Snapshot, describe, individuals, minimize
from panmix_binary import Bits, Letters
from panmix_permutation import Permutation
from panmix_real import Choice, Float, Int, Real, Space
from small_runs import Counted

SMALL = {
    "space": (Space(a=Choice([0, 1]), b=Int(1, 4)), 8),
    "bits": (Bits(7), 128),
    "letters": (Letters(3, 5), 125),
    "ordering": (Permutation(4), 24),
    "constant": (Real([(1, 1)]), 1),
}
LARGE = {
    "reals": Real([(-1, 2)] * 3),
    "mixed": Space(a=Float(-1, 2), b=Int(-2, 5), c=Choice([2, 0, 1])),
    "bits": Bits(12),
    "ordering": Permutation(7),
}


def cost(x):
    """For a batch or one individual."""
    x = np.stack(list(x.values()), axis=-1) if isinstance(x, dict) else np.asarray(x)
    return (x.astype(float) ** 2 * np.linspace(1, 2, x.shape[-1])).sum(axis=-1)


def noisy(seed, deviation=1.0):
    rng = np.random.default_rng(seed)
    return Batch(lambda x: (exact := cost(x)) + rng.normal(0, deviation, len(exact)))


@pytest.mark.parametrize(("genome", "points"), SMALL.values(), ids=SMALL)
@pytest.mark.parametrize("objectives", [1, 2])
def test_a_small_space_is_enumerated(genome, points, objectives):
    f = Counted(lambda x: [cost(x), -cost(x)][:objectives])
    result = minimize(f, genome, objectives=objectives, seed=1)
    assert (result.stop_reason, len(set(map(describe, f.x)))) == ("exhausted", points)
    assert (result.evaluations, result.standard_error) == (points + 3, None)
    assert (
        np.min(result.front.values, axis=0).tolist() == np.min(f.values, axis=0).squeeze().tolist()
    )


@pytest.mark.parametrize("genome", LARGE.values(), ids=LARGE)
@pytest.mark.parametrize(("told", "check"), [(None, 3), (False, 0)])
def test_no_point_is_evaluated_twice_beyond_the_check_for_noise(genome, told, check):
    result = minimize(f := Counted(cost), genome, evaluations=600, noisy=told, seed=1)
    assert len(set(map(describe, f.x))) == 600 - check
    assert result.value == cost(result.x) == min(f.values)


@pytest.mark.parametrize("genome", LARGE.values(), ids=LARGE)
@pytest.mark.slow
def test_under_noise_the_value_is_an_honest_mean(genome):
    results = [minimize(noisy(seed), genome, evaluations=400, seed=seed) for seed in range(12)]
    gaps = np.array([result.value - cost(result.x) for result in results])
    errors = np.array([result.standard_error for result in results])
    assert {result.evaluations for result in results} == {400}
    assert abs(gaps.mean()) < 0.3
    assert np.mean(abs(gaps) < 2 * errors) >= 0.75
    assert errors.max() < 0.6


def test_two_standard_errors_cover_the_truth_even_from_three_evaluations():
    ga = panmix.GA(size=60)
    results = [
        minimize(noisy(s), Bits(8), ga, noisy=True, evaluations=8, seed=s) for s in range(99)
    ]
    assert np.mean([abs(r.value - cost(r.x)) < 2 * r.standard_error for r in results]) > 0.9


@pytest.mark.parametrize(
    "limit", [{"evaluations": 30}, {"generations": 20}, {"patience": 10}, {"target": 1.0}]
)
def test_any_algorithm_under_any_limit_can_be_told_of_noise(limit):
    ga = panmix.GA(size=40)
    results = [minimize(noisy(s), Bits(8), ga, noisy=True, seed=s, **limit) for s in range(15)]
    assert abs(np.mean([result.value - cost(result.x) for result in results])) < 0.5
    assert {result.stop_reason for result in results} == set(limit)
    assert all(result.standard_error > 0 for result in results)


def test_a_centre_that_fails_gives_way_to_a_point_that_was_scored():
    def ring(x):
        return rng.normal() if x @ x > 0.8 else np.nan

    rng, ga = np.random.default_rng(1), panmix.GA(size=20, operators=[])
    for seed in range(5):
        result = minimize(ring, Real([(-1, 1)] * 2), ga, evaluations=80, noisy=True, seed=seed)
        assert abs(result.value) < 4 * result.standard_error
        assert result.evaluations == 80


def test_no_lucky_score_lives_on():
    results = [
        minimize(
            noisy(1), Real([(0, 1e-9)]), panmix.GA(size=20), generations=60, noisy=told, seed=1
        )
        for told in (False, True)
    ]
    lucky, refreshed = (result.population.values.mean() for result in results)
    assert lucky < -2 < -1.6 < refreshed


def test_noisy_fronts_and_constraints_are_means_too():
    rng = np.random.default_rng(1)

    def f(x):
        exact = np.column_stack([x[:, 0], 1 - x[:, 0] + x[:, 1], 0.3 - x[:, 0]])
        drawn = exact + rng.normal(0, 0.05, exact.shape)
        return Score(drawn[:, :2], drawn[:, 2:])

    result = minimize(Batch(f), Real([(0, 1)] * 2), objectives=2, evaluations=3000, seed=1)
    x, values = result.front.x, result.front.values
    assert len(x) >= 5
    assert x[:, 0].min() > 0.27
    assert abs((values.sum(axis=1) - 1 - x[:, 1]).mean()) < 0.025
    assert result.standard_error.shape == (2,)


def test_a_noisy_run_resumes_exactly_and_goes_on_with_a_larger_budget():
    def play(run, until):
        while run.evaluations < until and not run.done:
            ids, x = run.ask(until - run.evaluations)
            noise = [np.random.default_rng(serial).normal() for serial in ids]
            run.tell(
                ids, [cost(one) + extra for one, extra in zip(individuals(x), noise, strict=True)]
            )
        return run

    def resumed(run, evaluations):
        return Run(
            Bits(12), evaluations=evaluations, resume=Snapshot.from_bytes(run.snapshot().to_bytes())
        )

    whole = play(Run(Bits(12), evaluations=300, seed=1), 300)
    for pause in (100, 280):
        halves = play(resumed(play(Run(Bits(12), evaluations=300, seed=1), pause), 300), 300)
        assert halves.result().value == whole.result().value
    longer = play(resumed(whole, 900), 900).result()
    assert longer.evaluations == 900
    assert longer.standard_error < whole.result().standard_error
