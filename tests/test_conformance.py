"""Every registered component keeps its protocol and says what it is for."""

from itertools import cycle

import pytest

from covering import EXHAUSTIVE, rotated
from panmix import registry
from panmix.testing import _runs, check_component
from specimens import components, label, specimen

SLOTS = ("fitnesses", "improvers", "matings", "operators", "replacements", "selections")


def give_each_size_one_landscape(name, monkeypatch):
    """The kit tries a GA's part at four sizes, and at each on three landscapes."""
    landscapes, check_runs = cycle(rotated(_runs._LANDSCAPES, name)), _runs.check_runs

    def on_the_next_landscape(*arguments):
        monkeypatch.setattr(_runs, "_LANDSCAPES", [next(landscapes)])
        check_runs(*arguments)

    monkeypatch.setattr(_runs, "check_runs", on_the_next_landscape)


@pytest.mark.parametrize("entry", components(), ids=label)
def test_component_conforms(entry, monkeypatch):
    if entry.kind in SLOTS and not EXHAUSTIVE:
        give_each_size_one_landscape(entry.name, monkeypatch)
    component, genome, objectives = specimen(entry)
    check_component(component, genome, objectives=objectives)


@pytest.mark.parametrize("entry", registry.entries(), ids=label)
def test_entry_loads_and_has_a_summary(entry):
    assert entry.load().__doc__.partition("\n")[0].endswith(".")
