import numpy as np
import pytest

import panmix
from panmix import Context, Mutation, Population, Score
from panmix_binary import Bits
from panmix_operators import Adaptive, AdaptivePenalty, Truncation
from panmix_real import Real
from small_runs import ga


def test_adaptive_favours_the_operator_that_helps_and_keeps_the_floor():
    calls = []
    up = Mutation(lambda x, rng: calls.append(1) or x + 1e-3)
    down = Mutation(lambda x, rng: calls.append(0) or x - 1e-3)
    algorithm = ga(size=100, operators=Adaptive([down, up]))
    panmix.maximize(sum, Real([(-5, 5)] * 6), algorithm, generations=20, seed=1)
    assert np.mean(calls[:100]) == pytest.approx(0.5, abs=0.15)
    assert np.mean(calls[100:]) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(("feasible", "trend"), [(3, -1), (2, 0), (1, 1)])
def test_the_penalty_weight_follows_the_share_of_violators(feasible, trend):
    violation = (np.arange(4) >= feasible).astype(float)
    four = Population(None, np.arange(4.0)[:, None], violation)
    ctx, penalty = Context(None), AdaptivePenalty()
    before = penalty.transform(four.fitness(), four, ctx)[-1]
    assert penalty.transform(four.fitness(), four, ctx)[-1] == before == feasible - 1
    ctx.generation += 1
    assert np.sign(before - penalty.transform(four.fitness(), four, ctx)[-1]) == trend


def test_the_penalty_weight_does_not_depend_on_units():
    values, weights = np.random.default_rng(1).integers(1, 50, (2, 30))
    algorithm = ga(fitness=[AdaptivePenalty()], replacement=Truncation())

    def best(unit):
        def f(x):
            return Score(x @ values / unit, [(x @ weights - 250) * unit])

        return panmix.maximize(f, Bits(30), algorithm, generations=30, seed=1).x.tolist()

    assert best(1) == best(2**20)
