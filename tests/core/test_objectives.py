import itertools
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from panmix import Batch, Each, Failure, ObjectiveError, Score, maximize, minimize
from panmix_binary import Bits
from panmix_operators import LinearScaling, Roulette
from small_runs import Counted, ga, outcome, weighted


def solve(objective, **options):
    return minimize(objective, Bits(10), ga(), **{"generations": 4, "seed": 1} | options)


@pytest.mark.parametrize(
    "objective",
    [
        lambda x: int(weighted(x)),
        lambda x: (weighted(x),),
        lambda x: np.float32(weighted(x)),
        lambda x: Fraction(weighted(x)),
        lambda x: Decimal(weighted(x)),
        lambda x: Score(weighted(x)),
        lambda x: Score(weighted(x), [0, -1]),
        Batch(lambda x: x @ np.arange(1, 11)),
        Batch(lambda x: [[weighted(row)] for row in x]),
        Batch(lambda x: Score(x @ np.arange(1, 11), -np.ones(len(x)))),
    ],
)
def test_every_form_of_a_score_gives_the_same_run(objective):
    assert outcome(solve(objective)) == outcome(solve(weighted))


@pytest.mark.parametrize("returned", [(1, 2), np.ones((2, 2)), None, "3", 1j, {}, [], [1, [2]]])
def test_a_wrong_return_is_an_error_after_one_call(returned):
    with pytest.raises(ValueError, match="must return 1 number for each candidate"):
        solve(f := Counted(lambda x: returned))
    assert len(f) == 1


@pytest.mark.parametrize("function", [np.sum, lambda x: x, lambda x: x.sum(axis=0)])
def test_a_batch_of_the_wrong_shape_is_an_error(function):
    with pytest.raises(ValueError, match="for 20 it gave an array of shape"):
        solve(Batch(function))


def test_the_number_of_constraints_must_not_change():
    with pytest.raises(ValueError, match="constraints"):
        solve(lambda x: Score(1, [0] * (1 + int(x[0]))))


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, Failure("no mesh"), Score(0, [np.nan])])
def test_failures_are_counted_and_never_the_best(bad):
    sound = (lambda x: Score(weighted(x), [0])) if isinstance(bad, Score) else weighted
    f = Counted(lambda x: sound(x) if x[9] else bad)
    algorithm = ga(fitness=LinearScaling(), selection=Roulette())
    result = minimize(f, Bits(10), algorithm, generations=5, seed=1)
    assert result.failures == sum(not x[9] for x in f.x) > 0
    assert result.value == min(weighted(x) for x in f.x if x[9])
    assert np.isnan(result.population.values).tolist() == (~result.population.x[:, 9]).tolist()


def test_a_run_recovers_from_a_first_population_that_fails():
    calls = itertools.count()
    result = solve(lambda x: Score(weighted(x), [-1]) if next(calls) >= 20 else np.nan)
    assert (result.failures, result.feasible) == (20, True)


def test_a_run_in_which_everything_fails_says_so():
    with pytest.raises(ObjectiveError, match=r"all 100 evaluations failed.*NaN"):
        solve(lambda x: np.nan)
    with pytest.raises(ObjectiveError, match="division by zero"):
        solve(Each(lambda x: 1 / 0, tolerate=ArithmeticError))


def test_the_largest_floats_do_not_overflow():
    algorithm = ga(fitness=LinearScaling(), selection=Roulette())
    f = Counted(lambda x: np.finfo(float).max if x[0] else weighted(x))
    assert minimize(f, Bits(10), algorithm, generations=5, seed=1).value == min(f.values)


def test_an_exception_stops_the_run_names_the_candidate_and_keeps_the_work():
    seen = []

    def fragile(x):
        seen.append(x)
        return weighted(x) / (len(seen) != 33)

    with pytest.raises(ObjectiveError, match=r"ZeroDivisionError.*candidate array") as caught:
        solve(fragile)
    error = caught.value
    assert len(seen) == 33
    assert error.x is seen[-1]
    assert isinstance(error.__cause__, ZeroDivisionError)
    assert (error.result.evaluations, error.result.stop_reason) == (32, "error")
    assert error.result.value == min(map(weighted, seen[:-1]))


def test_an_exhausted_iterator_in_the_objective_is_an_error_like_any_other():
    values = iter(range(25))
    with pytest.raises(ObjectiveError, match="StopIteration") as caught:
        solve(lambda x: next(values))
    assert caught.value.result.evaluations == 25


@pytest.mark.parametrize("size", [6, 60])
def test_infinities_of_both_signs_in_one_batch_are_failures(size):
    values = np.resize([np.inf, -np.inf, 1.0], size)
    result = minimize(Batch(lambda x: values), Bits(10), ga(size=size), generations=2)
    assert (result.value, result.failures) == (1, 2 * size)
    assert result.history.online.tolist() == [1, 1, 1]


def test_tolerated_exceptions_are_failures():
    result = solve(Each(lambda x: 1 / int(x[0]), tolerate=[ZeroDivisionError]))
    assert (result.evaluations, result.value) == (100, 1)
    assert result.failures > 0


def test_an_objective_that_edits_its_argument_does_no_harm():
    def spoiler(x):
        value = weighted(x)
        x[:] = False
        return value

    assert outcome(solve(spoiler)) == outcome(solve(weighted))


def test_a_batch_may_reuse_its_output_array():
    out = np.empty(20)
    reusing = Batch(lambda x: np.matmul(x, np.arange(1.0, 11), out=out))
    options = {"generations": 4, "seed": 1}
    plain = maximize(weighted, Bits(10), ga(), **options)
    assert outcome(maximize(reusing, Bits(10), ga(), **options)) == outcome(plain)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda out: out[:1],
        lambda out: Score(out[0], out[1:]),
        lambda out: out[:1] if out[1] < 0 else float(out[0]),
    ],
)
def test_a_function_may_reuse_its_output_array(wrap):
    out = np.empty(2)

    def reusing(x):
        out[:] = weighted(x), 4 - x.sum()
        return wrap(out)

    fresh = solve(lambda x: wrap(np.array([weighted(x), 4 - x.sum()])))
    assert outcome(solve(reusing)) == outcome(fresh)


def test_masked_values_are_failures():
    result = solve(Batch(lambda x: np.ma.sqrt(x.sum(axis=1) - 5)))
    assert (result.value, result.failures > 0) == (0, True)


def test_a_population_of_failures_is_drawn_afresh():
    rare = Counted(lambda x: 1 if x[:7].all() else np.nan)
    assert minimize(rare, Bits(10), ga(size=2, operators=[]), evaluations=999, seed=1).value == 1


def test_bits_arrive_as_bool_so_arithmetic_is_right_at_any_length():
    result = maximize(sum, Bits(700), ga(), evaluations=1, start=[1] * 700)
    assert (result.x.dtype, result.value, (2 * ~result.x - 1).min()) == (bool, 700, -1)


def test_an_evaluator_is_entered_once_and_may_answer_in_any_order():
    events = []

    class Backwards:
        def __enter__(self):
            events.append("in")

        def __exit__(self, *error):
            events.append("out")

        def evaluate(self, x, ctx):
            return (([row], [weighted(x[row])]) for row in reversed(range(len(x))))

    assert outcome(solve(Backwards())) == outcome(solve(weighted))
    assert events == ["in", "out"]


def test_an_evaluator_that_skips_rows_is_an_error():
    class Lazy:
        def evaluate(self, x, ctx):
            yield [0], [1.0]

    with pytest.raises(ValueError, match="Lazy left candidates without a score"):
        solve(Lazy())
