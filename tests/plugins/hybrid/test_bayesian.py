import numpy as np
import pytest
from scipy.optimize import approx_fprime

import panmix
from panmix import Failure, Run, Score, walk
from panmix_binary import Bits
from panmix_hybrid import Bayesian
from panmix_hybrid._gaussian_process import GaussianProcess
from panmix_real import Branch, Choice, Float, Int, Space

SPACE = Space(
    kind=Branch(
        bowl=Space(x=Float(0, 1), y=Float(0, 1), c=Choice(["p", "q"])),
        line=Space(n=Int(1, 30, log=True)),
        flat=None,
    )
)


def bowl(p):
    if p["kind"] != "bowl":
        return 0.3 + 1 / p.get("n", 1)
    return (p["x"] - 0.7) ** 2 + (p["y"] - 0.7) ** 2 + 0.2 * (p["c"] == "p")


def test_the_gradient_of_the_likelihood_is_right():
    rng, labels = np.random.default_rng(0), np.array([False, True, False])
    points, values, at = rng.random((12, 3)), rng.normal(size=(12, 2)), rng.normal(size=4)
    points[:, 1] = points[:, 1].round()

    def cost(parameters):
        return GaussianProcess(points, values, labels, parameters).cost()

    assert cost(at)[1] == pytest.approx(approx_fprime(at, lambda p: cost(p)[0]), abs=1e-5)


def test_the_default_finds_a_constrained_optimum_among_failures():
    def f(p):
        if p["kind"] == "flat" or p.get("x", 1) < 0.15:
            return Failure()
        return Score(bowl(p), p.get("x", 0) + p.get("y", 0) - 1)

    runs = [panmix.minimize(f, SPACE, evaluations=50, seed=seed) for seed in range(3)]
    assert all(run.feasible for run in runs)
    assert np.median([run.value for run in runs]) < 0.09  # The optimum is 0.08.


def test_rounds_fill_the_workers_with_new_points():
    run, seen = Run(SPACE, evaluations=64, workers=8, noisy=False, seed=0), []
    run.tell(*(lambda ids, x: (ids, list(map(bowl, x))))(*run.ask()))
    while run.evaluations <= 56:
        ids, x = run.ask()
        assert len(ids) == 8
        seen += map(repr, x)
        run.tell(ids, list(map(bowl, x)))
    assert len(set(seen)) == len(seen) >= 32
    assert run.result().value < 0.01


def test_a_small_space_is_used_up_beyond_the_memory():
    space = Branch(a=Space(n=Int(1, 9)), b=None)
    result = panmix.maximize(lambda p: p.get("n", 0), space, Bayesian(1, memory=3), generations=12)
    assert (result.evaluations, result.value) == (10, 9)


@pytest.mark.parametrize(
    ("space", "evaluations", "chosen"),
    [(SPACE, 200, True), (SPACE, 5000, False), (Branch(a=Bits(9), b=None), 200, False)],
)
def test_it_is_the_default_only_for_small_budgets_on_numbers(space, evaluations, chosen):
    parts = walk(Run(space, evaluations=evaluations).algorithm)
    assert any(isinstance(part, Bayesian) for part in parts) == chosen


def test_equalities_go_to_the_usual_default():
    def f(p):
        return Score(bowl(p), equalities=p.get("x", 2) + p.get("y", 2) - 1)

    assert panmix.minimize(f, SPACE, evaluations=300, seed=0).feasible
