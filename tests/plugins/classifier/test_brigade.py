"""Credit among rules with several conditions."""

import pytest

from panmix_classifier import BucketBrigade, Examples, Multiplexer, ProductionString

EXACT = {"noise": 0, "life_tax": 0, "period": None}


class Cue:
    """Shows one bit, then nothing for `delay` steps. The last action must repeat the bit."""

    length, actions = 2, 2

    def __init__(self, delay):
        self.delay = delay

    def reset(self, rng):
        self.cue, self.left = int(rng.random() < 0.5), self.delay
        return f"1{self.cue}"

    def step(self, action):
        self.left -= 1
        return "00", float(self.left < 0 and action == self.cue), self.left < 0


def test_the_books_bucket_brigade_by_hand():
    class Once:
        length, actions = 4, 2

        def reset(self, rng):
            return "0111"

        def step(self, action):
            return "1111", 0, False

    rules = ["01## | -> 0000", "00#0 -> 1100", "11## -> 1000", "##00 -> 0001"]
    table = [[180, 200, 200, 200], [220, 180, 200, 180], [220, 218, 180, 162]]
    for steps, expected in enumerate([*table, [220, 218, 196.2, 145.8]], 1):
        system = BucketBrigade(ProductionString([4]), start=rules, strength=200, **EXACT)
        system.train(Once(), 1, steps=steps)
        assert system.strengths == pytest.approx(expected)


def test_a_bid_is_split_among_the_senders_of_all_that_its_conditions_matched():
    rules = ["1# | -> 00", "1# | -> 01", "1# | -> 10", "0# | 00 01 -11 -> do 0"]
    system = BucketBrigade(ProductionString([2]), start=rules, **EXACT)
    earned = system.train(Cue(1), 1).performance
    assert system.strengths == pytest.approx([9.5, 9.5, 9, 9 + earned])


def test_credit_picks_the_rule_that_passes_the_cue_on_over_one_that_garbles_it():
    notes = ["10 | -> 10", "11 | -> 11"]
    passing, garbling = "00 | 1# -0 -> 0#", "00 | 1# -0 -> 00"
    answers = ["00 | 00 -> do 0", "00 | 01 -> do 1"]
    start = [*notes, garbling, passing, *answers]
    system = BucketBrigade(ProductionString([2]), start=start, capacity=1, period=None, seed=1)
    assert system.test(Cue(2), 200).performance < 0.6
    system.train(Cue(2), 600)
    assert system.strengths[3] > system.strengths[2]
    assert system.test(Cue(2), 200).performance == 1


@pytest.mark.slow
def test_breeding_finds_rules_that_the_first_ones_lack():
    def score(period):
        start = ["# # # | -> 000 do 0", "# # # | -> 001 do 1"] * 25
        genome = ProductionString([1, 1, 1], conditions=0)
        system = BucketBrigade(genome, start=start, period=period, seed=1)
        system.train(Multiplexer(3), 1500)
        return system.test(Multiplexer(3), 200).performance

    assert score(None) < 0.6 and score(25) > 0.8


def test_training_in_parts_is_training_at_once():
    whole, parts = (BucketBrigade(ProductionString([3]), period=7, seed=1) for _ in range(2))
    whole.train(task := Examples(["000", "101"], [0, 1]), 30)
    parts.train(task, 10), parts.test(task, 5), parts.train(task, 20)
    assert (parts.rules, parts.strengths.tolist()) == (whole.rules, whole.strengths.tolist())


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"start": "1## -> 0##"}, "cannot code"),
        ({"start": ["-> do 0"] * 3, "size": 2}, "must hold the 3"),
        ({"bid": 2}, "bid must be"),
        ({}, "environment's 6 bits"),
    ],
)
def test_bad_settings_are_refused_before_any_trial(settings, cause):
    with pytest.raises(ValueError, match=cause):
        BucketBrigade(ProductionString([3]), **settings).train(Multiplexer(6), 1)
