"""The simple classifier system."""

from __future__ import annotations

from typing import ClassVar

from attrs import field, frozen

from panmix.fields import flag, number, probability
from panmix_classifier._economy import AMOUNT, Economy
from panmix_classifier._kernels import auction


@frozen(kw_only=True, eq=False)
class Market(Economy):
    """Rules that bid in a noisy auction, and are taxed.

    Attributes:
        specificity: How much of a bid depends on it. A rule of wildcards bids 1 - specificity
            times what one without any does, so that exceptions can outbid a default.
        noise: The standard deviation added to bids when they are compared.
        bid_tax: The share of its strength that a rule loses for matching.
        life_tax: The share that every rule loses at every step.
    """

    specificity: float = field(default=0.75, validator=probability)
    noise: float = field(default=0.075, validator=AMOUNT)
    bid_tax: float = field(default=0.01, validator=probability)
    life_tax: float = field(default=0.0, validator=number(0, 0.99))

    def __attrs_post_init__(self) -> None:
        if (total := self.bid + self.bid_tax + self.life_tax) > 1:
            raise ValueError(f"bid, bid_tax and life_tax must sum to at most 1, got {total:g}")


@frozen(kw_only=True, eq=False)
class SCS(Market):
    """The simple classifier system, in which one rule wins each auction (Goldberg, 1989).

    The defaults are the book's, for rewards near 1. It is for study: `XCS` learns far better.
    With `brigade`, the winner pays its bid to the winner of the step before.

    >>> from panmix_classifier import Multiplexer
    >>> scs = SCS(start=Multiplexer(6).solution(), specificity=0, period=None)
    >>> _ = scs.train(Multiplexer(6), 2000)
    >>> print(scs.report(most=1).split()[1:4:2])
    ['strength', '9.09']
    """

    _loop: ClassVar = auction
    brigade: bool = field(default=True, validator=flag)
