"""The full rule and message system, with the explicit bucket brigade."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import Factory, define, field, frozen

from panmix.arrays import Indices
from panmix.fields import whole
from panmix_classifier._memory import TEST, Memory
from panmix_classifier._rules import Words, as_messages, matching, pack, to_text, unpack
from panmix_classifier._scs import Market
from panmix_classifier._strings import RuleString


@define
class _Board:
    """The message list, as the rules that posted it, and those that caused the last action."""

    rng: np.random.Generator
    posted: Indices = Factory(lambda: np.empty(0, np.intp))
    acted: Indices = Factory(lambda: np.empty(0, np.intp))

    def cycle(self, m: Memory, sensed: Words, learning: bool) -> None:
        """Match, hold the auction and clear the payments. The highest bidder is posted first."""
        s, strength, senders = m.settings[0], m.rules["strength"], self.posted
        matches = matching(
            m.care, m.value, np.concatenate([pack(m.rules["action"][senders]), sensed])
        )
        bidders = np.flatnonzero(matches.any(axis=1))
        specific = unpack(m.care[:, bidders].T, int(s["length"])).mean(axis=1)
        bids = s["bid"] * (1 - s["specificity"] * (1 - specific)) * strength[bidders]
        offers = bids + self.rng.normal(0, s["noise"], len(bids)) if learning else bids
        won = np.argsort(-offers, kind="stable")[: int(s["capacity"])]
        self.posted = bidders[won]
        if learning:
            paid = (bids[won] / matches[self.posted].sum(axis=1)) @ matches[self.posted]
            strength *= 1 - s["life_tax"] - s["bid_tax"] * matches.any(axis=1)
            strength[self.posted] -= bids[won]
            strength[senders] += paid[: len(senders)]
            self.pay(m, paid[len(senders) :].sum())

    def pay(self, m: Memory, amount: float) -> None:
        strength = m.rules["strength"]
        strength[self.acted] = (strength[self.acted] + amount / max(len(self.acted), 1)).clip(0)

    def act(self, m: Memory, message: Words, mode: int, first: bool) -> int:
        if first:
            self.posted = self.acted = self.posted[:0]
        for _ in range(int(m.settings[0]["cycles"])):
            self.cycle(m, message[None], mode != TEST)
        actions = m.votes.shape[1]
        tails = m.rules["action"][self.posted, -(actions - 1).bit_length() :]
        calls = tails @ (1 << np.arange(tails.shape[1]))[::-1] % actions
        self.acted = self.posted[calls == calls[:1]]
        return int(calls[0]) if len(calls) else -1

    def learn(self, m: Memory, reward: float, done: bool, mode: int) -> None:
        self.pay(m, reward)


@frozen(kw_only=True, eq=False)
class MessageSystem(Market):
    """Rules that post messages to one another, and pay for those they use (Holland, 1985).

    A winner's bid is split among the messages that it matched, and goes to their senders. In an
    environment, the last bits of the highest bidder's message are the action. The winners that
    called for it share the reward, and count as the senders of the environment's next message.

    Attributes:
        capacity: The most messages that rules post in one cycle.
        cycles: How many are run for each action, so that rules can build on others' messages.

    >>> rules = ["01##:0000", "00#0:1100"]
    >>> system = MessageSystem(start=rules, strength=200, specificity=0, bid_tax=0)
    >>> system.cycle(["0111"]), system.cycle(), system.statistics["strength"].tolist()
    (['0000'], ['1100'], [200.0, 180.0])
    """

    capacity: int = field(default=4, validator=whole())
    cycles: int = field(default=1, validator=whole())
    _board: _Board = field(init=False, repr=False)

    @_board.default
    def _empty(self) -> _Board:
        return _Board(np.random.default_rng())

    @property
    def _loop(self) -> _Board:
        return self._board

    def cycle(self, messages: Any = ()) -> list[str]:
        """Run one cycle by hand, on the message list and these messages, and give the new list."""
        if self._learned.memory is None and self.start:
            self._settle(self._meet(len(self.start[0].condition), 2)[1])
        genome, memory = self._state()
        self._board.acted = self._board.posted[:0]  # No rule caused these messages.
        self._board.cycle(memory, pack(as_messages(messages, genome.length)), learning=True)
        return [to_text(message) for message in memory.rules["action"][self._board.posted]]

    def reward(self, amount: float) -> None:
        """Share a reward among the rules that posted the present messages."""
        if not np.isfinite(amount):
            raise ValueError(f"a reward must be a finite number, got {amount!r}")
        self._board.acted = self._board.posted
        self._board.pay(self._state()[1], amount)

    def _genome(self, length: int, actions: int) -> RuleString:
        genome = RuleString(length, actions, posts=True)
        if (actions - 1).bit_length() > length:
            raise ValueError(f"messages of {length} bits cannot name {actions} actions")
        return genome

    def _settle(self, memory: Memory) -> None:
        self._board.rng = np.random.default_rng([self.seed, self.trials, 4])
        self._board.posted = self._board.acted = self._board.posted[:0]
