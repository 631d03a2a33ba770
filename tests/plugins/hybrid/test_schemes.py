from types import SimpleNamespace

import numpy as np
import pytest

from panmix import Batch, Population, Run, maximize, minimize
from panmix_binary import Bits
from panmix_hybrid import (
    CMA,
    GBit,
    LocalSearch,
    Magnified,
    Polish,
    QuasiNewton,
    Restarts,
    Sample,
    SearchDistribution,
)
from panmix_real import SBX, Float, Int, Polynomial, Real, Space
from small_runs import Counted, ga

SPHERE = Batch(lambda x: ((x - 1) ** 2).sum(axis=1))


def batch_sizes(algorithm, f, genome, **limits):
    sizes = []
    minimize(Batch(lambda x: sizes.append(len(x)) or f(x)), genome, algorithm, seed=1, **limits)
    return sizes


@pytest.mark.parametrize("baldwinian", [False, True])
def test_local_search_improves_a_share_and_counts_every_evaluation(baldwinian):
    f = Counted(np.count_nonzero)
    improver = LocalSearch(GBit(), share=0.25, baldwinian=baldwinian)
    result = maximize(f, Bits(40), ga(improver=improver), generations=0, seed=1)
    assert np.sum(result.population.values == 40) == 5
    assert result.population.genes.all(axis=1).sum() == (0 if baldwinian else 5)
    assert result.x.all()
    assert result.evaluations == len(f)


def test_polish_climbs_distinct_hills():
    def twins(x):
        return (x[0] ** 2 - 1) ** 2

    start = [[0.9], [0.901], [0.902], [-0.7]]
    algorithm = Polish(Sample(4), QuasiNewton(reach=0.01), best=2)
    x = minimize(twins, Real([(-2, 2)]), algorithm, generations=5, start=start).population.x
    assert x[:, 0] == pytest.approx([0.9, 0.901, 1, -1], abs=1e-5)


def test_polish_takes_over_for_the_last_share_of_the_budget():
    plain, genome = ga(operators=[SBX(), Polynomial()]), Real([(-5, 5)] * 8)
    polished = Polish(plain, QuasiNewton(), share=0.2)
    sizes = batch_sizes(polished, SPHERE.function, genome, evaluations=500)
    assert sizes[:21] == [20] * 20 + [3]
    assert minimize(SPHERE, genome, polished, evaluations=500, seed=1).value < 1e-12


def test_polish_takes_over_when_a_ga_stands_still():
    sizes = batch_sizes(Polish(ga(), GBit()), lambda x: 0 * x[:, 0], Bits(5), generations=99)
    assert sizes.index(5) == 41


def test_restarts_grow_a_population_that_has_stalled():
    algorithm = Restarts(ga(size=10), growth=2)
    sizes = batch_sizes(algorithm, lambda x: 0 * x[:, 0], Bits(5), generations=100)
    assert sizes == [10] * 41 + [20] * 41 + [40] * 19


def test_restarts_divide_the_budget_and_favour_the_leader():
    algorithm = Restarts([Sample(1), Sample(2), Sample(3)], shares=[0, 1, 2])
    sizes = batch_sizes(algorithm, lambda x: 0 * x[:, 0], Bits(5), evaluations=901)
    assert np.bincount(sizes).tolist() == [0, 1, 150, 200]
    algorithm = Restarts([Sample(2), Sample(3)])
    sizes = batch_sizes(algorithm, lambda x: np.full(len(x), len(x)), Bits(5), evaluations=1200)
    assert sizes.count(2) * 2 == pytest.approx(900, abs=6)


def test_a_stride_makes_generations_of_several_batches():
    result = minimize(SPHERE, Real([(0, 3)] * 4), Restarts(CMA(10), stride=50), generations=3)
    assert result.history.evaluations.tolist() == [10, 60, 110, 160]


@pytest.mark.parametrize("shares", [[1], [0, 0], [1, -1]])
def test_bad_shares_are_refused(shares):
    with pytest.raises(ValueError, match="share"):
        Restarts([CMA(), CMA()], shares=shares)


def test_cma_learns_a_slanted_ellipsoid():
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(8, 8)))[0]
    f = Batch(lambda x: ((x - 1) @ rotation) ** 2 @ np.logspace(0, 6, 8))
    result = minimize(f, Real([(-5, 5)] * 8), CMA(), evaluations=4500, target=1e-9, seed=1)
    assert result.stop_reason == "target"


@pytest.mark.slow
def test_cma_learns_the_scales_of_many_variables():
    f = Batch(lambda x: (x - 1) ** 2 @ np.logspace(0, 4, 120))
    assert minimize(f, Real([(-5, 5)] * 120), CMA(), evaluations=25_000, seed=1).value < 1e-4


def test_cma_reaches_a_corner_and_can_go_on_for_ever_there():
    f = Batch(lambda x: x[:, 0] - x[:, 1])
    assert minimize(f, Real([(0, 1)] * 3), CMA(), generations=3000, seed=1).value == -1


def test_cma_begins_at_a_starting_point():
    run = Run(Real([(0, 1)] * 2), CMA(sigma=1e-3), start=[0.2, 0.7], evaluations=99)
    run.tell(run.ask()[0], [0.0])
    assert run.ask()[1].mean(axis=0) == pytest.approx([0.2, 0.7], abs=0.01)


def test_only_floats_that_span_many_magnitudes_are_magnified():
    floats = {
        "a": Float(-1e6, 0),
        "b": Float(1e9, 2e9),
        "c": Float(0, 99),
        "d": Float(1, 1e9, True),
    }
    assert Magnified.wide(Space(floats, e=Int(0, 10**9))).tolist() == [True] + [False] * 4


@pytest.mark.parametrize("inner", [Sample(9), CMA(), ga(operators=[SBX(), Polynomial()])])
def test_magnified_keeps_the_bounds_the_starting_point_and_true_scores(inner):
    f, start = Counted(lambda x: x[0] - x[1]), [123456.789, 0.3]
    genome = Real([(0.1, 7e8), (-3e7, 0.7)])
    result = minimize(f, genome, Magnified(inner), evaluations=400, start=start, seed=1)
    assert f.x[0].tolist() == start
    genome.encode(f.x)
    x = result.population.x
    assert np.array_equal(result.population.values.ravel(), x[:, 0] - x[:, 1])


@pytest.mark.parametrize("n", [1, 3, 101])
def test_a_stack_of_distributions_adapts_as_each_would_alone(n):
    rng = np.random.default_rng(1)
    means, sigmas = rng.random((3, n)), np.array([[0.1], [0.2], [0.01]])

    def adapt(normal, draws):
        for normals in draws:
            x = normal.ask(SimpleNamespace(standard_normal=lambda shape, z=normals: z))
            x = x.reshape(-1, n)
            normal.tell(Population(x, -(x * x).sum(1, keepdims=True), (x[:, 0] > 0.9) * 1.0))
        return normal

    draws = rng.standard_normal((20, 3, 6, n))
    stack = adapt(SearchDistribution.around(means, sigmas, 6), draws).take(np.array([2, 0]))
    alone = adapt(SearchDistribution.around(means[2], 0.01, 6), draws[:, 2])
    assert stack.mean[0] == pytest.approx(alone.mean)
    assert stack.deviations[0] == pytest.approx(alone.deviations)
    assert (alone.mean**2).sum() < (means[2] ** 2).sum()
