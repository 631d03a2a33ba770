"""Timetabling by evolved priority rules (Rossi-Doria and Paechter, 2003; Epstein's course).

An individual is no timetable. For each step of a builder it names three rules: for choosing an
event, then its room, then its slot. The school is made up around a faultless timetable.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import Batch, Score
from panmix.arrays import Floats, Indices, Mask
from panmix.fields import whole
from panmix_binary import Letters
from panmix_problems import Problem

DAYS, PERIODS, ROOMS, FEATURES, STUDENTS, RULES = 5, 5, 3, 3, 40, 3
SLOTS = DAYS * PERIODS

# A student's day is a number with a bit for each period. It has a fault for a class in the last
# period, for each class that follows two others, and for being a single class.
_DAY, _BIT = np.arange(1 << PERIODS), 1 << np.arange(PERIODS)
_BUSY = (_DAY[:, None] & _BIT) > 0
_TIRING = _BUSY[:, -1] + (_BUSY[:, 2:] & _BUSY[:, 1:-1] & _BUSY[:, :-2]).sum(axis=1)
_SINGLE = 1.0 * (_BUSY.sum(axis=1) == 1)
# What one more class does, by day and period: whether it clashes, and the two kinds of fault.
_EFFECTS = np.dstack([_BUSY, *(f[_DAY[:, None] | _BIT] - f[:, None] for f in (_TIRING, _SINGLE))])


@frozen
class School:
    """Events, rooms and students, and the builder of their timetable.

    Args:
        events: How many, from 10 to 60, for 40 students, 3 rooms and 5 days of 5 periods.
        instance: Picks the rest.
    """

    events: int = field(default=20, validator=whole(10, ROOMS * DAYS * (PERIODS - 1)))
    instance: int = field(default=0, validator=whole(0))

    @cached_property
    def planted(self) -> tuple[Indices, Indices]:
        """The slot and the room of each event in a faultless timetable."""
        early = np.flatnonzero(np.arange(SLOTS * ROOMS) // ROOMS % PERIODS < PERIODS - 1)
        return np.divmod(self._rng(1).permutation(early)[: self.events], ROOMS)

    @cached_property
    def attends(self) -> Mask:
        """For each event, its students. Each picks two events on some of the days."""
        rng, slots = self._rng(2), self.planted[0]
        attends = np.zeros((self.events, STUDENTS), bool)
        for student, day in np.argwhere(rng.random((STUDENTS, DAYS)) < 0.6):
            pair = rng.permutation(np.flatnonzero(slots // PERIODS == day))[:2]
            attends[pair, student] = len(set(slots[pair])) == 2
        return attends

    @cached_property
    def seats(self) -> Indices:
        """The size of each room."""
        seats = np.zeros(ROOMS, np.intp)
        np.maximum.at(seats, self.planted[1], self.attends.sum(axis=1))
        return seats

    @cached_property
    def features(self) -> tuple[Mask, Mask]:
        """Those that each room has, and those that each event needs."""
        rng = self._rng(3)
        has = rng.random((ROOMS, FEATURES)) < 0.6
        return has, has[self.planted[1]] & (rng.random((self.events, FEATURES)) < 0.5)

    @cached_property
    def suits(self) -> Mask:
        """For each event, the rooms that are big enough and have the features that it needs."""
        has, needs = self.features
        fits = self.attends.sum(axis=1)[:, None] <= self.seats
        suits: Mask = fits & (needs[:, None] <= has).all(axis=2)
        return suits

    def effects(self, event: Indices, days: Indices) -> Floats:
        """What an event would add in each slot: clashes, tiring classes and single classes.

        Args:
            event: One for each timetable.
            days: For each timetable, student and day, a bit for each period that is taken.
        """
        students = self.attends[event, None].astype(float)
        met: Floats = students @ _EFFECTS.take(days, 0).reshape(len(days), STUDENTS, -1)
        return met.reshape(len(days), SLOTS, 3).transpose(2, 0, 1)

    def faults(self, days: Indices) -> Floats:
        """The soft violations of each timetable.

        Args:
            days: As for `effects`.
        """
        faults: Floats = (_TIRING + _SINGLE).take(days).sum(axis=(1, 2))
        return faults

    def build(self, rules: Indices) -> tuple[Indices, Indices, Score]:
        """For each row of rules, the events' slots and rooms, and the faults and the clashes.

        Args:
            rules: Rows with three rules, each 0 to 2, for each step of the builder.
        """
        rows, attends = np.arange(n := len(rules)), self.attends.astype(float)
        shared = attends @ attends.T
        slots, rooms = np.full((2, n, self.events), -1)
        days = np.zeros((n, STUDENTS, DAYS), np.intp)
        booked, clashes = np.zeros((n, ROOMS, SLOTS)), np.zeros(n)

        def pick(rule: Indices, cost: Any, *priorities: Any) -> Indices:
            """The cheapest choice, and of those the one that each row's rule puts first."""
            chosen: Indices = (cost - np.choose(rule[:, None], priorities) / 1000).argmin(axis=1)
            return chosen

        for event_rule, room_rule, slot_rule in rules.reshape(n, -1, 3).transpose(1, 2, 0):
            placed = slots >= 0
            # The most students; the fewest rooms; the most students shared with events placed.
            event = pick(
                event_rule, placed, shared.diagonal(), -self.suits.sum(axis=1), placed @ shared
            )
            # The smallest; the least used; the least wanted by the events that are left.
            room = pick(
                room_rule,
                ~self.suits[event],
                -self.seats,
                -booked.sum(axis=2),
                (placed - 1.0) @ self.suits,
            )
            # Of those with the fewest clashes: the fewest new faults; the fewest besides single
            # classes; the least sum of those and the events already on that day.
            busy, tiring, single = self.effects(event, days)
            busy += booked[rows, room]
            daily = booked.reshape(n, ROOMS, DAYS, -1).sum(axis=(1, 3)).repeat(PERIODS, axis=1)
            slot = pick(slot_rule, busy, -tiring - single, -tiring, -tiring - daily)

            slots[rows, event], rooms[rows, event] = slot, room
            booked[rows, room, slot] += 1
            days[rows, :, slot // PERIODS] |= self.attends[event] << slot[:, None] % PERIODS
            clashes += busy[rows, slot]
        return slots, rooms, Score(self.faults(days), clashes)

    def _rng(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.instance, stream])


def timetable(events: int = 20, instance: int = 0) -> Problem:
    """The rules that build a timetable with no clash and the fewest faults, least 0.

    Args:
        events: How many, from 10 to 60.
        instance: Picks the school.
    """
    school = School(events, instance)

    def details(x: Indices) -> dict[str, Any]:
        slots, rooms, _ = school.build(x[None])
        return {"days": slots[0] // PERIODS, "periods": slots[0] % PERIODS, "rooms": rooms[0]}

    def score(rules: Indices) -> Score:
        built = school.build(rules)[2]
        return Score({"faults": built.objectives}, {"clashes": built.constraints})

    return Problem(
        objective=Batch(score),
        genome=Letters(3 * events, RULES),
        evaluations=20_000,
        details=details,
    )
