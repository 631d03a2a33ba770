"""Kernels that fit trees to data: linear scaling of their terms, and Levenberg-Marquardt.

`data` has the target and the roots of the weights, whose squares sum to 1. `basis` holds weighted
columns of the design: the terms, then a derivative for each constant, and last the residual.
"""

from __future__ import annotations

import math

import numpy as np

from panmix.arrays import Floats, Genes, Indices
from panmix_kernel import kernel, wide
from panmix_programs._arithmetic import backward, forward
from panmix_programs._editing import find_ends
from panmix_programs._grammar import ARITY, OPCODE, REAL
from panmix_programs._primitives import ADD, SUB

_TARGET, _ROOTS = range(2)
_COLLINEAR = 1e-13
_CONVERGED = 1e-4  # A step that promises less than this share of the error is not taken.


@kernel
def measure(genes: Genes, table: Floats, most: int, sizes: Indices, constants: Indices) -> None:
    """Count each tree's real constants, and its nodes with 1 more for those and 2 for a term."""
    for row in range(len(genes)):
        size, reals, terms, open_ = 0, 0, 1, 0
        while size < genes.shape[1] and genes[row, size, 0] >= 0:
            symbol = int(genes[row, size, 0])
            if not open_ and ADD <= table[symbol, OPCODE] <= SUB and terms < most:
                terms += 1
            else:  # `open_` counts the subtrees that the current term still lacks.
                open_ = max(open_, 1) - 1 + int(table[symbol, ARITY])
            size, reals = size + 1, reals + (table[symbol, OPCODE] == REAL)
        sizes[row], constants[row] = size + reals + 2 * (terms - 1), reals


@kernel
def find_terms(tree: Genes, table: Floats, ends: Indices, most: int, terms: Indices) -> int:
    """Note the roots of up to `most` terms of the outermost sum, and give their number."""
    node, count, splits = 0, 0, 0
    while node < ends[0]:
        if ADD <= table[int(tree[node, 0]), OPCODE] <= SUB and splits + 1 < most:
            node, splits = node + 1, splits + 1
        else:
            terms[count], count, node = node, count + 1, ends[node]
    return count


@kernel
def _dot(x: Floats, i: int, y: Floats, j: int) -> float:
    """Four sums run side by side. The rows' length is a multiple of four."""
    a = b = c = d = 0.0
    for k in range(x.shape[1] // 4):
        a += x[i, 4 * k] * y[j, 4 * k]
        b += x[i, 4 * k + 1] * y[j, 4 * k + 1]
        c += x[i, 4 * k + 2] * y[j, 4 * k + 2]
        d += x[i, 4 * k + 3] * y[j, 4 * k + 3]
    return (a + b) + (c + d)


@kernel
def _add_column(
    source: Floats, node: int, data: Floats, centred: bool, basis: Floats, k: int, gram: Floats
) -> None:
    """Make a node's row the column k of the design, and extend the Gram matrix."""
    for r in range(data.shape[1]):
        basis[k, r] = source[node, r] * data[_ROOTS, r]
    mean = _dot(basis, k, data, wide(_ROOTS)) if centred else 0.0
    for r in range(data.shape[1]):
        basis[k, r] -= mean * data[_ROOTS, r]
    for j in range(k + 1):
        gram[k, j] = _dot(basis, k, basis, j)
    if gram[k, k] < 1e-24 * mean * mean:  # It is constant but for rounding.
        gram[k, k] = 0.0


@kernel
def _solve(gram: Floats, n: int, first: int, damping: float, lower: Floats, x: Floats) -> float:
    """Solve the normal equations, whose right side is row n, by LDLᵀ. Give the fall in error.

    The columns from `first` are damped. One that depends on those before it gets 0.
    """
    fall = 0.0
    for i in range(n + 1):
        for j in range(min(i + 1, n)):
            total = gram[i, j] * (1 + damping) if i == j >= first else gram[i, j]
            for k in range(j):
                total -= lower[i, k] * lower[j, k] * lower[k, k]
            if i == j:
                lower[i, i] = total if total > _COLLINEAR * gram[i, i] else 0.0
            else:
                lower[i, j] = total / lower[j, j] if lower[j, j] else 0.0
    for i in range(n - 1, -1, -1):
        fall += lower[n, i] ** 2 * lower[i, i]
        x[i] = lower[n, i]
        for k in range(i + 1, n):
            x[i] -= lower[k, i] * x[k]
    return fall


@kernel
def _error(
    v: Floats, terms: Indices, count: int, data: Floats,
    basis: Floats, gram: Floats, lower: Floats, factors: Floats,
) -> float:  # fmt: skip
    """The mean squared error after scaling `count` terms, or of the plain tree for none."""
    last = len(basis) - 1
    for k in range(count):
        _add_column(v, terms[k], data, count > 0, basis, k, gram)
        gram[count, k] = _dot(basis, k, data, wide(_TARGET))
    _solve(gram, count, count, 0.0, lower, factors)
    for r in range(data.shape[1]):
        basis[last, r] = data[_TARGET, r] - (0.0 if count else v[0, r] * data[_ROOTS, r])
    for k in range(count):
        factor = factors[k]
        for r in range(data.shape[1]):
            basis[last, r] -= factor * basis[k, r]
    return _dot(basis, last, basis, last)


@kernel
def fit_trees(
    genes: Genes, table: Floats, columns: Floats, data: Floats, most: int, steps: int,
    goals: Floats, errors: Floats, lists: Indices, tables: Floats, squares: Floats, vectors: Floats,
) -> None:  # fmt: skip
    """Find each tree's error, after up to `steps` steps on its constants, which are edited.

    A tree is given up when even the linear model of its error does not reach its goal.
    """
    ends, terms, before, reals = lists[0], lists[1], lists[2], lists[3]
    v, d, basis = tables[0], tables[1], tables[2]
    gram, normal, lower = squares[0], squares[1], squares[2]
    factors, step, kept = vectors[0], vectors[1], vectors[2]
    for row in range(len(genes)):
        tree = genes[row]
        size = find_ends(tree, table, ends)
        parts = find_terms(tree, table, ends, most, terms)
        count, free, before[0] = min(parts, most), 0, 0
        for node in range(size):
            if table[int(tree[node, 0]), OPCODE] == REAL:
                reals[free], kept[free], free = node, tree[node, 1], free + 1
            before[node + 1] = free
        best, damping, n = math.inf, 1e-3, count + free
        for attempt in range(steps + 1):
            forward(tree, table, ends, columns, v)
            error = _error(v, terms, count, data, basis, gram, lower, factors)
            improved = error < best
            if improved:
                best, damping = error, damping / 10
                for k in range(free):
                    kept[k] = tree[reals[k], 1]
            else:
                damping = max(30 * damping, 0.01)
            if attempt == steps or not free or best == math.inf:
                break
            if improved:
                for k in range(parts):
                    for r in range(data.shape[1]):
                        d[terms[k], r] = factors[k] if count else 1.0
                    backward(tree, terms[k], table, ends, before, v, d)
                for k in range(count):
                    for j in range(k + 1):
                        normal[k, j] = gram[k, j]
                for k in range(free):
                    _add_column(d, reals[k], data, count > 0, basis, count + k, normal)
                for k in range(n):
                    normal[n, k] = _dot(basis, k, basis, len(basis) - 1)
                fall = _solve(normal, n, count, 1e-10, lower, step)
                if not (_CONVERGED * best < fall and best - fall < goals[row]):
                    break
            _solve(normal, n, count, damping, lower, step)
            for k in range(free):
                moved = kept[k] + step[count + k]
                tree[reals[k], 1] = moved if abs(moved) < 1e300 else kept[k]
        for k in range(free):
            tree[reals[k], 1] = kept[k]
        errors[row] = best


def scratch(slots: int, rows: int) -> tuple[Indices, Floats, Floats, Floats]:
    """The last four arguments of `fit_trees`, for trees of up to so many nodes."""
    n = slots + 3  # A tree has at most (slots + 1) / 2 terms, and as many constants.
    return np.zeros((4, n), np.intp), np.empty((3, n, rows)), np.empty((3, n, n)), np.empty((3, n))
