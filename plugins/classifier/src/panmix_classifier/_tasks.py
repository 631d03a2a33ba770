"""Environments whose trials are one question each."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import define, field

from panmix.arrays import Indices, Mask
from panmix.draws import below, coins
from panmix.fields import one_of
from panmix_classifier._environment import END, Table, Tabulated, binary
from panmix_classifier._rules import MOST_ACTIONS, Rule, as_messages, to_text

_ADDRESS_LINES = {lines + 2**lines: lines for lines in range(1, 17)}


def _one_step_table(messages: Mask, answers: Indices, actions: int) -> Table:
    rewards = (answers[:, None] == np.arange(actions)).astype(float)
    return Table(messages, rewards, np.full(rewards.shape, END), np.arange(len(answers)))


@define(slots=False)
class Multiplexer(Tabulated):
    """The multiplexer: the first k bits of a signal address one of the others (Wilson, 1987).

    Answering with the addressed bit earns 1, so performance is the share of right answers.

    Args:
        length: The bits of a signal, k + 2 ** k: 3, 6, 11, 20, 37, 70 and so on.

    >>> Multiplexer(6).answers(["100010", "101101"]).tolist()
    [1, 0]
    """

    actions = 2
    length: int = field(default=6, validator=one_of(*_ADDRESS_LINES))

    def answers(self, messages: Any) -> Indices:
        """The right action for each message.

        Args:
            messages: Rows of bits, or texts such as "0110".
        """
        bits, lines = as_messages(messages, self.length), _ADDRESS_LINES[self.length]
        address = bits[:, :lines] @ (1 << np.arange(lines)[::-1])
        addressed: Mask = bits[np.arange(len(bits)), lines + address]
        return addressed.astype(np.intp)

    def solution(self) -> list[Rule]:
        """The smallest set of right rules that do not overlap: two for each address."""
        lines = _ADDRESS_LINES[self.length]
        return [
            Rule(f"{to_text(binary(at, lines))}{'#' * at}{bit}".ljust(self.length, "#"), bit)
            for at in range(2**lines)
            for bit in "01"
        ]

    def table(self, n: int, rng: np.random.Generator) -> Table:
        messages = coins(rng, n, self.length)
        return _one_step_table(messages, self.answers(messages), self.actions)


class Examples(Tabulated):
    """Labelled examples, drawn at random, where answering with the label earns 1.

    Args:
        messages: Rows of bits, or texts such as "0110".
        labels: The right action for each, a whole number from 0.

    >>> from panmix_classifier import XCS
    >>> xcs, messages = XCS(seed=1), ["00", "01", "10"]
    >>> _ = xcs.train(Examples(messages, labels=[0, 2, 1]), 2000)
    >>> xcs.predict(messages).tolist()
    [0, 2, 1]
    """

    def __init__(self, messages: Any, labels: Any) -> None:
        self.labels = labels = np.asarray(labels)
        whole = labels.ndim == 1 and labels.size and labels.dtype.kind in "biu"
        if (
            not whole
            or len(labels) != len(messages)
            or not 0 <= labels.min() <= labels.max() < MOST_ACTIONS
        ):
            raise ValueError(
                f"labels must be a whole number from 0 to {MOST_ACTIONS - 1:,} for each of the "
                f"{len(messages)} messages, got {labels!r:.200}"
            )
        first = np.asarray(messages[:1])[0]
        self.length = len(first) if isinstance(first, str) else np.size(first)
        self.actions = max(int(labels.max()) + 1, 2)
        self.messages = as_messages(messages, self.length)

    def table(self, n: int, rng: np.random.Generator) -> Table:
        rows = below(rng, len(self.labels), n)
        return _one_step_table(self.messages[rows], self.labels[rows], self.actions)
