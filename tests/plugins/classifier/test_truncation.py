"""A trial that is broken off teaches as much as any other."""

import numpy as np
import pytest

from panmix_classifier import ANIMAT, BOOLE, SCS, XCS, MessageSystem, Table


class Parity:
    """Answering with the last bit earns 1. Nothing ever ends, and the state stays as it is."""

    length, actions = 2, 2

    def __init__(self, truncates=False):
        self.truncates = truncates

    def reset(self, rng):
        self.bits = rng.random(2) < 0.5
        return self.bits

    def step(self, action):
        return self.bits, float(action == self.bits[1]), False, self.truncates


class TabularParity(Parity):
    def table(self, n, rng):
        messages, states = np.array(list(np.ndindex(2, 2))), np.arange(4)
        rewards = messages[:, 1:] == [0, 1]
        return Table(messages, rewards, np.column_stack([states, states]), rng.integers(4, size=n))


WAYS = [(Parity(truncates=True), 9), (Parity(), 1), (TabularParity(), 1)]


@pytest.mark.parametrize(("task", "steps"), WAYS)
def test_xcs_learns_the_reward_plus_the_discounted_future(task, steps):
    xcs = XCS(discount=0.5, seed=1)
    xcs.train(task, 1500, steps=steps)
    assert xcs.predict(["00", "01", "10", "11"]).tolist() == [0, 1, 0, 1]
    best = xcs.statistics["prediction"].max()
    assert best == pytest.approx(1 / (1 - 0.5), abs=0.05)


@pytest.mark.parametrize(("task", "steps"), WAYS)
@pytest.mark.parametrize("kind", [SCS, MessageSystem, ANIMAT, BOOLE])
def test_strength_goes_to_the_rules_that_earned_it(kind, task, steps):
    rules = ["#0:0", "#1:1", "#0:1", "#1:0"]
    options = {"create": 0} if issubclass(kind, ANIMAT) else {}
    if kind is MessageSystem:
        rules, options = [rule.replace(":", ":0") for rule in rules], {"capacity": 1}
    system = kind(start=rules, period=None, seed=1, **options)
    system.train(task, 300, steps=steps)
    strength = system.statistics["strength"]
    assert strength[:2].min() > strength[2:].max()


def test_a_truncated_trial_needs_no_last_message():
    class Silent(Parity):
        def step(self, action):
            return None, *super().step(action)[1:]

    xcs = XCS(seed=1)
    xcs.train(Silent(truncates=True), 1500)
    assert xcs.test(Silent(truncates=True), 50).performance == 1
