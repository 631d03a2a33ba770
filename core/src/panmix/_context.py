"""What a component is told about the run, and where it keeps its state."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Generic

import numpy as np
from typing_extensions import TypeVar

from panmix._genome import Genome
from panmix._layout import Layout
from panmix._population import Population
from panmix.arrays import Floats, Genes, Indices

G = TypeVar("G", covariant=True, default=Genome)
Other = TypeVar("Other", default=Any)


class _Inherited:
    """An attribute that is read from the parent, unless it is set on the context itself."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, context: Context | None, owner: type | None = None) -> Any:
        if context is None:
            return self
        while (context := context._parent) is not None:
            if self.name in (own := context.__dict__):
                return own[self.name]
        raise AttributeError(f"this context has no {self.name}")


def _inherited() -> Any:
    return _Inherited()


class Context(Generic[G]):
    """Context: what one slot of a composition knows of the run, and its private state.

    What is not set on a context is read from its parent. A run makes its own contexts; make one
    yourself only to call a component directly. Annotate it with the genome that a component
    needs, as in `Context[Bounded]`, to reach that genome's members.

    Args:
        genome: The genome whose genes this slot sees.
        seed: For `rng`. In a run it is the run's.
        objectives: How many there are.

    Attributes:
        rng: The only source of randomness that a component may use.
        state: Private to this slot and saved in snapshots. It holds arrays, populations,
            numbers and strings, and lists, tuples and dicts of them.
        scratch: Private to this slot and not saved, for what can be worked out again.
        shared: One dict for the whole run, not saved, where the parts of one plugin meet.
        archive: Individuals that an algorithm keeps beside its population, or None. They are
            saved, and count towards the result's front.
        layout: The names and kinds of the objectives and constraints.
        sign: 1 when maximising and -1 when minimising, or an array of these if the objectives
            differ. A score times the sign is in the user's terms.
        generation: 0 while the first population is made, then the one being bred.
        evaluations: How many have been spent.
        budget: The limit on evaluations, or None.
        progress: The share of the run that was over when this generation began, 0 to 1.
            It stays at 0 while no end is in sight.
        workers: How many evaluations can run at once.
        deadline: The `time.perf_counter()` at which the run's seconds end, or inf.
        starts: Starting points that no algorithm has taken yet; see `populate`.
        fitness: Rates any population, through the fitness transforms of the GA around.
        needs_genes: Whether the run must see every candidate, as for a store; see `credit`.
        latency: For an evaluator, how many seconds it may hold back finished scores.

    >>> from panmix_binary import BitFlip, Bits
    >>> BitFlip(rate=1).vary(np.array([[[True, False]]]), Context(Bits(2), seed=1)).tolist()
    [[[False, True]]]
    """

    genome: G = _inherited()
    objectives: int = _inherited()
    layout: Layout = _inherited()
    sign: float | Floats = _inherited()
    seed: Any = _inherited()
    generation: int = _inherited()
    evaluations: int = _inherited()
    budget: int | None = _inherited()
    progress: float = _inherited()
    workers: int = _inherited()
    deadline: float = _inherited()
    starts: list[Genes] = _inherited()
    fitness: Callable[[Population], Floats] = _inherited()
    needs_genes: bool = _inherited()
    latency: float = _inherited()
    shared: dict[Any, Any] = _inherited()
    _credit: Callable[[int, Any, Population | None], None] | None = _inherited()
    _batch: tuple[int, Indices] | None = _inherited()  # The first serial number, and the rows.
    _recoded = False
    _population: Population | None = None
    _convert: Callable[[Genes], Genes] | None = None
    _converted: tuple[Population, Population] | None = None  # The parent's, and this slot's.

    def __init__(self, genome: G, seed: Any = None, objectives: int = 1) -> None:
        self._open(None, np.random.default_rng(seed))
        self.genome, self.seed, self.objectives = genome, seed, objectives
        self.layout, self.sign = Layout([1.0] * objectives, range(objectives)), 1.0
        self.generation, self.evaluations, self.budget, self.progress = 0, 0, None, 0.0
        self.workers, self._batch = 1, None
        self.needs_genes, self._credit = True, None
        self.deadline = self.latency = math.inf
        self.starts, self.fitness, self.shared = [], Population.fitness, {}

    def _open(self, parent: Context[Any] | None, rng: np.random.Generator) -> None:
        self._parent = parent
        self._children: dict[str | int, Context[Any]] = {}
        self._notes: dict[str, Any] = {}  # The core's own state for this slot.
        self.rng = rng
        self.state: dict[str, Any] = {}
        self.scratch: dict[Any, Any] = {}
        self.archive: Population | None = None

    @property
    def population(self) -> Population:
        """While `breeding`, those from whom the parents came."""
        if self._population is not None:
            return self._population
        if self._parent is None:
            raise AttributeError("this context has no population")
        outer = self._parent.population
        if self._convert is None:
            return outer
        if self._converted is None or self._converted[0] is not outer:
            self._converted = outer, outer.with_genes(self._convert(outer.genes))
        return self._converted[1]

    @population.setter
    def population(self, population: Population) -> None:
        self._population = population

    @property
    def breeding(self) -> bool:
        """Whether this slot is inside a GA, so that it has a `population`."""
        return hasattr(self, "population")

    @property
    def serials(self) -> Indices | None:
        """For an evaluator, the serial number within the run of each candidate, or None."""
        return self._batch and self._batch[0] + self._batch[1]

    @property
    def noise(self) -> float | None:
        """The standard deviation of the objective's noise. None until `measure_noise` has run."""
        return self._root._notes.get("noise")

    @property
    def noisy(self) -> bool:
        """Whether the objective is known to be noisy, by the user's word or by measurement."""
        notes = self._root._notes
        return bool(notes.get("noisy") or notes.get("noise"))

    def report_means(self, means: Population, standard_errors: Floats) -> None:
        """Under noise, make these the run's answer, in place of the luckiest scores.

        Args:
            means: The best individual, or a front, with the means of fresh evaluations.
            standard_errors: Of their scores.
        """
        self._root._notes["means"] = means, standard_errors

    def credit(self, count: int, scores: Any, best: Population | None) -> None:
        """Count evaluations that were made elsewhere, without the cost of fetching their genes.

        They enter the budget, the history and the result, but no plugin hears of them. So while
        `needs_genes` is true, yield the candidates instead.

        Args:
            count: How many there were.
            scores: Theirs in order, as an evaluator gives them.
            best: The first of the best among them, as `Run.best` has it. None if all failed.
        """
        if self._credit is None:
            raise ValueError("evaluations can be credited only within a run")
        self._credit(count, scores, best)

    def end_run(self, reason: str) -> None:
        """End the whole run after this generation.

        Args:
            reason: Becomes the `stop_reason`, such as "exhausted".
        """
        self._root._notes["end"] = reason

    @property
    def _root(self) -> Context[Any]:
        return self if self._parent is None else self._parent._root

    def child(
        self,
        name: str | int,
        genome: Other | None = None,
        convert: Callable[[Genes], Genes] | None = None,
    ) -> Context[Other]:
        """The slot for one of this component's parts.

        Args:
            name: Tells it from this component's other parts.
            genome: The genome that the part sees, if it is another one.
            convert: Turns this slot's genes into that genome's, as `Population.with_genes` takes
                them. An operator that reads `population` then finds it in its own genes. Its
                `fitness` rates that population as the GA does, and any other by its scores.
        """
        try:
            child = self._children[name]
        except KeyError:
            child = self._children[name] = object.__new__(Context)
            child._open(self, self.rng)
        if genome is not None:
            child.genome, child._recoded = genome, True
            if convert is not None:
                child._convert, child.fitness = convert, partial(child._rate_converted, self)
        return child

    def _rate_converted(self, parent: Context[Any], anyone: Population) -> Floats:
        """Fitness transforms need the parent's genes, which only its population still has."""
        if self._converted is None or anyone is not self._converted[1]:
            return anyone.fitness()
        outer = self._converted[0]
        return parent.fitness(outer).repeat(len(anyone) // len(outer))

    def archives(self) -> Iterator[Population]:
        """The `archive` of this slot, and of each below it that sees the same genome."""
        if self.archive is not None:
            yield self.archive
        for child in self._children.values():
            if not child._recoded:
                yield from child.archives()

    def forget(self) -> None:
        """Drop the state of this slot and of all below it, as for a restart."""
        self._open(self._parent, self.rng)

    def _dissolve(self) -> None:
        """Undo the cycles of references, which would hold arrays until a full collection."""
        self.fitness, self._credit, self._convert = Population.fitness, None, None
        while self._children:
            self._children.popitem()[1]._dissolve()

    def dump(self) -> dict[str, Any]:
        """The state of this slot and of all below it."""
        children = [(name, child.dump()) for name, child in self._children.items()]
        own: dict[str, Any] = {"state": self.state, "notes": self._notes, "archive": self.archive}
        own["recoded"] = self._recoded
        return {name: part for name, part in own.items() if part} | {"children": children}

    def load(self, dumped: dict[str, Any]) -> None:
        """Take up a saved state.

        Args:
            dumped: What `dump` gave.
        """
        self.state, self._notes = dict(dumped.get("state", ())), dict(dumped.get("notes", ()))
        self.archive, self._recoded = dumped.get("archive"), "recoded" in dumped
        for name, child in dumped["children"]:
            self.child(name).load(child)
