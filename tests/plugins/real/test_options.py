"""An objective cannot alter the options of a Choice, and can still tell them apart."""

import copy
import enum
import functools
import threading
from collections import deque
from dataclasses import dataclass, field

import numpy as np
import pytest

from panmix import GA, Batch, minimize
from panmix_real import Choice, Float, Space


@dataclass
class Recipe:
    steps: list = field(default_factory=list)


class Model:
    def __init__(self, depth=1):
        self.steps, self.depth = [], depth

    def get_params(self):
        return {"depth": self.depth}


class Material:
    def __init__(self):
        self.steps, self.lock, self.table = [], threading.Lock(), np.zeros(3)

    @functools.cached_property
    def mass(self):
        return 7


class Slotted:
    __slots__ = ("steps",)

    def __init__(self):
        self.steps = []


class Colour(enum.Enum):
    RED = 1


def run(objective, choice, **options):
    space = Space(option=choice, x=Float(0, 1))
    return minimize(objective, space, GA(size=6), generations=3, seed=1, **options)


def grow(steps):
    steps.append(1)
    return len(steps)


@pytest.mark.parametrize(
    ("option", "edit"),
    [
        ([], grow),
        (deque(), grow),
        ({"steps": []}, lambda option: grow(option["steps"])),
        ((1, []), lambda option: grow(option[1])),
        (set(), lambda option: option.add(len(option)) or len(option)),
        (np.zeros(1), lambda option: np.add(option, 1, out=option)[0]),
        (Recipe(), lambda option: grow(option.steps)),
        ([Recipe()], lambda option: grow(option[0].steps)),
    ],
)
def test_each_evaluation_gets_the_option_unaltered(option, edit):
    seen = []
    result = run(lambda p: seen.append(edit(p["option"])) or 0, Choice([option]))
    run(Batch(lambda p: seen.extend(map(edit, p["option"])) or p["x"]), Choice([option]))
    assert set(seen) == {1}
    assert edit(result.x["option"]) == edit(option) == 1


@pytest.mark.parametrize(
    "option",
    [np.tanh, [].pop, grow, Model, Model(), Colour.RED, object(), Material(),
     functools.partial(grow), np],
)  # fmt: skip
def test_an_option_that_is_compared_by_identity_arrives_as_itself(option):
    def is_itself(p):
        assert p["option"] is option
        return getattr(option, "mass", 0)

    def holds_it(p):
        assert p["option"].pop("held") is option
        return 0

    assert run(is_itself, Choice([option])).x["option"] is option
    assert run(holds_it, Choice([{"held": option}])).x["option"] == {"held": option}


@pytest.mark.parametrize(
    ("make", "edit"),
    [
        (Material, lambda m: grow(m.steps)),
        (Material, lambda m: m.table.fill(1) or 0),
        (Material, lambda m: setattr(m, "load", 2) or 0),
        (Model, lambda m: grow(m.steps)),
        (Slotted, lambda m: grow(m.steps)),
    ],
)
def test_a_change_to_a_shared_option_stops_the_run(make, edit):
    with pytest.raises(ValueError, match=r"has changed.*copy=True"):
        run(lambda p: edit(p["option"]), Choice([make()]))


def test_copying_can_be_forced_or_switched_off():
    option = Slotted()
    assert run(lambda p: -grow(p["option"].steps), Choice([option], copy=True)).value == -1
    assert run(lambda p: -grow(p["option"].steps), Choice([option], copy=False)).value < -6


def test_a_large_array_is_shared_but_read_only():
    table = np.zeros(100_000)
    (given,) = Choice([table]).decode(np.zeros((1, 1)))
    assert np.shares_memory(given, table)
    assert (given.flags.writeable, table.flags.writeable) == (False, True)


def test_a_copy_is_taken_as_a_start():
    choice = Choice([Model(1), Model(2), [np.arange(2)], [np.arange(1, 3)], Recipe([1])], copy=True)
    genes = np.arange(5.0)[:, None]
    assert (choice.encode(choice.decode(genes)) == genes).all()
    with pytest.raises(ValueError, match="not one of"):
        choice.encode([Model(3)])


def test_a_copied_choice_watches_its_own_options():
    (choice := Choice([Slotted()])).decode(genes := np.zeros((1, 1)))
    other = copy.deepcopy(choice)
    grow(choice.options[0].steps)
    assert other.decode(genes)[0] is other.options[0]
