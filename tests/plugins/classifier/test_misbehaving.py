"""Environments and components that misbehave must not lead a compiled loop astray."""

import numpy as np
import pytest

from panmix_classifier import ANIMAT, SCS, XCS, Examples, Maze, MessageSystem, Table, _playing

SYSTEMS = [SCS, MessageSystem, ANIMAT, XCS]


class Coin:
    """One state, whose second action pays."""

    length, actions, pay = 1, 2, 1.0

    def reset(self, rng):
        return np.ones(self.length)

    def step(self, action):
        return np.ones(self.length), self.pay * action, True


class Coins(Coin):
    def table(self, n, rng):
        rewards = self.pay * np.arange(self.actions)[None]
        return Table(np.ones((1, self.length)), rewards, np.full(rewards.shape, -1), [0] * n)


@pytest.mark.parametrize(
    ("base", "change", "cause"),
    [
        (Coin, {"length": 5000}, "needs 1 bits"),
        (Coins, {"length": 5000}, "needs 1 bits"),
        (Coins, {"actions": 1}, r"shape \(1, 2\)"),
        (Coin, {"pay": 1e308}, "within"),
        (Coins, {"pay": 1e308}, "within"),
    ],
)
def test_an_environment_that_changes_while_it_is_played(base, change, cause):
    class Fickle(base):
        def __getattribute__(self, name):
            return change[name] if xcs.trials and name in change else super().__getattribute__(name)

    xcs = XCS(seed=1)
    with pytest.raises(ValueError, match=cause):
        xcs.train(Fickle(), 5000)
    assert xcs.test(base()).performance == 1


@pytest.mark.parametrize(
    ("table", "cause"),
    [(None, "must return a Table"), ((["1"], [[0, 1]], [[np.nan, -0.5]], [0]), "as integers")],
)
def test_a_table_that_is_none(table, cause):
    coin = Coin()
    coin.table = lambda n, rng: table
    with pytest.raises(ValueError, match=cause):
        XCS().train(coin, 1)


@pytest.mark.parametrize("method", ["train", "compact", "save"])
def test_a_step_cannot_call_back_into_training(method, tmp_path):
    xcs, coin = XCS(), Coin()
    arguments = [tmp_path / "rules.txt"] if method == "save" else [Coin(), 1]
    coin.step = lambda action: getattr(xcs, method)(*arguments)
    with pytest.raises(ValueError, match=f"`{method}` was called during `train`"):
        xcs.train(coin, 1)
    getattr(xcs, method)(*arguments)


@pytest.mark.parametrize("system", SYSTEMS)
def test_narrow_integers_serve_as_sizes(system):
    coins = Coins()
    coins.length, coins.actions = np.uint8(200), np.uint8(2)
    assert system(size=np.uint8(250), seed=1).train(coins, 500).performance[-1] > 0.5


def test_the_default_size_has_room_for_many_actions():
    task = Examples(["0", "1"], [0, 499])
    assert XCS(seed=1).train(task, 50).trials[-1] == 50


@pytest.mark.parametrize("system", SYSTEMS)
def test_handing_back_in_the_middle_of_a_trial_changes_nothing(system, monkeypatch):
    whole = system(seed=1).train(Maze(7), 50, every=1)
    monkeypatch.setattr(_playing, "_BURST", 0)
    assert system(seed=1).train(Maze(7), 50, every=1).steps.tolist() == whole.steps.tolist()


def test_a_replacement_that_spoils_the_parents_is_caught():
    class Spoiler:
        def replace(self, parents, children, kin, ctx):
            parents.genes[:, 0] = 9
            return np.arange(len(parents))

    with pytest.raises(ValueError, match=r"a rule's genes|read-only"):
        ANIMAT(replacement=Spoiler()).train(Coins(), 100)
