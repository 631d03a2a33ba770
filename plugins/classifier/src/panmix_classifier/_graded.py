"""Partial matching."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from panmix.arrays import Floats, Genes
from panmix_classifier._rules import WILD, Rule, as_messages, to_trits


def match_scores(conditions: Iterable[str | Rule] | Genes, messages: Any) -> Floats:
    """Booker's match score: how nearly each condition matches each message (Booker, 1982).

    A full match scores the length plus the number of specified positions. Any other scores 1 for
    each right position and 0.75 for each #, which is less. Use it to find the nearest rule for
    a message that none matches. The result is (messages, conditions).

    Args:
        conditions: Rules, texts such as "01##", or an array with rows of 0, 1 and 2 for #.
        messages: Rows of bits, or texts such as "0110".

    >>> match_scores(["01##", "111#"], ["0110", "1010"]).tolist()
    [[6.0, 2.75], [1.5, 2.75]]
    """
    trits = _as_trits(conditions)
    length, wild = trits.shape[1], (trits == WILD).sum(axis=1)
    bits = as_messages(messages, length).astype(float)
    right = bits @ (trits == 1).T + (1 - bits) @ (trits == 0).T
    scores: Floats = np.where(right + wild == length, length + right, right + 0.75 * wild)
    return scores


def _as_trits(conditions: Iterable[str | Rule] | Genes) -> Genes:
    if isinstance(conditions, np.ndarray) and conditions.dtype.kind in "iu":
        if (
            conditions.ndim == 2
            and conditions.size
            and 0 <= conditions.min() <= conditions.max() < 3
        ):
            return conditions
    elif not isinstance(conditions, str):
        texts = [(c if isinstance(c, Rule) else Rule(c, 0)).condition for c in conditions]
        if len({len(text) for text in texts}) == 1:
            return np.array([to_trits(text) for text in texts])
    raise ValueError(
        f"give a list of ternary conditions, all of one length, got {conditions!r:.200}"
    )
