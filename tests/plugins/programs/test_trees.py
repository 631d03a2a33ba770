import operator
import pickle
from itertools import product

import numpy as np
import pytest

import panmix
import panmix_programs as gp
from panmix_parallel import Processes
from panmix_programs import Constant, Primitive, Tree
from panmix_programs._primitives import ARITHMETIC
from panmix_real import Float, Space
from panmix_store import Cache, Store

FORMULAS = Tree(ARITHMETIC, ["x", "y"], Constant(-2, 2), max_size=20)
TYPED = Tree(
    [
        Primitive(operator.lt, [float, float], bool),
        Primitive("{}{}{}".format, [bool, float, int], float, name="join"),
    ],
    {"x": float},
    Constant(0, 3, integer=True, type=int),
    returns=bool,
    max_size=18,
    max_depth=4,
)
OPERATORS = [
    gp.SubtreeCrossover(join=0.5), gp.PointMutation(), gp.SubtreeMutation(), gp.HoistMutation(),
    gp.InsertionMutation(),
]  # fmt: skip


@pytest.mark.parametrize("tree", [FORMULAS, TYPED], ids=["plain", "typed"])
@pytest.mark.parametrize("change", OPERATORS, ids=lambda change: type(change).__name__)
def test_children_keep_the_types_and_limits_and_parse_from_their_text(tree, change):
    ctx = panmix.Context(tree, seed=1)
    genes = tree.sample(100, ctx.rng)
    families = genes.reshape(-1, change.arity, *genes.shape[1:]).copy()
    children = change.vary(families, ctx).reshape(genes.shape)
    assert (children != genes).any(axis=(1, 2)).mean() > 0.3
    assert np.array_equal(tree.encode(map(str, tree.decode(children))), children)


def test_compiled_arithmetic_agrees_with_numpy():
    programs = FORMULAS.decode(FORMULAS.sample(100, rng := np.random.default_rng(0)))
    x, y = rng.normal(size=(2, 600))
    singly = [program(x, y) for program in programs]
    assert np.isclose(FORMULAS.outputs(programs, x, y), singly, equal_nan=True).mean() > 0.99


@pytest.mark.parametrize(
    "text", ["x.real", "open(x)", "sin(x, y)", "x +", "1e999", "-" * 9999 + "x"]
)
def test_bad_text_is_refused(text):
    with pytest.raises(ValueError):
        FORMULAS.parse(text)


def test_a_type_without_terminals_is_refused():
    with pytest.raises(ValueError, match="no tree of the type"):
        Tree([Primitive(operator.not_, [bool], bool)], {"x": float}, returns=bool)


def test_a_program_pickles_small():
    program = FORMULAS.parse("x * sin(y)")
    assert pickle.loads(text := pickle.dumps(program))(2, 1) == 2 * np.sin(1)
    assert len(text) < 2000


@pytest.mark.parametrize("name", ["exp", "log", "sin", "cos"])
def test_compiled_functions_are_right_to_the_last_digits_at_every_magnitude(name):
    rng = np.random.default_rng(0)
    edges = [0, np.inf, np.nan, 709.7, 745, *np.arange(50) * np.pi / 2]
    x = np.r_[10 ** rng.uniform(-3, 7, 2000), 10 ** rng.uniform(-323, 308, 500), edges]
    x, program = np.r_[x, -x], FORMULAS.parse(f"{name}(x)")
    np.testing.assert_allclose(FORMULAS.outputs([program], x, x)[0], program(x, x), 2e-15, 1e-322)


def test_mean_size_sets_the_size_of_random_trees():
    for size in (5, 20):
        tree = Tree(["add", "sin"], "x", max_size=200, max_depth=50, mean_size=size)
        mean = tree.lengths(tree.sample(2000, np.random.default_rng(0))).mean()
        assert mean == pytest.approx(size, rel=0.1)


def test_a_lazy_primitive_runs_only_the_branch_that_it_chooses():
    def when(notes, test, yes, no):
        notes.append("asked")
        return yes() if test() else no()

    tree = Tree([Primitive(when, lazy=True, state=True), operator.truediv], "x", [0, 1])
    program, notes = tree.parse("when(x, truediv(1, x), when(1, 0, 1))"), []
    assert [program(x, state=notes) for x in (4, 0)] == [0.25, 0]
    assert len(notes) == 3


def test_the_default_solves_even_parity():
    cases = [(bits, 1 - sum(bits) % 2) for bits in product((0, 1), repeat=4)]
    tree = Tree([operator.and_, operator.or_, operator.xor, operator.not_], list("abcd"))

    def hits(program):
        return sum(program(*bits) == wanted for bits, wanted in cases)

    assert panmix.maximize(hits, tree, target=16, evaluations=20_000, seed=0).value == 16


def error(program):
    return abs(program(2, 3) - 17.5)


def scaled_error(point):
    return error(lambda *inputs: point["gain"] * point["rule"](*inputs))


@pytest.mark.parametrize("objective", [error, scaled_error], ids=["alone", "in a Space"])
def test_a_stored_run_goes_on(objective, tmp_path):
    genome = FORMULAS if objective is error else Space(rule=FORMULAS, gain=Float(0, 2))
    options = {"seed": 1, "plugins": [Store(tmp_path / "trees.db"), Cache()]}
    first = panmix.minimize(objective, genome, evaluations=100, **options)
    second = panmix.minimize(objective, genome, evaluations=300, **options)
    assert second.evaluations == 300
    assert objective(second.x) == second.value < first.value


def test_the_cache_evaluates_no_program_twice():
    seen, tree = [], Tree(["add"], "x", [1, Constant(0, 1, integer=True)], max_size=5)
    objective = lambda program: seen.append(program) or program(2)  # noqa: E731
    panmix.maximize(objective, tree, panmix.GA(), generations=20, seed=1, plugins=[Cache()])
    assert 30 < len(seen) == len(set(seen)) <= 3 + 9 + 54


@pytest.mark.slow
def test_workers_give_the_serial_result_for_primitives_that_are_lambdas():
    tree = Tree([Primitive(lambda a, b: a + 2 * b, name="lean"), "mul"], ["x", "y"], max_size=15)
    objective = lambda point: abs(point["gain"] * point["rule"](2, 3) - 17.5)  # noqa: E731
    space, ga = Space(rule=tree, gain=Float(0, 2)), panmix.GA(size=20)
    serial = panmix.minimize(objective, space, ga, evaluations=100, seed=1)
    shared = panmix.minimize(Processes(objective, workers=2), space, ga, evaluations=100, seed=1)
    assert (shared.x, shared.value) == (serial.x, serial.value)


@pytest.mark.parametrize(
    "name", ["square", "sqrt", "exp", "log", "sin", "cos", "tanh", "abs", "neg"]
)
def test_constants_are_fitted_through_every_function(name):
    x = np.random.default_rng(0).uniform(0.5, 1.5, (31, 2))
    y = FORMULAS.parse(f"{name}(0.7 * x / (y - -0.4))")(*x.T)
    regression = gp.Regression(FORMULAS, x, y, terms=0)
    (fitted,) = regression.fitted([f"{name}(0.8 * x / (y - -0.5))"])
    assert fitted.text(digits=6) == FORMULAS.parse(f"{name}(0.7 * x / (y - -0.4))").text()


def test_the_error_is_that_of_weighted_least_squares():
    rng = np.random.default_rng(0)
    x, y, weights = rng.random((21, 2)), rng.random(21), rng.random(21)
    design = np.c_[np.ones(21), x[:, 0], np.sin(x[:, 1])] * np.sqrt(weights)[:, None]
    residual = np.linalg.lstsq(design, y * np.sqrt(weights), rcond=None)[1].item()
    total = weights @ (y - np.average(y, weights=weights)) ** 2
    errors = gp.Regression(FORMULAS, x, y, weights)(["x - sin(y) + x", "log(-x)"])
    assert errors.tolist() == [pytest.approx(residual / total), np.inf]


def test_lexicase_chooses_specialists_and_never_the_best_on_average():
    ctx = panmix.Context(None, seed=0, objectives=2)
    scores = -np.array([[0.0, 9], [9, 0], [1, 1]])
    ctx.population = panmix.Population(np.eye(3), scores, np.zeros(3))
    counts = np.bincount(gp.Lexicase(cases=None).select(np.zeros(3), 2000, ctx), minlength=3)
    assert counts[2] == 0 and abs(counts[0] - 1000) < 100
