"""The simple classifier system."""

from __future__ import annotations

from typing import ClassVar

from attrs import field, frozen

from panmix.fields import flag, number, probability
from panmix_classifier._kernels import auction
from panmix_classifier._strength import AMOUNT, StrengthSystem


@frozen(kw_only=True, eq=False)
class AuctionSystem(StrengthSystem):
    """A strength-based system whose rules bid in a noisy auction, and are taxed."""

    specificity: float = field(default=0.75, validator=probability)
    noise: float = field(default=0.075, validator=AMOUNT)
    bid_tax: float = field(default=0.01, validator=probability)
    life_tax: float = field(default=0.0, validator=number(0, 0.99))

    def __attrs_post_init__(self) -> None:
        if (total := self.bid + self.bid_tax + self.life_tax) > 1:
            raise ValueError(f"bid, bid_tax and life_tax must sum to at most 1, got {total:g}")


@frozen(kw_only=True, eq=False)
class SCS(AuctionSystem):
    """The simple classifier system, in which one rule wins each auction (Goldberg, 1989).

    The defaults suit rewards near 1, and are the book's but for `positive_bids`. It is for study:
    `XCS` learns far better.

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
        brigade: Whether the winner pays its bid to the winner of the step before: the implicit
            bucket brigade.
        positive_bids: Whether a noisy bid must be above 0 to win. If none is, the last winner wins
            again, even if it does not match, as in the book's program.

    >>> from panmix_classifier import Multiplexer
    >>> scs = SCS(start=Multiplexer(6).solution(), specificity=0, period=None)
    >>> _ = scs.train(Multiplexer(6), 2000)
    >>> print(scs.report(most=1).split()[1:4:2])
    ['strength', '9.09']
    """

    _loop: ClassVar = auction
    brigade: bool = field(default=True, validator=flag)
    positive_bids: bool = field(default=False, validator=flag)
