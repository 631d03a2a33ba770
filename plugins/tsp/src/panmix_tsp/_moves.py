"""The 2-opt and Or-opt moves, on a tour and the `place` of each city in it."""

from __future__ import annotations

from panmix.arrays import Genes, Mask
from panmix_kernel import kernel, wide
from panmix_tsp._distances import Graph, distance

_SURELY = 1 - 1e-12  # A gain that could be a rounding error might be taken back for ever.
_WORK = 2_000_000  # Steps of a call, a few milliseconds, between two looks at the clock.


@kernel
def descend(
    graph: Graph, tour: Genes, place: Genes, awake: Mask, longest: int, thorough: bool
) -> bool:
    """Make moves at the cities that are awake, for a while, and say whether there were any.

    A city sleeps when it has no move, until one of its edges changes (Bentley's don't-look bits).
    """
    n, work, moved, busy = len(tour), 0, False, True
    for i in range(n):
        place[tour[i]] = i
    while busy and work < _WORK:
        busy = False
        for city in range(n):
            while awake[city] and work < _WORK:
                steps = 0
                if not graph.directed:
                    steps = _two_opt(graph, tour, place, awake, city, thorough)
                if steps < 0:
                    work, steps = work - steps, 0
                if longest and not steps:
                    steps = _or_opt(graph, tour, place, awake, city, longest)
                awake[city] = steps > 0
                busy |= steps > 0
                work += steps
        moved |= busy
    return moved


@kernel
def _at(tour: Genes, i: int) -> int:
    """The city at a place that is at most one lap before the start or after the end."""
    return wide(tour[i - len(tour) if i >= len(tour) else i])


@kernel
def _reverse(tour: Genes, place: Genes, first: int, count: int) -> None:
    n = len(tour)
    i, j = first % n, (first + count - 1) % n
    for _ in range(count // 2):
        a, b = tour[i], tour[j]
        tour[i], tour[j], place[a], place[b] = b, a, j, i
        i, j = i + 1 if i + 1 < n else 0, j - 1 if j else n - 1


@kernel
def _two_opt(graph: Graph, tour: Genes, place: Genes, awake: Mask, a: int, thorough: bool) -> int:
    """Change edges ab and cd for ac and bd if that is shorter, and give the steps it took.

    In any such move one city gets a shorter edge, so only those nearer than b need be tried as c.
    With no move, it gives minus the number of cities that it tried beyond the list.
    """
    table, rule, _, near = graph
    n, listed, beyond = len(tour), near.shape[1], 0
    for way in (1, -1):
        b = _at(tour, place[a] + way)
        ab = distance(table, rule, a, b)
        for k in range(listed + n * thorough):
            c = wide(near[a, k]) if k < listed else k - listed
            beyond += k >= listed
            ac = distance(table, rule, a, c)
            if ac >= ab or c == a:
                if k < listed:
                    break
                continue
            d = _at(tour, place[c] + way)
            if ac + distance(table, rule, b, d) < (ab + distance(table, rule, c, d)) * _SURELY:
                first, count = place[b if way > 0 else c], (place[c] - place[a]) * way % n
                if 2 * count > n:  # Reversing the rest gives the same ring.
                    first, count = first + count, n - count
                _reverse(tour, place, wide(first), count)
                awake[b] = awake[c] = awake[d] = True
                return int(count + 1 + beyond)
    return -beyond


@kernel
def _or_opt(graph: Graph, tour: Genes, place: Genes, awake: Mask, a: int, longest: int) -> int:
    """Move a run a…z from between p and q to between c and d, and give the steps it took.

    Distances are taken as for a run that leads up to a, the only kind in a directed tour.
    """
    table, rule, directed, near = graph
    n = len(tour)
    for way in range(-1, 0 if directed else 2, 2):
        p = _at(tour, place[a] - way)
        for size in range(1, min(longest, n - 2) + 1):
            z, q = _at(tour, place[a] + way * (size - 1)), _at(tour, place[a] + way * size)
            cut = distance(table, rule, a, p) + distance(table, rule, q, z)
            closed = distance(table, rule, q, p)
            for k in range(near.shape[1]):
                c = wide(near[a, k])
                ac = distance(table, rule, a, c)
                if ac >= cut - closed:
                    break
                for turn in range(1 if directed else 2):
                    d = _at(tour, place[c] + (-way if turn else way))
                    added = closed + ac + distance(table, rule, d, z)
                    if added >= (cut + distance(table, rule, d, c)) * _SURELY:
                        continue
                    passed = (place[d if turn else c] - place[z]) * way % n
                    if 0 < passed < n - size:  # Else the edge cd touches the run.
                        awake[p] = awake[q] = awake[z] = awake[c] = awake[d] = True
                        ahead = passed if way > 0 else n - size - passed
                        first = wide(place[a if way > 0 else z])
                        return _carry(tour, place, first, size, ahead, turn > 0)
    return 0


@kernel
def _carry(tour: Genes, place: Genes, first: int, size: int, ahead: int, turned: bool) -> int:
    """Take a run past the cities `ahead` of it, or back past all others if those are fewer."""
    if not turned:
        _reverse(tour, place, first, size)
    passed = min(ahead, len(tour) - size - ahead)
    _reverse(tour, place, first + size if passed == ahead else first - passed, passed)
    _reverse(tour, place, first if passed == ahead else first - passed, passed + size)
    return 2 * passed + size
