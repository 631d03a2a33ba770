"""Kernels that run arithmetic trees over columns, and differentiate them."""

from __future__ import annotations

import math

import numpy as np

from panmix.arrays import Floats, Genes, Indices
from panmix_kernel import kernel
from panmix_programs._editing import find_ends
from panmix_programs._elementary import exp, log, sin
from panmix_programs._grammar import INPUT, OPCODE, VARIABLE
from panmix_programs._primitives import (
    ABS,
    ADD,
    COS,
    DIV,
    EXP,
    LOG,
    MUL,
    SIN,
    SQRT,
    SQUARE,
    SUB,
    TANH,
)


@kernel
def forward(tree: Genes, table: Floats, ends: Indices, columns: Floats, v: Floats) -> None:
    """Fill row i of `v` with the values of node i. Each loop is alone, so that it is vectorised."""
    rows = columns.shape[1]
    for i in range(ends[0] - 1, -1, -1):
        symbol, a = int(tree[i, 0]), i + 1
        opcode = int(table[symbol, OPCODE])
        b = ends[a] if 0 <= opcode <= DIV else a
        if opcode == VARIABLE:
            column = int(table[symbol, INPUT])
            for r in range(rows):
                v[i, r] = columns[column, r]
        elif opcode < 0:
            value = tree[i, 1]
            for r in range(rows):
                v[i, r] = value
        elif opcode <= SUB:
            sign = 1.0 if opcode == ADD else -1.0
            for r in range(rows):
                v[i, r] = v[a, r] + sign * v[b, r]
        elif opcode in (MUL, SQUARE):
            for r in range(rows):
                v[i, r] = v[a, r] * v[b, r]
        elif opcode == DIV:
            for r in range(rows):
                v[i, r] = v[a, r] / v[b, r]
        elif opcode == SQRT:
            for r in range(rows):
                v[i, r] = np.sqrt(v[a, r])
        elif opcode == EXP:
            exp(v, a, v, i)
        elif opcode == LOG:
            log(v, a, v, i)
        elif opcode <= COS:
            sin(v, a, v, i, opcode == COS)
        else:
            for r in range(rows):
                x = v[a, r]
                v[i, r] = math.tanh(x) if opcode == TANH else abs(x) if opcode == ABS else -x


@kernel
def backward(
    tree: Genes, start: int, table: Floats, ends: Indices, before: Indices, v: Floats, d: Floats
) -> None:
    """Reverse-mode differentiation: carry the derivative in `d[start]` down to the constants.

    `before[i]` counts the constants before node i, so that subtrees without any are passed over.
    """
    rows = v.shape[1]
    for i in range(start, ends[start]):
        opcode, a = int(table[int(tree[i, 0]), OPCODE]), i + 1
        if opcode < 0 or before[ends[i]] == before[i]:
            continue
        b = ends[a]
        if opcode <= SUB:
            sign = 1.0 if opcode == ADD else -1.0
            for r in range(rows):
                d[a, r], d[b, r] = d[i, r], sign * d[i, r]
        elif opcode == MUL:
            for r in range(rows):
                d[a, r], d[b, r] = d[i, r] * v[b, r], d[i, r] * v[a, r]
        elif opcode == DIV:
            for r in range(rows):
                share = d[i, r] / v[b, r]
                d[a, r], d[b, r] = share, -share * v[i, r]
        elif SIN <= opcode <= COS:
            sin(v, a, d, a, opcode == SIN)
            sign = 1.0 if opcode == SIN else -1.0
            for r in range(rows):
                d[a, r] *= sign * d[i, r]
        else:
            for r in range(rows):
                d[a, r] = d[i, r] * _slope(opcode, v[a, r], v[i, r])


@kernel
def _slope(opcode: int, x: float, y: float) -> float:
    """The derivative of a function that gives y at x."""
    if opcode == SQUARE:
        return 2 * x
    if opcode == SQRT:
        return 0.5 / y if y else 0.0
    if opcode == EXP:
        return y
    if opcode == LOG:
        return 1 / x
    if opcode == TANH:
        return 1 - y * y
    return 1.0 if opcode == ABS and x > 0 else -1.0


@kernel
def run_trees(
    genes: Genes, table: Floats, columns: Floats, ends: Indices, v: Floats, out: Floats, first: int
) -> None:
    """Write each tree's values into its row of `out`, from the column `first`."""
    for row in range(len(genes)):
        find_ends(genes[row], table, ends)
        forward(genes[row], table, ends, columns, v)
        for r in range(columns.shape[1]):
            out[row, first + r] = v[0, r]
