import numpy as np
import pytest

from panmix import Context, Population, maximize
from panmix_binary import Bits, Letters
from panmix_hybrid import GBit, Polish, Sample


def climbed(climber, f, genome, start):
    """The memory of a finished climb."""

    def score(genes):
        return Population(genes, np.array([[f(x)] for x in genes], float), np.zeros(len(genes)))

    memory, ctx = climber.begin(score(np.array([start]))), Context(genome, 1)
    while memory["climbing"]:
        steps, reply = climber.advance(memory, ctx), None
        with pytest.raises(StopIteration):
            while True:
                reply = score(steps.send(reply))
    return memory


@pytest.mark.parametrize("batch", [1, 5, 99])
def test_a_climb_on_letters_ends_where_no_single_change_helps(batch):
    table = np.random.default_rng(batch).normal(size=(7, 4, 4))

    def f(x):
        return table[np.arange(7), x[:-1], x[1:]].sum()

    memory = climbed(GBit(batch=batch, shuffle=True), f, Letters(8, 4), np.zeros(8, np.uint8))
    top = memory["best"].genes[0]
    changed = [[(top + shift * unit) % 4 for shift in (1, 2, 3)] for unit in np.eye(8, dtype=int)]
    drops = [f(top) - max(map(f, others)) for others in changed]
    assert min(drops) > 0
    assert GBit.drops(memory) == pytest.approx(drops)


def test_drift_crosses_a_plateau_and_still_ends():
    def f(x):
        return x[0] & x[1]

    start = np.zeros(5, bool)
    assert climbed(GBit(batch=1), f, Bits(5), start)["best"].scores.item() == 0
    memory = climbed(GBit(batch=1, drift=2), f, Bits(5), start)
    assert GBit.drops(memory).tolist() == [1, 1, 0, 0, 0]


def test_a_large_alphabet_is_sampled():
    climb = Polish(Sample(1), GBit(batch=99, alternatives=3))
    assert maximize(lambda x: 0, Letters(5, 200), climb, generations=1).evaluations == 1 + 15
