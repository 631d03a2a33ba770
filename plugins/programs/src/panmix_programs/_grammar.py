"""The symbols of a tree genome, as Python objects and as the tables that kernels read.

A tree's genes are rows (symbol, value) in prefix order, followed by rows of (-1, 0).
"""

from __future__ import annotations

import keyword
import math
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from panmix.arrays import Genes
from panmix_programs._primitives import ARITHMETIC, MOST_ARGUMENTS, Constant, Primitive

Expression: TypeAlias = str | float | tuple[Any, ...]
"""A terminal's name, a number, or a tuple of a function's name and its arguments."""

# The columns of `Grammar.table`. The types of the arguments begin at TAKES.
ARITY, TYPE, OPCODE, INPUT, WEIGHT, LOW, HIGH, TAKES = range(8)
# The opcodes beside those of arithmetic. A REAL can take any value, and a WHOLE those in its range.
PYTHON, VARIABLE, REAL, WHOLE, FIXED = range(-5, 0)


class Grammar:
    """The primitives, the variables and the constants, numbered in that order.

    Attributes:
        table: A row for each symbol. Type 0 is that of a whole tree.
        least: The size of the smallest tree of each type (rows) within each depth (columns).
        compiled: Whether every primitive is built-in arithmetic.
    """

    def __init__(
        self,
        primitives: Sequence[Primitive],
        variables: Mapping[str, Hashable],
        constants: Sequence[Constant],
        returns: Hashable,
        limits: tuple[int, int, int],
    ) -> None:
        self._arguments = primitives, variables, constants, returns, limits
        self.primitives, self.variables, self.constants = primitives, variables, constants
        self.max_size, self.max_depth, self.max_steps = limits
        self.names = [*(p.name for p in primitives), *variables]
        _check_names(self.names)
        self._symbols = {name: symbol for symbol, name in enumerate(self.names)}
        self.takes = [p.argument_types() for p in primitives]
        self.takes += [()] * (len(variables) + len(constants))
        self.types = [*(p.returns for p in primitives), *variables.values()]
        self.types += [constant.type for constant in constants]
        self._returns = returns
        self._fill_tables()
        self.compiled = PYTHON not in self.table[:, OPCODE]

    def __reduce__(self) -> tuple[Any, ...]:
        return Grammar, self._arguments

    def expression(self, nodes: Genes) -> Expression:
        """The expression for a tree's genes, without their padding."""
        stack: list[Expression] = []
        for code, value in nodes.tolist()[::-1]:
            if (symbol := int(code)) >= len(self.names):
                stack.append(self.number(symbol, value))
            else:
                arguments = [stack.pop() for _ in self.takes[symbol]]
                stack.append((self.names[symbol], *arguments) if arguments else self.names[symbol])
        return stack[0]

    def number(self, symbol: int, value: float) -> float:
        """A constant's value, as a program sees it."""
        return int(value) if self.constants[symbol - len(self.names)].integer else value

    def nodes(self, expression: Expression) -> Genes:
        """The genes for an expression, without padding."""
        nodes = np.array(list(self._walk(expression, self._returns, 0)), float)
        if len(nodes) > self.max_size:
            raise ValueError(f"the program has {len(nodes)} nodes, over max_size={self.max_size}")
        return nodes

    def _walk(self, part: Expression, wanted: Hashable, depth: int) -> Iterator[tuple[int, float]]:
        if depth > self.max_depth:
            raise ValueError(f"the program is deeper than max_depth={self.max_depth}")
        if isinstance(part, int | float):
            yield self._constant_for(part, wanted), part
            return
        name, *arguments = part if isinstance(part, tuple) and part else (part,)
        if not isinstance(name, str) or name not in self._symbols:
            raise ValueError(f"{name!r:.80} is none of {', '.join(self.names):.300}")
        symbol = self._symbols[name]
        if len(arguments) != len(takes := self.takes[symbol]):
            raise ValueError(f"{name} takes {len(takes)} arguments, got {len(arguments)}")
        if self.types[symbol] != wanted:
            raise ValueError(f"{name} has the type {self.types[symbol]!r}, where {wanted!r} is due")
        yield symbol, 0.0
        for argument, kind in zip(arguments, takes, strict=True):
            yield from self._walk(argument, kind, depth + 1)

    def _constant_for(self, value: float, wanted: Hashable) -> int:
        fitting = [
            (constant.integer != isinstance(value, int), constant.free, symbol)
            for symbol, constant in enumerate(self.constants, len(self.names))
            if constant.type == wanted and abs(value) <= 1.79e308 and constant.holds(value)
        ]
        if not fitting:
            raise ValueError(f"none of the tree's constants can be {value!r:.80} in that place")
        return min(fitting)[2]

    def _fill_tables(self) -> None:
        taken = [kind for takes in self.takes for kind in takes]
        kinds = list(dict.fromkeys([self._returns, *self.types, *taken]))
        self.table = table = np.zeros((len(self.types), TAKES + MOST_ARGUMENTS))
        for row, kind, takes in zip(table, self.types, self.takes, strict=True):
            row[[ARITY, TYPE, WEIGHT]] = len(takes), kinds.index(kind), 1
            row[TAKES : TAKES + len(takes)] = [kinds.index(kind) for kind in takes]
        first, last = len(self.primitives), len(self.names)
        table[:first, OPCODE] = [_opcode(primitive) for primitive in self.primitives]
        table[first:last, OPCODE], table[first:last, INPUT] = VARIABLE, range(last - first)
        for row, c in zip(table[last:], self.constants, strict=True):
            row[[OPCODE, LOW, HIGH]] = REAL if c.free else WHOLE, c.low, c.high
            if c.low == c.high:
                row[OPCODE] = FIXED
            else:  # So that constants are still drawn among many variables.
                row[WEIGHT] = max(1, len(self.variables) / 3)

        self.least = least = np.full((len(kinds), self.max_depth + 1), math.inf)
        forms = {(int(r[TYPE]), *map(int, r[TAKES : TAKES + int(r[ARITY])])) for r in table}
        for depth in range(self.max_depth + 1):
            for kind, *arguments in forms:
                size = 1 + sum(least[a, depth - 1] if depth else math.inf for a in arguments)
                least[kind, depth] = min(least[kind, depth], size)
        for kind, smallest in zip(kinds, least[:, -1], strict=True):
            if smallest > self.max_size and kind in (self._returns, *taken):
                raise ValueError(
                    f"no tree{'' if kinds == [None] else f' of the type {kind!r}'} fits within "
                    "max_size and max_depth: add variables, constants or other terminals, or "
                    "check `returns` and the types"
                )


def _opcode(primitive: Primitive) -> int:
    function = ARITHMETIC.get(primitive.name)
    if function is not primitive.function or primitive.lazy or primitive.state:
        return PYTHON
    plain = len(primitive.argument_types()) == ARITHMETIC[primitive.name].nin
    return list(ARITHMETIC).index(primitive.name) if plain else PYTHON


def _check_names(names: list[str]) -> None:
    for name, count in Counter(names).items():
        plain = isinstance(name, str) and name.isidentifier() and not keyword.iskeyword(name)
        if not plain or not unicodedata.is_normalized("NFKC", name):
            raise ValueError(
                f"a primitive or variable needs a name that Python would take, got {name!r}: "
                "rename it, as in Primitive(f, name='both')"
            )
        if count > 1:
            raise ValueError(f"{count} primitives or variables are named {name!r}: rename them")
