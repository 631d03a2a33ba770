"""The steps of edge assembly.

City c has two ports: 2c, where its tour came in, and 2c + 1, where it went on. An edge joins two
ports, and `link` gives the port at the other end, so an edit is a few writes and as easily undone.
In a directed tour an edge always joins an odd port to an even one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from panmix.arrays import Genes
from panmix_kernel import kernel, wide
from panmix_tsp._distances import Graph, distance

_TRIED_NEIGHBOURS = 10


class Workspace(NamedTuple):
    """Room to work in, a row of integers for each use. It is made once for many children."""

    link: Genes  # The tour that is being edited.
    own: Genes  # That tour before the edits.
    mate: Genes  # The tour that gives edges.
    place: Genes  # Each city's position in the own tour.
    unused: Genes  # For each city, a bit for each port whose edge only one parent has.
    path: Genes  # The ports of the alternating walk, two for each own edge.
    seen: Genes  # Where in that walk a city last stood, at even and at odd steps.
    cycles: Genes  # The ports of the closed walks, end to end.
    starts: Genes  # Where each of those begins.
    edits: Genes  # The ports whose links were changed.
    cuts: Genes  # The positions after which the own tour is cut, in order.
    owner: Genes  # For the stretch that ends at each cut, its subtour.
    sizes: Genes  # How many cities each subtour has.
    members: Genes  # The ports by which the smallest subtour leaves its cities.
    marks: Genes  # 1 for its cities.
    winner: Genes  # The best trial so far, as pairs of ports.

    @classmethod
    def for_cities(cls, n: int) -> Workspace:
        return cls(*np.zeros((len(cls._fields), 8 * n + 8), np.int32))


@kernel
def connect(tour: Genes, link: Genes) -> None:
    leaving = 2 * tour[-1] + 1
    for i in range(len(tour)):
        link[leaving], link[2 * tour[i]] = 2 * tour[i], leaving
        leaving = 2 * tour[i] + 1


@kernel
def find_cycles(work: Workspace, order: Genes, directed: bool, most: int, seed: int) -> int:
    """Find up to `most` AB-cycles: closed walks by an own edge and one of the mate's in turn.

    Walks start from the cities in `order`, and `seed` fixes the choices at forks.
    """
    own, mate, unused, path, seen = work.own, work.mate, work.unused, work.path, work.seen
    cycles, starts, n = work.cycles, work.starts, len(order)
    for city in range(n):
        a, b = own[2 * city] >> 1, own[2 * city + 1] >> 1
        c, d = mate[2 * city] >> 1, mate[2 * city + 1] >> 1
        straight = (a != c) * 5 + (b != d) * 10
        crossed = (a != d) * 9 + (b != c) * 6
        unused[city] = straight if directed else straight & crossed
    found, begin = 0, seed % n
    for i in range(begin - n, begin):
        city, top = wide(order[i]), 0
        while top or unused[city] & (2 if directed else 3):
            # Steps at an even `top` follow an own edge, and record both of its ports.
            odd = top & 1
            earlier = seen[2 * city + odd]
            if earlier < top and earlier & 1 == odd and path[earlier] >> 1 == city:
                size = top - earlier
                for k in range(size):
                    cycles[starts[found] + k] = path[earlier + odd + k]
                found += 1
                starts[found], top = starts[found - 1] + size, earlier
                if found == most:
                    return found
                continue
            seen[2 * city + odd] = top
            seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF
            free = unused[city] >> 2 * odd & 3
            side = 1 - odd if directed else seed >> 16 & 1 if free == 3 else free >> 1
            port = 2 * city + side
            onward = mate[port] if odd else own[port]
            unused[city] &= ~(1 << side + 2 * odd)
            city, top = onward >> 1, top + 1
            unused[city] &= ~(1 << (onward & 1) + 2 * odd)
            if not odd:
                path[top - 1], path[top] = port, onward
    return found


@kernel
def assemble(graph: Graph, work: Workspace, tour: Genes, cycle: int) -> int:
    """Exchange a cycle's own edges for the mate's, join the subtours, and count the edits."""
    link, edits, owner, sizes = work.link, work.edits, work.owner, work.sizes
    cycles, first = work.cycles, work.starts[cycle]
    count = wide(work.starts[cycle + 1] - first)
    for k in range(count):
        edits[k] = cycles[first + k]
    for k in range(0, count, 2):
        a, b = edits[k], edits[k - 1 if k else count - 1]
        link[a], link[b] = b, a
    pieces = count // 2
    subtours = _label(work, tour, pieces)
    for _ in range(subtours - 1):
        smallest = 0
        for subtour in range(subtours):
            if sizes[subtour] < sizes[smallest]:
                smallest = subtour
        piece = 0
        while owner[piece] != smallest:
            piece += 1
        a, c = _cheapest_join(graph, work, wide(tour[work.cuts[piece]]))
        b, d = link[a], link[c]
        link[a], link[c], link[b], link[d] = c, a, d, b
        edits[count], edits[count + 1], edits[count + 2], edits[count + 3] = a, b, c, d
        count += 4
        host = owner[_piece(work.cuts, pieces, wide(work.place[c >> 1]))]
        for piece in range(pieces):
            if owner[piece] == smallest:
                owner[piece] = host
        sizes[host] += sizes[smallest]
        sizes[smallest] = len(tour) + 1
    return count


@kernel
def _piece(cuts: Genes, pieces: int, position: int) -> int:
    """The stretch that holds a position. The first one wraps around the end of the tour."""
    low, high = 0, pieces
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if cuts[middle] < position else (low, middle)
    return low if low < pieces else 0


@kernel
def _label(work: Workspace, tour: Genes, pieces: int) -> int:
    """Count the subtours by hopping along whole stretches, in time that does not depend on n."""
    cuts, owner, place, edits, n = work.cuts, work.owner, work.place, work.edits, len(tour)
    for piece in range(pieces):
        a, b = edits[2 * piece], edits[2 * piece + 1]
        cut, k = place[(a if a & 1 else b) >> 1], piece
        while k and cuts[k - 1] > cut:
            cuts[k] = cuts[k - 1]
            k -= 1
        cuts[k], owner[piece] = cut, -1
    subtours = 0
    for first in range(pieces):
        piece, forward, size = first, True, 0
        while owner[piece] < 0:
            owner[piece] = subtours
            start, end = cuts[piece - 1] + 1 if piece else cuts[pieces - 1] + 1 - n, cuts[piece]
            size += end - start + 1
            entry = work.link[2 * tour[end] + 1 if forward else 2 * tour[start]]
            piece, forward = _piece(cuts, pieces, wide(place[entry >> 1])), not entry & 1
        work.sizes[subtours] = size
        subtours += size > 0
    return subtours


@kernel
def _cheapest_join(graph: Graph, work: Workspace, city: int) -> tuple[int, int]:
    """The ports, in this city's subtour and outside it, to link in the best two-edge exchange."""
    table, rule, directed, near = graph
    link, members, marks = work.link, work.members, work.marks
    port, size = 2 * city + 1, 0
    while not marks[port >> 1]:
        members[size], marks[port >> 1] = port, 1
        port, size = link[port] ^ 1, size + 1
    least, inner, outer, listed = np.inf, 0, 0, near.shape[1]
    # The nearest few nearly always reach outside. Failing that the whole list does, or anyone.
    for reach in (min(_TRIED_NEIGHBOURS, listed), listed, len(table)):
        for i in range(0, size, 1 if reach <= listed else 1 + size // 16):
            a = wide(members[i] >> 1)
            for k in range(reach):
                c = wide(near[a, k]) if reach <= listed else k
                if marks[c]:
                    continue
                ac = distance(table, rule, a, c)
                for leaving in range(2 * a + directed, 2 * a + 2):
                    b = wide(link[leaving] >> 1)
                    partial = ac - distance(table, rule, a, b)
                    for entering in range(2 * c, 2 * c + 2 - directed):
                        d = wide(link[entering] >> 1)
                        cost = partial + distance(table, rule, d, b) - distance(table, rule, d, c)
                        if cost < least:
                            least, inner, outer = cost, leaving, entering
        if least < np.inf:
            break
    for i in range(size):
        marks[members[i] >> 1] = 0
    return inner, outer
