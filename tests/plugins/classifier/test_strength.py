"""The systems that apportion strength, against the figures of Goldberg (1989)."""

import numpy as np
import pytest

from panmix import Mutation
from panmix_binary import BitFlip
from panmix_classifier import (
    ANIMAT,
    BOOLE,
    SCS,
    Examples,
    Maze,
    MessageSystem,
    Multiplexer,
    Rule,
    Woods,
)
from panmix_niching import RestrictedTournament
from panmix_operators import SteadyState, Tournament, Uniform

SIX = Multiplexer(6)
PLAIN = {"specificity": 0, "bid_tax": 0, "noise": 0}


def strengths(system):
    return system.statistics["strength"].tolist()


def median_score(trials, window, seeds=15, **settings):
    curves = (SCS(seed=seed, **settings).train(SIX, trials, every=window) for seed in range(seeds))
    return np.median([curve.performance[-1] for curve in curves])


def test_the_bucket_brigade_by_hand():
    rules = ["01##:0000", "00#0:1100", "11##:1000", "##00:0001"]
    system = MessageSystem(start=rules, strength=200, **PLAIN)
    for given, posted, expected in [
        (["0111"], {"0000"}, [180, 200, 200, 200]),
        ([], {"1100", "0001"}, [220, 180, 200, 180]),
        ([], {"1000", "0001"}, [220, 218, 180, 162]),
        ([], {"0001"}, [220, 218, 196.2, 145.8]),
    ]:
        assert set(system.cycle(given)) == posted
        assert strengths(system) == pytest.approx(expected)
    system.reward(50)
    assert strengths(system)[3] == pytest.approx(195.8)
    assert system.cycle() == []


def test_a_full_message_list_takes_the_highest_bidders():
    system = MessageSystem(start=["##:00", "11:01", "1#:10"], capacity=2, noise=0)
    assert system.cycle(["11"]) == ["01", "10"]


def test_reward_reaches_a_rule_that_only_posts_a_message():
    task = Examples(["000"], [1])
    system = MessageSystem(start=["000:110", "110:101"], cycles=2, period=None)
    assert system.train(task, 500).performance[-1] == 1
    assert min(strengths(system)) > 3


def test_perfect_rules_settle_and_bad_ones_starve():
    scs = SCS(start=[*SIX.solution(), "######:0", "######:1"], specificity=0, seed=1)
    scs.train(SIX, 2000)
    assert strengths(scs) == pytest.approx([9.09] * 8 + [0] * 2, abs=0.005)
    assert scs.report(most=1).splitlines()[::2] == ["rule        strength", "and 9 more"]


@pytest.mark.parametrize(
    ("specificity", "steady"), list(enumerate([28.57, 21.05, 16.67, 13.79, 11.76, 10.26, 9.09]))
)
def test_steady_strength_by_specificity(specificity, steady):
    scs = SCS(start=[("0" * specificity).ljust(6, "#") + ":1"], period=None)
    scs.train(Examples(["000000"], [1]), 1000)
    assert strengths(scs) == pytest.approx([steady], abs=0.005)


def test_the_life_tax_falls_on_everyone_and_the_bid_tax_on_those_who_match():
    scs = SCS(start=["0:1", "#:0", "1:1"], life_tax=0.02, noise=0, period=None)
    scs.train(Examples(["0"], [1]), 1)
    assert strengths(scs) == pytest.approx([10 - 1 - 0.1 - 0.2 + 1, 9.7, 9.8])


def test_a_default_hierarchy_needs_specificity_in_the_bid():
    rules = [*SIX.solution()[::2], "######:1", "11###0:1", "######:0"]
    assert median_score(2000, 1000, start=rules, specificity=0) == pytest.approx(0.94, abs=0.01)
    assert median_score(2000, 1000, start=rules) == pytest.approx(0.999, abs=0.002)


@pytest.mark.slow
def test_the_ga_improves_on_a_clean_slate():
    assert 0.77 < median_score(50_000, 5000, seeds=5, period=None) < 0.9
    assert 0.9 < median_score(50_000, 5000, seeds=5) < 0.97


@pytest.mark.parametrize(("system", "right"), [(SCS, "1"), (MessageSystem, "10000001")])
def test_the_brigade_carries_reward_back_along_the_maze(system, right):
    learner = system(start=[f"{node:08b}:{right}" for node in range(6)], period=None, **PLAIN)
    learner.train(Maze(13), 2)
    assert strengths(learner)[:4] == [10] * 4 and strengths(learner)[4] > 10
    learner.train(Maze(13), 400)
    assert strengths(learner) == pytest.approx([360] * 6)


def test_without_the_brigade_the_early_rules_starve():
    scs = SCS(start=[f"{node:08b}:1" for node in range(3)], brigade=False, period=None, **PLAIN)
    scs.train(Maze(7), 400)
    assert strengths(scs) == pytest.approx([0, 0, 360], abs=1e-6)


def test_an_action_set_shares_its_payoff_by_generality_and_the_rest_are_taxed():
    boole = BOOLE(start=["##:1", "00:1", "0#:0", "11:1"], strength=1, greed=1000, period=None)
    boole.train(Examples(["00"], [1]), 1)
    assert strengths(boole) == pytest.approx([0.9 + 5 / 6, 0.9 + 1 / 6, 0.9, 1])


def test_a_rule_is_created_where_none_matches():
    animat = ANIMAT(start=["0000:0", "0001:0"], wildcards=0, period=None)
    animat.train(Examples(["1010"], [1]), 1)
    assert sorted(rule.condition for rule in animat.rules) == ["0001", "1010"]


def test_the_animat_learns_how_far_off_the_payoff_is():
    animat = ANIMAT(start=[f"{node:08b}:1" for node in range(3)], create=0, period=None)
    animat.train(Maze(7), 200)
    assert animat.statistics["distance"] == pytest.approx([3, 2, 1])


def test_the_animat_ends_within_twice_the_best_steps():
    assert ANIMAT(seed=1).train(Woods(), 4000, every=500).steps[-1] < 2 * Woods().best


@pytest.mark.slow
def test_the_animat_finds_scattered_food_without_a_map():
    woods = [Woods.scattered(seed) for seed in range(3)]
    ratios = [ANIMAT(seed=1).train(w, 8000, every=1000).steps[-1] / w.best for w in woods]
    assert np.median(ratios) < 2.5


@pytest.mark.slow
def test_boole_learns_the_multiplexers():
    boole = BOOLE(seed=1)
    assert boole.train(SIX, 15_000, every=1000).performance[-1] > 0.97
    signals = np.array(list(np.ndindex(*[2] * 6)))
    for line in boole.report(8).splitlines()[1:9]:
        rule = Rule.parse(line.split()[0])
        assert set(SIX.answers([*filter(rule.matches, signals)])) == {rule.action}
    assert BOOLE(seed=1).train(Multiplexer(11), 20_000, every=2000).performance[-1] > 0.9


def test_discovery_uses_the_components_that_it_is_given():
    wild = Mutation(lambda x, rng: np.array([1, 2, 2, 2, 2, 2, 2]))
    parts = {"selection": Tournament(), "operators": [Uniform(), wild], "period": 100}
    scs = SCS(replacement=SteadyState(7), wildcards=0, seed=1, **parts)
    scs.train(SIX, 100)
    assert list(map(str, scs.rules)).count("######:1") == 7
    scs = SCS(replacement=RestrictedTournament(), wildcards=0, seed=1, **parts)
    scs.train(SIX, 100)
    assert "######:1" in map(str, scs.rules)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"operators": BitFlip()}, "does not suit"),
        ({"start": ["01##:0"]}, "6 positions"),
        ({"start": ["01####:2"]}, "from 0 to 1"),
        ({"start": SIX.solution(), "size": 4}, "must hold the 8"),
        ({"bid": 0.9, "bid_tax": 0.2}, "at most 1"),
    ],
)
def test_bad_settings_are_refused_before_any_trial(settings, cause):
    with pytest.raises(ValueError, match=cause):
        SCS(**settings).train(SIX, 1)


class Toll:
    """An environment's table, with `cost` taken from each reward times `worth`."""

    reset = step = None

    def __init__(self, world, worth, cost):
        self.world, self.worth, self.cost = world, worth, cost
        self.length, self.actions = world.length, world.actions

    def table(self, n, rng):
        table = self.world.table(n, rng)
        return table._replace(rewards=table.rewards * self.worth - self.cost)


@pytest.mark.parametrize("system", [SCS, MessageSystem, BOOLE])
def test_fines_for_wrong_answers_teach_as_rewards_for_right_ones_do(system):
    assert system(seed=1).train(Toll(SIX, 1, 1), 15_000, every=2500).performance[-1] > -0.2


def test_a_cost_for_each_step_teaches_the_way_out(tmp_path):
    animat, woods = ANIMAT(seed=1), Toll(Woods(), 0, 1)
    assert animat.train(woods, 4000, every=500).steps[-1] < 2 * Woods().best
    animat.save(tmp_path / "rules.txt")
    loaded = ANIMAT.load(tmp_path / "rules.txt")
    assert loaded.train(woods, 100).steps.tolist() == animat.train(woods, 100).steps.tolist()
    assert strengths(loaded) == strengths(animat)
