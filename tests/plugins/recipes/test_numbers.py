import numpy as np
import pytest

from panmix import Batch, Score, individuals, minimize, registry
from panmix.testing import check_component
from panmix_binary import FixedPoint, Gray
from panmix_operators import QuadraticPenalty, Truncation
from panmix_problems.truss import AREAS, weigh
from panmix_real import Choice, Float, Int, Real, Space
from panmix_recipes import default, operators_for
from small_runs import Counted, ga

SPACE = Space(x=Float(-5, 5), n=Int(1, 20), c=Choice(["a", "b", "c"]))
SELECTIONS = [entry for entry in registry.entries() if entry.package == "panmix-operators"]
SELECTIONS = [entry for entry in SELECTIONS if entry.kind == "selections"]
ODD_GENOMES = [
    Real([(1, 1)]),
    Real([(1, 1), (0, 1)]),
    Real([(-1e150, 1e150), (0, 1e-320)]),
    Gray([(0, 1), (2, 2)], bits=1),
    FixedPoint([(0, 1)] * 2, bits=53),
    Space(a=Choice([1])),
    Space(a=Int(0, 1), b=Int(-(2**52), 2**52)),
    Space(a=Float(1, 9, log=True)),
]


def cost(p):
    return (p["x"] - 1) ** 2 + abs(p["n"] - 13) + (p["c"] != "b")


def wave(x):
    return float(np.sin(3 * np.array(list(x.values()) if isinstance(x, dict) else x)).sum())


def rastrigin(x):
    return ((x - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


@pytest.mark.parametrize("genome", [Real([(-1, 2)]), Gray([(-1, 2)] * 3, bits=8), SPACE])
def test_defaults_keep_the_protocol_and_resume(genome):
    check_component(default(genome, evaluations=601), genome)


@pytest.mark.parametrize("genome", ODD_GENOMES)
@pytest.mark.parametrize("f", [wave, lambda x: 1e308 * np.sin(wave(x)), lambda x: Score(0, [1])])
def test_odd_spaces_get_their_exact_budget_and_a_true_best(genome, f):
    for budget in 1, 7, 250:
        counted = Counted(f)
        result = minimize(counted, genome, evaluations=budget, seed=budget)
        assert len(counted) == budget
        assert result.value == getattr(f(result.x), "objectives", f(result.x))
        genome.encode(counted.x)


@pytest.mark.parametrize("limit", [{"generations": 20}, {"patience": 5}, {"target": 1e-9}])
def test_other_limits_than_a_budget(limit):
    assert minimize(Batch(rastrigin), Real([(-5, 5)] * 4), seed=1, **limit).value < 1e-9


def test_generations_stay_short():
    spent = minimize(Batch(rastrigin), Real([(-5, 5)] * 10), evaluations=10_000).history.evaluations
    assert np.diff(spent).max() < 500


def test_one_variable_with_many_peaks():
    def ripple(x):
        return -x[0] - abs(np.sin(32 * x[0]))

    result = minimize(ripple, Real([(0, np.pi)]), evaluations=300, seed=1)
    assert result.value == pytest.approx(-4.092993, abs=1e-5)


@pytest.mark.parametrize(("size", "budget"), [(1000, 6000), (2500, 15_000)])
def test_many_variables(size, budget):
    f = Batch(lambda x: np.einsum("ij,ij->i", x, x))
    result = minimize(f, Real([(-4, 5)] * size), evaluations=budget, seed=1)
    assert result.value < (1e-6 if size == 1000 else 2 * size)  # A random point has 7 × size.


def test_noise_does_not_stop_progress():
    rng = np.random.default_rng(1)
    f = Batch(lambda x: ((x - 1).cumsum(axis=1) ** 2).sum(axis=1) * rng.normal(1, 0.01, len(x)))
    assert minimize(f, Real([(-5, 5)] * 5), evaluations=2000, seed=1).value < 1e-8


def test_a_starting_point_leads_to_its_narrow_well():
    def needle(x):
        return min(1e4 * ((x - 3) ** 2).sum() - 9, (x * x).sum())

    result = minimize(needle, Real([(-5, 5)] * 5), evaluations=300, start=[3.01] * 5, seed=1)
    assert result.value == pytest.approx(-9)


def test_the_slides_penalty_example():
    f = Batch(lambda p: Score((p * p).sum(axis=1) + p[:, 1] - p[:, 0] + 1, p[:, 0] - p[:, 1]))
    genome = Real([(-2, 2)] * 2)
    result = minimize(f, genome, evaluations=200, seed=1)
    assert result.feasible
    assert result.value == pytest.approx(1, abs=1e-8)

    a, parts = 3, {"size": 50, "operators": operators_for(genome), "replacement": Truncation()}
    penalised = ga(fitness=QuadraticPenalty(a / 2), **parts)
    result = minimize(f, genome, penalised, generations=150, seed=1)
    x, y = result.population.x[0]
    least = x * x + y * y + y - x + 1 + a / 2 * (y - x) ** 2
    assert least == pytest.approx(1 - 0.5 / (1 + a), abs=1e-3)
    assert y < x
    assert result.feasible


@pytest.mark.parametrize("genome", [Real(AREAS), Gray(AREAS, bits=14)])
def test_the_truss(genome):
    result = minimize(Batch(weigh), genome, evaluations=2000, seed=1)
    assert result.feasible
    assert result.value == pytest.approx(1593.18, rel=1e-3)


def test_a_climb_from_outside_crosses_into_the_feasible_region():
    for seed in range(100, 112):
        assert minimize(Batch(weigh), Real(AREAS), evaluations=400, seed=seed).value < 1593.2


@pytest.mark.parametrize("budget", [400, 4000])
def test_a_mixed_space(budget):
    best = minimize(cost, SPACE, evaluations=budget, seed=1).x
    assert best == {"x": pytest.approx(1, abs=1e-4), "n": 13, "c": "b"}


@pytest.mark.parametrize("entry", SELECTIONS, ids=lambda entry: entry.name)
def test_a_mixed_space_with_any_selection(entry):
    parts = {"operators": operators_for(SPACE), "replacement": Truncation()}
    algorithm = ga(selection=entry.load()(), **parts)
    result = minimize(cost, SPACE, algorithm, generations=25, seed=1)
    assert result.value == cost(result.x) < 1.5


def test_a_mixed_space_with_two_objectives():
    result = minimize(lambda p: (cost(p), p["n"]), SPACE, objectives=2, evaluations=3000, seed=1)
    assert {p["n"] for p in individuals(result.front.x)} >= set(range(1, 14))
