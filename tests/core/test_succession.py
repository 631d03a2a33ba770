import numpy as np
import pytest

from panmix import Succession, maximize
from panmix.testing import check_component
from panmix_binary import BitFlip, Bits
from panmix_operators import Generational, GenerationGap, SteadyState
from small_runs import ga, outcome, weighted


def solve(replacement, **changes):
    algorithm = ga(replacement=replacement, **changes)
    return maximize(weighted, Bits(30), algorithm, generations=8, seed=1)


class Ends(Succession):
    def offspring(self, size):
        return max(size - 2, 1)

    def survivors(self, population, children, ctx):
        return [len(population) - 1, 0][: len(population) - len(children)]


class Forwarding:
    def __init__(self, inner):
        self.inner, self.calls = inner, 0

    def __getattr__(self, name):
        return getattr(self.inner, name)

    def replace(self, *args):
        self.calls += 1
        return self.inner.replace(*args)


@pytest.mark.parametrize(
    "succession", [Generational(0), Generational(3), GenerationGap(), SteadyState(), Ends()]
)
def test_naming_the_survivors_equals_replacing(succession):
    wrapped = Forwarding(succession)
    assert outcome(solve(succession)) == outcome(solve(wrapped))
    assert wrapped.calls == 8


def test_a_succession_needs_only_its_survivors():
    check_component(Ends())


def test_a_subclass_that_overrides_replace_is_obeyed():
    class Stubborn(Generational):
        def replace(self, population, children, parents, ctx):
            return np.arange(len(population))

    assert len(set(solve(Stubborn(0)).history.mean)) == 1


def test_survivors_are_evaluated_again_on_request():
    counts = [solve(Generational(3), reevaluate=again).evaluations for again in (False, True)]
    assert counts == [20 + 8 * 17, 20 + 8 * 20]


def test_operators_learn_from_each_brood():
    broods = []

    class Learning(BitFlip):
        def learn(self, population, children, parents, ctx):
            broods.append((len(children), len(parents)))

    solve(Generational(3), operators=Learning())
    assert broods == [(17, 17)] * 8
