import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from panmix_programs import Constant, Regression, Tree
from panmix_sklearn import SymbolicRegressor
from panmix_sklearn._formula_algebra import simplified
from panmix_sklearn._formula_links import links_for

X = np.random.default_rng(0).uniform(1, 5, (200, 2))
TREE = Tree(SymbolicRegressor().functions, ["a", "b"], Constant(-1, 1))


def fit(x, y, evaluations=30_000):
    return SymbolicRegressor(evaluations=evaluations, random_state=0).fit(x, y)


@parametrize_with_checks([SymbolicRegressor(evaluations=100, random_state=0, max_size=7)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_names_and_unequal_scales_and_a_constant_column():
    frame = pd.DataFrame({"mass": 1e-9 * X[:, 0], "same": 4.0, "top speed": 1e7 * X[:, 1]})
    y = 0.5 * frame["mass"] * frame["top speed"] ** 2
    model = fit(frame, y)
    assert np.allclose(model.predict(frame), y, rtol=1e-9)
    assert {symbol.name for symbol in model.sympy().free_symbols} == {"mass", "top speed"}
    assert r"\text{top speed}" in model.latex()


def test_noise_is_not_fitted_and_a_seed_repeats():
    y = X[:, 0] / X[:, 1] + 0.05 * np.random.default_rng(1).normal(size=len(X))
    model = fit(X, y)
    assert model.size_ <= 7
    assert model.front_ == fit(X, y).front_


def test_one_row_gives_its_target():
    assert fit(X[:1], [2.5]).predict(X[:2]).tolist() == [2.5, 2.5]


def test_where_the_formula_is_undefined_a_smaller_one_answers():
    model = fit(X, np.log(X[:, 0]))
    with pytest.warns(UserWarning, match="undefined"):
        assert np.isfinite(model.predict([[-1.0, 1.0]])).all()


def test_nan_is_refused():
    with pytest.raises(ValueError, match="NaN"):
        fit(np.where(X > 4.9, np.nan, X), X[:, 0])


def test_rows_without_weight_do_not_count():
    y, weights = np.r_[2 * X[:150, 0], np.full(50, 99.0)], np.r_[np.ones(150), np.zeros(50)]
    assert SymbolicRegressor(evaluations=100).fit(X, y, weights).formula_ == "2 * x0"


@pytest.mark.parametrize(
    ("power", "terms", "law"),
    [
        (0, "log(a) + log(b) + b", "-3 * sqrt(a) / b**2 * exp(-0.7 * b)"),
        (-1, "a + b", "1 / (2 + 0.3 * a + 5 * b)"),
        (2, "a + b", "sqrt(2 + 0.3 * a + 5 * b)"),
    ],
)
def test_a_link_turns_the_right_terms_into_the_exact_law(power, terms, law):
    plain = Regression(TREE, X, TREE.parse(law)(*X.T))
    (link,) = (link for link in links_for(plain) if link.power == power)
    (program,) = link.inverted(link.applied(plain), [TREE.parse(terms)])
    assert plain([program]) < 1e-20 < 1e-3 < plain([terms])
    assert "log" not in str(program)


def test_links_need_one_sign_and_their_inverse_function():
    assert not links_for(Regression(TREE, X, X[:, 0] - 3))
    few = Tree(["add", "mul", "div"], ["a", "b"])
    assert [link.power for link in links_for(Regression(few, X, X[:, 0]))] == [-1]


def test_simplifying_keeps_the_values():
    programs = TREE.decode(TREE.sample(300, np.random.default_rng(0)))
    roomy, agreeing = (
        Tree(TREE.primitives, ["a", "b"], Constant(-1, 1), max_size=200, max_depth=99),
        [],
    )
    for program in programs:
        if np.isfinite(values := program(*X[:5].T)).all():
            shorter = roomy.parse(simplified(program.expression, {}))
            agreeing.append(np.allclose(shorter(*X[:5].T), values, rtol=1e-6))
    assert (
        len(agreeing) > 50 and np.mean(agreeing) > 0.97
    )  # Some, as sin(exp(exp(a))), are chaotic.


def test_a_sign_goes_into_a_difference():
    expression = TREE.parse("-1 * (a * sin(a - b))").expression
    assert str(TREE.parse(simplified(expression, {}))) == "a * sin(b - a)"
