"""A tree as the objective sees it: a function that prints as its source."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from operator import itemgetter
from types import MethodType
from typing import Any, TypeAlias, overload

import numpy as np

from panmix.arrays import Genes
from panmix_programs._grammar import Expression, Grammar
from panmix_programs._primitives import ARITHMETIC, Primitive
from panmix_programs._text import write

# Each node becomes a function of a frame: the inputs, then the state and the steps left.
_Node: TypeAlias = Callable[[list[Any]], Any]
_STATE, _STEPS = -2, -1
_get_state = itemgetter(_STATE)


class StepLimitError(RuntimeError):
    """Step limit: a program has run more branches of lazy primitives than its tree's `max_steps`.

    Catch it in the objective, or count it as a failure with `Each(f, tolerate=StepLimitError)`.

    Args:
        *args: The message.

    >>> from panmix_programs import Primitive, Tree
    >>> def forever(body):
    ...     while True:
    ...         body()
    >>> Tree([Primitive(forever, lazy=True)], "x", max_steps=50).parse("forever(x)")(1)
    Traceback (most recent call last):
    panmix_programs._program.StepLimitError: the program has used up its max_steps
    """

    def __init__(self, *args: object) -> None:
        super().__init__(*args)


class Program:
    """Program: an individual of a `Tree`. Call it with a value or a column for each variable.

    `len` gives its number of nodes. Built-in arithmetic is not protected: where it is undefined it
    gives NaN or infinity, without a warning, and a run counts such a score as a failure.

    Args:
        grammar: That of its tree. Programs are made by a run, or by `Tree.parse`.
        nodes: Its genes, without the padding.

    >>> from panmix_programs import Tree
    >>> program = Tree(["add", "mul"], ["x", "y"], [2]).parse("add(x, mul(2, y))")
    >>> program, len(program), program([1, 2], 10)
    (x + 2 * y, 5, array([21., 22.]))
    """

    def __init__(self, grammar: Grammar, nodes: Genes) -> None:
        self.grammar, self.nodes = grammar, nodes

    def __call__(self, *inputs: Any, state: Any = None) -> Any:
        grammar = self.grammar
        if len(inputs) != len(grammar.variables):
            wanted = ", ".join(grammar.variables)
            raise TypeError(f"the program takes ({wanted:.200}), got {len(inputs)} arguments")
        if not grammar.compiled:
            return self._root([*inputs, state, grammar.max_steps])
        columns = [np.asarray(column, float) for column in inputs]
        outputs = np.empty(np.broadcast_shapes(*{column.shape for column in columns}))
        outputs[...] = self._root(columns)
        return outputs if outputs.ndim else float(outputs)

    @property
    def expression(self) -> Expression:
        """The program as nested tuples, such as `("add", "x", 1.5)`. `Tree.parse` takes it back."""
        return self.grammar.expression(self.nodes)

    def text(self, names: Mapping[str, str] | None = None, digits: int | None = None) -> str:
        """The source, for people to read. `str` gives the exact one, which `Tree.parse` takes.

        Args:
            names: Other names for the variables.
            digits: The significant digits of constants, or None for all.
        """
        return write(self.expression, names or {}, digits)[0]

    def __repr__(self) -> str:
        return self.text()

    def __len__(self) -> int:
        return len(self.nodes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self.expression == other.expression

    def __hash__(self) -> int:
        return hash(self.expression)

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.grammar, self.nodes)

    @cached_property
    def _root(self) -> _Node:
        grammar = self.grammar
        stack: list[_Node] = []
        for code, value in self.nodes.tolist()[::-1]:
            if (symbol := int(code)) < len(grammar.primitives):
                arguments = [stack.pop() for _ in grammar.takes[symbol]]
                stack.append(_call(grammar.primitives[symbol], arguments))
            elif symbol < len(grammar.names):
                stack.append(itemgetter(symbol - len(grammar.primitives)))
            else:
                number = value if grammar.compiled else grammar.number(symbol, value)
                stack.append(MethodType(_constant, number))
        quiet = any(ARITHMETIC.get(p.name) is p.function for p in grammar.primitives)
        return partial(_quietly, stack[0]) if quiet else stack[0]


def _constant(value: float, frame: list[Any]) -> float:
    return value


def _quietly(node: _Node, frame: list[Any]) -> Any:
    with np.errstate(all="ignore"):
        return node(frame)


def _call(primitive: Primitive, arguments: list[_Node]) -> _Node:
    """A function bound to a tuple: a closure has more objects, which busy the garbage collector."""
    if primitive.lazy:
        return MethodType(_call_lazily, (primitive.function, primitive.state, arguments))
    if primitive.state:
        arguments = [_get_state, *arguments]
    # The usual arities are spelt out, since a list for each call doubles the cost.
    run: Any = {1: _call_unary, 2: _call_binary}.get(len(arguments), _call_any)
    return MethodType(run, (primitive.function, *arguments))


def _call_unary(node: tuple[Any, _Node], frame: list[Any]) -> Any:
    function, a = node
    return function(a(frame))


def _call_binary(node: tuple[Any, _Node, _Node], frame: list[Any]) -> Any:
    function, a, b = node
    return function(a(frame), b(frame))


def _call_any(node: tuple[Any, ...], frame: list[Any]) -> Any:
    return node[0](*[argument(frame) for argument in node[1:]])


def _call_lazily(node: tuple[Any, bool, list[_Node]], frame: list[Any]) -> Any:
    function, takes_state, branches = node
    arguments = [frame[_STATE]] if takes_state else []
    for branch in branches:
        arguments.append(MethodType(_step, (branch, frame)))
    return function(*arguments)


def _step(pending: tuple[_Node, list[Any]]) -> Any:
    branch, frame = pending
    if not frame[_STEPS]:
        raise StepLimitError("the program has used up its max_steps")
    frame[_STEPS] -= 1
    return branch(frame)


class Programs(Sequence[Program]):
    """A decoded batch. A Program is made only when it is asked for."""

    ndim = 1

    def __init__(self, grammar: Grammar, genes: Genes) -> None:
        self.grammar, self.genes = grammar, genes

    def __len__(self) -> int:
        return len(self.genes)

    @overload
    def __getitem__(self, index: int) -> Program: ...
    @overload
    def __getitem__(self, index: slice) -> Programs: ...
    def __getitem__(self, index: int | slice) -> Program | Programs:
        if (genes := self.genes[index]).ndim == 3:
            return Programs(self.grammar, genes)
        return Program(self.grammar, genes[: np.count_nonzero(genes[:, 0] >= 0)].copy())

    def __repr__(self) -> str:
        return repr(list(self))
