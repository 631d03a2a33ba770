"""Rules, their matching, and the genomes and operators made of them."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix import GA, Context, Mutation, maximize
from panmix_classifier import (
    SCS,
    AlignedCrossover,
    Examples,
    Multiplexer,
    PartialIntersection,
    Rule,
    RuleInversion,
    RuleMutation,
    RuleSets,
    RuleString,
    cross_aligned,
    intersect,
)
from panmix_operators import OnePoint, Tournament, Truncation


def texts(rules):
    return [str(rule) for rule in getattr(rules, "rules", rules)]


def test_a_rule_prints_as_it_parses():
    assert str(Rule.parse(" 01 ## : 0 ")) == "01##:0"
    assert Rule.parse("01##:0000").consequent == "0000"
    assert Rule.parse("#:12").action == 12


def test_the_books_match():
    assert Rule("#01#", 0).matches("0010")
    assert not Rule("#01#", 0).matches([0, 0, 0, 0])


@pytest.mark.parametrize("text", ["01##", "01x#:0", ":0", "01##:", "01:1:1", "01:-1", "01:٣", 5])
def test_a_malformed_rule_is_refused(text):
    with pytest.raises(ValueError, match=r"CONDITION:ACTION|0, 1 and #|digits"):
        Rule.parse(text)


@pytest.mark.parametrize(
    ("message", "cause"),
    [("011", "4 bits"), ([0] * 5, "4 bits"), ("01#1", "0 and 1"), ([0, 0.5, 1, 1], "Detectors")],
)
def test_a_malformed_message_is_refused(message, cause):
    with pytest.raises(ValueError, match=cause):
        Rule("01##", 0).matches(message)


@given(st.sampled_from([1, 7, 63, 64, 65, 128, 200]), st.integers(0, 2**32))
def test_masks_match_as_the_symbols_do_at_any_length(length, seed):
    rng = np.random.default_rng(seed)
    (rule,) = (genome := RuleString(length)).decode(genome.sample(1, rng))
    messages = np.array([[c == "1" for c in rule.condition]] * 8)
    messages[np.arange(1, 8), rng.integers(length, size=7)] ^= True
    messages[1, -1] ^= True
    meets = [all(c in f"#{b:d}" for c, b in zip(rule.condition, m, strict=True)) for m in messages]
    assert [rule.matches(message) for message in messages] == meets
    system = SCS(start=[rule], period=None)
    system.test(Examples(messages, [0] * 8), 1)
    assert system.predict(messages).tolist() == [rule.action if met else -1 for met in meets]
    assert system.rules == [rule]


def test_mutation_goes_to_each_other_symbol_equally():
    genome = RuleString(1, actions=3)
    parents = genome.encode(["#:0"] * 4000)[:, None]
    children = RuleMutation(rate=1).vary(parents, Context(genome, seed=1))
    counts = Counter(texts(genome.decode(children[:, 0])))
    assert counts == pytest.approx(dict.fromkeys(["0:1", "0:2", "1:1", "1:2"], 1000), abs=100)


def test_the_books_partial_intersection():
    genome = RuleString(8, actions=8)
    pair = genome.encode(["100##001:6", "01#1101#:6"])
    assert texts(genome.decode(intersect(pair[None].copy(), [1], [9])[0]))[0] == "#####0##:6"
    assert texts(genome.decode(intersect(pair[None], [2], [6])[0]))[0] == "1####001:6"


def test_intersection_only_generalises_and_only_within_an_action():
    genome, ctx = RuleString(10), Context(RuleString(10), seed=1)
    parents = genome.sample(400, ctx.rng).reshape(200, 2, 11)
    children = PartialIntersection(rate=1).vary(parents.copy(), ctx)
    changed = children != parents
    assert changed.any() and (children[changed] == 2).all()
    assert not changed[parents[:, 0, 0] != parents[:, 1, 0]].any()


def test_aligned_crossover_exchanges_tails_of_unequal_length():
    genome = RuleSets(1, actions=10, most=6)
    pair = genome.encode([[f"#:{k}" for k in own] for own in ("123", "894765")])
    children = genome.decode(cross_aligned(pair[None], [[1, 3]], [0])[0])
    assert [[rule.action for rule in c.rules] for c in children] == [[1, 7, 6, 5], [8, 9, 4, 2, 3]]


@given(st.integers(0, 2**32), st.sampled_from([AlignedCrossover(1, boundary=1), RuleInversion(1)]))
def test_whole_rules_move_and_none_is_lost_while_there_is_room(seed, operator):
    genome, ctx = RuleSets(4, most=10), Context(RuleSets(4, most=10), seed)
    small = RuleSets(4, most=5)
    parents = small.decode(small.sample(operator.arity, ctx.rng))
    children = genome.decode(operator.vary(genome.encode(parents)[None], ctx)[0])
    before, after = (Counter(r for s in sets for r in s.rules) for sets in (parents, children))
    assert before == after and all(map(len, children))


def test_inversion_reverses_a_run():
    genome = RuleSets(1, actions=3, most=4)
    sets = genome.encode([["#:0", "#:1", "#:2"]] * 200)[:, None]
    children = genome.decode(RuleInversion(1).vary(sets, Context(genome, seed=1))[:, 0])
    orders = {"".join(rule.consequent for rule in child.rules) for child in children}
    assert orders == {"012", "102", "021", "210"}


def test_an_ordinary_ga_evolves_a_rule_set():
    signals, genome = np.array(list(np.ndindex(2, 2, 2))), RuleSets(3, most=8)
    answers = Multiplexer(3).answers(signals)
    ga = GA(size=50, selection=Tournament(), operators=genome.operators(), replacement=Truncation())
    result = maximize(
        lambda rules: np.mean(rules.predict(signals) == answers), genome, ga, target=1, seed=1
    )
    assert result.x.predict(signals).tolist() == answers.tolist()


@pytest.mark.parametrize(
    ("operator", "cause"),
    [(OnePoint(), "does not suit"), (Mutation(lambda x, rng: x + 5), "a rule's genes")],
)
def test_operators_cannot_break_a_rule_set(operator, cause):
    ga = GA(size=4, selection=Tournament(), operators=operator, replacement=Truncation())
    with pytest.raises(ValueError, match=cause):
        maximize(len, RuleSets(3), ga, generations=1)


def test_rule_sets_tell_their_lengths_and_ignore_what_is_in_unused_rows():
    genome = RuleSets(2, most=3)
    genes = genome.encode([["1#:1"], ["1#:1"], ["1#:1", "00:0"]])
    assert (genes[0, 1:] == genome.padding).all()
    genes[1, 2, 1:] = 1
    assert genome.lengths(genes).tolist() == [1, 1, 2]
    one, same, other = genome.canonical(genes).tolist()
    assert one == same != other
