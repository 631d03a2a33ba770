"""Defaults for orderings."""

from __future__ import annotations

from typing import Any

from panmix import Algorithm, OneOf, Operator
from panmix_permutation import PMX, Insertion, Recoded, Reversal, Swap
from panmix_recipes._classics import plain_ga


def operators(genome: Any) -> list[Operator]:
    parts: list[Operator] = [PMX(rate=0.3), OneOf([Swap(1), Insertion(1), Reversal(1)])]
    return parts if "ordering" in genome.traits else [Recoded(part) for part in parts]


def algorithm(genome: Any, evaluations: int | None) -> Algorithm:
    return plain_ga(genome, evaluations)
