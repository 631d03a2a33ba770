"""Production rules that earn their strength by the bucket brigade, and are bred by it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import define, field
from attrs.validators import instance_of, optional

from panmix import GA, Context, Population
from panmix.arrays import Floats
from panmix.fields import number, positive, probability, whole
from panmix_classifier._environment import Environment
from panmix_classifier._gym import GymEnvironment
from panmix_classifier._playing import Outcome, Training, adapt, play_in_text
from panmix_classifier._production_string import ProductionString
from panmix_classifier._production_system import as_productions, detector_matcher
from panmix_classifier._productions import Production
from panmix_classifier._strength import AMOUNT, PERIOD
from panmix_classifier._strings import RuleMutation
from panmix_niching import Crowding
from panmix_operators import OnePoint, Roulette

_CHANGES = 0.2  # The mutations in a child, on average.


@define(eq=False)
class BucketBrigade:
    """Classifier system with several conditions, negation and pass-through (Goldberg, 1983).

    Its rules are `Production`s. At each step those that match bid, and the winners post their
    messages for the next step. Of those that have an action, only the highest bidder wins, and it
    gets the reward. A winner's bid goes to the rules that posted the messages it matched. Choose it
    to study such systems: `MessageSystem` is much faster, and `XCS` learns better.

    Args:
        genome: The coding of a rule, for drawing and breeding rules.
        size: The number of rules. By default those of `start`, or else 100. Those that `start`
            lacks are random.
        start: Rules to begin with. Unless `period` is None, the genome must be able to code them.
        strength: Of each rule at first. The default suits rewards near 1.
        bid: The share of its strength that a winner pays.
        noise: The standard deviation added to bids when they are compared.
        life_tax: The share of its strength that every rule loses at every step. It removes rules
            that never match, and curbs those that only pay one another.
        capacity: The most winners in one step.
        period: The trials from one round of breeding to the next, or None for no breeding.
        seed: Makes training repeatable.

    Attributes:
        rules: The present rules. Their texts serve as the `start` of another system.
        strengths: One for each of them.

    >>> from panmix_classifier import Multiplexer
    >>> system = BucketBrigade(ProductionString([1, 1, 1], wildcards=0.4), seed=1)
    >>> _ = system.train(Multiplexer(3), 1500)
    >>> system.test(Multiplexer(3), 100).performance
    1.0
    """

    genome: ProductionString = field(validator=instance_of(ProductionString))
    size: int | None = field(default=None, validator=optional(whole(1, 100_000)), kw_only=True)
    start: tuple[Production, ...] = field(
        default=(), converter=as_productions, repr=False, kw_only=True
    )
    strength: float = field(default=10.0, validator=[positive, AMOUNT], kw_only=True)
    bid: float = field(default=0.1, validator=probability, kw_only=True)
    noise: float = field(default=0.075, validator=AMOUNT, kw_only=True)
    life_tax: float = field(default=0.002, validator=number(0, 0.99), kw_only=True)
    capacity: int = field(default=4, validator=whole(), kw_only=True)
    period: int | None = field(default=100, validator=PERIOD, kw_only=True)
    seed: int | None = field(default=None, validator=optional(whole(0, 2**64 - 1)), kw_only=True)
    rules: list[Production] = field(init=False, repr=False)
    strengths: Floats = field(init=False, repr=False)
    _ctx: Context = field(init=False, repr=False)
    _trials: int = field(default=0, init=False, repr=False)
    _senders: dict[str, list[int]] = field(factory=dict, init=False, repr=False)
    _actors: list[int] = field(factory=list, init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        size = self.size or len(self.start) or 100
        if len(self.start) > size:
            raise ValueError(f"size={size:,} must hold the {len(self.start):,} starting rules")
        if self.period:
            self.genome.encode(self.start)
        self._ctx = Context(self.genome, self.seed)
        drawn = self.genome.sample(size - len(self.start), self._ctx.rng)
        self.rules = [*self.start, *self.genome.decode(drawn)]
        self.strengths = np.full(size, float(self.strength))

    def train(
        self, environment: Environment | GymEnvironment, trials: int, *, steps: int = 1000
    ) -> Outcome:
        """Learn further, and give the mean reward and length of these trials.

        Args:
            environment: An `Environment`, or one of Gymnasium's. Its message is the detectors'
                bits, end to end.
            trials: How many to play. Each begins with an empty message list.
            steps: After this many a trial is truncated.
        """
        plan, world, totals = Training(trials, steps), adapt(environment), np.zeros(2)
        end = self._trials + plan.trials
        while self._trials < end:
            # Breeding comes before a period's trials, so that training never ends on untried rules.
            if self.period and self._trials and self._trials % self.period == 0:
                self._breed()
            until_bred = self.period - self._trials % self.period if self.period else plan.trials
            count = min(end - self._trials, until_bred)
            outcome = self._play(world, Training(count, plan.steps), self._ctx.rng, learning=True)
            totals += count * outcome.performance, count * outcome.steps
            self._trials += count
        return Outcome(*(totals / plan.trials).tolist())

    def test(
        self, environment: Environment | GymEnvironment, trials: int = 1000, *, steps: int = 1000
    ) -> Outcome:
        """Play without noise, learning nothing. Where no rule has an action, it is 0.

        Args:
            environment: As for `train`.
            trials: How many to play.
            steps: After this many a trial is truncated.
        """
        rng = np.random.default_rng(self._trials)
        return self._play(adapt(environment), Training(trials, steps), rng, learning=False)

    def _play(
        self, world: Environment, plan: Training, rng: np.random.Generator, learning: bool
    ) -> Outcome:
        sensing = detector_matcher(self.rules, world)

        def act(bits: str, first: bool) -> int:
            if first:
                self._senders = {}
            return self._cycle(sensing(bits), learning)

        def pay(reward: float) -> None:
            self._share(reward, self._actors)

        return play_in_text(world, plan, rng, act, pay if learning else None)

    def _cycle(self, candidates: Sequence[int], learning: bool) -> int:
        """Hold the auction among the rules whose detectors match, and give the action, or -1."""
        rules, listed = self.rules, list(self._senders)
        posts = {at: found for at in candidates if (found := rules[at].posts(listed))}
        bidders = np.fromiter(posts, np.intp)
        bids = self.bid * self.strengths[bidders]
        offers = self._ctx.rng.normal(bids, self.noise) if learning else bids
        winners = bidders[np.argsort(-offers, kind="stable")[: self.capacity]].tolist()
        # One rule acts. Any other that has an action is overruled, and neither pays nor posts.
        self._actors = [at for at in winners if rules[at].action is not None][:1]
        winners = [at for at in winners if rules[at].action is None] + self._actors
        if learning:
            self._clear(winners, listed)
        self._senders = {}
        for at in winners:
            for message in filter(None, posts[at]):
                self._senders.setdefault(message, []).append(at)
        return next((rules[at].action or 0 for at in self._actors), -1)

    def _clear(self, winners: list[int], listed: list[str]) -> None:
        """The winners pay their bids to the senders of what they matched, and all pay the tax."""
        bids = self.bid * self.strengths[winners]
        self.strengths[winners] -= bids
        for at, bid in zip(winners, bids.tolist(), strict=True):
            matched = self.rules[at].matched(listed)
            self._share(bid, [sender for message in matched for sender in self._senders[message]])
        self.strengths *= 1 - self.life_tax

    def _share(self, amount: float, members: list[int]) -> None:
        for at in members:
            self.strengths[at] = max(self.strengths[at] + amount / len(members), 0)

    def _breed(self) -> None:
        """A fifth of the rules give way to children, which get their parents' mean strength."""
        size, ctx = len(self.rules), self._ctx
        ga = GA(
            size=size,
            selection=Roulette(),
            operators=[OnePoint(rate=1), RuleMutation(_CHANGES / len(self.genome.alphabets))],
            replacement=Crowding(gap=0.2, factor=3, worst_of=3),
        )
        parents = Population(
            self.genome.encode(self.rules), self.strengths[:, None], np.zeros(size)
        )
        genes, families = ga.breed(parents, ga.offspring(size), ctx)
        inherited = self.strengths[families].mean(axis=1)
        children = Population(genes, inherited[:, None], np.zeros(len(genes)))
        keep = ga.choose(parents, children, families, ctx)
        everyone = [*self.rules, *self.genome.decode(genes)]
        self.rules = [everyone[at] for at in keep]
        self.strengths = np.concatenate([self.strengths, inherited])[keep]
