"""Wilson's systems, in which all the rules that call for an action share its payoff."""

from __future__ import annotations

from typing import Any, ClassVar, Self

from attrs import field, frozen
from attrs.validators import optional

from panmix import Operator, Replacement
from panmix.fields import Validator, as_operators, component, positive, probability
from panmix_classifier._kernels import sharing
from panmix_classifier._strength import AMOUNT, OPERATORS, PERIOD, StrengthSystem
from panmix_classifier._strings import PartialIntersection, RuleMutation, RuleString
from panmix_operators import OnePoint, SteadyState

_CHANCE: Validator = optional(probability)


@frozen(kw_only=True, eq=False)
class ANIMAT(StrengthSystem):
    """ANIMAT: action sets that pass payoff back along a path to food (Wilson, 1985).

    Matching rules vote with their strength over their `distance`, an estimate of the steps to
    payoff. Those of the chosen action pay their bids to the action set before. Where nothing
    matches, a rule is created from the message. The defaults go beyond Goldberg (1989): see `book`.

    Args:
        size: The number of rules. By default those of `start`, or else 800. Those that `start`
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
        greed: The exponent of the votes on the roulette wheel that picks the action. A higher one
            explores less.
        tax: The share of its strength that a matching rule loses when its action is not taken.
        discount: The share of the bids that reaches the action set before.
        penalty: The share that an action set loses when it ends a trial without reward.
        generality: A rule of wildcards gets 1 + generality shares of a payoff, and one without any
            gets 1.
        timing: The learning rate of the distances to payoff. With 0 they play no part.
        create: The covering threshold: a rule is also created where all that match are together
            weaker than this many average ones.

    >>> from panmix_classifier import Woods
    >>> bool(ANIMAT(seed=1).train(Woods(), 2000).steps[-1] < 4)
    True
    """

    _RECORD: ClassVar[dict[str, type]] = {"strength": float, "distance": float}
    _loop: ClassVar = sharing
    _SIZE: ClassVar = 800
    _BOOK: ClassVar[dict[str, Any]] = {
        "greed": 1.0, "tax": 0.0, "discount": 1.0, "penalty": 0.0, "generality": 0.0, "create": 0.0,
    }  # fmt: skip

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
        converter=as_operators,
        validator=OPERATORS,
    )
    replacement: Replacement = field(
        default=SteadyState(children=50), validator=component("replace")
    )
    dowry: float | None = field(default=0.5, validator=_CHANCE)

    @classmethod
    def book(cls, **changes: Any) -> Self:
        """The system with only the mechanisms that Goldberg (1989) describes. It learns less well.

        It has a plain roulette wheel, and no tax, discount, fine or reward for generality. Rules
        are created only where none matches. `BOOLE` has 400 rules, as the book's has for six bits.

        Args:
            **changes: Any other settings.
        """
        return cls(**cls._BOOK | changes)


@frozen(kw_only=True, eq=False)
class BOOLE(ANIMAT):
    """BOOLE: `ANIMAT` set up for Boolean functions, whose answers are paid at once (Wilson, 1987).

    Wrong answers are fined, and general rules get larger shares. Goldberg (1989) describes neither:
    see `book`.

    Args:
        size: The number of rules. By default those of `start`, or else 80 for each bit of a
            message, from 400 to 10,000. Those that `start` lacks are random.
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
        greed: The exponent of the votes on the roulette wheel that picks the action. A higher one
            explores less.
        tax: The share of its strength that a matching rule loses when its action is not taken.
        discount: The share of the bids that reaches the action set before.
        penalty: The share that an action set loses when it ends a trial without reward.
        generality: A rule of wildcards gets 1 + generality shares of a payoff, and one without any
            gets 1.
        timing: The learning rate of the distances to payoff. With 0 they play no part.
        create: The covering threshold: a rule is also created where all that match are together
            weaker than this many average ones.

    >>> from panmix_classifier import Multiplexer
    >>> bool(BOOLE(seed=1).train(Multiplexer(6), 5000).performance[-1] > 0.9)
    True
    """

    _BOOK: ClassVar[dict[str, Any]] = ANIMAT._BOOK | {"size": 400}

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
        converter=as_operators,
        validator=OPERATORS,
    )

    def _usual_size(self, genome: RuleString) -> int:
        return len(self.start) or min(max(80 * genome.length, 400), 10_000)
