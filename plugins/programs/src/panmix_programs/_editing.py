"""Kernels that grow trees and replace subtrees, within the types and the limits.

A "room" is a limit on nodes, and a "height" one on the edges below a node.
"""

from __future__ import annotations

import math

from panmix.arrays import Floats, Genes, Indices
from panmix_kernel import Stream, kernel, uniform, wide
from panmix_programs._grammar import (
    ARITY,
    HIGH,
    LOW,
    OPCODE,
    REAL,
    TAKES,
    TYPE,
    WEIGHT,
    WHOLE,
)

CROSS, JOIN, SUBTREE, POINT, HOIST, INSERT = range(6)
_ATTEMPTS = 12


@kernel
def find_ends(tree: Genes, table: Floats, ends: Indices) -> int:
    """Note where each node's subtree ends, and give the tree's size."""
    size = 0
    while size < len(tree) and tree[size, 0] >= 0:
        size += 1
    for node in range(size - 1, -1, -1):
        end = node + 1
        for _ in range(int(table[int(tree[node, 0]), ARITY])):
            end = ends[end]
        ends[node] = end
    return size


@kernel
def _need(table: Floats, least: Floats, symbol: int, height: int) -> float:
    """The size of the smallest tree with this root."""
    size = 1.0
    for k in range(int(table[symbol, ARITY])):
        size += least[int(table[symbol, TAKES + k]), height - 1] if height > 0 else math.inf
    return size


@kernel
def _value(table: Floats, symbol: int, stream: Stream) -> float:
    low, high = table[symbol, LOW], table[symbol, HIGH]
    if table[symbol, OPCODE] == WHOLE:
        return float(low + int(uniform(stream) * (high - low + 1)))
    return float(low + uniform(stream) * (high - low))


@kernel
def _grow(
    out: Genes, at: int, kind: int, room: float, height: int,
    table: Floats, least: Floats, pending: Floats, stream: Stream,
) -> int:  # fmt: skip
    """Write a random tree that nearly fills the room, and give its end. One must fit."""
    pending[0, 0], pending[0, 1], pending[0, 2], count = kind, room, height, 1
    while count:
        count -= 1
        wanted, room, height = pending[count, 0], pending[count, 1], int(pending[count, 2])
        chosen, total, inner = wide(0), 0.0, False
        for symbol in range(len(table)):  # Functions come first, if any fits.
            function = table[symbol, ARITY] > 0
            if table[symbol, TYPE] != wanted or (inner and not function):
                continue
            if function and (room < 2 or _need(table, least, symbol, height) > room):
                continue
            if function and not inner:
                total, inner = 0.0, True
            total += table[symbol, WEIGHT]
            if uniform(stream) * total <= table[symbol, WEIGHT]:
                chosen = symbol
        out[at, 0], out[at, 1] = chosen, _value(table, chosen, stream)
        at += 1
        spare = room - _need(table, least, chosen, height)
        for k in range(int(table[chosen, ARITY]) - 1, -1, -1):
            share = float(int(uniform(stream) * (spare + 1))) if k else spare
            taken = table[chosen, TAKES + k]
            pending[count, 0], pending[count, 2] = taken, height - 1
            pending[count, 1] = least[int(taken), height - 1] + share
            spare, count = spare - share, count + 1
    return at


@kernel
def grow_trees(
    genes: Genes, rooms: Floats, table: Floats, least: Floats, pending: Floats, stream: Stream
) -> None:
    for row in range(len(genes)):
        height = least.shape[1] - 1
        _grow(genes[row], wide(0), wide(0), rooms[row], height, table, least, pending, stream)


@kernel
def _copy(source: Genes, start: int, stop: int, out: Genes, at: int) -> int:
    for node in range(start, stop):
        out[at + node - start, 0], out[at + node - start, 1] = source[node, 0], source[node, 1]
    return at + stop - start


@kernel
def _pick(tree: Genes, start: int, stop: int, kind: int, table: Floats, stream: Stream) -> int:
    """A random node of a type, or -1."""
    count = 0
    for node in range(start, stop):
        count += table[int(tree[node, 0]), TYPE] == kind
    skip = int(uniform(stream) * count)
    for node in range(start, stop):
        skip -= table[int(tree[node, 0]), TYPE] == kind
        if skip < 0:
            return node
    return -1


@kernel
def _change_node(out: Genes, node: int, table: Floats, stream: Stream) -> None:
    """Move a real constant on a random scale, or draw another symbol with the same types."""
    old, count = int(out[node, 0]), 0.0
    if table[old, OPCODE] == REAL and uniform(stream) < 0.5:
        span = abs(out[node, 1]) + 0.1 * (table[old, HIGH] - table[old, LOW])
        moved = out[node, 1] + span * (2 * uniform(stream) - 1) * 1e-4 ** (uniform(stream) ** 2)
        out[node, 1] = moved if abs(moved) < 1e300 else out[node, 1]
        return
    for symbol in range(len(table)):
        alike = symbol != old or REAL <= table[old, OPCODE] <= WHOLE
        alike &= (
            table[symbol, ARITY] == table[old, ARITY] and table[symbol, TYPE] == table[old, TYPE]
        )
        for k in range(int(table[old, ARITY])):
            alike &= table[symbol, TAKES + k] == table[old, TAKES + k]
        if alike:
            count += table[symbol, WEIGHT]
            if uniform(stream) * count <= table[symbol, WEIGHT]:
                out[node, 0], out[node, 1] = symbol, _value(table, symbol, stream)


@kernel
def _wrapper(kind: int, fewest: int, table: Floats, stream: Stream) -> tuple[int, int]:
    """A function that gives and takes a type, and the place of such an argument, or -1.

    A function of several arguments is three times as likely as one of one.
    """
    chosen, place, total = -1, -1, 0.0
    for symbol in range(len(table)):
        arity = int(table[symbol, ARITY])
        for k in range(arity if arity >= fewest and table[symbol, TYPE] == kind else 0):
            if table[symbol, TAKES + k] == kind:
                weight = 3.0 / arity if arity > 1 else 1.0
                total += weight
                if uniform(stream) * total <= weight:
                    chosen, place = symbol, k
    return chosen, place


@kernel
def _depth(tree: Genes, size: int, table: Floats, stack: Indices) -> int:
    count = 0
    for node in range(size - 1, -1, -1):
        height = 0
        for _ in range(int(table[int(tree[node, 0]), ARITY])):
            count -= 1
            height = max(height, stack[count] + 1)
        stack[count], count = height, count + 1
    return int(stack[0])


@kernel
def edit_trees(
    genes: Genes, donors: Genes, edits: Indices, room: float,
    table: Floats, least: Floats, out: Genes, ends: Indices, pending: Floats, stream: Stream,
) -> None:  # fmt: skip
    """Replace a random subtree of each tree, as its edit says. An edit of -1 leaves it alone.

    A child that breaks a limit is drawn again, a few times. `room` limits new random subtrees.
    """
    most, deepest, own, other, stack = genes.shape[1], least.shape[1] - 1, ends[0], ends[1], ends[2]
    for row in range(len(genes)):
        tree, donor, edit = genes[row], donors[row], edits[row]
        if edit < 0:
            continue
        size = find_ends(tree, table, own)
        donated = find_ends(donor, table, other) if edit <= JOIN else 0
        for _ in range(_ATTEMPTS):
            start = int(uniform(stream) * size)
            stop, kind = own[start], int(table[int(tree[start, 0]), TYPE])
            at = _copy(tree, wide(0), start, out, wide(0))
            if edit == POINT:
                at = _copy(tree, start, stop, out, at)
                _change_node(out, start, table, stream)
                if out[start, 0] == tree[start, 0] and out[start, 1] == tree[start, 1]:
                    continue
            elif edit == SUBTREE:
                limit = max(least[kind, deepest], 1.0 + int(uniform(stream) * room))
                at = _grow(out, at, kind, limit, deepest, table, least, pending, stream)
            elif edit == HOIST:
                node = _pick(tree, start + 1, stop, kind, table, stream)
                if node < 0:
                    continue
                at = _copy(tree, node, own[node], out, at)
            elif edit == CROSS:
                node = _pick(donor, wide(0), donated, kind, table, stream)
                if node < 0:
                    continue
                at = _copy(donor, node, other[node], out, at)
            else:
                symbol, place = _wrapper(kind, wide(1 + (edit == JOIN)), table, stream)
                if symbol < 0:
                    continue
                out[at, 0], out[at, 1], at = symbol, 0.0, at + 1
                for k in range(int(table[symbol, ARITY])):
                    taken = int(table[symbol, TAKES + k])
                    node = _pick(donor, wide(0), donated, taken, table, stream)
                    if k == place:
                        at = _copy(tree, start, stop, out, at)
                    elif node >= 0:
                        at = _copy(donor, node, other[node], out, at)
                    else:
                        limit = least[taken, deepest]
                        at = _grow(out, at, taken, limit, deepest, table, least, pending, stream)
            at = _copy(tree, stop, size, out, at)
            if at <= most and (at <= deepest or _depth(out, at, table, stack) <= deepest):
                _copy(out, wide(0), at, tree, wide(0))
                for node in range(at, size):
                    tree[node, 0], tree[node, 1] = -1.0, 0.0
                break
