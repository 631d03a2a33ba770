"""What a component is told about the run, and where it keeps its state."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from panmix._population import Population
from panmix._protocols import Genome
from panmix.arrays import Floats, Genes

_STOCK_BYTES = 1 << 18
_STOCK_DRAWS = 100


class _Inherited:
    """An attribute that is read from the parent, unless it is set on the context itself."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, context: Context | None, owner: type | None = None) -> Any:
        if context is None:
            return self
        if context._parent is None:
            raise AttributeError(f"this context has no {self.name}")
        return getattr(context._parent, self.name)


def _inherited() -> Any:
    return _Inherited()


class Context:
    """One slot of a composition. What is not set on a context is read from its parent.

    A run makes its own. To call a component directly, make one: `Context(genome, seed=1)`.

    Attributes:
        rng: The only source of randomness that a component may use.
        state: Private to this slot and saved in snapshots. It holds arrays, populations,
            numbers and strings, and lists, tuples and dicts of them.
        scratch: Private to this slot and not saved, for what can be worked out again.
        genome: The genome whose genes this slot sees.
        objectives: How many there are.
        sign: 1 when maximising, else -1. A score times the sign is in the user's terms.
        generation: 0 while the first population is made, then the one being bred.
        evaluations: How many have been spent.
        budget: The limit on evaluations, or None.
        progress: The share of the run that was over when this generation began, 0 to 1.
        deadline: The `time.perf_counter()` at which the run's seconds end, or inf.
        latency: For how many seconds an evaluator may hold back finished scores.
        starts: Starting points that no algorithm has taken yet; see `populate`.
        population: Inside a GA, those from whom the parents came.
        fitness: Inside a GA, rates any population through the GA's fitness transforms.
    """

    genome: Genome = _inherited()
    objectives: int = _inherited()
    sign: float = _inherited()
    generation: int = _inherited()
    evaluations: int = _inherited()
    budget: int | None = _inherited()
    progress: float = _inherited()
    deadline: float = _inherited()
    latency: float = _inherited()
    starts: list[Genes] = _inherited()
    population: Population = _inherited()
    fitness: Callable[[Population], Floats] = _inherited()

    _stock: Genes = np.empty(0)
    _stocked_for: tuple[Any, ...] | None = None
    _taken = 0

    def __init__(self, genome: Genome, seed: Any = None, objectives: int = 1) -> None:
        self._open(None, np.random.default_rng(seed))
        self.genome, self.objectives, self.sign = genome, objectives, 1.0
        self.generation, self.evaluations, self.budget, self.progress = 0, 0, None, 0.0
        self.deadline = self.latency = math.inf
        self.starts, self.fitness = [], Population.fitness

    def _open(self, parent: Context | None, rng: np.random.Generator) -> None:
        self._parent = parent
        self._children: dict[str | int, Context] = {}
        self.rng = rng
        self.state: dict[str, Any] = {}
        self.scratch: dict[str, Any] = {}

    def child(self, name: str | int, genome: Genome | None = None) -> Context:
        """The slot for one of this component's parts, which may see another genome."""
        try:
            child = self._children[name]
        except KeyError:
            child = self._children[name] = object.__new__(Context)
            child._open(self, self.rng)
        if genome is not None:
            child.genome = genome
        return child

    def forget(self) -> None:
        """Drop the state of this slot and of all below it, as for a restart."""
        self._open(self._parent, self.rng)
        self._stocked_for = None

    def _dissolve(self) -> None:
        """Undo the cycles of references, which would hold arrays until a full collection."""
        self.fitness = Population.fitness
        while self._children:
            self._children.popitem()[1]._dissolve()

    def draw_ahead(self, draw: Callable[..., Genes], *args: Any) -> Genes:
        """One of the draws that `draw(rng, count, *args)` stacks along axis 0.

        Small arrays cost mostly the call, so many are drawn at once and saved with the `state`.
        A slot has one such stock.
        """
        if args != self._stocked_for:
            self._stock, self._stocked_for, self._taken = draw(self.rng, 1, *args), args, 0
        elif self._taken == len(self._stock):
            each = self._stock.itemsize * math.prod(self._stock.shape[1:])
            count = min(_STOCK_BYTES // (each + 1) + 1, _STOCK_DRAWS)
            self._stock, self._taken = draw(self.rng, count, *args), 0
        drawn: Genes = self._stock[self._taken]
        self._taken += 1
        return drawn

    def dump(self) -> dict[str, Any]:
        """The state of this slot and of all below it."""
        state = self.state
        if self._stocked_for is not None:
            state = state | {"stocked for": self._stocked_for, "stock": self._stock[self._taken :]}
        children = [(name, child.dump()) for name, child in self._children.items()]
        return {"state": state, "children": children}

    def load(self, dumped: dict[str, Any]) -> None:
        """Take up what `dump` gave."""
        self.state = state = dict(dumped["state"])
        self._stock, self._taken = state.pop("stock", self._stock), 0
        self._stocked_for = state.pop("stocked for", None)
        for name, child in dumped["children"]:
            self.child(name).load(child)
