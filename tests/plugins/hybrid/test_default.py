import subprocess
import sys

import numpy as np
import pytest

from covering import check_in_turn, pairwise
from panmix import Batch, Run, Score, individuals, minimize, registry
from panmix.cube import Box
from panmix_binary import FixedPoint, Gray
from panmix_operators import QuadraticPenalty, Truncation
from panmix_problems.truss import AREAS, weigh
from panmix_real import Choice, Float, Int, Integers, Real, Schedule, Space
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
    Space(a=Float(-1e150, 1), b=Int(0, 9), c=Choice([1, 2])),
]


def cost(p):
    return (p["x"] - 1) ** 2 + abs(p["n"] - 13) + (p["c"] != "b")


def wave(x):
    return float(np.sin(3 * np.array(list(x.values()) if isinstance(x, dict) else x)).sum())


def rastrigin(x):
    return ((x - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


@pytest.mark.parametrize(
    ("at", "genome"),
    [*enumerate([Real([(-1, 2)]), Real([(-1e9, 1e9)] * 2), Gray([(-1, 2)] * 3, bits=8), SPACE], 2)],
)
def test_defaults_keep_the_protocol_and_resume(at, genome):
    check_in_turn(at, default(genome, evaluations=601), genome)


@pytest.mark.parametrize("genome", ODD_GENOMES)
@pytest.mark.parametrize("f", [wave, lambda x: 1e308 * np.sin(wave(x)), lambda x: Score(0, [1])])
def test_odd_spaces_get_their_exact_budget_and_a_true_best(genome, f):
    for budget in 1, 7, 150:
        counted = Counted(f)
        result = minimize(counted, genome, evaluations=budget, seed=budget)
        assert len(counted) == budget or result.stop_reason == "exhausted"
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

    box, limits = Real([(0, np.pi)]), {"evaluations": 300, "target": -4.09299}
    values = [minimize(ripple, box, seed=seed, **limits).value for seed in range(7)]
    assert np.median(values) == pytest.approx(-4.092993, abs=1e-5)


@pytest.mark.parametrize(("size", "budget"), [(1000, 6000), (2500, 15_000)])
def test_many_variables(size, budget):
    f = Batch(lambda x: np.einsum("ij,ij->i", x, x))
    target = 1e-6 if size == 1000 else 2 * size  # A random point has 7 × size.
    result = minimize(f, Real([(-4, 5)] * size), evaluations=budget, target=target, seed=1)
    assert result.value < target


@pytest.mark.parametrize(
    ("bounds", "unit", "start"),
    [
        ((-1e6, 1e6), 1, None),
        ((0, 1e30), 1, None),
        ((-1e9, 1e9), 1, [0] * 4),
        ((0, 1e6), 3e5, None),
    ],
)
def test_wide_bounds_hide_neither_a_small_answer_nor_a_large_one(bounds, unit, start):
    def rosenbrock(x):
        x = x / unit
        return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()

    options = {"evaluations": 2000, "target": 1e-8, "start": start}
    result = minimize(rosenbrock, Real([bounds] * 4), seed=1, **options)
    assert result.value < 1e-8


def test_a_wide_float_in_a_mixed_space():
    space = Space(SPACE.variables, x=Float(-1e20, 1e20))
    assert minimize(cost, space, evaluations=600, seed=1).value < 1e-6


def test_a_category_is_changed_though_the_numbers_suit_the_old_one():
    def f(p):
        return 50 * ((p["x"] - p["c"]) ** 2 + (p["y"] + p["c"]) ** 2) + (p["c"] != 4)

    space = Space(x=Float(-5, 5), y=Float(-5, 5), c=Choice(range(-4, 5)))
    runs = [minimize(f, space, evaluations=1200, target=1e-6, seed=seed) for seed in range(4)]
    assert {run.x["c"] for run in runs} == {4}


@pytest.mark.parametrize(
    ("workers", "genome", "constrained"),
    pairwise(
        [8, 32, 64],
        [Real([(-5, 5)] * 7), Real([(-5, 5)] * 110), Integers([(0, 9)] * 9)],
        [False, True],
    ),
)
def test_rounds_keep_the_workers_busy(workers, genome, constrained):
    run, asked = Run(genome, evaluations=1600, workers=workers, seed=1, noisy=False), []
    while sum(asked) < min(60 * workers, 1600):
        ids, x = run.ask(workers)
        asked.append(len(ids))
        values = rastrigin(x.cumsum(axis=1))
        run.tell(ids, Score(values, x.sum(axis=1)) if constrained else values)
    assert np.mean(asked) > 0.9 * workers


def test_a_smooth_valley_is_solved_at_a_budget_too_small_for_a_climb():
    f = Batch(lambda x: ((x - 1).cumsum(axis=1) ** 2).sum(axis=1))
    assert minimize(f, Real([(-5, 5)] * 5), evaluations=100, seed=1).value < 1e-8


@pytest.mark.parametrize("absolute", [False, True])
def test_an_integer_in_an_equality_with_floats(absolute):
    def f(p):
        squares, gap = sum(x * x for x in p.values()), sum(p.values()) - 7
        return Score(squares, [abs(gap) - 1e-6]) if absolute else Score(squares, equalities=[gap])

    space = Space(a=Float(-9, 9), b=Int(-9, 9), c=Float(-9, 9))
    for seed in range(3):
        result = minimize(f, space, evaluations=2000, target=16.5001, seed=seed)
        assert (result.stop_reason, result.x["b"]) == ("target", 2)


def test_shares_that_sum_to_one_and_a_variable_equal_to_another():
    def f(x):
        return Score(((x - [1, 0, 0.5, 0]) ** 2).sum(), equalities=[x.sum() - 1, x[0] - x[1]])

    result = minimize(f, Real([(0, 1)] * 4), evaluations=300, seed=1)
    assert result.feasible
    assert result.x == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0], abs=1e-4)


def test_a_constrained_climb_follows_the_edge_of_a_price_tier():
    def f(x):
        cost = (np.arange(1, 6) * x + 0.05 * x**2 + 2 * x * (x > 60)).sum(axis=1)
        return Score(cost, equalities=x.sum(axis=1) - 250)

    for seed in range(3):
        result = minimize(Batch(f), Real([(0, 100)] * 5), evaluations=400, seed=seed)
        assert result.x == pytest.approx([60, 60, 160 / 3, 130 / 3, 100 / 3], abs=1e-3)


@pytest.mark.slow
def test_whole_numbers_with_a_fixed_total():
    weights, best = np.arange(1, 13), np.zeros(12)
    for _ in range(60):  # Greedy allocation is exact for a convex sum.
        best[np.argmin(weights * (2 * best + 1))] += 1
    f = Batch(lambda n: Score(n**2 @ weights, equalities=n.sum(axis=1) - 60))
    least = best**2 @ weights
    result = minimize(f, Integers([(0, 30)] * 12), evaluations=4000, target=least, seed=1)
    assert (result.feasible, result.value) == (True, least)


class PlainIntegers:
    traits, integers, categories, bounds = ("mixed",), range(30), (), [(0, 9)] * 30

    def sample(self, n, rng):
        return rng.integers(10, size=(n, 30)).astype(float)

    def decode(self, genes):
        return genes

    def encode(self, x):
        return np.array(x, float)


def test_a_plain_genome_of_many_integers():
    f = Batch(lambda n: abs(n - 7).sum(axis=1))
    assert minimize(f, PlainIntegers(), evaluations=3000, target=0, seed=1).value == 0


@pytest.mark.slow
def test_many_integers_beside_too_many_floats_for_gradients():
    space = Space(n=Integers([(0, 9)] * 30), x=Real([(0, 1)] * 2001))
    result = minimize(lambda p: p["n"].sum(), space, evaluations=50, seed=1)
    assert result.evaluations == 50


@pytest.mark.slow
def test_many_integers():
    goal = np.random.default_rng(1).integers(0, 21, 150)
    f = Batch(lambda n: ((n - goal) ** 2).sum(axis=1) + (np.diff(n - goal) ** 2).sum(axis=1))
    assert minimize(f, Integers([(0, 20)] * 150), evaluations=6000, target=9, seed=1).value < 10


def test_an_objective_that_fails_nearly_everywhere():
    f = Batch(lambda x: np.where(abs(x - 1).max(axis=1) > 2, np.nan, (x * x).sum(axis=1)))
    box = Real([(-5, 5)] * 5)
    values = [minimize(f, box, evaluations=500, target=1e-8, seed=s).value for s in range(5)]
    assert max(values) < 1e-8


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
        result = minimize(Batch(weigh), Real(AREAS), evaluations=400, target=1593.2, seed=seed)
        assert result.stop_reason == "target"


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


def test_a_schedule_is_fitted_and_can_start_from_values_or_a_result():
    t, schedule = np.linspace(0, 1, 21), Schedule(3, (-1, 1))
    f = Batch(lambda force: ((force(t) - abs(t - 0.5)) ** 2).sum(axis=1))
    result = minimize(f, schedule, evaluations=300, start=[0, 0, 0], seed=1)
    assert list(result.x) == pytest.approx([0.5, 0, 0.5], abs=1e-6)
    assert minimize(f, schedule, evaluations=1, start=result.x).value == result.value


def test_a_real_coded_run_imports_neither_numba_nor_scipy():
    code = (
        "import sys, panmix, panmix_real;"
        "panmix.minimize(sum, panmix_real.Real([(0, 1)] * 3), evaluations=3000);"
        "sys.exit(' '.join({'numba', 'scipy'} & set(sys.modules)) or None)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


class PlainReals:
    traits = ("reals",)

    def __init__(self, high):
        self.bounds = [(0, high), (0, 9), (0, 2)]

    def sample(self, n, rng):
        return Box(self).fit(rng.uniform(*np.transpose(self.bounds), (n, 3)))

    def decode(self, genes):
        return genes

    def encode(self, x):
        return np.array(x, float)


class PlainMixed(PlainReals):
    traits, integers, categories = ("mixed",), (1,), (2,)


@pytest.mark.parametrize("kind", [PlainReals, PlainMixed])
@pytest.mark.parametrize("high", [5, 1e9])
def test_a_plain_genome_needs_only_the_members_of_its_trait(kind, high):
    result = minimize(lambda x: ((x - [0.5, 7, 1]) ** 2).sum(), kind(high), evaluations=900, seed=1)
    assert result.x == pytest.approx([0.5, 7, 1], abs=1e-4)


def test_a_small_budget_follows_a_smooth_curved_valley():
    def valley(x):
        return x[:, 0] ** 2 / 4 + 30 * ((x[:, 1:] - np.sin(x[:, :-1])) ** 2).sum(axis=1)

    box = Real([(-4, 5)] * 5)
    values = [minimize(Batch(valley), box, evaluations=240, seed=seed).value for seed in range(7)]
    assert np.median(values) < 1e-6


@pytest.mark.slow
def test_a_search_that_overtakes_constrained_climbs_gets_the_budget():
    def bump(x):  # Keane's, whose best points lie near bounds that are infeasible.
        squares, weights = np.cos(x) ** 2, np.arange(1, x.shape[1] + 1)
        height = ((squares**2).sum(axis=1) - 2 * squares.prod(axis=1)) / np.sqrt(x**2 @ weights + 1)
        return Score(-height, 0.75 - x.prod(axis=1, keepdims=True))

    box = Real([(0, 10)] * 12)
    values = [minimize(Batch(bump), box, evaluations=4000, seed=seed).value for seed in range(3)]
    assert np.mean(values) < -0.55
