"""Cavicchio's detectors and Bagley's hexapawn."""

import itertools
import math

import numpy as np
import pytest

import panmix
from panmix import Context
from panmix_binary import Letters, Subset
from panmix_linkage import TaggedCrossover
from panmix_problems import hexapawn as game
from panmix_problems.detectors import Glyphs, accuracy, detectors, split_by_sign
from panmix_problems.tagged_diploid import TaggedDiploid, TaggedMeiosis
from panmix_real import Repeated


def test_the_books_chromosome_and_its_size_in_bits():
    assert [len(d) for d in split_by_sign([5, 372, 9, -518, -213, -35, -76])] == [3, 4]
    genome = detectors().genome
    count, pixels = np.mean(genome.length), int(np.mean(genome.item.sizes))
    assert round(count * math.log2(math.comb(genome.item.count, pixels))) == 3581


def test_only_the_planted_pair_tells_its_xor_and_the_search_finds_it():
    images = np.random.default_rng(1).random((2, 12, 2, 60)) < 0.5
    images[:, 7] = images[:, 2] ^ np.array([[False], [True]])
    pairs = itertools.combinations(range(12), 2)
    assert [pair for pair in pairs if accuracy([pair], *images) == 1] == [(2, 7)]
    genome = Repeated(Subset(12, size=2), length=1)
    result = panmix.maximize(lambda x: accuracy(x, *images), genome, target=1, seed=1)
    assert result.x[0].tolist() == [2, 7]


def test_accuracy_is_that_of_a_classifier_made_of_sets():
    genome, (training, trial, _) = detectors(count=9).genome, Glyphs().sets
    [device] = genome.decode(genome.sample(1, np.random.default_rng(1)))
    seen = [
        {(k, tuple(state)) for k, d in enumerate(device) for state in training[d, letter].T}
        for letter in range(10)
    ]
    credit = 0
    for letter, example in np.ndindex(trial.shape[1:]):
        states = {(k, tuple(trial[d, letter, example])) for k, d in enumerate(device)}
        votes = [len(states & own) for own in seen]
        credit += (votes[letter] == max(votes)) / votes.count(max(votes))
    assert accuracy(device, training, trial) == pytest.approx(credit / 400)


def test_the_operators_keep_every_detector_valid():
    problem = detectors(count=10)
    ctx = Context(genome := problem.genome, seed=1)
    genes = genome.sample(40, ctx.rng)
    for _ in range(10):
        families = genes.reshape(20, 2, *genes.shape[1:])
        genes = panmix.Chain(problem.algorithm.operators).vary(families, ctx).reshape(genes.shape)
    for device in genome.decode(genes):
        assert 9 <= len(device) <= 11
        assert all(2 <= len(set(pixels)) == len(pixels) <= 6 for pixels in device)


@pytest.mark.slow
def test_evolved_detectors_beat_random_ones_on_new_images():
    problem = detectors(count=20)
    answer = problem.answer(problem.solve(evaluations=1500, seed=1))
    assert answer["on_new_images"] > answer["random_detectors"] + 0.08


def games(position):
    later = [rest for after in game.moves(position) for rest in games(after)]
    return [(position, *rest) for rest in later or [()]]


def test_hexapawn_has_134_games_and_the_second_player_wins():
    every = games(game.START)
    assert (len(every), len(set().union(*every))) == (134, 135)
    assert game.minimax(game.START, 7) == -1
    assert max(map(len, every)) - 1 == 7


def test_the_share_of_wins_is_that_of_the_games_weighed_by_their_chances():
    wins = sum(
        math.prod(1 / len(game.moves(position)) for position in played[:-1])
        for played in games(game.START)
        if played[-1][1] == 1
    )
    level = np.zeros((1, 45))
    assert game.Opponent(0).shares_won(level) == pytest.approx(wins)
    assert game.Opponent(7).shares_won(level) < wins


def test_the_evolved_evaluator_makes_only_winning_moves():
    weights = game.hexapawn(depth=0).solve(target=1, seed=1).x
    pairs = list(itertools.combinations(range(9), 2))

    def rating(position):
        own = -np.array(position[0])
        return weights @ [*own, *(own[i] * own[j] for i, j in pairs)]

    def wins(position):
        options = game.moves(position)
        if position[1] == -1:
            options = [o for o in options if rating(o) == max(map(rating, options))]
        return all(map(wins, options)) if options else position[1] == 1

    assert wins(game.START)


def test_tagged_homologues_show_by_dominance_and_then_by_the_key_chromosome():
    genome, rng = TaggedDiploid(Letters(9, 5)), np.random.default_rng(1)
    genes = genome.sample(30, rng)
    genes[..., 2] %= 2  # Half of the loci are ties.
    genes = np.take_along_axis(genes, rng.random((30, 2, 9, 1)).argsort(axis=2), 2)
    for (key, other), shown in zip(genes.tolist(), genome.decode(genes), strict=True):
        key_prevails, partners = True, {locus: rest for locus, *rest in other}
        for locus, letter, dominance in key:
            rival, against = partners[locus]
            key_prevails = key_prevails if dominance == against else dominance > against
            assert shown[locus] == (letter if key_prevails else rival)


def test_only_homologues_of_like_order_cross_and_each_child_has_one_from_each_parent():
    genome = TaggedDiploid(Letters(4, 4))
    alike, unlike = genome.encode([[0] * 4, [2] * 4])
    alike[1, :, 1], unlike[1, :, 1] = 1, 3
    unlike[1] = unlike[1, ::-1]
    meiosis = TaggedMeiosis(TaggedCrossover(rate=1, rule="strict"))
    children = meiosis.vary(np.array([[alike, unlike]] * 20), Context(genome, seed=1))
    for first, second in children[..., 1].reshape(-1, 2, 4).tolist():
        assert set(first) == {0, 1} and set(second) in ({2}, {3})


def test_inversion_reorders_the_diploids_and_they_still_win():
    result = game.hexapawn(depth=2, inversion=0.1).solve(target=1, seed=1)
    loci = result.population.genes[..., 0]
    assert result.value == 1
    assert (np.sort(loci) == np.arange(45)).all() and (loci != np.arange(45)).any()
