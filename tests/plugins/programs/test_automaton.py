import numpy as np
import pytest

from panmix_programs import Automaton, Machine

GENOME = Automaton("ab", "xy", max_states=5)
A, B, C = (
    {"a": ("x", 2), "b": ("y", 1)},
    {"a": ("y", 1), "b": ("y", 0)},
    dict.fromkeys("ab", ("x", 2)),
)


def test_states_are_numbered_as_they_are_reached_and_the_others_are_dropped():
    (machine,) = GENOME.decode(GENOME.encode([Machine([A, B, C, A])]))
    assert machine.states == [
        {"a": ("x", 1), "b": ("y", 2)},
        {"a": ("x", 1), "b": ("x", 1)},
        {"a": ("y", 2), "b": ("y", 0)},
    ]


def test_a_decoded_machine_follows_its_genes():
    rng = np.random.default_rng(1)
    genes, symbols = GENOME.sample(50, rng), rng.integers(2, size=20)
    for table, machine in zip(genes, GENOME.decode(genes), strict=True):
        state, outputs = 0, []
        for symbol in symbols:
            state, output = table[state, symbol]
            outputs.append("xy"[output])
        assert machine(["ab"[symbol] for symbol in symbols]) == outputs
    assert np.array_equal(GENOME.encode(GENOME.decode(genes)), GENOME.canonical(genes))


@pytest.mark.parametrize("state", [-1, 4, 5])
def test_a_transition_to_no_state_is_refused(state):
    genes = GENOME.encode([Machine([A, B, C])])
    genes[0, 0, 0, 0] = state
    with pytest.raises(ValueError, match="leads to an unused state"):
        GENOME.decode(genes)
