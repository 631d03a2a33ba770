from itertools import combinations, islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from scipy import sparse
from sklearn import config_context
from sklearn.datasets import load_iris, make_regression
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import FitFailedWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from panmix import Batch
from panmix_sklearn import FeatureSelector
from panmix_sklearn._selector_search import search


def line(features=12, samples=60):
    X, y, slopes = make_regression(
        samples, features, n_informative=3, noise=1, coef=True, random_state=1
    )
    return X, y, slopes > 0


@parametrize_with_checks([FeatureSelector(GaussianNB(), evaluations=2, cv=2)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
def test_it_finds_the_informative_features_and_reports_their_true_score():
    X, y, informative = line(40)
    options = {"max_features": 3, "evaluations": 240, "cv": 2}  # Of 10,700 subsets.
    selectors = (FeatureSelector(Ridge(), random_state=s, **options).fit(X, y) for s in range(3))
    selector, _ = islice((s for s in selectors if (s.support_ == informative).all()), 2)
    assert selector.best_score_ == cross_val_score(Ridge(), X[:, informative], y, cv=2).mean()
    assert np.array_equal(selector.transform(X), X[:, informative])


@pytest.mark.slow
def test_it_finds_a_pair_that_no_univariate_test_sees():
    pairs = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 20)
    X = np.column_stack([np.random.default_rng(0).integers(2, size=(80, 10)), pairs])
    tree = DecisionTreeClassifier(random_state=0)
    selector = FeatureSelector(tree, evaluations=150, cv=2, random_state=0)
    assert selector.fit(X, pairs.sum(axis=1) % 2).get_support(indices=True).tolist() == [10, 11]


def test_capped_at_10_of_1000_it_only_fits_1_to_10_and_no_subset_twice():
    seen = []

    def spy(estimator, X, y):
        seen.append(X[0].tobytes())
        return estimator.score(X, y)

    X, y, _ = line(1000, 40)
    one_fold = [(np.arange(30), np.arange(30, 40))]
    options = {"max_features": 10, "evaluations": 200, "cv": one_fold, "random_state": 0}
    FeatureSelector(LinearRegression(), scoring=spy, **options).fit(X, y)
    assert len(set(seen)) == len(seen) == 200
    assert {len(row) // 8 for row in seen} <= set(range(1, 11))


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 140), st.integers(0, 99))
def test_any_budget_is_spent_exactly_on_distinct_legal_subsets(features, most, budget, seed):
    most, tried, rng = min(most, features), [], np.random.default_rng(seed)

    def score(masks):
        tried.extend(map(tuple, masks))
        return rng.integers(3, size=len(masks))

    search(Batch(score), rng.integers(3, size=features), most, budget, seed)
    space = sum(len(list(combinations(range(features), k))) for k in range(1, most + 1))
    assert len(set(tried)) == len(tried) == min(budget, space)
    assert all(1 <= sum(mask) <= most for mask in tried)


def test_a_budget_one_short_of_the_space_ends():
    result = search(Batch(lambda masks: masks.sum(axis=1)), np.arange(7.0), 7, 126, 1)
    assert result.evaluations == 126


def test_of_equal_scores_the_smallest_subset_wins():
    X, y, _ = line()
    selector = FeatureSelector(DummyRegressor(), evaluations=20, cv=2, random_state=0)
    assert selector.fit(X, y).support_.sum() == 1


def test_jobs_do_not_change_the_result():
    X, y, _ = line()
    selector = FeatureSelector(Ridge(), evaluations=20, cv=2, random_state=3)
    alone = selector.fit(X, y).cv_results_
    with parallel_config("threading"):  # Processes would take seconds to start.
        np.testing.assert_equal(selector.set_params(n_jobs=2).fit(X, y).cv_results_, alone)


def test_all_subsets_meet_the_same_folds_of_a_shuffling_splitter():
    X, y, _ = line(3)
    selector = FeatureSelector(DummyRegressor(), cv=KFold(2, shuffle=True)).fit(X, y)
    assert len(set(selector.cv_results_["mean_test_score"])) == 1


def test_groups_reach_the_splitter():
    X, y, _ = line(3)
    groups = np.arange(60) % 3
    selector = FeatureSelector(Ridge(), cv=GroupKFold(3)).fit(X, y, groups=groups)
    chosen = selector.transform(X)
    wanted = cross_val_score(Ridge(), chosen, y, groups=groups, cv=GroupKFold(3)).mean()
    assert selector.best_score_ == pytest.approx(wanted)


def test_a_data_frame_with_gaps_and_text_labels_in_a_grid_search():
    X, y = load_iris(return_X_y=True, as_frame=True)
    X.iloc[::7, 0], y = np.nan, pd.Series(np.array(["a", "b", "c"])[y])
    model = make_pipeline(SimpleImputer(), GaussianNB())
    pipeline = make_pipeline(FeatureSelector(model, cv=2, evaluations=4, random_state=0), model)
    grid = GridSearchCV(pipeline, {"featureselector__max_features": [1]}, cv=2).fit(X, y)
    assert grid.best_estimator_[0].get_feature_names_out().tolist() == ["petal width (cm)"]


def test_sparse_columns_several_targets_and_no_target():
    X, y, informative = line(4)
    for data, target in (sparse.csr_matrix(X), y), (X, np.column_stack([y, -y])):
        selector = FeatureSelector(Ridge(), max_features=3, cv=2).fit(data, target)
        assert selector.support_.tolist() == informative.tolist()
    X[:, 2] /= 100
    narrowest = FeatureSelector(GaussianMixture(), max_features=1, cv=2).fit(X)
    assert narrowest.get_support(indices=True).tolist() == [2]


def test_a_subset_without_a_score_is_never_chosen():
    X, y, _ = line(3)
    selector = FeatureSelector(Ridge(), cv=2, scoring=lambda _, X, y: [0, 1, 2, np.nan][X.shape[1]])
    assert (selector.fit(X, y).support_.sum(), selector.best_score_) == (2, 2)


def test_ctrl_c_keeps_the_best_so_far_and_is_raised_again():
    scores = iter(range(10))

    def impatient(estimator, X, y):
        if (score := next(scores, None)) is None:
            raise KeyboardInterrupt
        return score

    selector = FeatureSelector(Ridge(), scoring=impatient, cv=2)
    with pytest.raises(KeyboardInterrupt):
        selector.fit(*line()[:2])
    assert selector.best_score_ == 8.5


@pytest.mark.parametrize(
    ("name", "value"),
    [("max_features", 0), ("max_features", 0.5), ("evaluations", 10**9), ("scoring", ["r2"]),
     ("cv", [])],
)  # fmt: skip
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=f"FeatureSelector's {name} must"):
        FeatureSelector(Ridge(), **{name: value}).fit(*line()[:2])


def test_the_estimators_own_error_comes_through():
    with pytest.raises(ValueError, match="'alpha' parameter of Ridge"):
        FeatureSelector(Ridge(alpha=-1), evaluations=9).fit(*line()[:2])


class Picky(Ridge):
    def fit(self, X, y):
        if X.shape[1] == 2:
            raise np.linalg.LinAlgError("singular")
        return super().fit(X, y)


def test_a_failed_fit_costs_only_its_own_subset():
    with pytest.warns(FitFailedWarning, match="3 of 7 subsets.*LinAlgError: singular"):
        selector = FeatureSelector(Picky(), cv=2).fit(*line(3)[:2])
    results = selector.cv_results_
    assert (np.isnan(results["mean_test_score"]) == (results["support"].sum(axis=1) == 2)).all()
    assert selector.support_.all()


def test_a_backend_that_cannot_stream_gives_the_same_result():
    X, y, _ = line(3)
    with parallel_config("multiprocessing"):
        selector = FeatureSelector(Ridge(), cv=2, n_jobs=2).fit(X, y)
    np.testing.assert_equal(
        selector.cv_results_, FeatureSelector(Ridge(), cv=2).fit(X, y).cv_results_
    )


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_the_fits_and_the_scores(routing):
    X = np.random.default_rng(1).normal(size=(90, 2))
    light, groups = np.arange(90) % 5 > 0, np.arange(90) % 3
    y, weights = np.where(light, X[:, 0], X[:, 1]), np.where(light, 1e-9, 1).tolist()
    with config_context(enable_metadata_routing=routing):
        model, last = LinearRegression(), Ridge()
        params = {"featureselector__sample_weight": weights, "featureselector__groups": groups}
        if routing:
            model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
            last.set_fit_request(sample_weight=False)
            params = {"sample_weight": weights, "groups": groups}
        selector = FeatureSelector(model, max_features=1, cv=GroupKFold(3))
        assert selector.fit(X, y, groups).support_.tolist() == [True, False]
        selector = make_pipeline(selector, last).fit(X, y, **params)[0]
    assert selector.support_.tolist() == [False, True]
    assert selector.best_score_ == pytest.approx(1)
