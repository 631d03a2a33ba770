"""An interpreter of production rules, with a working memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np
from attrs import field, frozen

from panmix.fields import whole
from panmix_classifier._environment import Environment
from panmix_classifier._gym import GymEnvironment
from panmix_classifier._playing import Outcome, Training, adapt, play_in_text
from panmix_classifier._productions import Production


def as_productions(rules: str | Iterable[str | Production]) -> tuple[Production, ...]:
    return tuple(map(Production.parse, [rules] if isinstance(rules, str) else rules))


def _as_texts(messages: Iterable[str]) -> list[str]:
    texts = [messages] if isinstance(messages, str) else list(messages)
    for text in texts:
        if not isinstance(text, str) or text.strip("01"):
            raise ValueError(f"a message is text made of 0 and 1, got {text!r:.200}")
    return texts


@frozen(repr=False)
class ProductionSystem:
    """Production system: all the rules that match fire together, with no bidding (Smith, 1980).

    Use `cycle` as a deterministic rule engine, and `decide` or `play` as a policy with a memory.
    The genome `ProductionSets` evolves one.

    Args:
        rules: Each a `Production` or its text.
        slots: How many messages the working memory holds. The oldest make room.
        cycles: The most that are run for one decision.

    >>> system = ProductionSystem(["1 | -> 1 do 0", "0 | 1 -> do 1", "0 | -1 -> do 0"])
    >>> rng = np.random.default_rng()
    >>> system.decide(["0"], [], rng), system.decide(["1"], [], rng)
    ((0, []), (0, ['1']))
    >>> system.decide(["0"], ["1"], rng)
    (1, ['1'])
    """

    rules: tuple[Production, ...] = field(converter=as_productions)
    slots: int = field(default=8, validator=whole())
    cycles: int = field(default=5, validator=whole())

    def __len__(self) -> int:
        return len(self.rules)

    def __repr__(self) -> str:
        return f"<ProductionSystem {'; '.join(map(str, self.rules))}>"

    def cycle(self, messages: Iterable[str], readings: Iterable[str] = ()) -> list[str]:
        """The distinct messages that the matching rules post.

        Args:
            messages: The message list, as texts of bits.
            readings: The bits of each detector, as text.
        """
        listed, sensed = _as_texts(messages), _as_texts(readings)
        posts = (post for rule in self.rules if rule.senses(sensed) for post in rule.posts(listed))
        return list(filter(None, dict.fromkeys(posts)))

    def decide(
        self, readings: Iterable[str], memory: Iterable[str], rng: np.random.Generator
    ) -> tuple[int, list[str]]:
        """Cycle until rules vote, and give the action, or -1 for none, and the new memory.

        An action is drawn in proportion to its votes. Of the voters, only the one drawn posts.

        Args:
            readings: The bits of each detector, as text.
            memory: The working memory, the oldest message first.
            rng: The source of randomness.
        """
        return self._decide(_sensing(self.rules, _as_texts(readings)), _as_texts(memory), rng)

    def _decide(
        self, candidates: Sequence[int], held: list[str], rng: np.random.Generator
    ) -> tuple[int, list[str]]:
        rules = [self.rules[at] for at in candidates]
        for _ in range(self.cycles):
            fired = [(rule.action, posts) for rule in rules if (posts := rule.posts(held))]
            new = [post for action, posts in fired if action is None for post in posts]
            votes = [(action, posts) for action, posts in fired if action is not None]
            chosen, posts = votes[int(rng.random() * len(votes))] if votes else (-1, [])
            newest_first = dict.fromkeys(filter(None, reversed(held + new + posts)))
            before, held = held, list(newest_first)[: self.slots][::-1]
            if votes or held == before:
                break
        return chosen, held

    def play(
        self,
        environment: Environment | GymEnvironment,
        trials: int = 100,
        *,
        steps: int = 1000,
        seed: int = 0,
    ) -> Outcome:
        """Play trials, each from an empty memory. Where no rule votes, the action is 0.

        Args:
            environment: An `Environment`, or one of Gymnasium's. Its message is the detectors'
                bits, end to end.
            trials: How many to play.
            steps: After this many a trial is truncated.
            seed: Systems that are given the same one meet the same trials.
        """
        plan, world = Training(trials, steps), adapt(environment)
        sensing, memory = detector_matcher(self.rules, world), list[str]()
        chance, voting = np.random.default_rng(seed).spawn(2)

        def act(bits: str, first: bool) -> int:
            nonlocal memory
            action, memory = self._decide(sensing(bits), [] if first else memory, voting)
            return action

        return play_in_text(world, plan, chance, act)


def detector_matcher(
    rules: Sequence[Production], world: Environment
) -> Callable[[str], Sequence[int]]:
    """A function from the environment's message to the places of the rules whose detectors match.

    It remembers its answers, and rules that do not suit the environment are refused.
    """
    widths = next((_widths(rule) for rule in rules if rule.detectors), [])
    for rule in rules:
        fits = _widths(rule) == widths and sum(widths) == world.length
        if (rule.detectors and not fits) or (rule.action or 0) >= world.actions:
            raise ValueError(
                f"every rule must divide the environment's {world.length} bits in the same "
                f"way, and have an action below {world.actions}, got {rule!s:.200}"
            )
    fields = list(pairwise([0, *accumulate(widths)]))

    @lru_cache(maxsize=1 << 12)
    def sensing(bits: str) -> Sequence[int]:
        if len(bits) != world.length or bits.strip("01"):
            raise ValueError(f"each message needs {world.length} bits, got {bits!r:.200}")
        return _sensing(rules, [bits[start:end] for start, end in fields])

    return sensing


def _sensing(rules: Sequence[Production], readings: list[str]) -> list[int]:
    return [at for at, rule in enumerate(rules) if rule.senses(readings)]


def _widths(rule: Production) -> list[int]:
    return [len(pattern.lstrip("-")) for pattern in rule.detectors]
