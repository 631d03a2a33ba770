import numpy as np
import pytest

import panmix
from panmix_classifier import Maze, Production, ProductionSets, ProductionSystem

TABLE_7_1 = ["1001111", "0100", "110101010", "001101", "0001111"]
RULE = "-1##0 0##0# | 1##X 0#0X 001Y -> 011Y"


def test_the_example_of_table_7_1():
    assert ProductionSystem(RULE).cycle(TABLE_7_1, ["1111", "01001"]) == ["011101"]
    assert ProductionSystem(RULE[:-1] + "X").cycle(TABLE_7_1, ["1111", "01001"]) == ["0111111"]
    assert ProductionSystem(RULE).cycle(TABLE_7_1, ["1110", "01001"]) == []
    assert ProductionSystem(RULE).cycle(TABLE_7_1[:4], ["1111", "01001"]) == []


@pytest.mark.parametrize(
    ("rule", "posts"),
    [
        ("1## -> 0##", ["001", "010"]),
        ("1X 0X -> 1X", ["101"]),
        ("1X -0X -> 1X", ["110"]),
        ("-00 1## -> ##", []),
        ("-01 11# 0## -> 0##", ["010"]),
        ("-> 1Y", ["1"]),
    ],
)
def test_pass_through_intersection_and_difference(rule, posts):
    assert Production.parse(rule).posts(["101", "110", "001"]) == posts
    assert str(Production.parse(rule)) == rule


@pytest.mark.parametrize("text", ["01", "2 -> 1", "1X | -> 1", "-1 -> #", "1 -> 1#", "-> do x", 3])
def test_a_malformed_rule_is_refused(text):
    with pytest.raises(ValueError, match="got"):
        Production.parse(text)


def test_actions_are_drawn_by_votes_and_the_memory_keeps_the_newest():
    rng, system = np.random.default_rng(1), ProductionSystem(["-> do 0", *["-> do 1"] * 3])
    assert np.mean([system.decide([], [], rng)[0] for _ in range(2000)]) == pytest.approx(
        0.75, 0.05
    )
    assert ProductionSystem("1X -> 11X", slots=2).decide([], ["1"], rng) == (-1, ["1" * 5, "1" * 6])


def test_rules_that_do_not_suit_the_environment_are_refused():
    for rule in ["### | -> do 0", "-> do 2"]:
        with pytest.raises(ValueError, match="8 bits"):
            ProductionSystem(rule).play(Maze())
    with pytest.raises(ValueError, match="cannot code"):
        ProductionSets([2]).encode([["1# | 1X -> 01"]])


class Recall:
    """A cue is shown, then hidden. The second action must repeat it."""

    length, actions = 2, 2

    def reset(self, rng):
        self.cue, self.asked = int(rng.random() < 0.5), False
        return f"1{self.cue}"

    def step(self, action):
        asked, self.asked = self.asked, True
        return "00", float(asked and action == self.cue), asked


@pytest.mark.slow
def test_only_a_working_memory_recalls_a_cue():
    def share(conditions, seed):
        genome = ProductionSets([1, 1], most=4, conditions=conditions, signal=1, wildcards=0.5)
        result = panmix.maximize(
            lambda system: system.play(Recall(), 40).performance,
            genome,
            evaluations=1000 if conditions else 200,
            target=1,
            seed=seed,
        )
        return result.x.play(Recall(), 300, seed=1).performance

    assert share(0, seed=0) < 0.6
    assert any(share(1, seed) > 0.95 for seed in range(12))
