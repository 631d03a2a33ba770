"""Scores are read the same however they are grouped, and a bad one loses no other."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix import Batch, Failure, ObjectiveError, Run, Score, minimize
from panmix_binary import Bits
from small_runs import Counted, ga, weighted

FAILURES = [
    np.nan,
    np.inf,
    -np.inf,
    np.float32("nan"),
    np.ma.masked,
    np.array([np.nan]),
    (1.0, np.nan),
    Failure(),
    Score(np.nan),
    Score([1, 2], np.nan),
    Score([1, 2], [0, np.ma.masked, 0]),
    Score([1, 2], np.ma.array([0, 0, 0], mask=[0, 1, 0])),
]


class Tensor:
    """As one that requires a gradient."""

    def __init__(self, value):
        self.value, self.shape = value, np.shape(value)

    def tolist(self):
        return np.asarray(self.value).tolist()

    def __array__(self, *args, **options):
        raise RuntimeError("it requires a gradient")


@given(st.lists(st.sampled_from([None, *range(len(FAILURES))]), min_size=6, max_size=6), st.data())
def test_any_grouping_of_scores_and_failures_gives_the_same_population(kinds, data):
    kinds[data.draw(st.integers(0, 5))] = None
    scores = [Score([i, -i], [-1, 0, i]) if k is None else FAILURES[k] for i, k in enumerate(kinds)]
    run = Run(Bits(4), two_objective_ga(), objectives=2, generations=0)
    ids = run.ask()[0]
    for part in np.split(ids, sorted(data.draw(st.lists(st.integers(0, 6), max_size=5)))):
        run.tell(part, [scores[i] for i in part])
    population, sound = run.result().population, np.array([kind is None for kind in kinds])
    assert run.failures == 6 - sound.sum()
    assert np.isnan(population.values[~sound]).all()
    assert population.values[sound].tolist() == [[i, -i] for i in ids[sound]]
    assert population.constraints[sound].tolist() == [[-1, 0, i] for i in ids[sound]]


def two_objective_ga():
    class Ranking:
        multiobjective = True

        def transform(self, fitness, population, ctx):
            return fitness

    return ga(size=6, fitness=Ranking())


@pytest.mark.parametrize("lone", [np.nan, Failure(), np.full(6, np.nan), Score(np.full(6, np.inf))])
def test_a_whole_batch_may_fail_at_once(lone):
    answers = iter([lone, Score(np.ones((6, 2)), np.zeros((6, 3)))])
    result = minimize(
        Batch(lambda x: next(answers)), Bits(4), two_objective_ga(), objectives=2, evaluations=12
    )
    assert (result.failures, result.value.tolist()) == (6, [1, 1])


@pytest.mark.parametrize(
    "objective",
    [
        lambda x: np.array([[weighted(x)]]),
        lambda x: Tensor(weighted(x)),
        lambda x: Score(Tensor([weighted(x)]), [Tensor(-1.0), -np.ones(2), (0, [-1])]),
        Batch(lambda x: Tensor(x @ np.arange(1, 11))),
        Batch(lambda x: np.array([weighted(row) for row in x], object)),
        type("Model", (), {"__call__": lambda _, x: weighted(x), "evaluate": lambda _, x: 0})(),
    ],
)
def test_ordinary_objects_are_read(objective):
    plain, other = (
        minimize(f, Bits(10), ga(), generations=3, seed=1) for f in (weighted, objective)
    )
    assert other.history.online.tolist() == plain.history.online.tolist()


def test_an_object_that_is_not_callable_is_told_to_pass_its_method():
    with pytest.raises(ValueError, match=r"pass it as in model\.evaluate"):
        minimize(type("Model", (), {"evaluate": lambda _, x: 0})(), Bits(4), ga())


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("bad", [None, "3", (1, 2), Score(1, [0])])
def test_one_bad_return_names_its_candidate_and_loses_no_other_score(bad, batched):
    f = Counted(lambda x: bad if len(f) == 27 else weighted(x))
    objective = Batch(lambda x: [f(row) for row in x]) if batched else f
    with pytest.raises(ObjectiveError, match="The candidate was") as caught:
        minimize(objective, Bits(30), ga(), generations=5, seed=1)
    assert caught.value.x.tolist() == f.x[27].tolist()
    assert caught.value.result.evaluations == len(f) - 1
    assert caught.value.result.value == min(f.values[:27] + f.values[28:])


@pytest.mark.parametrize(
    "objective",
    [
        lambda x: Score(1, x[0]),
        lambda x: Score(1, [0.5, bool(x[0])]),
        lambda x: Score(1, {"wide": x.sum() > 1}),
        lambda x: Score(1, equalities=x[:2]),
        Batch(lambda x: Score(x.sum(axis=1), x[:, 0])),
        Batch(lambda x: Score(x.sum(axis=1), [[0.5, row[0]] for row in x])),
    ],
)
def test_a_predicate_as_a_constraint_is_refused_with_the_line_to_write(objective):
    with pytest.raises(ValueError, match="For a >= b write b - a"):
        minimize(objective, Bits(4), ga())


def test_an_objective_may_be_true_or_false():
    assert minimize(lambda x: x.any(), Bits(2), ga(), generations=3, seed=1).value == 0
