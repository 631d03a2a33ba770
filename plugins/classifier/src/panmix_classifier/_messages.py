"""The full rule and message system, with the explicit bucket brigade."""

from __future__ import annotations

from typing import Any, ClassVar

from attrs import field, frozen

from panmix.arrays import Indices
from panmix.fields import whole
from panmix_classifier._environment import as_reward
from panmix_classifier._kernels import posting
from panmix_classifier._memory import Memory
from panmix_classifier._rules import as_messages, pack, to_texts, unpack
from panmix_classifier._scs import AuctionSystem
from panmix_classifier._strings import RuleString


@frozen(kw_only=True, eq=False)
class MessageSystem(AuctionSystem):
    """Holland's classifier system, with a message list and the bucket brigade (Holland, 1985).

    A winner's bid is split among the messages that it matched, and goes to their senders. In an
    environment, the last bits of the highest bidder's message are the action. The winners that
    called for it share the reward, and count as the senders of the environment's next message.

    Args:
        size: The number of rules. By default those of `start`, or else 100. Those that `start`
            lacks are random.
        start: Rules to begin with, such as "01##:0".
        wildcards: P#, the chance of # at each position of a new rule. With None it is as low as
            lets a few rules of each action match any message, and at least a half.
        seed: Makes training repeatable. One is drawn if none is given.
        strength: Of each rule at first. The default suits rewards near 1.
        bid: The share of its strength that a rule pays to act.
        period: The trials from one round of breeding to the next, or None for no breeding.
        selection: Chooses parents by strength, as in a `GA`.
        operators: Crossover and mutation for a `RuleString`.
        replacement: Chooses who lives on, and says how many children a round has.
        dowry: The share of its strength that a parent gives up to each child. With None, children
            get their parents' mean for nothing.
        specificity: How much of a bid depends on it. A rule of wildcards bids 1 - specificity times
            what one without any does, so that exceptions can outbid a default.
        noise: The standard deviation added to bids when they are compared.
        bid_tax: The share of its strength that a rule loses for matching.
        life_tax: The share that every rule loses at every step.
        capacity: The most messages that rules post in one cycle.
        cycles: How many are run for each action, so that rules can build on others' messages.

    >>> rules = ["01##:0000", "00#0:1100"]
    >>> system = MessageSystem(start=rules, strength=200, specificity=0, bid_tax=0)
    >>> system.cycle(["0111"]), system.cycle(), system.statistics["strength"].tolist()
    (['0000'], ['1100'], [200.0, 180.0])
    """

    _SCRATCH: ClassVar[dict[str, type]] = {"met": int, "due": float}
    _loop: ClassVar = posting

    capacity: int = field(default=4, validator=whole(1, 10_000))
    cycles: int = field(default=1, validator=whole(1, 1000))

    def cycle(self, messages: Any = ()) -> list[str]:
        """Run one cycle by hand, and give the new message list.

        Args:
            messages: Rows of bits, or texts such as "0110". They join the list for this cycle.
        """
        if self._learned.memory is None and self.start:
            self._prepare(len(self.start[0].condition), 2)
        genome, memory = self._state()
        memory.clock["acted"] = 0  # No rule caused these messages.
        posting.cycle(memory, pack(as_messages(messages, genome.length)), True)
        return to_texts(unpack(memory.posts[_posted(memory)], genome.length))

    def reward(self, amount: float) -> None:
        """Share a reward among the rules that posted the present messages.

        Args:
            amount: The whole reward.
        """
        memory = self._state()[1]
        posting.pay(memory, _posted(memory), as_reward(amount))

    def _genome(self, length: int, actions: int) -> RuleString:
        genome = RuleString(length, actions, posts=True)
        if (actions - 1).bit_length() > length:
            raise ValueError(f"messages of {length} bits cannot name {actions} actions")
        return genome


def _posted(memory: Memory) -> Indices:
    return memory.acting[: memory.clock[0]["acting"]]
