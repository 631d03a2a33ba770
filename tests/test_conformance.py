"""Every registered component keeps its protocol and says what it is for."""

import pytest

from panmix import registry
from panmix.testing import check_component
from specimens import components, label, specimen


@pytest.mark.parametrize("entry", components(), ids=label)
def test_component_conforms(entry):
    component, genome, objectives = specimen(entry)
    check_component(component, genome, objectives=objectives)


@pytest.mark.parametrize("entry", registry.entries(), ids=label)
def test_entry_loads_and_has_a_summary(entry):
    assert entry.load().__doc__.partition("\n")[0].endswith(".")
