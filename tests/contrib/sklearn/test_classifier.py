"""RuleClassifier on arrays, frames and public tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from covering import some
from panmix_sklearn import RuleClassifier


def fitted(X, y, **options):
    return RuleClassifier(random_state=1, **{"generations": 5} | options).fit(X, y)


def table(data, name):
    X = pd.read_csv(data / "tabular" / f"{name}.csv", na_values="?")
    return X, X.pop("class")


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(1)
    X = pd.DataFrame({
        "job": rng.choice(["clerk", "cook", "nurse", "pilot"], 400),
        "income": rng.integers(1, 10, 400) * 10.0,
        "noise": rng.random(400),
    })  # fmt: skip
    X.loc[:39, "income"] = np.nan
    return X, np.where((X.income > 45) & (X.job != "cook"), "grant", "refuse")


@parametrize_with_checks([RuleClassifier(generations=1, max_rules=4)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_report_names_columns_and_categories(loans):
    granted = np.sum(loans[1] == "grant")
    assert fitted(*loans).report().splitlines() == [
        f"if job != cook and income > 45 then grant  ({granted} of {granted})",
        f"else refuse  ({400 - granted} of {400 - granted})",
    ]


def test_unseen_categories_meet_only_inequality_and_missing_values_neither(loans):
    new = pd.DataFrame({"job": ["poet", None, "clerk"], "income": [90, 90, None], "noise": 0.5})
    assert fitted(*loans).predict(new).tolist() == ["grant", "refuse", "refuse"]


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.convert_dtypes,
        pd.DataFrame.to_numpy,
        lambda X: X.astype({"job": "category"}),
        lambda X: X.to_numpy().tolist(),
    ],
)
def test_any_form_of_a_table_gives_the_same_rules(loans, convert):
    model = fitted(convert(loans[0]), loans[1])
    assert model.rules_ == fitted(*loans).rules_
    assert model.score(convert(loans[0]), loans[1]) == 1


def test_being_missing_can_be_the_reason():
    model = fitted([[1.0], [np.nan], [3.0], [np.nan], [2.0]] * 4, [0, 1, 0, 1, 0] * 4)
    assert model.predict([[np.nan], [99.0]]).tolist() == [1, 0]


def test_numbers_can_be_declared_categories_and_are_the_same_as_text():
    X = pd.DataFrame({"zip": np.arange(200) % 20})
    model = fitted(X, X.zip == 13, categorical=["zip"])
    assert [len(rule.conditions) for rule in model.rules_] == [1, 0]
    for cells in (["13", "14"], [13.0, 14.0]):
        assert model.predict(pd.DataFrame({"zip": cells})).tolist() == [True, False]


def test_columns_that_tell_nothing_alone_are_found_together():
    X = np.random.default_rng(1).integers(2, size=(600, 20))
    y = X[:, 3] ^ X[:, 17]
    assert fitted(X[:300], y[:300]).score(X[300:], y[300:]) == 1


def test_each_of_many_classes_gets_its_rule():
    y = np.arange(900) % 30
    assert fitted(y[:, None], y, categorical=[0], generations=2).score(y[:, None], y) == 1


def test_many_categories_are_grouped_but_serial_numbers_are_not():
    shop = np.arange(3000) % 100
    X = pd.DataFrame({"serial": np.arange(3000), "shop": shop}).astype("string")
    model = fitted(X, shop % 4 == 0)
    assert model.report().splitlines()[0].startswith("if shop in {")
    assert " more} then" in model.report() and len(model.rules_) == 2
    assert model.score(X.assign(serial="new"), shop % 4 == 0) == 1
    assert len(fitted(X[["serial"]], shop % 4 == 0).rules_) == 1


def test_class_weights_give_a_rare_class_its_rule():
    rng = np.random.default_rng(1)
    X = rng.random((4000, 2))
    y = (X[:, 0] > 0.9) & (rng.random(4000) < 0.2)
    assert not fitted(X, y).predict([[0.95, 0.5]])
    model = fitted(X, y, class_weight="balanced")
    assert model.predict([[0.95, 0.5], [0.5, 0.5]]).tolist() == [True, False]
    assert np.sum([rule.counts for rule in model.rules_], axis=0).tolist() == [sum(~y), sum(y)]
    serials = np.arange(4000)[:, None]
    assert len(fitted(serials, y, class_weight="balanced", categorical=[0]).rules_) == 1
    with pytest.raises(ValueError, match="class_weight must be"):
        fitted(X, y, class_weight={True: -1, False: 1})


@pytest.mark.parametrize(
    "column",
    [
        pd.cut(np.arange(40) % 4, 4),
        pd.array([2**60 + k % 4 for k in range(39)] + [None], "Int64"),
    ],
)
def test_intervals_and_long_nullable_numbers_are_categories_of_their_own(column):
    X, y = pd.DataFrame({"a": column}), np.arange(40) % 4 == 1
    assert fitted(X, y, categorical=["a"]).score(X, y) == 1


def test_limits_on_size_hold():
    rng = np.random.default_rng(1)
    model = fitted(rng.random((200, 4)), rng.integers(3, size=200), max_rules=3, max_conditions=2)
    assert len(model.rules_) == 4 and max(len(rule.conditions) for rule in model.rules_) == 2


def test_the_counts_are_those_of_the_rows_that_each_rule_decides():
    rng = np.random.default_rng(2)
    X, y = rng.normal(size=(150, 3)) * [1e-12, 1, 1e300], rng.integers(3, size=150)
    model = fitted(X, y, max_rules=5)
    for at, rule in enumerate(model.rules_):
        assert tuple(np.bincount(y[model.apply(X) == at], minlength=3)) == rule.counts


def test_text_from_the_table_cannot_steer_the_terminal():
    X = pd.DataFrame({"a\x1b[31m": ["x\ny", "z\x07"] * 5})
    lines = fitted(X, ["\x1b", "b"] * 5).report().split("\n")
    assert len(lines) == 2 and all(line.isprintable() for line in lines)


def test_bad_input_names_the_column(loans):
    X, y = loans
    with pytest.raises(ValueError, match="income was numeric"):
        fitted(X, y).predict(X.assign(income="high"))
    with pytest.raises(ValueError, match="noise contains infinity"):
        fitted(X.assign(noise=np.inf), y)
    with pytest.raises(ValueError, match="noise holds dates"):
        fitted(X.assign(noise=pd.Timestamp("2020-01-01", tz="UTC")), y)
    with pytest.raises(ValueError, match="got 'age'"):
        fitted(X, y, categorical=["age"])
    with pytest.raises(ValueError, match="RuleClassifier's max_rules"):
        fitted(X, y, max_rules=0)


@pytest.mark.parametrize(("name", "least"), [("monks-1", 0.97), ("monks-3", 0.95)])
def test_the_monks_problems(data, name, least):
    model = RuleClassifier(random_state=1).fit(*table(data, f"{name}-train"))
    assert model.score(*table(data, f"{name}-test")) >= least
    assert len(model.rules_) <= 8


@pytest.mark.parametrize(
    ("name", "least"),
    [("house-votes-84", 0.93), ("breast-cancer-wisconsin", 0.94), ("mushroom", 0.99)],
)
def test_public_tables(data, name, least):
    folds = StratifiedKFold(3, shuffle=True, random_state=1)
    model = RuleClassifier(generations=10, random_state=1)
    scores = cross_val_score(model, *table(data, name), cv=folds)
    assert scores.mean() >= least


TENTHS, THIRDS, FLAGS = np.arange(60) % 6 / 10, np.arange(60) % 6 / 3, np.arange(60) % 6 == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FLAGS, FLAGS.astype(str)),
        (FLAGS, np.char.upper(FLAGS.astype(str))),
        (TENTHS, TENTHS.astype("f4")),
        (TENTHS, TENTHS.astype("f2")),
        (TENTHS, np.char.mod("%.2f", TENTHS)),
        (THIRDS, THIRDS.astype("f4")),
        (THIRDS, THIRDS.astype("f4").astype(float)),
        (np.arange(60) % 6, (np.arange(60.0) % 6).astype(str)),
        (np.arange(60) % 6, np.char.mod("%05d", np.arange(60) % 6)),
    ],
)
def test_a_category_is_recognised_in_another_type(first, second):
    for then, now in (first, second), (second, first):
        model = fitted(then[:, None], FLAGS, categorical=[0], generations=1)
        assert model.score(now[:, None], FLAGS) == 1


@pytest.mark.parametrize(
    ("known", "new"), [("1.1", "1.10"), (2**24, 2**24 + 1), (1 / 3, 1 / 3 + 1e-12)]
)
def test_a_new_category_is_not_taken_for_one_that_looks_like_it(known, new):
    model = fitted([[known], [7], [8], [9]] * 9, [1, 0, 0, 0] * 9, categorical=[0])
    assert model.predict([[known], [new]]).tolist() == [1, 0]


def test_categories_that_rounding_has_merged_are_refused():
    X = np.array([[0.1 + 1e-12], [0.1 + 2e-12]] * 9)
    with pytest.raises(ValueError, match=r"x0 holds 0\.1, which could be any"):
        fitted(X, [0, 1] * 9, categorical=[0]).predict(X.astype("f4"))


def test_polars_columns_keep_their_types(loans):
    pl = pytest.importorskip("polars")
    X, y = loans
    frame = pl.DataFrame(X.to_dict("list")).with_columns(pl.col("job").cast(pl.Categorical))
    assert fitted(frame, y).report() == fitted(X, y).report()
    keys = pl.DataFrame({"key": [2**53 + 1, 2**53, None] * 9, "other": 0.5})
    assert fitted(keys, [0, 1, 0] * 9, categorical=["key"]).score(keys, [0, 1, 0] * 9) == 1
    with pytest.raises(ValueError, match="day holds dates"):
        fitted(frame.with_columns(day=pl.date(2020, 1, 1)), y)


@pytest.mark.parametrize("seed", some(range(3), 0))
def test_thresholds_fall_between_the_very_rows_where_the_class_changes(monkeypatch, seed):
    monkeypatch.setattr("panmix_sklearn._classifier_columns._MOST_CUTS", 4)
    X = np.random.default_rng(seed).random((1500, 2))
    y = (X[:, 0] * 6).astype(int) + 6 * (X[:, 1] > 0.37)
    X[::50, 0], y[::50] = np.nan, 12
    assert RuleClassifier(generations=5, random_state=seed).fit(X, y).score(X, y) == 1


def test_noise_in_many_rows_does_not_blur_a_threshold():
    rng = np.random.default_rng(1)
    x = rng.random(20_000)
    model = fitted(x[:, None], (x > 0.3141) ^ (rng.random(len(x)) < 0.1), generations=2)
    [[condition], []] = [rule.conditions for rule in model.rules_]
    assert condition.value == pytest.approx(0.3141, abs=5e-4)
