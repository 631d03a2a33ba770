import operator
import pickle

import numpy as np
import pytest

import panmix
import panmix_programs as gp
from panmix_programs import Constant, Primitive, Tree
from panmix_programs._primitives import ARITHMETIC
from panmix_store import Store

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


def test_a_stored_run_goes_on(tmp_path):
    def error(program):
        return abs(program(2, 3) - 17.5)

    options = {"seed": 1, "plugins": [Store(tmp_path / "trees.db")]}
    first = panmix.minimize(error, FORMULAS, evaluations=100, **options)
    second = panmix.minimize(error, FORMULAS, evaluations=300, **options)
    assert second.evaluations == 300
    assert error(second.x) == second.value <= first.value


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
