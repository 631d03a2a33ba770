"""What a run must share with a snapshot to go on from it."""

from __future__ import annotations

from contextlib import suppress
from itertools import takewhile
from operator import eq
from typing import Any

import pluggy

from panmix._components import Algorithm
from panmix._composition import walk
from panmix._description import describe, is_described
from panmix._setup import Choice, Setup
from panmix.defaults import Plan, algorithm_for
from panmix.protocols import Revised, provides


def identity(setup: Setup, choice: Choice) -> dict[str, Any]:
    """The genome, the goal and the algorithm, as a snapshot holds them."""
    return {
        "genome": describe(setup.genome),
        "goal": _goal(setup.layout.signs),
        "algorithm": describe(choice.algorithm),
        "default": setup.algorithm is None,
        "revisions": _revisions(choice.wrapped),
    }


def check_problem(setup: Setup, state: dict[str, Any]) -> None:
    """Refuse a saved run of another seed, genome or goal."""
    saved, seed = state["identity"], state["counters"]["seed"]
    if setup.seed not in (None, seed):
        raise ValueError(f"the saved run has seed={seed}, this one {setup.seed}")
    if not is_described(setup.genome, saved["genome"]):
        raise _refusal("genome", saved["genome"], describe(setup.genome))
    if saved["goal"] != (goal := _goal(setup.layout.signs)):
        raise _refusal("goal", saved["goal"], goal)


def replayable_algorithm(
    setup: Setup, hook: pluggy.HookRelay, state: dict[str, Any]
) -> tuple[Choice, bool]:
    """The algorithm for a saved run, and whether it can take up the saved state.

    A default is picked for the run as it began. An algorithm that the user has changed is refused.
    """
    saved, plan = state["identity"], Plan(*state["plan"])
    algorithm, wrapped = choice = setup.pick_algorithm(hook, plan)
    if is_described(algorithm, saved["algorithm"]):
        return choice, saved["revisions"] == _revisions(wrapped)
    is_default = setup.algorithm is None
    if saved["default"] is None and not is_default:  # Format 1 does not say what it was.
        with suppress(ValueError):
            is_default = describe(algorithm_for(setup.genome, plan)) == describe(algorithm)
    if is_default and saved["default"] is not False:
        return choice, False
    raise _refusal("algorithm", saved["algorithm"], describe(algorithm))


def _goal(signs: tuple[float, ...]) -> str:
    verbs = ["maximize" if sign > 0 else "minimize" for sign in signs]
    return f"to {', '.join(verbs if len(set(verbs)) > 1 else verbs[:1])} {len(verbs)} objective(s)"


def _revisions(algorithm: Algorithm) -> dict[str, int]:
    revised = (part for part in walk(algorithm) if provides(part, Revised))
    return {type(part).__name__: part.revision for part in revised}


def _refusal(name: str, theirs: str, ours: str) -> ValueError:
    shared = len(list(takewhile(bool, map(eq, ours, theirs))))
    cut = slice(max(shared - 200, 0), shared + 200)
    return ValueError(f"the saved run has the {name} {theirs[cut]}, this one {ours[cut]}")
