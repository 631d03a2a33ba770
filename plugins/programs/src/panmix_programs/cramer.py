"""Cramer's languages TB and JB (1985), the first evolved programs, and his partial credit.

Both have five instructions on six integer variables: block, loop, copy, zero and increment. TB
nests them as a tree. JB lists them as triples of integers that refer to one another.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from panmix_programs import Constant, Primitive, Program, StepLimitError, Tree

VARIABLES, STEPS = 6, 1000
_INPUTS, _OUTPUT = slice(3, 5), 5
_BLOCK, _LOOP, _COPY, _ZERO, _INCREMENT = range(5)
_UNSET = -1  # What the output holds at first, so that a change to it can be seen.

_Branch: TypeAlias = Callable[[], Any]


def _block(first: _Branch, second: _Branch) -> None:
    first()
    second()


def _loop(variables: list[int], count: _Branch, body: _Branch) -> None:
    for _ in range(variables[count()]):
        body()


def _copy(variables: list[int], target: int, source: int) -> None:
    variables[target] = variables[source]


def _zero(variables: list[int], target: int) -> None:
    variables[target] = 0


def _increment(variables: list[int], target: int) -> None:
    variables[target] += 1


def tb(max_steps: int = STEPS) -> Tree:
    """The genome of TB programs, which are statements nested at most six deep.

    Args:
        max_steps: The step limit of one run of a program.

    >>> multiplier = tb().parse("block(zero(5), loop(3, loop(4, increment(5))))")
    >>> run_tb(multiplier, 6, 7)
    42
    """
    do, name = "statement", "variable"
    primitives = [
        Primitive(_block, [do, do], do, name="block", lazy=True),
        Primitive(_loop, [name, do], do, name="loop", lazy=True, state=True),
        Primitive(_copy, [name, name], do, name="copy", state=True),
        Primitive(_zero, [name], do, name="zero", state=True),
        Primitive(_increment, [name], do, name="increment", state=True),
    ]
    names = Constant(0, VARIABLES - 1, integer=True, type=name)
    return Tree(primitives, (), names, returns=do, max_size=40, max_depth=6, max_steps=max_steps)


def run_tb(program: Program, a: int, b: int) -> int:
    """Run a TB program, and give V5 as it is at the end or at the step limit.

    Args:
        program: One of `tb()`.
        a: The value of V3. V0 to V2 start at 0, and V5 at -1.
        b: The value of V4.
    """
    variables = _variables(a, b)
    with suppress(StepLimitError):
        program(state=variables)
    return variables[_OUTPUT]


def run_jb(code: Sequence[int], a: int, b: int, max_steps: int = STEPS) -> int:
    """Run a JB program, and give V5 as it is at the end or at the step limit.

    Args:
        code: Triples of an instruction and two operands, which all wrap around. The first is the
            main statement, and the others are numbered from 0. Integers left over are ignored.
        a: The value of V3, as for `run_tb`.
        b: The value of V4.
        max_steps: The most statements that are run. References may form a cycle.

    >>> run_jb([0, 0, 1, 3, 5, 8, 1, 3, 2, 1, 4, 3, 4, 5, 9, 9, 2], 6, 7)
    42
    """
    if len(code) < 6:
        raise ValueError(f"a JB program needs two triples or more, got {len(code)} integers")
    main, *others = np.reshape(code[: len(code) // 3 * 3], (-1, 3)).tolist()
    variables, pending = _variables(a, b), [(main, 1)]  # Statements, and how often they are due.
    for _ in range(max_steps):
        if not pending:
            break
        statement, times = pending.pop()
        if times > 1:
            pending.append((statement, times - 1))
        instruction, first, second = statement[0] % 5, statement[1], statement[2]
        if instruction == _BLOCK:
            pending += [(others[second % len(others)], 1), (others[first % len(others)], 1)]
        elif instruction == _LOOP and variables[first % VARIABLES] > 0:
            pending.append((others[second % len(others)], variables[first % VARIABLES]))
        elif instruction == _COPY:
            _copy(variables, first % VARIABLES, second % VARIABLES)
        elif instruction == _ZERO:
            _zero(variables, first % VARIABLES)
        elif instruction == _INCREMENT:
            _increment(variables, first % VARIABLES)
    return variables[_OUTPUT]


def _variables(a: int, b: int) -> list[int]:
    variables = [0] * VARIABLES
    variables[_INPUTS], variables[_OUTPUT] = (a, b), _UNSET
    return variables


def credit(function: Callable[[int, int], int], partial: bool = True) -> float:
    """Cramer's score for a multiplier, on the inputs 0 to 4. It is 1 only if all 25 are right.

    Args:
        function: Runs a program on two inputs.
        partial: Whether to give partial credit. Three tenths of the score are then for changing
            the output, for depending on the inputs, and for giving multiples of an input.
            The rest, or without it all, is the share of right answers.

    >>> credit(lambda a, b: a * b), round(credit(lambda a, b: a), 3), credit(lambda a, b: a, False)
    (1.0, 0.452, 0.36)
    """
    a, b = np.indices((5, 5))
    outputs = np.array([[function(i, j) for j in range(5)] for i in range(5)])
    right = float((outputs == a * b).mean())
    if not partial or right == 1:
        return right
    changes = (outputs != _UNSET).any()
    reads = _share((outputs != outputs[:1]).any(), (outputs != outputs[:, :1]).any())
    multiples = outputs[1:, 1:]
    multiplies = _share(
        *((multiples > 0).all() and not (multiples % x[1:, 1:]).any() for x in (a, b))
    )
    return float(0.7 * right + 0.1 * (changes + reads + multiplies))


def _share(*holds: object) -> float:
    return sum(map(bool, holds)) / len(holds)
