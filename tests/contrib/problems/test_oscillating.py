from statistics import mean, median

import numpy as np
import pytest

from panmix import Context
from panmix_problems import oscillating
from panmix_problems.oscillating import OscillatingKnapsack, PeriodEnds, oscillating_knapsack


def test_the_optima_are_those_of_every_load():
    loads = np.arange(2**17)[:, None] >> np.arange(17) & 1
    values, weights = loads @ oscillating.VALUES, loads @ oscillating.WEIGHTS
    assert [values[weights <= most].max() for most in oscillating.CAPACITIES] == [87, 71]
    assert OscillatingKnapsack().optima == (87, 71)
    others = 1, 20, 500
    best = [values[weights <= most].max() for most in others]
    assert list(OscillatingKnapsack(capacities=others).optima) == best
    large, small = (loads[(values * (weights <= most)).argmax()] for most in (100, 40))
    assert (large != small).sum() == 5


@pytest.mark.parametrize(("generation", "capacity"), [(0, 100), (14, 100), (15, 60), (30, 100)])
def test_the_capacity_swings(generation, capacity):
    ctx = Context(None)
    ctx.generation = generation
    ((_, score),) = OscillatingKnapsack().evaluate(np.zeros((1, 17), bool), ctx)
    assert score.constraints == -capacity


def following(dominance):
    def share(seed):
        problem = oscillating_knapsack(dominance)
        ends = PeriodEnds(problem.objective)
        problem.solve(generations=210, seed=seed, plugins=[ends])
        return mean(ends.shares[6:])

    return median(map(share, range(5)))


@pytest.mark.slow
def test_diploids_follow_the_capacity_and_haploids_do_not():
    assert following("triallelic") > 0.97
    assert following("none") < 0.8


def test_an_unknown_scheme_is_refused():
    with pytest.raises(ValueError, match=r"dominance must be one of .* got 'partial'"):
        oscillating_knapsack("partial")


def test_the_command(answer):
    load = answer("oscillating-knapsack", "--evaluations", 3000, "--seed", 1)
    assert load["value"] == oscillating.VALUES[load["items"]].sum()
    assert load["feasible"]
