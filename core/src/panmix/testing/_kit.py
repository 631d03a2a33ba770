"""Finding a component's kind, and putting it through the checks for that kind."""

from __future__ import annotations

import copy
import inspect
from functools import partial
from typing import Any

import panmix.testing._contracts as _contracts
import panmix.testing._runs as _runs
from panmix import GA, Genome
from panmix._composition import needs_of
from panmix.testing._contracts import require
from panmix.testing._stand_ins import Anyone, Coins, Fittest, Indifferent, Resample

_SIZES = (2, 3, 7, 25)
_SLOTS = {
    "vary": "operators",
    "select": "selection",
    "replace": "replacement",
    "transform": "fitness",
    "pair": "mating",
    "improve": "improver",
}


def check_component(component: Any, genome: Genome | None = None, *, objectives: int = 1) -> None:
    """Raise AssertionError, saying what to change, unless a component keeps its protocol.

    It is tried in short runs on populations of 2, 3, 7 and 25, with flat, constrained and failing
    objectives. Each run must keep its budget, report a true best, leave global randomness alone,
    repeat from its seed and resume exactly from a snapshot.

    Args:
        component: A genome, operator, selection, replacement, fitness, mating, improver,
            algorithm or observer, or a class that makes one without arguments. For an evaluator,
            a function or class that makes one from an objective of one individual.
        genome: One that the component suits. By default a string of 12 bits.
        objectives: How many to try it with.

    >>> import panmix
    >>> check_component(panmix.Mutation(lambda x, rng: x[1:]))
    Traceback (most recent call last):
    ValueError: Mutation's function must return genes of the shape (12,), got the shape (11,)
    """
    if isinstance(component, type) and not hasattr(component, "evaluate"):
        component = component()
    genome = _default_genome(component) if genome is None else genome
    if callable(component) and not any(hasattr(component, m) for m in (*_SLOTS, "step", "sample")):
        _check_maker(component)
        _runs.check_evaluator(component, _host(7), genome)
    elif hasattr(component, "sample"):
        _contracts.check_genome(component)
        _runs.check_runs(lambda: _host(7), component, 1, type(component).__name__)
    elif hasattr(component, "step") or any(hasattr(component, method) for method in _SLOTS):
        pristine, name = copy.deepcopy(component), type(component).__name__
        if hasattr(component, "select"):
            _contracts.check_selection(copy.deepcopy(component), genome)
        for slot in _slots(component):
            _runs.check_runs(partial(_compose, pristine, *slot), genome, objectives, name)
    elif hasattr(component, "evaluate"):
        raise AssertionError("pass a function or class that makes the evaluator from an objective")
    else:
        methods = ", ".join(["sample", *_SLOTS, "step", "evaluate"])
        hooked = any(hasattr(getattr(component, m, None), "panmix_impl") for m in dir(component))
        require(hooked, f"{component!r} is no component: it has no hooks and none of {methods}")
        _runs.check_observer(component, _host(7), genome)


def _default_genome(component: Any) -> Genome:
    if (needs := needs_of(component)) and not set(needs) & set(Coins.traits):
        raise ValueError(
            f"{type(component).__name__} needs a genome of the kind "
            f"{' or '.join(map(repr, needs))}: call check_component(component, genome)"
        )
    return Coins(12)


def _check_maker(make: Any) -> None:
    try:
        inspect.signature(make).bind("objective")
    except TypeError:
        raise AssertionError(
            f"{make!r} does not make an evaluator from an objective. For an operator, wrap a "
            "function of one individual in panmix.Mutation, or of two in panmix.Crossover"
        ) from None


def _slots(component: Any) -> list[tuple[str, int]]:
    """The methods to try a component by, each with a population size."""
    slots = [(method, size) for method in _SLOTS if hasattr(component, method) for size in _SIZES]
    return [("step", 0)] if hasattr(component, "step") else slots


def _compose(pristine: Any, method: str, size: int) -> Any:
    """An algorithm around a fresh copy of a component."""
    component = copy.deepcopy(pristine)
    if method == "step":
        return component
    return _host(size, **{_SLOTS[method]: _contracts.Watched(component, method)})


def _host(size: int, **given: Any) -> GA:
    stand_ins: dict[str, Any] = {
        "fitness": Indifferent(),
        "selection": Anyone(),
        "operators": Resample(),
        "replacement": Fittest(),
    }
    return GA(size=size, **stand_ins | given)
