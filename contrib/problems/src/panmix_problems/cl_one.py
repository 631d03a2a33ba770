"""CL-ONE: a semantic network compiled to classifiers, with no learning (Forrest, 1985).

A message has 32 bits: a tag of 3, a link of 9, a concept of 10 and a subject of 10. The tags have
the book's names, but it does not give the rules, and these are panmix's own. Number restrictions
are left out.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations, product
from typing import NamedTuple

from panmix_classifier import ProductionSystem

NORM, ON, HOLD, MEM, PRE = "000", "001", "010", "011", "101"
_UP, _DOWN, _ANY, _MOST = 0, 1, "#" * 10, 100


class Concept(NamedTuple):
    """A KL-ONE concept.

    Args:
        parents: The concepts that it specialises.
        roles: For each role that it adds or narrows, the concept that its values belong to.
        primitive: Whether there is more to it than that. One without parents always is.
    """

    parents: Sequence[str] = ()
    roles: Mapping[str, str] = {}
    primitive: bool = False


EXAMPLE = {
    "Thing": Concept(),
    "Legs": Concept(["Thing"], primitive=True),
    "Gender": Concept(["Thing"], primitive=True),
    "Young": Concept(["Thing"], primitive=True),
    "Male": Concept(["Gender"], primitive=True),
    "Female": Concept(["Gender"], primitive=True),
    "Person": Concept(["Thing"], {"Limb": "Legs", "Sex": "Gender"}, primitive=True),
    "Man": Concept(["Person"], {"Sex": "Male"}),
    "Woman": Concept(["Person"], {"Sex": "Female"}),
    "YoungMan": Concept(["Person"], {"Sex": "Male", "Age": "Young"}),
    "HighRiskDriver": Concept(["Person"], {"Sex": "Male", "Age": "Young"}),
}
"""The network of figure 7.29 in Goldberg (1989)."""


class Network:
    """A network as rules, which have been run until they post nothing new.

    Args:
        concepts: By name. There are at most 100, and at most 100 roles.

    Attributes:
        system: The rules.

    >>> network = Network(EXAMPLE)
    >>> network.subsumes("Man", "YoungMan"), network.subsumes("Woman", "Man")
    (True, False)
    """

    def __init__(self, concepts: Mapping[str, Concept]) -> None:
        roles = sorted({role for concept in concepts.values() for role in concept.roles})
        if max(len(concepts), len(roles)) > _MOST:
            raise ValueError(f"a network has at most {_MOST} concepts and {_MOST} roles")
        self._names = {name: f"{at:010b}" for at, name in enumerate(concepts)}
        self._roles = {role: at for at, role in enumerate(roles)}
        self.system = ProductionSystem(self._compile(concepts))
        self._facts = [self._head(NORM, to, c) + self._code(c) for c in concepts for to in (0, 1)]
        while new := set(self.system.cycle(self._facts)).difference(self._facts):
            self._facts += sorted(new)

    def _code(self, name: str) -> str:
        if name not in self._names:
            raise ValueError(f"the network has no concept {name!r:.100}")
        return self._names[name]

    def _head(self, tag: str, link: int, concept: str) -> str:
        """A message up to its subject.

        NORM UP says that the subject is a kind of the concept, NORM DOWN that it is a declared
        ancestor of it, and ON that the subject has a role whose values are of that concept.
        """
        return f"{tag}{link:09b}{self._code(concept)}"

    def _compile(self, concepts: Mapping[str, Concept]) -> Iterator[str]:
        head = self._head
        for name, (parents, roles, primitive) in concepts.items():
            for parent in parents:
                yield f"{head(NORM, _UP, name)}{_ANY} -> {head(NORM, _UP, parent)}{_ANY}"
                yield f"{head(NORM, _DOWN, parent)}{_ANY} -> {head(NORM, _DOWN, name)}{_ANY}"
            if parents and not primitive:
                needs = [head(NORM, _UP, parent) for parent in parents]
                needs += [head(ON, self._roles[role], value) for role, value in roles.items()]
                yield f"{'X '.join(needs)}X -> {head(NORM, _UP, name)}X"
        uses = [(name, *use) for name, concept in concepts.items() for use in concept.roles.items()]
        for (name, role, narrow), (_, other, wide) in product(uses, repeat=2):
            if role == other:
                within = head(NORM, _UP, wide) + self._code(narrow)
                has = head(ON, self._roles[role], wide)
                yield f"{head(NORM, _UP, name)}{_ANY} {within} -> {has}{_ANY}"

    def subsumes(self, general: str, specific: str) -> bool:
        """Whether all that is one concept is also the other.

        Args:
            general: The name of the wider.
            specific: That of the narrower.
        """
        return self._head(NORM, _UP, general) + self._code(specific) in self._facts

    def most_specific_subsumers(self, name: str, declared: bool = False) -> list[str]:
        """The other concepts that subsume one, except those that are above another of them.

        Args:
            name: The concept.
            declared: Whether only declared links put one above another, as the book's answer needs.
        """
        head, code = self._head, self._code
        self._code(name)
        found = [other for other in self._names if other != name and self.subsumes(other, name)]
        rules = [
            f"{head(NORM, _DOWN, low)}{code(high)} -> {HOLD}{code(high):0>29}"
            if declared
            else f"{head(NORM, _UP, high)}{code(low)} -{head(NORM, _UP, low)}{code(high)}"
            f" -> {HOLD}{code(high):0>29}"
            for high, low in permutations(found, 2)
        ]
        marks = ProductionSystem(rules).cycle(self._facts)
        members = [f"{MEM}{code(other):0>29}" for other in found]
        left = ProductionSystem(f"{MEM}X -{HOLD}X -> {PRE}X").cycle(members + marks)
        return [other for other in found if f"{PRE}{code(other):0>29}" in left]
