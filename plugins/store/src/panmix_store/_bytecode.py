"""A function's instructions, without what cannot affect its result."""

from __future__ import annotations

import dis
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import pairwise
from types import CodeType
from typing import Any

Step = tuple[str, Any]
"""An operation and its argument."""

LOADS = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_NAME")
CLOCKS = ("time", "perf_counter", "monotonic", "now")
_HARMLESS = (*CLOCKS, "len", "round", "str", "repr", "format", "float", "int", "min", "max")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
_CALLS = ("CALL", "CALL_KW", "CALL_FUNCTION_EX")
_FILLERS = ("NOP", "EXTENDED_ARG", "PRECALL", "PUSH_NULL")


def steps_of(code: CodeType, displays: Callable[[str], bool]) -> Iterator[Step]:
    """Those of inner functions too. Arguments are spelt out, so that a docstring shifts nothing.

    Statements that only show something are left out: calls on a variable that `displays`.

    >>> def steps(function):
    ...     return list(steps_of(function.__code__, lambda name: name == "print"))
    >>> def chatty(x):
    ...     print("trying", x)
    ...     return x
    >>> steps(chatty) == steps(lambda x: x)
    True
    """
    yield "PARAMETERS", code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    kept: list[dis.Instruction] = []
    for instruction in dis.get_instructions(code):
        if instruction.opname == "KW_NAMES":  # Python 3.11 does not look these up.
            instruction = instruction._replace(argval=code.co_consts[instruction.arg or 0])
        if instruction.opname == "POP_TOP" and _only_shows(call := _last_call(kept), displays):
            del kept[-len(call) :]
        elif instruction.opname not in _FILLERS:
            kept.append(instruction)
    offsets = [instruction.offset for instruction in kept]
    for instruction in kept:
        if isinstance(value := instruction.argval, CodeType):
            yield from steps_of(value, displays)
        elif instruction.opcode in dis.hasjrel:
            yield instruction.opname, bisect_left(offsets, value)
        elif instruction.opname == "BINARY_OP":
            yield instruction.opname, instruction.argrepr
        elif isinstance(value, frozenset):
            yield instruction.opname, sorted(map(ascii, value))
        else:
            yield instruction.opname, value


def _last_call(instructions: list[dis.Instruction]) -> list[dis.Instruction]:
    """If they end in a call, those that lie within it in the source."""
    if not instructions or instructions[-1].opname not in _CALLS[:2]:
        return []
    start, end = _span(instructions[-1])
    first = len(instructions)
    while first and start <= (span := _span(instructions[first - 1]))[0] < span[1] <= end:
        first -= 1
    return instructions[first:]


def _span(instruction: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]]:
    line, last_line, column, last_column = (n or 0 for n in instruction.positions or [0] * 4)
    return (line, column), (last_line, last_column)


def _only_shows(call: list[dis.Instruction], displays: Callable[[str], bool]) -> bool:
    """What is printed to a file may be a simulator's input, and an inner call may do the work."""
    if not call or call[0].opname not in LOADS or not displays(call[0].argval):
        return False
    inner = sum(each.opname in _CALLS for each in call[:-1])
    harmless = sum(
        each.argval in _HARMLESS and following.opname not in _ATTRIBUTES  # `time.time` is one.
        for each, following in pairwise(call)
        if each.opname in LOADS + _ATTRIBUTES
    )
    to_file = any(type(each.argval) is tuple and "file" in each.argval for each in call)
    stores = any(each.opname.startswith("STORE") for each in call)
    return inner <= harmless and not to_file and not stores
