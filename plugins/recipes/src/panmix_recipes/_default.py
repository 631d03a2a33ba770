"""Picks the default algorithm for a genome."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import cast

from panmix import Algorithm, Genome, Operator, hookimpl

# The first trait that a genome has names the module that knows it. Each has `operators(genome)`
# and `algorithm(genome, evaluations)`, and is imported late, with the plugins that it needs.
_MODULES = {
    "diploid": "_diploids",
    "tagged": "_tagged",
    "rated": "_numbers_rated",
    "reals": "_numbers",
    "mixed": "_numbers",
    "fixed-point": "_numbers",
    "ordering": "_orderings",
    "ordinal": "_orderings",
    "adjacency": "_orderings",
    "bits": "_strings",
    "letters": "_strings",
}


def _module(genome: Genome) -> ModuleType | None:
    traits = getattr(genome, "traits", ())
    name = next((module for trait, module in _MODULES.items() if trait in traits), None)
    return import_module(f"panmix_recipes.{name}") if name else None


def operators_for(genome: Genome) -> list[Operator]:
    """The crossover and mutation that suit a genome: its own `operators()`, or by its traits.

    >>> from panmix_binary import Bits
    >>> [type(operator).__name__ for operator in operators_for(Bits(8))]
    ['Uniform', 'BitFlip']
    """
    if hasattr(genome, "operators"):
        return list(genome.operators())
    if module := _module(genome):
        return list(module.operators(genome))
    raise ValueError(
        f"there is no default for {type(genome).__name__}: pass an algorithm, such as "
        f"panmix.GA(...), or give the genome `operators()` or one of the traits {list(_MODULES)}"
    )


def default(genome: Genome, objectives: int = 1, evaluations: int | None = None) -> Algorithm:
    """What a run uses when it is given no algorithm: a composition to print and to change.

    >>> from panmix_binary import Bits
    >>> hasattr(default(Bits(8), evaluations=1000), "step")
    True
    """
    if objectives > 1:
        algorithm = import_module("panmix_recipes._fronts").algorithm(
            genome, objectives, evaluations
        )
    elif (module := _module(genome)) and not hasattr(genome, "operators"):
        algorithm = module.algorithm(genome, evaluations)
    else:
        algorithm = import_module("panmix_recipes._classics").plain_ga(genome, evaluations)
    return cast("Algorithm", algorithm)


@hookimpl(trylast=True)
def default_algorithm(genome: Genome, objectives: int, evaluations: int | None) -> Algorithm:
    return default(genome, objectives, evaluations)
