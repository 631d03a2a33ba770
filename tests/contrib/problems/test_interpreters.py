"""CL-ONE and the broadcast language."""

import re
from itertools import product

import numpy as np
import pytest

from panmix_problems import broadcast
from panmix_problems.cl_one import EXAMPLE, Concept, Network


def test_the_books_network():
    network = Network(EXAMPLE)
    assert network.subsumes("Man", "YoungMan") and not network.subsumes("Woman", "Man")
    assert network.most_specific_subsumers("YoungMan", declared=True) == ["Man", "HighRiskDriver"]
    assert network.most_specific_subsumers("YoungMan") == ["HighRiskDriver"]
    assert {len(rule.message) for rule in network.system.rules if "X" not in rule.message} == {32}
    with pytest.raises(ValueError, match="no concept 'Cat'"):
        Network({"Tom": Concept(["Cat"])})


def subsumes(concepts, a, b):
    def line(name):
        return {name}.union(*map(line, concepts[name].parents))

    def primitives(name):
        return {c for c in line(name) if concepts[c].primitive or not concepts[c].parents}

    def roles(name):
        return [use for c in line(name) for use in concepts[c].roles.items()]

    return primitives(a) <= primitives(b) and all(
        any(role == other and subsumes(concepts, wide, narrow) for other, narrow in roles(b))
        for role, wide in roles(a)
    )


@pytest.mark.parametrize("seed", range(15))
def test_the_rules_agree_with_recursion_on_random_networks(seed):
    rng, concepts = np.random.default_rng(seed), {"0": Concept()}
    for name in "123456789":
        earlier = list(concepts)
        roles = {role: rng.choice(earlier) for role in "rs" if rng.random() < 0.4}
        concepts[name] = Concept(rng.choice(earlier, 2).tolist(), roles, rng.random() < 0.3)
    network, pairs = Network(concepts), list(product(concepts, repeat=2))
    true = {pair for pair in pairs if subsumes(concepts, *pair)}
    assert {pair for pair in pairs if network.subsumes(*pair)} == true
    above = [a for a in concepts if a != "9" and (a, "9") in true]
    lowest = [a for a in above if not any((a, b) in true and (b, a) not in true for b in above)]
    assert network.most_specific_subsumers("9") == lowest


def test_matching_agrees_with_regular_expressions():
    signals = ["".join(bits) for n in range(5) for bits in product("01", repeat=n)]
    heads, tails = {"": "", "v": "(?P<v>.*?)"}, {"": "", "#": ".*", "V": "(?P<V>.*)"}
    bodies = {
        "1": "1",
        "01": "01",
        "#0": ".0",
        "d1": "(?P<d>.)1",
        "0v1": "01",
        "dd": r"(?P<d>.)(?P=d)",
    }
    for head, body, tail, signal in product(heads, bodies, tails, signals):
        found = re.fullmatch(heads[head] + bodies[body] + tails[tail], signal)
        assert broadcast.match(head + body + tail, signal) == (found and found.groupdict())


@pytest.mark.parametrize(
    ("program", "signals", "following"),
    [
        ("*1v:0v", ["1011"], ["0011"]),
        ("*1v:0V:vV", ["100", "011"], ["0011"]),
        ("*:1#:1*:0#:0", ["00"], ["1"]),
        ("*1v::0v", ["11", "p01", "p00"], ["p00"]),
        ("*1v:p'*v':0", ["111"], ["p*11:0"]),
        ("*1*1:::0*::*1:", ["1"], []),
        ("*v:vv", ["1" * 101], []),
    ],
)
def test_units_copy_join_negate_delete_and_write_units(program, signals, following):
    assert broadcast.step([f"p{program}", *signals])[1:] == following


def test_units_count_in_binary():
    # The last two bits say what a signal is: digits left to carry into, zeros passed, or a sum.
    program = "p*v100:V01:v00*v100:V01:0V01*v000:V01:v1V11*00:V01:1V11*v11:v00*v11:01"
    signals, counted = [program, "011"], []
    while len(counted) < 20:
        signals = broadcast.step(signals)
        counted += [int(signal[:-2], 2) for signal in signals[1:] if signal.endswith("11")]
    assert counted == list(range(1, 21))
