"""Every registered component keeps its protocol and says what it is for."""

import pytest

from covering import check_in_turn, place
from panmix import GA, registry
from panmix.testing import check_component
from specimens import components, label, specimen

SLOTS = ("fitnesses", "improvers", "matings", "operators", "replacements", "selections")


@pytest.mark.parametrize("entry", components(), ids=label)
def test_component_conforms(entry):
    component, genome, objectives = specimen(entry)
    if entry.kind in SLOTS or isinstance(component, GA):
        check_in_turn(place(entry.name), component, genome, objectives)
    else:
        check_component(component, genome, objectives=objectives)


def test_every_entry_loads_and_has_a_summary():
    summaries = {label(e): e.load().__doc__.partition("\n")[0] for e in registry.entries()}
    assert not [name for name, summary in summaries.items() if not summary.endswith(".")]
