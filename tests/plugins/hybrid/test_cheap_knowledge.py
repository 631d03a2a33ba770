import numpy as np
import pytest

import panmix
from panmix import GA, Run, Score, populate
from panmix_binary import Bits
from panmix_hybrid import Approximated, Extrapolated, Prechecked, Restarts
from panmix_permutation import Permutation
from panmix_real import Branch, Float, Int, Real, Space

BOX = Real([(0, 1)] * 4)


def simplex(x):
    return x.sum() - 1


def guarded(f, check, calls):
    def objective(x):
        assert check(x) <= 0
        calls.append(x)
        return f(x)

    return objective


def assert_exact(result, f):
    for one in result, *result.population, *result.front:
        assert np.ravel(one.value).tolist() == np.ravel(f(one.x)).tolist()


@pytest.mark.parametrize(
    ("f", "genome", "check", "optimum"),
    [
        (lambda x: ((x - 1) ** 2).sum(), BOX, simplex, 2.25),
        (np.sum, BOX, lambda x: ((x - 0.3) ** 2).sum() - 1e-6, 1.198),  # 5e-12 of the box.
        (lambda x: x @ -np.arange(30), Bits(30), lambda x: x.sum() - 2, -57),
        (lambda x: -x @ np.arange(6), Permutation(6), lambda x: 5 - x[0], -40),
        (
            lambda p: -p["n"] - p["bits"].sum(),
            Space(n=Int(0, 9), bits=Bits(5)),
            lambda p: p["n"] + 2 * p["bits"].sum() - 4,
            -4,
        ),
    ],
)
def test_a_check_costs_nothing_and_the_optimum_on_its_edge_is_found(f, genome, check, optimum):
    objective = guarded(f, check, calls := [])
    result = panmix.minimize(
        objective, genome, Prechecked(check), evaluations=400, target=optimum + 1e-5, seed=0
    )
    assert result.value == pytest.approx(optimum, abs=1e-5)
    assert (result.evaluations, result.failures) == (len(calls), 0)
    assert_exact(result, f)


def test_a_check_beside_the_objectives_own_constraints_and_failures():
    def f(x):
        return np.nan if x[3] > 0.3 else Score(-x @ [3, 2, 1, 0], {"first": x[0] - 0.4})

    result = panmix.minimize(
        guarded(f, simplex, []), BOX, Prechecked(simplex), evaluations=200, seed=0
    )
    assert result.value == pytest.approx(-2.4, abs=1e-4)
    assert result.layout.constraints == ("first",)


def test_a_check_of_true_or_false_with_two_objectives():
    def f(x):
        return -x[0], -x[1]

    checked = Prechecked(lambda x: simplex(x) <= 0, panmix.GA(size=10))
    result = panmix.minimize(
        guarded(f, simplex, []), BOX, checked, objectives=2, evaluations=100, seed=0
    )
    assert len(result.front) > 3
    assert_exact(result, f)


def test_a_start_leads_into_a_tiny_region_that_is_only_allowed_or_not():
    checked = Prechecked(lambda x: abs(x - 0.2).max() < 1e-3)
    options = {"start": [0.2] * 4, "target": 0.798, "evaluations": 10**6}
    assert 0.796 < panmix.minimize(np.sum, BOX, checked, seed=0, **options).value <= 0.798


@pytest.mark.parametrize(("count", "least"), [(1, 0.0), (2, -1.0)])
def test_a_known_point_that_the_check_refuses_is_left_out(count, least):
    known = [[0.9] * 4, [0.1] * 4][:count], [-2.0, -1.0][:count]
    result = panmix.minimize(np.sum, BOX, Prechecked(simplex), known=known, evaluations=60, seed=0)
    assert result.value == pytest.approx(least, abs=1e-6)


def bowl(x):
    return np.arange(1, 5) @ (x - 1) ** 2


def bowl_with_slopes(x):
    extras = {"gradient": 2 * np.arange(1, 5) * (x - 1), "jacobian": [[0, 0, 0, 1]]}
    return Score(bowl(x), x[3] - 0.3, extras=extras)


ROUGH = Approximated(lambda x: bowl(x + 0.1), evaluations=300)


@pytest.mark.parametrize(
    ("inner", "evaluations"), [(ROUGH, 35), (Extrapolated(), 35), (Extrapolated(ROUGH), 20)]
)
def test_a_check_combines_with_an_approximation_and_gradients(inner, evaluations):
    f, combined = guarded(bowl_with_slopes, simplex, []), Prechecked(simplex, inner)
    result = panmix.minimize(f, BOX, combined, evaluations=evaluations, seed=0)
    assert result.x == pytest.approx([0, 0.22, 0.48, 0.3], abs=1e-3)
    assert result.feasible
    assert_exact(result, bowl)


@pytest.mark.parametrize("inner", [ROUGH, Extrapolated()])
def test_combined_they_race_under_noise_and_keep_to_a_check_of_true_or_false(inner):
    rng = np.random.default_rng(0)
    f = guarded(
        lambda x: Score(rng.normal(-x[0], 0.1), extras={"gradient": -np.eye(4)[0]}), simplex, []
    )
    combined = Prechecked(lambda x: simplex(x) <= 0, inner)
    result = panmix.minimize(f, BOX, combined, evaluations=150, seed=0)
    assert abs(result.value + result.x[0]) < 4 * result.standard_error


def test_a_check_with_an_approximation_on_bits():
    weights = np.random.default_rng(0).random(30)
    combined = Prechecked(
        lambda x: x.sum() - 5, Approximated(weights.round(2).dot, evaluations=2000)
    )
    result = panmix.maximize(weights.dot, Bits(30), combined, evaluations=40, seed=0)
    assert result.value == pytest.approx(np.sort(weights)[-5:].sum())


def test_a_nesting_that_would_hide_points_from_a_check_or_report_estimates_is_refused():
    with pytest.raises(ValueError, match="put a single Prechecked outermost"):
        Extrapolated(Prechecked(simplex))
    with pytest.raises(ValueError, match="make Extrapolated its algorithm"):
        Prechecked(simplex, Restarts(Extrapolated()))
    with pytest.raises(ValueError, match="objectives"):
        panmix.minimize(pytest.fail, BOX, Prechecked(simplex, ROUGH), objectives=2)


@pytest.mark.parametrize("noisy", [None, True])
def test_a_race_under_noise_keeps_to_a_ring(noisy):
    def ring(x):
        return 0.16 - ((x - 0.5) ** 2).sum()

    rng = np.random.default_rng(0)
    f = guarded(lambda x: rng.normal(), ring, [])
    checked = Prechecked(ring, panmix.GA(size=20))
    result = panmix.minimize(f, Real([(0, 1)] * 2), checked, evaluations=400, noisy=noisy, seed=0)
    assert result.standard_error > 0


@pytest.mark.parametrize(
    ("algorithm", "message"),
    [
        (Prechecked(lambda x: None), "must return numbers"),
        (Prechecked(lambda x: [-1] * (1 + (x[0] > 0.5))), "equally many"),
        (Approximated(lambda x: [1, 2]), "must return a number"),
        (Prechecked(simplex, Approximated(lambda x: [1, 2])), "must return a number"),
    ],
)
def test_a_faulty_function_is_named_before_any_evaluation(algorithm, message):
    with pytest.raises(ValueError, match=message):
        panmix.minimize(pytest.fail, BOX, algorithm, seed=0)


def test_a_check_that_allows_nothing_is_an_error(monkeypatch):
    monkeypatch.setattr("panmix_hybrid._prechecked._MOST_DRAWS", 1000)
    with pytest.raises(ValueError, match="allowed none"):
        panmix.minimize(pytest.fail, BOX, Prechecked(lambda x: False))


class Probes:
    """Asks for a step of 0.01 along each axis from its starting point."""

    def __init__(self):
        self.replies = []

    def start(self, ctx):
        base = yield from populate(1, ctx)
        self.replies.append((yield base.genes + 0.01 * np.eye(4)))
        return base

    def step(self, population, ctx):
        return self.start(ctx)


@pytest.mark.parametrize("curvature", [0, 6])
@pytest.mark.parametrize("solve", [panmix.minimize, panmix.maximize])
def test_an_estimate_errs_by_half_the_curvature_times_the_squared_step(curvature, solve):
    slopes, probes = np.arange(1.0, 5), Probes()

    def f(x):
        extras = {"gradient": slopes + curvature * x, "jacobian": [-slopes, np.ones(4)]}
        return Score(slopes @ x + curvature * x @ x / 2, -slopes @ x, x.sum(), extras)

    result = solve(f, BOX, Extrapolated(probes, 0.02), generations=1, noisy=False, seed=0)
    (reply,) = probes.replies
    errors = [f(x).objectives for x in reply.genes] - reply.scores[:, 0] * result.layout.sign
    assert errors == pytest.approx([curvature * 0.01**2 / 2] * 4, abs=1e-12)
    true = np.column_stack([-reply.genes @ slopes, reply.genes.sum(axis=1)])
    assert result.layout.constraint_values(reply.constraints) == pytest.approx(true)
    assert result.evaluations == 3


def valley(x):
    return 100 * ((x[1:] - x[:-1] ** 2) ** 2).sum() + ((1 - x) ** 2).sum()


def cost(f, algorithm):
    options = {"target": 1e-5, "evaluations": 10**6}
    runs = [panmix.minimize(f, Real([(0, 3)] * 6), algorithm, seed=s, **options) for s in range(3)]
    for run in runs:
        assert_exact(run, valley)
    return np.median([run.evaluations for run in runs])


@pytest.mark.slow
def test_gradients_and_a_good_model_halve_the_cost_and_a_misleading_one_adds_little():
    def with_gradient(x):
        slopes = [valley(x + 1e-30j * axis).imag / 1e-30 for axis in np.eye(6)]
        return Score(valley(x), extras={"gradient": slopes})

    plain = cost(valley, None)
    assert cost(with_gradient, Extrapolated()) < plain / 2
    assert cost(valley, Approximated(lambda x: valley(x + 0.1) / 9, evaluations=1000)) < plain / 2
    assert cost(valley, Approximated(lambda x: -valley(x), evaluations=100)) < 1.25 * plain


@pytest.mark.slow
def test_a_model_that_agrees_only_at_large_does_not_keep_the_budget():
    box, mirrored = Real([(-3, 3)] * 6), Approximated(lambda x: valley(-x), evaluations=500)
    options = {"target": 1e-5, "evaluations": 10**6}
    runs = [panmix.minimize(valley, box, mirrored, seed=s, **options) for s in range(3)]
    assert np.median([run.evaluations for run in runs]) < 800


def test_a_gradient_of_the_wrong_shape_is_named():
    with pytest.raises(ValueError, match=r"'gradient' must have the shape"):
        panmix.minimize(lambda x: Score(x @ x, extras={"gradient": x[1:]}), BOX, Extrapolated())


def test_an_approximation_with_constraints_is_corrected():
    def tank(x, error=0.0):
        return Score(x @ x + error * x[0], 1 + error - x.sum())

    rough = Approximated(lambda x: tank(x, 0.1), evaluations=500)
    result = panmix.minimize(tank, BOX, rough, evaluations=30, seed=0)
    assert (result.value, result.feasible) == (pytest.approx(0.25, abs=1e-6), True)


def test_an_approximation_on_conditional_variables():
    def f(p, centre=0.4):
        return (p["x"] - centre) ** 2 + abs(p["n"] - 100 * centre) / 100 if "x" in p else 1

    space = Branch(a=Space(x=Float(0, 1), n=Int(0, 99)), b=None)
    rough = Approximated(lambda p: f(p, 0.42), evaluations=1000)
    assert panmix.minimize(f, space, rough, evaluations=50, seed=0).value < 1e-9


@pytest.mark.parametrize(
    "helped",
    [
        Prechecked(simplex, panmix.GA(size=10)),
        Approximated(np.sum, panmix.GA(size=10), evaluations=50),
        Extrapolated(panmix.GA(size=10)),
        Prechecked(simplex, Extrapolated(panmix.GA(size=10))),
    ],
)
def test_around_a_named_algorithm_the_workers_change_nothing(helped):
    def best(workers):
        run = panmix.Run(BOX, helped, evaluations=60, workers=workers, seed=1)
        while not run.done:
            ids, x = run.ask()
            run.tell(ids, Score((x**2).sum(axis=1), extras={"gradient": 2 * x}))
        return run.result().history.online.tolist()

    assert best(1) == best(16)


def test_a_saved_run_outlives_a_change_of_the_default_inside_it(monkeypatch, caplog):
    def run_until(evaluations, resume=None):
        checked = Prechecked(lambda x: x.sum() - 1)
        run = Run(Real([(-2, 2)] * 3), checked, evaluations=200, seed=1, resume=resume)
        while run.evaluations < evaluations:
            ids, x = run.ask()
            run.tell(ids, ((x - 1) ** 2).sum(axis=1))
        return run

    monkeypatch.setattr("panmix_hybrid._assisted.algorithm_for", lambda genome, plan: GA(size=6))
    old = run_until(100)
    monkeypatch.undo()
    new = run_until(200, old.snapshot())
    assert new.result().value < old.result().value
    assert "goes on from the best" in caplog.text
