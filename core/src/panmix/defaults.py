"""Default algorithms and operators, which packages register by entry point.

| Group | Entry's name | It is a function |
| --- | --- | --- |
| `panmix.defaults` | A trait | `(genome, plan) -> Algorithm`, for one objective |
| `panmix.multiobjective_defaults` | A trait | The same, for several objectives |
| `panmix.default_operators` | A trait | `(genome) -> list[Operator]` |

In the first two groups, the entry `any` serves every genome that has operators, and the entry `ga`
gives the GA from which another takes the parts that were left out. The group `panmix.wrappers` has
two functions from an algorithm to an algorithm: `default` for what a run adds to any default, such
as avoiding repeats, and `noisy` for a run with `noisy=True`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from attrs import frozen

import panmix.registry as registry
from panmix._components import Algorithm, Operator
from panmix._genome import Genome
from panmix.protocols import SuggestingOperators, lacks, provides
from panmix.traits import STANDARD, traits_of


@frozen
class Plan:
    """What a default algorithm is told about the run.

    Args:
        objectives: How many there are.
        evaluations: The budget to plan for, or None if the run may end at any time.
        workers: How many evaluations can run at once.

    >>> from panmix_binary import Bits
    >>> import panmix
    >>> algorithm = algorithm_for(Bits(20), Plan(evaluations=900))
    >>> panmix.maximize(sum, Bits(20), algorithm, evaluations=900, seed=1).value
    20.0
    """

    objectives: int = 1
    evaluations: int | None = None
    workers: int = 1


def algorithm_for(genome: Genome, plan: Plan) -> Algorithm:
    """The default algorithm for a genome.

    It is the one registered for the genome's most specific trait. A genome with `operators()` of
    its own passes over the standard traits, and gets a search that uses those operators.

    Args:
        genome: The search space.
        plan: The run.

    >>> from panmix_real import Real
    >>> import panmix
    >>> box = Real([(-1, 1)] * 2)
    >>> panmix.minimize(sum, box, algorithm_for(box, Plan()), evaluations=500, seed=1).value
    -2.0
    """
    traits = _by_priority(genome)
    if provides(genome, SuggestingOperators):
        traits = [trait for trait in traits if trait not in STANDARD]
    algorithm: Algorithm = _registered(_kind(plan), [*traits, "any"], genome)(genome, plan)
    return algorithm


def wrapped(algorithm: Algorithm, genome: Genome, is_default: bool, noisy: bool) -> Algorithm:
    """An algorithm as a run steps it."""
    for wrap in _loaded("wrappers", "default") if is_default else ():
        algorithm = wrap(algorithm)
    return _registered("wrappers", ["noisy"], genome)(algorithm) if noisy else algorithm


def operators_for(genome: Genome) -> list[Operator]:
    """The usual crossover and mutation for a genome: its own `operators()`, or by its traits.

    Args:
        genome: The search space.

    >>> from panmix_binary import Bits
    >>> [type(operator).__name__ for operator in operators_for(Bits(8))]
    ['Uniform', 'BitFlip']
    """
    if provides(genome, SuggestingOperators):
        return list(genome.operators())
    return list(_registered("default_operators", _by_priority(genome), genome)(genome))


def usual_ga(genome: Genome, plan: Plan) -> Any:
    """The GA whose selection, fitness and replacement another takes if it has none."""
    return _registered(_kind(plan), ["ga"], genome)(genome, plan)


def missing_members(genome: object) -> list[str]:
    """A line for each trait that a genome claims without having its members."""
    faults = []
    for trait in traits_of(genome):
        declared = [STANDARD[trait]] if trait in STANDARD else _loaded("traits", trait)
        for protocol in declared:
            if names := lacks(genome, protocol):
                name = type(genome).__name__
                faults.append(f"{name} has the trait {trait!r}, but lacks {', '.join(names)}")
    return faults


def _kind(plan: Plan) -> str:
    return "defaults" if plan.objectives == 1 else "multiobjective_defaults"


def _by_priority(genome: Genome) -> list[str]:
    """The traits of plugins before the standard ones, and in each the most specific first."""
    if faults := missing_members(genome):
        raise ValueError("; ".join(faults))
    specific_first = traits_of(genome)[::-1]
    return sorted(specific_first, key=STANDARD.__contains__)


def _loaded(kind: str, name: str) -> Iterable[Any]:
    return (entry.load() for entry in registry.find(kind, name))


def _registered(kind: str, names: list[str], genome: Genome) -> Any:
    for name in names:
        for function in _loaded(kind, name):
            return function
    raise ValueError(
        f"no installed plugin has a default for {type(genome).__name__}: pass an algorithm with "
        "all its parts, such as panmix.GA(...), give the genome `operators()`, or install the "
        f"package that brings the default (`panmix plugins` lists the {kind} that are there)"
    )


__all__ = ["Plan", "algorithm_for", "operators_for"]
