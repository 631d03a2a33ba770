"""Walking through the trials of a table, in bursts short enough for Ctrl-C to be heard."""

from __future__ import annotations

from panmix_classifier._memory import CUT, DONE, ONGOING, Tour
from panmix_classifier._rules import Words
from panmix_permutation import kernel


@kernel
def onward(tour: Tour) -> bool:
    """Whether this burst has another step."""
    place = tour.place[0]
    place["burst"] -= 1
    return bool(place["burst"] >= 0 and place["trial"] < len(tour.states))


@kernel
def posed(tour: Tour) -> tuple[Words, int, bool]:
    """The present message, the trial's mode, and whether this is its first step."""
    trial = tour.place[0]["trial"]
    return tour.messages[tour.states[trial]], tour.modes[trial], tour.steps[trial] == 0


@kernel
def move(tour: Tour, action: int) -> tuple[float, int]:
    """Take an action, or with -1 the one whose turn it is. Give the reward and how it ended."""
    trial = tour.place[0]["trial"]
    if action < 0:
        action = (trial + tour.steps[trial]) % tour.rewards.shape[1]
    state = tour.states[trial]
    reward, tour.states[trial] = tour.rewards[state, action], tour.following[state, action]
    tour.earned[trial] += reward
    tour.steps[trial] += 1
    end = DONE if tour.states[trial] < 0 else CUT if tour.steps[trial] == tour.limit else ONGOING
    tour.place[0]["trial"] += end != ONGOING
    return reward, end
