"""Timetabling by a hyper-heuristic (Rossi-Doria and Paechter, 2003; Epstein's course).

An individual is two rows of heuristics, with a column for each step of a builder. The first picks
an event. Its rooms and slots are narrowed to those with the fewest hard violations, then the fewest
soft ones, and the second picks among these. The course also names combinations of heuristics,
which we take to be a first key and a tie-breaker. The school is that of `timetable`.

A day with a single class counts only in the finished timetable. Avoiding it at every step would
crowd the events into a few days, and leave the heuristics little to choose.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import permutations
from typing import Any

import numpy as np

from panmix import GA, Batch, Score
from panmix.arrays import Floats, Indices
from panmix_binary import Letters
from panmix_problems import Problem
from panmix_problems.timetable import DAYS, PERIODS, ROOMS, SLOTS, STUDENTS, School
from panmix_real import Space

EVENT_KEYS = ("most clashes", "most students", "most features", "fewest rooms")
PLACE_KEYS = (
    "smallest room", "least suitable room", "least used room",
    "earliest period", "latest period", "earliest day", "latest day",
)  # fmt: skip
EVENT_RULES = np.array(list(permutations(range(len(EVENT_KEYS)), 2)))
PLACE_RULES = np.array(list(permutations(range(len(PLACE_KEYS)), 2)))
"""Each rule is a first key and a tie-breaker."""

_ROOM, _SLOT = np.divmod(np.arange(ROOMS * SLOTS), SLOTS)
_DAY, _PERIOD = np.divmod(_SLOT, PERIODS)


def _first(*keys: Any) -> Indices:
    """In each row, the column with the least first key, then the least second, and so on."""
    left = np.True_
    for key in keys:
        masked = np.where(left, key, np.inf)
        left = masked == masked.min(axis=1, keepdims=True)
    chosen: Indices = left.argmax(axis=1)
    return chosen


def build(school: School, events: Indices, places: Indices) -> tuple[Indices, Indices, Score]:
    """For each individual, the events' slots and rooms, and the faults and the hard violations.

    Args:
        school: The events, rooms and students.
        events: Rows of indices into `EVENT_RULES`, one for each step of the builder.
        places: Likewise into `PLACE_RULES`.
    """
    rows, attends = np.arange(n := len(events)), school.attends.astype(float)
    students = attends.sum(axis=1)
    clashes = attends @ attends.sum(axis=0) - students
    event_keys = np.array([-clashes, -students, -school.features[1].sum(1), school.suits.sum(1)])
    room_keys = school.seats[_ROOM], school.suits.sum(axis=0)[_ROOM], 0 * _ROOM
    place_keys = np.tile([*room_keys, _PERIOD, -_PERIOD, _DAY, -_DAY], (n, 1, 1))
    slots, rooms = np.full((2, n, school.events), -1)
    days = np.zeros((n, STUDENTS, DAYS), np.intp)
    booked: Floats = np.zeros((n, ROOMS * SLOTS))
    violations = np.zeros(n)
    for event_rule, place_rule in zip(EVENT_RULES[events.T], PLACE_RULES[places.T], strict=True):
        event = _first(slots >= 0, *event_keys[event_rule.T])
        busy, tiring, _ = school.effects(event, days)[:, :, _SLOT]
        hard = busy + booked + ~school.suits[event][:, _ROOM]
        place = _first(hard, tiring, *place_keys[rows, place_rule.T])

        slots[rows, event], rooms[rows, event] = _SLOT[place], _ROOM[place]
        booked[rows, place] += 1
        place_keys[:, PLACE_KEYS.index("least used room")] += _ROOM[place, None] == _ROOM
        days[rows, :, _DAY[place]] |= school.attends[event] << _PERIOD[place, None]
        violations += hard[rows, place]
    return slots, rooms, Score(school.faults(days), violations)


def timetable_heuristics(events: int = 20, instance: int = 0) -> Problem:
    """The two rows of heuristics that build a timetable with the fewest faults, least 0.

    Args:
        events: How many, from 10 to 60.
        instance: Picks the school.
    """
    school = School(events, instance)

    def details(x: Mapping[str, Indices]) -> dict[str, Any]:
        slots, rooms, _ = build(school, x["events"][None], x["places"][None])
        days, periods = np.divmod(slots[0], PERIODS)
        return {"days": days, "periods": periods, "rooms": rooms[0], "known_best": 0}

    def score(x: Mapping[str, Indices]) -> Score:
        built = build(school, x["events"], x["places"])[2]
        return Score({"faults": built.objectives}, {"violations": built.constraints})

    return Problem(
        objective=Batch(score),
        genome=Space(
            events=Letters(events, len(EVENT_RULES)), places=Letters(events, len(PLACE_RULES))
        ),
        evaluations=20_000,
        algorithm=GA(size=200),
        details=details,
    )
