"""Evolving programs: Cramer's multiplier (1985), and Fogel's predicting machine (1966)."""

from __future__ import annotations

from functools import partial
from itertools import product
from typing import Any

from panmix_problems import Problem
from panmix_programs import Automaton, Machine, cramer
from panmix_real import Integers

_UNSEEN = list(product((5, 7, 12), (0, 6, 11)))


def multiplication(language: str = "tb", partial_credit: bool = True) -> Problem:
    """Cramer's problem: evolve a program that multiplies, from loops and increments.

    The value is 1 when it is right on the inputs 0 to 4. It is then tried on nine larger pairs.

    Args:
        language: "tb" for trees, or "jb" for lists of six triples.
        partial_credit: Whether steps towards multiplying are rewarded, beside right answers.
    """
    if language not in ("tb", "jb"):
        raise ValueError(f"language must be 'tb' or 'jb', got {language!r}")
    run: Any = cramer.run_tb if language == "tb" else cramer.run_jb

    def details(program: Any) -> dict[str, Any]:
        right = sum(run(program, a, b) == a * b for a, b in _UNSEEN)
        return {"unseen_right": f"{right} of {len(_UNSEEN)}", "known_best": 1}

    return _UntilSolved(
        objective=lambda program: cramer.credit(partial(run, program), partial_credit),
        genome=cramer.tb() if language == "tb" else Integers([(0, 5)] * 18),
        maximize=True,
        evaluations=50_000,
        details=details,
    )


def automaton(cycle: str = "00011", states: int = 3) -> Problem:
    """Fogel's problem: evolve a finite-state machine that predicts a repeating sequence.

    The value is the share of right predictions once the machine has settled. For 00011 the best
    is 0.6, 0.8 and 1 with one, two and three states.

    Args:
        cycle: The symbols that repeat, up to 1,000.
        states: The most states that a machine may have.
    """
    if not isinstance(cycle, str) or not 0 < len(cycle) <= 1000:
        raise ValueError(f"cycle must be a text of 1 to 1,000 symbols, got {cycle!r:.200}")
    symbols = sorted(set(cycle))
    genome = Automaton(symbols, symbols, max_states=states)
    reference = {"commonest_symbol": max(map(cycle.count, symbols)) / len(cycle)}
    if cycle == "00011" and states in (1, 2):  # By enumeration.
        reference["known_best"] = (0.6, 0.8)[states - 1]
    elif cycle == "00011" or states >= len(cycle):
        reference["known_best"] = 1
    return _UntilSolved(
        objective=partial(steady_accuracy, cycle=cycle),
        genome=genome,
        maximize=True,
        evaluations=10_000,
        details=lambda machine: {"states": len(machine), **reference},
    )


def steady_accuracy(machine: Machine, cycle: str) -> float:
    """The share of symbols that a machine predicts from the one before, in the long run.

    Args:
        machine: Its outputs are its predictions.
        cycle: The symbols that repeat.
    """
    rounds: dict[int, int] = {}  # The first round that began in each state.
    hits, state = list[int](), 0
    while state not in rounds:
        rounds[state] = len(hits)
        hits.append(0)
        for symbol, following in zip(cycle, cycle[1:] + cycle[0], strict=True):
            guess, state = machine.step(state, symbol)
            hits[-1] += guess == following
    steady = hits[rounds[state] :]
    return sum(steady) / (len(steady) * len(cycle))


class _UntilSolved(Problem):
    """A problem whose run ends at the value 1."""

    def solve(self, algorithm: Any = None, **options: Any) -> Any:
        return super().solve(algorithm, **{"target": 1.0} | options)
