import numpy as np
import pytest

import panmix
from panmix import Batch, Score
from panmix.testing import check_component
from panmix_binary import Bits, Gray, Letters, Unsigned
from panmix_niching import HillValley, find_optima
from panmix_real import Choice, Float, Int, Real, Space

SQUARE, WIDE = Real([(-2, 2)] * 2), Real([(-6, 6)] * 2)
MINIMA = [[-3.779310, -3.283186], [-2.805118, 3.131313], [3, 2], [3.584428, -1.848127]]


def himmelblau(x):
    a, b = x.T
    return (a * a + b - 11) ** 2 + (a + b * b - 7) ** 2


def rosenbrock(x):
    return 100 * (x[:, 1] - x[:, 0] ** 2) ** 2 + (1 - x[:, 0]) ** 2


def find(f, genome, evaluations=2500, seed=1, **options):
    return find_optima(Batch(f), genome, evaluations=evaluations, seed=seed, **options)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-20, 0), (1e20, 0), (1, 1e4)])
def test_each_optimum_comes_once_and_polished(scale, offset):
    found = find(lambda x: scale * himmelblau(x) + offset, WIDE)
    assert np.array(sorted(found.x.tolist())) == pytest.approx(np.array(MINIMA), abs=1e-5)


@pytest.mark.parametrize(("evaluations", "worst"), [(5000, 1e-2), (16_000, 1e-6)])
@pytest.mark.slow
def test_cusps_are_all_located_before_any_but_the_best_is_settled(evaluations, worst):
    found = find(lambda x: np.sqrt(abs(np.sin(x))).sum(axis=1), Real([(-1, 7.5)] * 2), evaluations)
    assert found.x / np.pi == pytest.approx(np.round(found.x / np.pi), abs=1e-5)
    assert len(found) == 9 and found.values[0] < 1e-6 and found.values[-1] < worst


def test_local_optima_come_best_first_with_their_true_values():
    def f(x):
        return np.sin(5 * np.pi * x[:, 0]) ** 6 * (1 - x[:, 0])

    found = find(f, Real([(0, 1)]), maximize=True)
    assert found.x[:, 0] == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.9], abs=0.01)
    assert found.values == pytest.approx(f(found.x), rel=1e-12)


@pytest.mark.parametrize(
    ("f", "genome", "count"),
    [
        pytest.param(rosenbrock, SQUARE, 1, id="curved valley"),
        pytest.param(rosenbrock, Gray([(-2, 2)] * 2, bits=16), 1, id="valley on a grid"),
        pytest.param(lambda x: 0 * x[:, 0], SQUARE, 1, id="flat"),
        pytest.param(lambda x: (np.floor(x) ** 2).sum(axis=1), WIDE, 1, id="steps"),
        pytest.param(lambda x: (x[:, 0] ** 2 - 1) ** 2, SQUARE, 2, id="idle variable"),
        pytest.param(lambda x: (abs(abs(x) - 1) ** 0.5).sum(axis=1), SQUARE, 4, id="cusps"),
        pytest.param(lambda x: -(x**2).sum(axis=1), Real([(-1, 2)] * 2), 4, id="corners"),
        pytest.param(lambda x: np.where(x[:, 0] < 0, np.nan, himmelblau(x)), WIDE, 2, id="NaN"),
        pytest.param(lambda x: x[:, 0], Real([(1, 1)]), 1, id="constant"),
        pytest.param(
            lambda x: himmelblau(x / [1e-6, 1e6]), Real([(-6e-6, 6e-6), (-6e6, 6e6)]), 4, id="units"
        ),
    ],
)
@pytest.mark.slow
def test_awkward_landscapes_give_no_duplicates(f, genome, count):
    assert len(find(f, genome, 4000)) == count


@pytest.mark.slow
def test_an_end_that_ties_with_the_best_is_confirmed_beyond_the_allowance(monkeypatch):
    for allowance in "_FREE_POLISH", "_POLISH_SHARE":
        monkeypatch.setattr(f"panmix_niching._numbers.{allowance}", 0)
    for seed in range(5):  # An idle variable never converges, so each end needs a second search.
        found = find(lambda x: (x[:, 0] ** 2 - 1) ** 2, Real([(-3.5, 3.5)] * 2), 4000, seed)
        assert np.sort(found.x[:, 0]) == pytest.approx([-1, 1], abs=1e-5)


def test_close_twins_are_told_apart():
    found = find(lambda x: abs(abs(x[:, 0]) - 0.01), Real([(-1, 1)]), 6000)
    assert np.sort(found.x[:, 0]) == pytest.approx([-0.01, 0.01], abs=1e-6)


def test_optima_on_a_constraint():
    found = find(lambda x: Score(x**2 @ [1, 3], 1 - (x**2).sum(axis=1)), SQUARE, 4000)
    assert found.feasible.all() and np.sort(found.x[:, 0]) == pytest.approx([-1, 1], abs=1e-4)


def test_a_mixed_space():
    def f(p):
        return (p["x"] ** 2 - 1) ** 2 + (p["k"] - 3) ** 2 + (p["c"] != "b")

    x = find(f, Space(x=Float(-2, 2), k=Int(0, 9), c=Choice(list("abcd"))), 4000).x
    assert np.sort(x["x"]) == pytest.approx([-1, 1], abs=1e-6)
    assert x["k"].tolist() == [3, 3] and x["c"].tolist() == ["b", "b"]


@pytest.mark.parametrize("budget", [1, 7, 100, 700])
def test_a_small_budget_is_kept_and_gives_the_best_so_far(budget):
    values = []

    def f(x):
        values.append(himmelblau(x))
        return values[-1]

    found = find_optima(f, WIDE, evaluations=budget, seed=1)
    assert len(values) == budget and 1 <= len(found) <= 4
    assert found.values[0] == pytest.approx(min(values), abs=1e-9)


def test_ctrl_c_keeps_the_optima_so_far():
    spent = []

    def f(x):
        spent.append(len(x))
        if sum(spent) > 3000:
            raise KeyboardInterrupt
        return himmelblau(x)

    assert find(f, WIDE, 10**6).values == pytest.approx([0] * 4, abs=1e-9)


def test_what_it_cannot_search_is_refused():
    with pytest.raises(ValueError, match=r"in Unsigned, neighbouring numbers"):
        find_optima(sum, Unsigned(8))
    with pytest.raises(ValueError, match="at most 300 variables"):
        find_optima(sum, Real([(0, 1)] * 301))
    with pytest.raises(ValueError, match="one objective"):
        panmix.minimize(lambda x: x, SQUARE, HillValley(), objectives=2)


def test_optima_that_differ_in_two_categories_are_told_apart():
    space = Space(a=Choice([0, 1]), b=Choice([0, 1]), x=Float(-1, 1))
    found = find(lambda p: (p["a"] != p["b"]) + p["x"] ** 2, space)
    assert sorted(found.x["a"]) == sorted(found.x["b"]) == [0, 1]


def noisy(f, deviation):
    rng = np.random.default_rng(1)
    return lambda x: f(x) + rng.normal(0, deviation, len(x))


@pytest.mark.parametrize("deviation", [1e-6, 0.3])
def test_noise_makes_no_false_optima(deviation):
    found = find(noisy(himmelblau, deviation), WIDE, 4000)
    assert np.array(sorted(found.x.tolist())) == pytest.approx(np.array(MINIMA), abs=0.3)
    assert found.values == pytest.approx(himmelblau(found.x), abs=deviation)


@pytest.mark.parametrize("genome", [WIDE, Bits(12)])
def test_pure_noise_has_one_optimum(genome):
    assert len(find(noisy(lambda x: 0, 1), genome)) == 1


def extremes(x):
    return -abs(x[:, :12].sum(axis=1) - 6)


@pytest.mark.parametrize(
    ("f", "genome", "count"),
    [
        pytest.param(extremes, Bits(12), 2, id="two ends"),
        pytest.param(extremes, Bits(30), 2, id="idle bits"),
        pytest.param(noisy(extremes, 0.3), Bits(12), 2, id="noise"),
        pytest.param(lambda x: (x != np.roll(x, 1, 1)).sum(axis=1), Bits(16), 2, id="plateaus"),
        pytest.param(lambda x: 0 * x[:, 0], Bits(1), 1, id="flat"),
        pytest.param(lambda x: -np.ptp(x, axis=1), Letters(2, 4), 2, id="letters"),
        pytest.param(
            lambda x: Score(-x.sum(axis=1), x.sum(axis=1) - 2), Bits(5), 10, id="two of five"
        ),
    ],
)
def test_strings_give_each_optimum_once(f, genome, count):
    assert len(find(f, genome)) == count


def test_the_optima_of_a_rugged_table_are_exactly_its_local_ones():
    table, weights = np.random.default_rng(1).random(128), 1 << np.arange(7)
    local = np.flatnonzero(table < table[np.arange(128)[:, None] ^ weights].min(axis=1))
    found = find(lambda x: table[x @ weights], Bits(7), 20_000)
    assert (found.x @ weights).tolist() == sorted(local, key=table.__getitem__)


def test_strings_conform():
    check_component(HillValley(), Letters(5, 3))


def test_an_ill_conditioned_bowl_has_one_optimum_at_its_bottom():
    weights = 10.0 ** np.arange(6)
    found = find(lambda x: np.cumsum(x - 1, axis=1) ** 2 @ weights, Real([(-5, 5)] * 6), 5000)
    assert found.converged.tolist() == [True] and found.x[0] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("penalty", [1e10, 1e20, 1e300])
@pytest.mark.slow
def test_a_large_penalty_merges_no_optima(penalty):
    def f(x):
        return np.where(abs(x).max(axis=1) < 5, himmelblau(x), penalty)

    found = find(f, Real([(-12, 12)] * 2), 4000)
    assert np.array(sorted(found.x.tolist())) == pytest.approx(np.array(MINIMA), abs=1e-5)


@pytest.mark.parametrize(
    "f",
    [
        pytest.param(lambda x: np.where((x**2).sum(axis=1) < 1, 1e20, x**2 @ [1, 3]), id="wall"),
        pytest.param(lambda x: Score(x**2 @ [1, 3], equalities=(x**2).sum(1) - 1), id="equality"),
    ],
)
@pytest.mark.slow
def test_a_search_that_stalls_on_a_circle_is_no_optimum(f):
    found = find(f, SQUARE, 6000)
    assert np.sort(found.x[found.converged, 0]) == pytest.approx([-1, 1], abs=1e-3)


def test_very_wide_bounds_cost_no_precision():
    found = find(himmelblau, Real([(-1e7, 1e7)] * 2), 3000)
    assert found.converged.all() and found.values.max() < 1e-9


@pytest.mark.parametrize("budget", [30, 200, 600, 1500])
def test_a_point_that_is_no_optimum_says_so(budget, caplog):
    found = find(rosenbrock, SQUARE, budget)
    assert (found.values[found.converged] < 1e-9).all()
    assert ("may be no optimum" in caplog.text) == (not found.converged[0])
    assert [row["converged"] for row in found[:1].rows()] == [found.converged[0]]


@pytest.mark.slow
def test_restarts_reach_the_bottom_of_a_rugged_funnel():
    def rastrigin(x):
        return ((x - 1) ** 2 + 20 * np.sin(np.pi * x) ** 2).sum(axis=1)

    options = {"evaluations": 150_000, "target": 1e-9, "seed": 0}
    found = panmix.minimize(Batch(rastrigin), Real([(-5, 5)] * 4), HillValley(), **options)
    assert found.value <= 1e-9


def test_names_and_extras_reach_the_answer():
    def f(x):
        return Score({"cost": (x[0] ** 2 - 1) ** 2}, {"cap": x[0] - 3}, extras={"twice": 2 * x[0]})

    rows = find_optima(f, Real([(-2, 2)]), evaluations=1500, seed=1).rows()
    assert len(rows) == 2 and all(row["cost"] < 1e-9 for row in rows)
    assert all(row["twice"] == 2 * row["x_0"] and row["cap"] == row["x_0"] - 3 for row in rows)


def test_a_smooth_optimum_costs_a_few_hundred_evaluations():
    rastrigin = Batch(lambda x: (x**2 - 10 * np.cos(2 * np.pi * x)).sum(axis=1))
    found = find_optima(rastrigin, Real([(-2.5, 2.5)] * 2), evaluations=10_000, seed=1)
    assert len(found) == len(np.unique(found.x.round(), axis=0)) == 25
    assert np.abs(2 * found.x + 20 * np.pi * np.sin(2 * np.pi * found.x)).max() < 1e-3
