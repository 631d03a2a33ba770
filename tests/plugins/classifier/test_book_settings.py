import numpy as np
import pytest

from panmix import Context, Population
from panmix_classifier import (
    ANIMAT,
    BOOLE,
    SCS,
    AlignedCrossover,
    EntropyControl,
    Examples,
    Multiplexer,
    RuleSets,
    match_scores,
    population_entropy,
)


def test_match_scores_of_exercise_7_6():
    strings = ["0111100111", "1111100111", "1000011000", "0101010101"]
    assert match_scores(["01##100111"], strings).ravel().tolist() == [18, 8.5, 1.5, 6.5]
    for conditions in (["0#", "0"], "0#", [], np.array([[0, 3]])):
        with pytest.raises(ValueError, match="ternary conditions"):
            match_scores(conditions, ["01"])


def test_entropy_is_0_for_clones_and_1_for_distinct_equals():
    assert population_entropy(np.zeros((9, 3)), np.arange(9)) == 0
    assert population_entropy(np.eye(9), np.full(9, 4)) == pytest.approx(1)


def test_the_rate_moves_a_tenth_against_the_entropy_outside_the_band():
    ctx, shares = Context(None, 1), []
    for kinds in (4, 2, 2, 4, 8):
        genes = (np.arange(8) % kinds)[:, None]
        ctx.population = Population(genes, np.ones((8, 1)), np.zeros(8))
        families = np.tile([[0, 0], [1, 1]], (40_000, 1, 1))
        shares.append(EntropyControl().vary(families, ctx)[:, 0, 1].mean())
    assert shares == pytest.approx([0.5, 0.55, 0.55, 0.495, 0.4455], abs=0.01)


def test_the_books_boole_has_400_rules_and_learns_less_well():
    book, usual = BOOLE.book(seed=1), BOOLE(seed=1)
    scores = [s.train(Multiplexer(6), 5000).performance[-20:].mean() for s in (book, usual)]
    assert len(book.rules) == 400
    assert 0.55 < scores[0] < scores[1]
    assert (ANIMAT.book().greed, ANIMAT.book(greed=2).greed) == (1, 2)


@pytest.mark.parametrize(("positive_bids", "right"), [(False, 1), (True, 0.75)])
def test_the_last_winner_stays_if_no_bid_is_positive(positive_bids, right):
    # A bid is all noise, so half are negative, and the last winner is then right half the time.
    scs = SCS(start=["0:0", "1:1"], bid=0, period=None, positive_bids=positive_bids, seed=1)
    curve = scs.train(Examples(["0", "1"], [0, 1]), 4000)
    assert curve.performance.mean() == pytest.approx(right, abs=0.03)


def test_a_rule_set_can_draw_by_votes():
    genome = RuleSets(1, actions=3)
    [rules] = genome.decode(genome.encode([["1:0", "1:2", "1:2", "1:2"]]))
    drawn = rules.predict(["1"] * 4000 + ["0"], np.random.default_rng(1))
    assert drawn[-1] == -1
    assert np.bincount(drawn[:-1]) / 4000 == pytest.approx([0.25, 0, 0.75], abs=0.03)


def test_the_cut_can_fall_anywhere_in_the_overlap():
    genome = RuleSets(1, actions=3, most=4)
    pairs = np.tile(genome.encode([["0:0", "0:1"], ["1:2", "1:2"]]), (4000, 1, 1, 1))
    crossed = AlignedCrossover(1, 1, overlap=True).vary(pairs, Context(genome, 1))
    kinds, counts = np.unique(crossed[:, 0, :, 0], axis=0, return_counts=True)
    assert kinds.tolist() == [[0, 2, -1, -1], [0, 2, 2, -1], [2, -1, -1, -1], [2, 2, -1, -1]]
    assert counts == pytest.approx(1000, abs=120)
