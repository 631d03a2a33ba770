from itertools import product

import numpy as np
import pytest

from panmix_problems.timetable import School
from panmix_problems.timetable_heuristics import EVENT_RULES, PLACE_RULES, build


def violations(school, placed, finished=False):
    """The hard and the soft ones of {event: (room, slot)}, counted student by student."""
    hard = len(placed) - len(set(placed.values()))
    hard += sum(not school.suits[event, room] for event, (room, _) in placed.items())
    soft = 0
    for attends in school.attends.T.tolist():
        slots = [slot for event, (_, slot) in placed.items() if attends[event]]
        busy = set(slots)
        days = [slot // 5 for slot in busy]
        hard += len(slots) - len(busy)
        soft += sum(s % 5 == 4 for s in busy) + finished * sum(days.count(d) == 1 for d in days)
        soft += sum(s % 5 > 1 and {s - 1, s - 2} <= busy for s in busy)
    return hard, soft


@pytest.mark.parametrize("seed", range(2))
def test_the_builder_follows_the_slides_step_by_step(seed):
    school, rng, placed = School(10, seed), np.random.default_rng(seed), {}
    events, places = rng.integers(12, size=(2, 10)), rng.integers(42, size=(2, 10))
    attends, suits = school.attends, school.suits

    def event_keys(e):
        clashes = sum((attends[e] & attends[other]).sum() for other in range(10) if other != e)
        return np.array([-clashes, -attends[e].sum(), -school.features[1][e].sum(), suits[e].sum()])

    def place_keys(room, slot):
        used, (day, period) = sum(r == room for r, _ in placed.values()), divmod(slot, 5)
        return np.array(
            [school.seats[room], suits[:, room].sum(), used, period, -period, day, -day]
        )

    for first, second in zip(EVENT_RULES[events[1]], PLACE_RULES[places[1]], strict=True):
        event = min((tuple(event_keys(e)[first]), e) for e in range(10) if e not in placed)[1]
        placed[event] = min(
            (violations(school, placed | {event: place}), tuple(place_keys(*place)[second]), place)
            for place in product(range(3), range(25))
        )[2]
    slots, rooms, score = build(school, events, places)
    assert dict(enumerate(zip(rooms[1], slots[1], strict=True))) == placed
    assert (score.constraints[1], score.objectives[1]) == violations(school, placed, True)
