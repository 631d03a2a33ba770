"""The genome of expression trees."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Protocol

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from panmix import Genome
from panmix.arrays import Genes, Indices
from panmix.fields import whole
from panmix.traits import Padded
from panmix_kernel import new_stream
from panmix_programs._arithmetic import run_trees
from panmix_programs._editing import grow_trees
from panmix_programs._grammar import Expression, Grammar
from panmix_programs._primitives import Constant, Primitive, as_constants, as_primitives
from panmix_programs._program import Program, Programs
from panmix_programs._text import read

_BLOCK = 512  # So many rows of every node fit in the processor's cache.


class TreeGenome(Genome[Program], Padded, Protocol):
    """The trait "tree": the genes are rows of a symbol and a value, in prefix order."""

    @property
    def grammar(self) -> Grammar:
        """The symbols, their types and the limits."""


def _as_variables(
    value: str | Iterable[str] | Mapping[str, Hashable] | Iterable[tuple[str, Hashable]],
) -> tuple[tuple[str, Hashable], ...]:
    if isinstance(value, str):
        return ((value, None),)
    named: Iterable[Any] = value.items() if isinstance(value, Mapping) else value
    return tuple(pair if isinstance(pair, tuple) else (pair, None) for pair in named)


@frozen
class Tree:
    """Genetic programming: expression trees over your own primitives (Cramer, 1985; Koza, 1992).

    Choose it to evolve a formula, a rule or a controller. The objective gets a `Program`. With
    types, every argument is given a subtree of its own type (Montana, 1995).

    Args:
        primitives: Functions, `Primitive`s, and names of built-in arithmetic: "add", "sub", "mul",
            "div", "square", "sqrt", "exp", "log", "sin", "cos", "tanh", "abs" and "neg".
        variables: The names of a program's inputs, or a dict of their names and types.
        constants: Fixed numbers, and `Constant`s for random ones.
        returns: The type of a whole program.
        max_size: The most nodes, up to 10,000.
        max_depth: The most edges from the root to a leaf, up to 100.
        mean_size: About how many nodes a random tree has, on average. Larger ones get off a plateau
            sooner, and smaller ones suit a search for a short formula.
        max_steps: How many branches of lazy primitives one call of a program may run, before it
            raises `StepLimitError`.

    >>> import panmix
    >>> x = np.linspace(-1, 1, 20)
    >>> error = lambda program: np.abs(program(x) - (x**3 + x)).max()
    >>> result = panmix.minimize(error, Tree(["add", "mul"], "x"), target=1e-9, seed=1)
    >>> result.x(10)
    1010.0
    """

    traits: ClassVar = ("tree",)
    primitives: tuple[Primitive, ...] = field(converter=as_primitives)
    variables: tuple[tuple[str, Hashable], ...] = field(default=(), converter=_as_variables)
    constants: tuple[Constant, ...] = field(default=(), converter=as_constants)
    returns: Hashable = field(default=None, kw_only=True)
    max_size: int = field(default=64, kw_only=True, validator=whole(1, 10_000))
    max_depth: int = field(default=17, kw_only=True, validator=whole(0, 100))
    mean_size: int = field(default=25, kw_only=True, validator=whole(1, 10_000))
    max_steps: int = field(default=100_000, kw_only=True, validator=whole())
    grammar: Grammar = field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        if len(variables := dict(self.variables)) < len(self.variables):
            raise ValueError(f"Tree's variables need different names, got {self.variables!r:.200}")
        limits = self.max_size, self.max_depth, self.max_steps
        grammar = Grammar(self.primitives, variables, self.constants, self.returns, limits)
        object.__setattr__(self, "grammar", grammar)

    @property
    def padding(self) -> Genes:
        """The genes of an unused slot."""
        return np.array([-1.0, 0.0])

    def lengths(self, genes: Genes) -> Indices:
        sizes: Indices = (genes[:, :, 0] >= 0).sum(axis=1)
        return sizes

    def canonical(self, genes: Genes) -> Genes:
        """Equal numbers are the same, whichever `Constant` they came from."""
        rows = genes.copy()
        np.minimum(rows[:, :, 0], len(self.grammar.names), out=rows[:, :, 0])
        return rows

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        table, least = self.grammar.table, self.grammar.least
        rooms = np.minimum(least[0, -1] - 1 + rng.geometric(1 / self.mean_size, n), self.max_size)
        genes = self._empty(n)
        grow_trees(genes, rooms, table, least, np.empty((self.max_size, 3)), new_stream(rng))
        return genes

    def decode(self, genes: Genes) -> Sequence[Program]:
        return Programs(self.grammar, genes.copy())

    def encode(self, x: Iterable[Program | Expression]) -> Genes:
        if isinstance(x, Programs) and x.grammar is self.grammar:
            return x.genes.copy()
        programs = [self.parse(program) for program in x]
        genes = self._empty(len(programs))
        for row, program in zip(genes, programs, strict=True):
            row[: len(program)] = program.nodes
        return genes

    def parse(self, source: Program | Expression) -> Program:
        """Read a program, and check its names, types and size. Nothing in the text is run.

        Args:
            source: Text as a program prints it, nested tuples, or a program of another tree.
        """
        if isinstance(source, Program):
            if source.grammar is self.grammar:
                return source
            source = source.expression
        expression = read(source) if isinstance(source, str) else source
        return Program(self.grammar, self.grammar.nodes(expression))

    def outputs(self, programs: Iterable[Program], *inputs: Any) -> NDArray[Any]:
        """Run a batch of programs, and give a row for each. Built-in arithmetic runs compiled.

        Args:
            programs: Such as the batch that a `Batch` objective gets.
            *inputs: A column for each variable.
        """
        if len(inputs) != len(self.variables):
            raise TypeError(f"the tree has {len(self.variables)} variables, got {len(inputs)}")
        shape = np.broadcast_shapes(*{np.shape(column) for column in inputs})
        if not self.grammar.compiled:
            return np.array([np.broadcast_to(program(*inputs), shape) for program in programs])
        genes, rows = self.encode(programs), int(np.prod(shape))
        columns = np.array([np.broadcast_to(c, shape) for c in inputs], float)
        columns = columns.reshape(len(inputs), rows)
        out, ends = np.empty((len(genes), rows)), np.empty(self.max_size, np.intp)
        values = np.empty((self.max_size, min(rows, _BLOCK)))
        for first in range(0, rows, _BLOCK):
            block = columns[:, first : first + _BLOCK].copy()
            run_trees(genes, self.grammar.table, block, ends, values, out, first)
        return out.reshape(len(genes), *shape)

    def _empty(self, n: int) -> Genes:
        return np.tile(self.padding, (n, self.max_size, 1))
