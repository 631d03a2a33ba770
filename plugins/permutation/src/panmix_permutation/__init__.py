"""Orderings, their three codings, and the operators that need nothing but the objective."""

from panmix_permutation._codings import Adjacency, OrderCoding, Ordinal, Recoded, successors
from panmix_permutation._crossovers import CX, OX, PMX, cx, ox, pmx
from panmix_permutation._edges import AlternatingEdges, EdgeRecombination, SubtourChunks, visit
from panmix_permutation._genome import Permutation, as_orders, check_pairs
from panmix_permutation._mutations import Insertion, Reversal, Scramble, Swap

__all__ = [
    "CX", "OX", "PMX", "Adjacency", "AlternatingEdges", "EdgeRecombination", "Insertion",
    "OrderCoding", "Ordinal", "Permutation", "Recoded", "Reversal", "Scramble", "SubtourChunks",
    "Swap", "as_orders", "check_pairs", "cx", "ox", "pmx", "successors", "visit",
]  # fmt: skip
