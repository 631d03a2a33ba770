import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from panmix import Batch, Score, minimize
from panmix_hybrid import CMA, Interleaved, Polish, QuasiNewton, Sample, SurrogateCMA
from panmix_hybrid._model import fit
from panmix_real import Real

BOX = Real([(-5, 5)] * 5)


def valley(x):
    return np.sqrt(((x - 1).cumsum(axis=1) ** 2).sum(axis=1))


def ripples(x):
    return (x * x - np.cos(40 * x.cumsum(axis=1))).sum(axis=1)


def test_both_forms_of_the_regression_give_one_model():
    rng = np.random.default_rng(1)
    z, y, weights = rng.normal(size=(12, 3)), rng.normal(size=(12, 2)), rng.random(12)
    weights[10:] = 0  # A quadratic in 3 variables has 10 terms, so the first fit is the dual one.
    dual, primal = (fit(z[:n], y[:n], weights[:n], 0.3) for n in (10, 12))
    assert dual[0].at(z) == pytest.approx(primal[0].at(z))
    assert dual[1] == pytest.approx(primal[1][:10])
    origin, basis = z[0], z[1:4]
    assert dual[0].moved(origin, basis).at(z) == pytest.approx(dual[0].at(origin + z @ basis.T))


@pytest.mark.parametrize(
    ("f", "target"),
    [
        (valley, 1e-6),
        (lambda x: np.where(x[:, 0] > 2, np.nan, valley(x)), 1e-6),
        (lambda x: Score(x.sum(axis=1), (x * x).sum(axis=1) - 5), -4.999),
    ],
)
@pytest.mark.slow
def test_the_model_saves_evaluations(f, target):
    guided, plain = (
        np.median([
            minimize(Batch(f), BOX, cma, target=target, evaluations=2500, seed=seed).evaluations
            for seed in range(3)
        ])
        for cma in (SurrogateCMA(8), CMA(8))
    )  # fmt: skip
    assert guided < 0.6 * plain


def test_the_model_is_fitted_on_one_thread_and_the_objective_keeps_its_own(monkeypatch):
    def noting(counts, function):
        def noted(*arguments):
            counts.add(min(p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"))
            return function(*arguments)

        return noted

    if not any(pool["user_api"] == "blas" for pool in threadpool_info()):
        pytest.skip("this BLAS has no threads to limit")
    monkeypatch.setattr("panmix_hybrid._surrogate_cma.fit", noting(in_fits := set(), fit))
    with threadpool_limits(2, "blas"):
        minimize(Batch(noting(in_objective := set(), valley)), BOX, SurrogateCMA(), generations=2)
    assert (in_fits, in_objective) == ({1}, {2})


def test_the_model_refuses_too_many_variables():
    with pytest.raises(ValueError, match="up to 100 variables"):
        minimize(sum, Real([(0, 1)] * 101), SurrogateCMA())


def test_a_climb_can_give_up_on_ripples_and_not_on_a_smooth_hill():
    def spent(f, climbs_ripples):
        climb, sizes = Polish(Sample(1), QuasiNewton(ripples=climbs_ripples)), []
        minimize(Batch(lambda x: sizes.append(len(x)) or f(x)), BOX, climb, generations=12, seed=1)
        return sizes.count(5)

    assert spent(ripples, False) < 6 < spent(ripples, True)
    assert spent(lambda x: valley(x) ** 2 + x[:, 0] ** 4, False) == 12


def test_interleaved_gives_later_climbs_their_share():
    def climbed(shares):
        sizes, hybrid = [], Interleaved(Sample(50), QuasiNewton(), shares=shares)
        f = Batch(lambda x: sizes.append(len(x)) or ripples(x))
        minimize(f, BOX, hybrid, evaluations=6000, seed=1, noisy=False)
        return 1 - 50 * sizes.count(50) / 6000

    assert climbed([0, 1, 0, 0]) == 0
    assert climbed([0, 3, 1, 0]) == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize("shares", [[1, 1], [1, 0, 1, 1], [1, 1, 1, -1]])
def test_interleaved_refuses_bad_shares(shares):
    with pytest.raises(ValueError, match="shares"):
        Interleaved(CMA(), QuasiNewton(), shares=shares)
