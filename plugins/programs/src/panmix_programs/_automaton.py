"""Finite-state machines as a genome."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product, repeat
from typing import Any, ClassVar, Protocol

import numpy as np
from attrs import field, frozen

from panmix import Genome
from panmix.arrays import Genes, Indices
from panmix.fields import rule, whole
from panmix.traits import Padded
from panmix_kernel import kernel

NEXT, OUTPUT = range(2)
_MOST = 1000


@frozen(repr=False)
class Machine:
    """Mealy machine: an individual of an `Automaton`. Call it with inputs to get its outputs.

    It starts in state 0. `len` gives its number of states.

    Args:
        states: For each state, a dict from each input to (the output, the next state).

    >>> parity = Machine([{0: ("even", 0), 1: ("odd", 1)}, {0: ("odd", 1), 1: ("even", 0)}])
    >>> parity([1, 0, 1]), parity.step(1, 0)
    (['odd', 'odd', 'even'], ('odd', 1))
    """

    states: Sequence[Mapping[Any, tuple[Any, int]]]

    def __call__(self, inputs: Iterable[Any]) -> list[Any]:
        outputs, state = [], 0
        for symbol in inputs:
            output, state = self.step(state, symbol)
            outputs.append(output)
        return outputs

    def step(self, state: int, symbol: Any) -> tuple[Any, int]:
        """Take one input, as in a game or a control loop. Give the output and the next state.

        Args:
            state: The current one, which is 0 at first.
            symbol: The input.
        """
        try:
            return self.states[state][symbol]
        except KeyError:
            raise ValueError(f"{symbol!r} is none of the inputs {list(self.states[0])}") from None

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        return f"Machine({self.states!r})"


class AutomatonGenome(Genome[Machine], Padded, Protocol):
    """The trait "automaton": the genes give a next state and an output for each state and input."""

    @property
    def outputs(self) -> Sequence[Hashable]:
        """The symbols that a machine can give."""


def _as_symbols(value: int | Iterable[Hashable]) -> tuple[Hashable, ...]:
    return tuple(range(min(value, _MOST + 1)) if isinstance(value, int) else value)


_alphabet = rule(lambda s: 0 < len(s) == len(set(s)) <= _MOST, "1 to 1,000 different symbols")


@frozen
class Automaton:
    """Finite-state machines, as in evolutionary programming (Fogel, Owens and Walsh, 1966).

    Choose it for a predictor, a controller or a strategy that needs memory. The objective gets a
    `Machine`, without the states that cannot be reached.

    Args:
        inputs: The symbols that a machine reads, or their number.
        outputs: The symbols that it gives, or their number.
        max_states: The most states, up to 1,000.

    >>> import panmix
    >>> hits = lambda machine: sum(a == b for a, b in zip(machine("aaaaaa"), "xxyxxy"))
    >>> result = panmix.maximize(hits, Automaton("a", "xy", max_states=3), seed=1)
    >>> "".join(result.x("a" * 9))
    'xxyxxyxxy'
    """

    traits: ClassVar = ("automaton",)
    inputs: tuple[Hashable, ...] = field(converter=_as_symbols, validator=_alphabet)
    outputs: tuple[Hashable, ...] = field(converter=_as_symbols, validator=_alphabet)
    max_states: int = field(default=16, validator=whole(1, _MOST))

    @property
    def padding(self) -> Genes:
        """The genes of an unused state."""
        return np.full((len(self.inputs), 2), -1, np.int16)

    def lengths(self, genes: Genes) -> Indices:
        counts: Indices = (genes[:, :, 0, NEXT] >= 0).sum(axis=1)
        return counts

    def canonical(self, genes: Genes) -> Genes:
        """The states that can be reached, numbered in the order in which they are."""
        reached = np.full(genes.shape, -1, genes.dtype)
        if (row := _renumber(np.ascontiguousarray(genes), reached)) >= 0:
            raise ValueError(
                f"a transition leads to an unused state in {genes[row].tolist()!r:.200}"
            )
        return reached

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        shape = n, self.max_states, len(self.inputs)
        counts = rng.integers(1, self.max_states + 1, (n, 1, 1))
        drawn = rng.integers(counts, size=shape), rng.integers(len(self.outputs), size=shape)
        genes = np.stack(drawn, axis=-1).astype(np.int16)
        genes[np.arange(self.max_states) >= counts[:, 0]] = -1
        return genes

    def decode(self, genes: Genes) -> list[Machine]:
        tables = self.canonical(genes)
        counts = self.lengths(tables).tolist()
        return [self._machine(table[:count]) for table, count in zip(tables, counts, strict=True)]

    def encode(self, x: Iterable[Machine]) -> Genes:
        machines = list(x)
        genes = np.tile(self.padding, (len(machines), self.max_states, 1, 1))
        for table, machine in zip(genes, machines, strict=True):
            if not isinstance(machine, Machine) or not 0 < len(machine) <= self.max_states:
                wanted = f"a Machine of 1 to {self.max_states} states"
                raise ValueError(f"an individual must be {wanted}, got {machine!r:.200}")
            for row, state in zip(table, machine.states, strict=False):
                if set(state) != set(self.inputs) or not all(
                    output in self.outputs and to in range(len(machine))
                    for output, to in state.values()
                ):
                    raise ValueError(
                        f"a state needs one of the outputs and a next state for each of the inputs "
                        f"{self.inputs}, got {state!r:.200}"
                    )
                row[:] = [(state[s][1], self.outputs.index(state[s][0])) for s in self.inputs]
        return genes

    @cached_property
    def _entries(self) -> Genes:
        """Every (output, next state), for machines to share: most of their cost is making these."""
        pairs = np.fromiter(product(self.outputs, range(self.max_states)), object)
        return pairs.reshape(len(self.outputs), self.max_states)

    def _machine(self, table: Genes) -> Machine:
        entries = iter(self._entries[table[..., OUTPUT], table[..., NEXT]].ravel().tolist())
        # Each state takes the next entry for each input.
        return Machine(list(map(dict, map(zip, repeat(self.inputs, len(table)), repeat(entries)))))


@kernel
def _renumber(genes: Genes, reached: Genes) -> int:
    """Copy states in breadth-first order from state 0. Give the first broken machine, or -1."""
    size = genes.shape[1]
    found, numbers = np.zeros(size, np.intp), np.empty(size, np.intp)
    for row in range(len(genes)):
        numbers[:] = -1
        numbers[0], count, done = 0, 1, 0
        while done < count:
            for symbol in range(genes.shape[2]):
                to = genes[row, found[done], symbol, NEXT]
                if not 0 <= to < size:
                    return row
                if numbers[to] < 0:
                    numbers[to], found[count] = count, to
                    count += 1
                reached[row, done, symbol, NEXT] = numbers[to]
                reached[row, done, symbol, OUTPUT] = genes[row, found[done], symbol, OUTPUT]
            done += 1
    return -1
