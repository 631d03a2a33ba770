"""Everything that a trial loop reads and writes, as arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from panmix.arrays import Floats, Genes, Indices
from panmix_classifier._rules import Words, masks, pack, unmask, unpack
from panmix_classifier._strings import RuleString

TEST, EXPLOIT, EXPLORE = range(3)
"""The modes of a trial: do the best without learning, do the best and learn, or try things."""

ONGOING, TRUNCATED, DONE = range(3)
"""How a step ends: the trial goes on, is broken off, or is finished."""

POSTS = 2
"""The row of `Memory.sensed` at which the rules' own messages begin."""

_COUNTERS = ("count", "dead", "trials", "time", "acting", "acted", "winner", "total")
_CLOCK = np.dtype(
    [(name, np.int64) for name in _COUNTERS]
    + [(name, float) for name in ("reward", "scale", "mean")]
)


class Memory(NamedTuple):
    """The first `clock["count"]` of its rules are in use.

    Every call between kernels copies the fields, so one more can slow a trial by a third.

    Attributes:
        care, value: The conditions, as from `masks`.
        rules: A record for each rule: its action, and what the system has learned of it.
        settings, clock: One record each.
        random: The state of the loop's own generator.
        matched, acting, acted: Room for the match set, the action set and the one before.
        sensed: The latest message and the one before, then any `posts`.
        votes: Two sums for each action.
    """

    care: Words
    value: Words
    rules: Genes
    settings: Genes
    clock: Genes
    random: Words
    matched: Indices
    acting: Indices
    acted: Indices
    sensed: Words
    votes: Floats

    @staticmethod
    def empty(
        room: int, genome: RuleString, record: Mapping[str, type], settings: Mapping[str, Any]
    ) -> Memory:
        words = -(-genome.length // 64)
        care, value = np.zeros((2, words, room), np.uint64)
        matched, acting, acted = np.zeros((3, room), np.intp)
        return Memory(
            care,
            value,
            np.zeros(room, np.dtype([*record.items(), ("action", np.int16)], align=True)),
            np.array([tuple(settings.values())], [(name, float) for name in settings]),
            np.zeros(1, _CLOCK),
            np.zeros(1, np.uint64),
            matched,
            acting,
            acted,
            np.zeros((POSTS + room * genome.posts, words), np.uint64),
            np.zeros((2, genome.actions)),
        )

    @property
    def used(self) -> Genes:
        """The records that are in use."""
        return self.rules[: self.clock[0]["count"]]

    @property
    def posts(self) -> Words:
        """The message that each rule posts, or no rows if they post none."""
        return self.sensed[POSTS:]

    def genes(self, length: int) -> Genes:
        """The rules in use, as `RuleString` codes them."""
        count = len(self.used)
        trits = unmask(self.care[:, :count], self.value[:, :count], length)
        consequents = unpack(self.posts, length) if len(self.posts) else self.used["action"]
        return np.column_stack([consequents, trits])

    def write(self, genes: Genes, length: int) -> None:
        """Put these rules in use, leaving the rest of their records as they are."""
        count = self.clock["count"] = len(genes)
        self.care[:, :count], self.value[:, :count] = masks(genes[:, -length:])
        if len(self.posts):  # A message's last bits name its action.
            actions = self.votes.shape[1]
            tails = genes[:, length - (actions - 1).bit_length() : length]
            self.posts[:] = pack(genes[:, :length] == 1)
            self.used["action"] = tails @ (1 << np.arange(tails.shape[1]))[::-1] % actions
        else:
            self.used["action"] = genes[:, 0]


class Episodes(NamedTuple):
    """A `Table` with packed messages, and each trial's present state, mode and outcome."""

    messages: Words
    rewards: Floats
    following: Indices
    states: Indices
    modes: Indices
    earned: Floats
    steps: Indices
    limit: int
