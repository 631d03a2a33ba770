"""A working example of every registered component, for the tests and benchmarks that walk them.

Each module here is named for a package, and has `SPECIMENS`: "kind/name" to a function of the
genome's length n that returns a Specimen. It is imported only if that package is installed.
"""

from importlib import import_module
from typing import NamedTuple

from panmix import registry

_DEFAULTS = ("defaults", "multiobjective_defaults", "default_operators")
NOT_COMPONENTS = ("commands", "problems", "traits", "wrappers", *_DEFAULTS, registry.HOOKS)


class Specimen(NamedTuple):
    component: object
    """For an evaluator, a function from an objective to the evaluator."""
    genome: object = None
    objectives: int = 1


def components():
    return [entry for entry in registry.entries() if entry.kind not in NOT_COMPONENTS]


def specimen(entry, n=12):
    module = import_module(f"specimens.{entry.package.removeprefix('panmix-')}")
    return module.SPECIMENS[f"{entry.kind}/{entry.name}"](n)


def label(entry):
    return f"{entry.package}:{entry.kind}/{entry.name}"
