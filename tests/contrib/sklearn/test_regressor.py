import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from panmix_sklearn import SymbolicRegressor

X = np.random.default_rng(0).uniform(1, 5, (200, 2))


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
