"""Wilson's systems, in which all the rules that call for an action share its payoff."""

from __future__ import annotations

from typing import ClassVar

from attrs import field, frozen
from attrs.validators import optional

from panmix import Operator, Replacement
from panmix.fields import Validator, as_tuple, component, positive, probability
from panmix_classifier._economy import AMOUNT, OPERATORS, PERIOD, Economy
from panmix_classifier._kernels import sharing
from panmix_classifier._strings import PartialIntersection, RuleMutation, RuleString
from panmix_operators import OnePoint, SteadyState

_CHANCE: Validator = optional(probability)


@frozen(kw_only=True, eq=False)
class ANIMAT(Economy):
    """Action sets that pass payoff back along a path to food (Wilson, 1985).

    Matching rules vote with their strength over their `distance`, an estimate of the steps to
    payoff. Those of the chosen action pay their bids to the action set before. Where nothing
    matches, a rule is created from the message.

    Attributes:
        greed: The power to which votes are raised on the wheel that picks the action.
        tax: The share of its strength that a matching rule loses when its action is not taken.
        discount: The share of the bids that reaches the action set before.
        penalty: The share that an action set loses when it ends a trial without reward.
        generality: A rule of wildcards gets 1 + generality shares, and one without any gets 1.
        timing: The rate at which distances are learned. With 0 they play no part.
        create: A rule is also created where all that match are weaker than this many average ones.

    >>> from panmix_classifier import Woods
    >>> bool(ANIMAT(seed=1).train(Woods(), 2000).steps[-1] < 4)
    True
    """

    _RECORD: ClassVar[dict[str, type]] = {"strength": float, "distance": float}
    _loop: ClassVar = sharing
    _SIZE: ClassVar = 800

    strength: float = field(default=0.1, validator=[positive, AMOUNT])
    bid: float = field(default=0.05, validator=probability)
    wildcards: float | None = field(default=0.1, validator=_CHANCE)
    greed: float = field(default=6.0, validator=AMOUNT)
    tax: float = field(default=0.025, validator=probability)
    discount: float = field(default=0.7, validator=probability)
    penalty: float = field(default=0.0, validator=probability)
    generality: float = field(default=0.0, validator=AMOUNT)
    timing: float = field(default=0.7, validator=probability)
    create: float = field(default=8.0, validator=AMOUNT)
    period: int | None = field(default=100, validator=PERIOD)
    operators: tuple[Operator, ...] = field(
        default=(OnePoint(rate=0.5), PartialIntersection(rate=0.2), RuleMutation(rate=0.01)),
        converter=as_tuple,
        validator=OPERATORS,
    )
    replacement: Replacement = field(
        default=SteadyState(children=50), validator=component("replace")
    )
    dowry: float | None = field(default=0.5, validator=probability)


@frozen(kw_only=True, eq=False)
class BOOLE(ANIMAT):
    """`ANIMAT` set up for Boolean functions, where each answer is paid at once (Wilson, 1987).

    Wrong answers are fined, and general rules get larger shares.

    >>> from panmix_classifier import Multiplexer
    >>> bool(BOOLE(seed=1).train(Multiplexer(6), 5000).performance[-1] > 0.9)
    True
    """

    bid: float = field(default=0.1, validator=probability)
    wildcards: float | None = field(default=None, validator=_CHANCE)
    greed: float = field(default=1.0, validator=AMOUNT)
    tax: float = field(default=0.1, validator=probability)
    penalty: float = field(default=0.8, validator=probability)
    generality: float = field(default=4.0, validator=AMOUNT)
    timing: float = field(default=0.0, validator=probability)
    create: float = field(default=0.0, validator=AMOUNT)
    period: int | None = field(default=50, validator=PERIOD)
    operators: tuple[Operator, ...] = field(
        default=(OnePoint(rate=0.5), RuleMutation(rate=0.002)),
        converter=as_tuple,
        validator=OPERATORS,
    )

    def _usual_size(self, genome: RuleString) -> int:
        return len(self.start) or min(max(80 * genome.length, 400), 10_000)
