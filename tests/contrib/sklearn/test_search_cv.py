import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import make_circles
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from panmix_real import Branch, Choice, Float, Int, Space
from panmix_sklearn import SearchCV

X, y = make_circles(40, factor=0.3, noise=0.1, random_state=0)


class Peak(BaseEstimator):
    """Scores best at a = 3, and cannot be fitted where a is odd and above 4."""

    def __init__(self, a=0):
        self.a = a

    def fit(self, X, y):
        if self.a > 4 and self.a % 2:
            raise RuntimeError("odd")
        return self

    def score(self, X, y):
        return X.sum() - abs(self.a - 3)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # From GaussianNB and the splitter.
@parametrize_with_checks([
    SearchCV(GaussianNB(), {"var_smoothing": [1e-9]}, evaluations=1, cv=2, error_score="raise")
])  # fmt: skip
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_small_space_gives_the_table_of_a_grid_search():
    grid, tree = {"max_depth": [1, 2, 4]}, DecisionTreeClassifier(random_state=0)
    options = {"cv": GroupKFold(2), "scoring": ["accuracy", "f1"], "refit": "f1"}
    groups = np.arange(40) % 4
    ours = SearchCV(tree, grid, random_state=0, **options).fit(X, y, groups=groups)
    theirs = GridSearchCV(tree, grid, **options).fit(X, y, groups=groups)
    assert ours.cv_results_.keys() == theirs.cv_results_.keys()
    order = np.argsort(ours.cv_results_["param_max_depth"])
    for key in "mean_test_f1", "split1_test_accuracy", "rank_test_f1":
        assert ours.cv_results_[key][order].tolist() == theirs.cv_results_[key].tolist()
    assert ours.best_score_ == theirs.best_score_


SVM = {"model": Choice([SVC()]), "model__gamma": Float(0.1, 10, log=True)}
STUMP = {"model": Choice([DecisionTreeClassifier()]), "model__max_depth": Int(1, 1)}


@pytest.mark.parametrize(
    "space", [[SVM, STUMP], Space(kind=Branch(svm=Space(SVM), stump=Space(STUMP)))]
)
def test_it_chooses_among_estimators(space):
    pipeline = Pipeline([("model", GaussianNB())])
    search = clone(SearchCV(pipeline, space, evaluations=12, cv=2, random_state=0)).fit(X, y)
    assert search.best_params_.keys() == SVM.keys()
    assert search.score(X, y) == 1
    assert len({repr(p) for p in search.cv_results_["params"]}) == 12
    assert not hasattr(SVM["model"].options[0], "support_")


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
def test_failed_candidates_keep_their_rows_and_all_meet_the_same_shuffled_folds():
    space = [{"a": Int(0, 10)}, {"a": Int(11, 20)}]
    search = SearchCV(Peak(), space, cv=KFold(2, shuffle=True), random_state=0)
    with pytest.warns(FitFailedWarning, match="odd"):
        table = search.fit(X, y).cv_results_
    a = table["param_a"].data
    assert sorted(a) == list(range(21))
    fails = (a > 4) & (a % 2 == 1)
    assert np.isnan(table["mean_test_score"]).tolist() == fails.tolist()
    assert np.ptp((table["split0_test_score"] + abs(a - 3))[~fails]) < 1e-12
    assert search.best_params_ == {"a": 3}


@pytest.mark.parametrize(
    ("space", "options", "message"),
    [
        ({"a": [5, 7]}, {}, "fits failed"),
        ([{"a": [1]}, {"b": [1]}], {}, "Invalid parameter 'b'"),
        ({"mistyped": Branch(one=None, two=Space(a=Int(0, 3)))}, {}, "'mistyped'"),
        ({"a": [1]}, {"evaluations": 0}, "evaluations"),
        ({"a": [1]}, {"scoring": lambda *_: {"p": 1, "q": 2}, "refit": False}, "must name"),
    ],
)
def test_mistakes_are_named(space, options, message):
    with pytest.raises(ValueError, match=message):
        SearchCV(Peak(), space, cv=2, **options).fit(X, y)
