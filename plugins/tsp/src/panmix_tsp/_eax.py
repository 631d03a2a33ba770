"""Edge assembly crossover."""

from __future__ import annotations

from time import perf_counter

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Floats, Genes, Indices
from panmix.draws import below, blocks
from panmix.fields import whole
from panmix_kernel import kernel, wide
from panmix_permutation import check_pairs
from panmix_tsp._assembly import Workspace, assemble, connect, find_cycles
from panmix_tsp._distances import Graph, distance
from panmix_tsp._tour import UsesDistances, checked, graph_of

_SLOTS_FOR_CITY = 128
_CITIES_IN_CALL = 100_000


@frozen
class EAX(UsesDistances):
    """Edge assembly crossover: takes a few of the mate's edges (Nagata and Kobayashi, 2013).

    A trial child takes one cycle of the edges in which its parents differ, and its subtours are
    joined by short new edges. Of up to `trials` that are shorter than the parent, the one that
    gains most for the diversity it costs is kept. Trials are not evaluations, and they make it
    far dearer than a blind crossover: on random tours, which break into many subtours, up to
    quadratic in the length. It is at its best as in `eax_ga`, where everyone breeds and a child
    replaces its own parent. Distances may be asymmetric.

    Args:
        trials: The most trial children for each parent.

    >>> import panmix
    >>> from panmix_tsp import Cities, Tour
    >>> line = Cities([(x, 0) for x in range(12)])
    >>> ga = panmix.GA(size=20, operators=EAX())
    >>> panmix.minimize(line.length, Tour(line), ga, generations=15, seed=1).value
    22.0
    """

    arity = 2
    trials: int = field(default=30, validator=whole(1, 10_000))

    def vary(self, families: Genes, ctx: Context) -> Genes:
        graph, rng = graph_of(ctx), ctx.rng
        tours = checked(check_pairs(families), graph)
        pairs, _, n = tours.shape
        if n < 3:
            return families
        # Edges are counted in a hash table that lets collisions be. They differ each time.
        slots = 1 << (_SLOTS_FOR_CITY * n).bit_length() - 1
        salt, counts = below(rng, slots, (2, n)), np.zeros(slots, np.int32)
        salt[1] = salt[int(graph.directed)]
        _count(tours.reshape(-1, n), salt, counts)
        entropy = np.arange(4.0 * pairs + 2)
        entropy[1:] *= -np.log(entropy[1:])
        work, order = Workspace.for_cities(n), rng.permutation(n).astype(np.int32)
        seeds, trials = below(rng, 1 << 31, (pairs, 2)), int(self.trials)
        for rows in blocks(pairs, 2 * n, _CITIES_IN_CALL):
            if perf_counter() < ctx.deadline:
                _cross(graph, work, tours[rows], order, seeds[rows], trials, salt, counts, entropy)
        families[...] = tours
        return families


@kernel
def _count(tours: Genes, salt: Indices, counts: Genes) -> None:
    for row in range(len(tours)):
        last = tours[row, -1]
        for i in range(tours.shape[1]):
            counts[(salt[0, last] + salt[1, tours[row, i]]) & (len(counts) - 1)] += 1
            last = tours[row, i]


@kernel
def _cross(
    graph: Graph,
    work: Workspace,
    families: Genes,
    order: Genes,
    seeds: Indices,
    trials: int,
    salt: Indices,
    counts: Genes,
    entropy: Floats,
) -> None:
    link, own, mate, edits, winner = work.link, work.own, work.mate, work.edits, work.winner
    n = families.shape[2]
    for pair in range(len(families)):
        connect(families[pair, 0], mate)
        connect(families[pair, 1], own)
        for child in range(2):
            tour = families[pair, child]
            for port in range(2 * n):
                link[port], mate[port] = mate[port], own[port]
                own[port] = link[port]
            for i in range(n):
                work.place[tour[i]] = i
            best, kept = 0.0, 0
            cycles = find_cycles(work, order, graph.directed, trials, seeds[pair, child])
            for cycle in range(cycles):
                count = assemble(graph, work, tour, cycle)
                gain, loss = _weigh(graph, work, count, salt, counts, entropy, np.bool_(False))
                if gain / max(loss, 1e-9) > best:
                    best, kept = gain / max(loss, 1e-9), count
                    for k in range(count):
                        winner[2 * k], winner[2 * k + 1] = edits[k], link[edits[k]]
                for k in range(count):
                    link[edits[k]] = own[edits[k]]
            if kept:
                for k in range(kept):
                    edits[k], link[winner[2 * k]] = winner[2 * k], winner[2 * k + 1]
                _weigh(graph, work, wide(kept), salt, counts, entropy, np.bool_(True))
                port = 2 * tour[0] + 1
                for i in range(n):
                    tour[i], port = port >> 1, link[port] ^ 1


@kernel
def _weigh(
    graph: Graph,
    work: Workspace,
    count: int,
    salt: Indices,
    counts: Genes,
    entropy: Floats,
    for_good: np.bool_,  # A literal would have it compiled once for each value.
) -> tuple[float, float]:
    """The length that the edits save, and the entropy of edges that the population loses."""
    table, rule, _, _ = graph
    link, own, edits, done = work.link, work.own, work.edits, work.marks
    removed = added = loss = 0.0
    for k in range(count):
        port = edits[k]
        if done[port] or link[port] == own[port]:
            continue
        done[port] = 1
        for change in (-1, 1):
            other = link[port] if change > 0 else own[port]
            if port < other:  # Each edge has two ports, and counts once.
                a, b = wide(port >> 1), wide(other >> 1)
                a, b = (a, b) if port & 1 else (b, a)
                length = distance(table, rule, a, b)
                added, removed = added + length * (change > 0), removed + length * (change < 0)
                slot = (salt[0, a] + salt[1, b]) & (len(counts) - 1)
                held = max(1 - (change > 0), min(counts[slot], len(entropy) - 2))
                loss += entropy[held] - entropy[held + change]
                counts[slot] += change * for_good
    for k in range(count):
        done[edits[k]] = 0
    return removed * (1 - 1e-12) - added, loss
