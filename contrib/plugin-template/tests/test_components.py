import numpy as np

from panmix import Context, registry
from panmix.testing import check_component
from panmix_template import Milestones, Mixture, Pour


def test_the_genome_conforms():
    check_component(Mixture(4))


def test_the_operator_conforms():
    check_component(Pour(rate=0.5), Mixture(4))


def test_the_observer_conforms():
    check_component(Milestones())


def test_pour_changes_two_parts_of_about_as_many_as_its_rate():
    parents = np.full((1000, 1, 4), 0.25)
    children = Pour(rate=0.3).vary(parents.copy(), Context(Mixture(4), seed=1))
    changed = (children != parents).sum(axis=2)
    assert set(changed.flat) == {0, 2}
    assert 250 < np.count_nonzero(changed) < 350


def test_the_entry_points_are_installed():
    assert registry.load("genomes", "mixture") is Mixture
    assert registry.load("operators", "pour") is Pour
    assert registry.load("observers", "milestones") is Milestones
