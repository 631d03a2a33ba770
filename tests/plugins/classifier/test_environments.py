"""The built-in environments, detectors, and environments that users bring."""

import numpy as np
import pytest

from panmix_classifier import (
    ANIMAT,
    SCS,
    XCS,
    Detectors,
    Examples,
    Gym,
    InertialObject,
    Maze,
    MessageSystem,
    Multiplexer,
    Table,
    Woods,
)


def text(bits):
    return "".join(map(str, np.asarray(bits, int)))


class Echo:
    """Pays for repeating the second bit. `outcome` stands in for what `step` returns."""

    length, actions = 3, 2

    def __init__(self, outcome=None, pay=1):
        self.outcome, self.pay = outcome, pay

    def reset(self, rng):
        self.message = text(rng.integers(2, size=3))
        return self.message

    def step(self, action):
        return self.outcome or (self.message, self.pay * (action == int(self.message[1])), True)


@pytest.mark.parametrize("length", [3, 6, 11, 70, 135])
def test_one_rule_of_the_solution_answers_each_signal(length):
    task = Multiplexer(length)
    signals = np.random.default_rng(1).random((5, length)) < 0.5
    for signal, answer in zip(signals, task.answers(signals), strict=True):
        assert [rule.action for rule in task.solution() if rule.matches(signal)] == [answer]


def test_the_books_woods_message_and_move():
    woods = Woods(".TT ..F ...")
    table = woods.table(1, np.random.default_rng(1))
    state = [text(message) for message in table.messages].index("0101110000000000")
    assert table.rewards[state].tolist() == [0, 0, 1, 0, 0, 0, 0, 0]
    assert table.following[state, :3].tolist() == [state, state, -1]


def test_scattered_woods_are_about_as_hard_as_wilsons():
    assert 2.1 < Woods.scattered(1).best < 2.5


def test_the_maze_pays_at_its_ends_and_keeps_its_names():
    rng, walks = np.random.default_rng(1), {}
    for nodes, action in [(7, 0), (7, 1), (13, 1)]:
        (maze := Maze(nodes)).reset(rng)
        walks[nodes, action] = [maze.step(action) for _ in range(nodes // 2)]
    assert [step[1:] for step in walks[7, 0]] == [(0, False), (0, False), (18, True)]
    assert walks[13, 1][-1][1:] == walks[7, 1][-1][1:] == (36, True)
    assert text(walks[13, 1][1][0]) == text(walks[7, 1][1][0]) == "00000010"


def test_the_inertial_object_obeys_newton_and_the_walls():
    mass = InertialObject()
    mass.position = -1.0
    assert [mass.step(action)[2] for action in [1] * 4 + [0] * 3] == [False] * 6 + [True]
    assert (mass.position, mass.velocity) == (-1 / 32, 0.25)
    for _ in range(30):
        mass.step(1)
    assert (mass.position, mass.velocity) == (1, 0)


def test_detectors_cut_a_range_into_equal_cells():
    readings = [[-np.inf], [0.9], [1], [2.5], [4], [9]]
    assert [*map(text, Detectors([(0, 4)], 2)(readings))] == ["00", "00", "01", "10", "11", "11"]
    thermometer = Detectors([(0, 4)], 3, "thermometer")
    assert [*map(text, thermometer(readings))] == ["000", "000", "100", "110", "111", "111"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Multiplexer(7), "one of 3, 6, 11"),
        (lambda: Maze(8), "odd"),
        (lambda: Woods("F. ..."), "rows of one length"),
        (lambda: Woods("TTTT T.TF TTTT"), "no food can be reached from 1"),
        (lambda: Detectors([(0, 1)])([np.nan]), "read 1 numbers"),
        (lambda: Examples(["01", "10"], ["a", "b"]), "labels must be"),
        (lambda: Examples(["01", "100"], [0, 1]), "2 bits"),
        (lambda: SCS().train(Multiplexer, 1), "an environment is an instance"),
        (lambda: SCS().train(Echo(("01", 0, False)), 1), "3 bits"),
        (lambda: SCS().train(Echo(("010", np.nan, True)), 1), "finite number"),
        (lambda: SCS().train(Echo(1.0), 1), r"\(message, reward, done\)"),
    ],
)
def test_bad_environments_are_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_a_table_that_leads_nowhere_is_refused():
    echo = Echo()
    echo.table = lambda n, rng: Table(["010"], [[0, 1]], [[0, 1]], [0] * n)
    with pytest.raises(ValueError, match="count from 0 to 0"):
        SCS().train(echo, 5)


@pytest.mark.parametrize("system", [SCS, MessageSystem, ANIMAT, XCS])
def test_every_system_learns_in_plain_python(system):
    learner = system(seed=1)
    learner.train(Echo(), 1000)
    assert learner.test(Echo(), 100).performance == 1


@pytest.mark.parametrize("pay", [1e-6, 1000])
def test_xcs_does_not_mind_the_scale_of_rewards(pay):
    xcs = XCS(seed=1)
    xcs.train(Echo(pay=pay), 5000)
    assert sorted(map(str, xcs.compact(Echo(pay=pay), 100).rules)) == ["#0#:0", "#1#:1"]


def test_a_trial_ends_at_its_limit_or_when_broken_off():
    assert SCS().test(Echo(("010", 1, False)), 2, steps=7).steps == 7
    assert SCS().test(Echo(("010", 1, False, True)), 2).steps == 1
    assert SCS(start=["########:0", "11111111:1"], strength=1).test(Maze(), 1, steps=9).steps == 9


@pytest.mark.slow
def test_xcs_crosses_gymnasiums_frozen_lake():
    lake = pytest.importorskip("gymnasium").make("FrozenLake-v1", is_slippery=False)
    xcs = XCS(seed=1)
    xcs.train(lake, 1000)
    outcome = xcs.test(lake, 3)
    assert (outcome.performance, outcome.steps) == (1, 6)


def test_gymnasiums_spaces():
    make = pytest.importorskip("gymnasium").make
    assert [Gym(make(name)).length for name in ("MountainCar-v0", "Blackjack-v1")] == [6, 10]
    with pytest.raises(ValueError, match="Detectors"):
        Gym(make("CartPole-v1"))
    with pytest.raises(ValueError, match="Discrete action_space"):
        Gym(make("Pendulum-v1"))
    pole = Gym(make("CartPole-v1", max_episode_steps=5), Detectors([(-1, 1)] * 4, bits=2))
    assert XCS(seed=1).train(pole, 10).steps.tolist() == [5]
