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
from panmix_classifier._scs import Market
from panmix_classifier._strings import RuleString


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

    _SCRATCH: ClassVar[dict[str, type]] = {"met": int, "due": float}
    _loop: ClassVar = posting

    capacity: int = field(default=4, validator=whole(1, 10_000))
    cycles: int = field(default=1, validator=whole(1, 1000))

    def cycle(self, messages: Any = ()) -> list[str]:
        """Run one cycle by hand, on the message list and these messages, and give the new list."""
        if self._learned.memory is None and self.start:
            self._meet(len(self.start[0].condition), 2)
        genome, memory = self._state()
        memory.clock["acted"] = 0  # No rule caused these messages.
        posting.cycle(memory, pack(as_messages(messages, genome.length)), True)
        return to_texts(unpack(memory.posts[_posted(memory)], genome.length))

    def reward(self, amount: float) -> None:
        """Share a reward among the rules that posted the present messages."""
        memory = self._state()[1]
        posting.pay(memory, _posted(memory), as_reward(amount))

    def _genome(self, length: int, actions: int) -> RuleString:
        genome = RuleString(length, actions, posts=True)
        if (actions - 1).bit_length() > length:
            raise ValueError(f"messages of {length} bits cannot name {actions} actions")
        return genome


def _posted(memory: Memory) -> Indices:
    return memory.acting[: memory.clock[0]["acting"]]
