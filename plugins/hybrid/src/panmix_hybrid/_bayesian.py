"""Bayesian optimisation, for small budgets."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context, Population, Steps, populate
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.cube import NUMBERS, UnitCube
from panmix.fields import whole
from panmix.protocols import provides
from panmix.traits import Bounded, Canonical, traits_of
from panmix_hybrid._gaussian_process import GaussianProcess, fit_parameters
from panmix_hybrid._threads import one_thread
from panmix_real import Conditional

_RANDOM, _NEAR = 100, 200  # Candidates in each round, of each kind.
_LEADERS = 5
_RIVALS = 0.5  # The share of the points that go to other branches than the best, at first.
_CAUTION = 0.3  # In standard deviations, how far below the mean an unknown region is taken to be.
_REFIT = 1.15  # The growth of the data after which the length scales are fitted again.


@frozen
class Bayesian:
    """Bayesian optimisation: a Gaussian process and expected improvement (Jones et al., 1998).

    Choose it for a few hundred dear evaluations of numbers, categories and the conditional
    variables of a `Branch`. It models the ranks of the scores, so their scale does not matter, and
    a failure ranks last. Each constraint has a model too, which gives the chance that it holds;
    equalities need another method. Other branches than the best get a falling share of the points,
    since one that looks poor may only be badly set. No point is chosen twice.

    Args:
        size: How many random points come first.
        workers: How many points it proposes in each round. Each is chosen as if those before it
            had scored what the model expects.
        memory: The most points in the model. Beyond it, the best and the latest stay.

    >>> import panmix
    >>> from panmix_real import Branch, Float, Int, Space
    >>> model = Branch(svm=Space(C=Float(1e-3, 1e3, log=True)), knn=Space(k=Int(1, 200)))
    >>> error = lambda p: abs(p["k"] - 37) / 200 if "k" in p else 0.2 + np.log(p["C"]) ** 2
    >>> panmix.minimize(error, model, Bayesian(), evaluations=50, seed=1).x
    {'branch': 'knn', 'k': 37}
    """

    needs: ClassVar = NUMBERS
    multiobjective: ClassVar = False
    size: int = field(default=16, validator=whole(1, 100_000))
    workers: int = field(default=1, validator=whole(1, 1000))
    memory: int = field(default=200, validator=whole(2, 5000))

    def start(self, ctx: Context[Bounded]) -> Steps:
        ctx.state.update(parameters=None, due=0.0, count=0)
        count = max(self.size, len(ctx.starts))
        ctx.state["seen"] = seen = yield from populate(count + -count % self.workers, ctx)
        return seen.best(self.size)

    def step(self, population: Population, ctx: Context[Bounded]) -> Steps:
        seen: Population = ctx.state["seen"]
        seen += population.take(_new_rows(population.genes, seen.genes, ctx))  # Migrants.
        with one_thread():
            genes = self._propose(seen, ctx)
        if len(genes):
            seen += yield genes
        ctx.state["seen"] = seen
        return seen.best(self.size)

    def _propose(self, seen: Population, ctx: Context[Bounded]) -> Genes:
        """New individuals. Some only try to improve on the best of another branch."""
        model, goal = self._model(seen, ctx)
        ranked = seen.genes[seen.order()]
        _, first, sizes = np.unique(
            _active(ranked, ctx), axis=0, return_index=True, return_counts=True
        )
        heads, sizes = ranked[np.sort(first)], sizes[first.argsort()]
        rivals = ctx.rng.binomial(self.workers, _RIVALS * (1 - ctx.progress**2) * (len(heads) > 1))
        genes = ranked[:0]
        if rivals:
            head = heads[[1 + (sizes[1:] * np.arange(1, len(heads))).argmin()]]
            lower = np.append(model.predict(_coordinates(head, ctx))[0][0, 0], goal[1:])
            genes = _search(head, rivals, model, lower, seen.genes, ctx, _active(head, ctx))
        if count := self.workers - len(genes):
            leaders = np.concatenate([ranked[:_LEADERS], heads[: 2 * _LEADERS]])
            taken = np.concatenate([seen.genes, genes])
            genes = np.concatenate([genes, _search(leaders, count, model, goal, taken, ctx)])
        return genes

    def _model(self, seen: Population, ctx: Context[Bounded]) -> tuple[GaussianProcess, Floats]:
        """The model, and what to exceed in each of its outputs."""
        state, cube, count = ctx.state, UnitCube.of(ctx, categories=True), len(seen)
        if count > self.memory:
            priority = np.arange(count)
            priority[seen.order()[: self.memory // 2]] = count
            seen = seen.take(np.argsort(-priority, kind="stable")[: self.memory])
        points, labels = _coordinates(seen.genes, ctx), cube.box.unordered[cube.axes]
        values, goal = _outputs(seen)
        if count >= state["due"]:
            state["parameters"] = fit_parameters(points, values, labels, state["parameters"])
            state["due"] = _REFIT * count
        return GaussianProcess(points, values, labels, state["parameters"]), goal


def _search(
    centres: Genes,
    count: int,
    model: GaussianProcess,
    goal: Floats,
    taken: Genes,
    ctx: Context[Bounded],
    branch: Mask | None = None,
) -> Genes:
    """The new individuals of most merit, in which the variables of `branch` are active if given."""

    def eligible(*groups: Genes) -> Genes:
        genes = np.concatenate(groups)
        if branch is not None:
            genes = genes[(_active(genes, ctx) == branch).all(axis=1)]
        return genes[_new_rows(genes, taken, ctx)]

    many = max(_NEAR, 4 * count)
    genes = eligible(ctx.genome.sample(_RANDOM, ctx.rng), _near(centres, many, ctx))
    if not len(genes):
        return genes
    means, factors = model.predict(_coordinates(genes, ctx))
    merit = _log_merit(means, 1 - (factors**2).sum(axis=0), model, goal)
    genes = genes[np.argsort(-merit, kind="stable")[: 4 * count + _LEADERS]]
    genes = eligible(genes, _near(genes[: count + _LEADERS], many // 2, ctx))
    return genes[_choose(_coordinates(genes, ctx), count, model, goal)]


def _outputs(seen: Population) -> tuple[Floats, Floats]:
    """Normal scores of the objective and the slack of each constraint, and what to exceed."""
    from scipy.special import ndtri

    failed = seen.violation == np.inf
    scores = np.where(failed, -np.inf, seen.scores[:, 0])
    ordered = np.sort(scores)
    ranks = ordered.searchsorted(scores) + ordered.searchsorted(scores, "right")
    normal = ndtri(ranks / (2 * len(seen)))
    values = normal[:, None]
    goal = [normal[seen.violation == 0].max(initial=normal.min())]
    if seen.constraints is not None and not failed.all():
        slack = -seen.constraints.clip(-1e300, 1e300)
        slack[failed] = slack[~failed].min(axis=0)
        scale = np.median(abs(slack), axis=0)
        values = np.hstack([values, np.arcsinh(slack / np.where(scale > 0, scale, 1))])
        goal += [0.0] * slack.shape[1]
    centre = values.mean(axis=0)
    centre[0] -= _CAUTION * values[:, 0].std()
    return values - centre, goal - centre


def _log_merit(means: Floats, unknown: Floats, model: GaussianProcess, goal: Floats) -> Floats:
    """The logarithm of the expected improvement times the chance that the constraints hold."""
    from scipy.special import log_ndtr, ndtr

    deviations = np.sqrt(np.maximum(unknown, 1e-12)[:, None] * model.variances)
    z = (means - goal) / deviations
    near = np.maximum(z[:, 0], -10)  # Further out, the formula cancels to nothing.
    gain = near * ndtr(near) + np.exp(-(near**2) / 2) / np.sqrt(2 * np.pi)
    merit: Floats = np.log(deviations[:, 0] * gain) + (near**2 - z[:, 0] ** 2) / 2
    merit += log_ndtr(z[:, 1:]).sum(axis=1)
    return merit


def _choose(points: Floats, count: int, model: GaussianProcess, goal: Floats) -> list[int]:
    """The rows of most merit, by the kriging believer (Ginsbourger et al., 2010)."""
    means, factors = model.predict(points)
    unknown, goal, chosen = 1 - (factors**2).sum(axis=0), goal.copy(), list[int]()
    for _ in range(min(count, len(points))):
        merit = _log_merit(means, unknown, model, goal)
        merit[chosen] = -np.inf
        chosen.append(row := int(merit.argmax()))
        shared = model.correlation(points[[row]], points)[0] - factors[:, row] @ factors
        shared /= np.sqrt(max(unknown[row], 0) + model.noise)
        factors, unknown = np.vstack([factors, shared]), unknown - shared**2
        if (means[row, 1:] >= goal[1:]).all():
            goal[0] = max(goal[0], means[row, 0])
    return chosen


def _active(genes: Genes, ctx: Context[Bounded]) -> Mask:
    """Which coordinates count for each individual."""
    genome, cube = ctx.genome, UnitCube.of(ctx, categories=True)
    if "conditional" in traits_of(genome) and provides(genome, Conditional):
        return genome.active(genes)[:, cube.axes]
    return np.ones((len(genes), cube.size), bool)


def _coordinates(genes: Genes, ctx: Context[Bounded]) -> Floats:
    """An inactive number lies in the middle, and an inactive category has a label of its own."""
    cube = UnitCube.of(ctx, categories=True)
    inactive = np.where(cube.box.unordered[cube.axes], -1, 0.5)
    return np.where(_active(genes, ctx), cube.points(genes), inactive)


def _near(centres: Genes, count: int, ctx: Context[Bounded]) -> Genes:
    """Mutants of these individuals, with steps of all sizes in some of the active variables."""
    cube, rng = UnitCube.of(ctx, categories=True), ctx.rng
    parents = centres[np.arange(count) % len(centres)]
    points, labels = cube.points(parents), cube.box.unordered[cube.axes]
    sizes = np.maximum(10 ** rng.uniform(-2.3, -0.5, (count, 1)), 0.5 * cube.steps)
    moved = points + sizes * rng.standard_normal(points.shape)
    moved[:, labels] = cube.points(ctx.genome.sample(count, rng))[:, labels]
    changes = rng.random(points.shape) < rng.uniform(0.2, 1, (count, 1)) * np.where(labels, 0.3, 1)
    return cube.genes(np.where(changes, moved, points))


def _new_rows(genes: Genes, seen: Genes, ctx: Context[Bounded]) -> Indices:
    """The first row of each individual that has not been seen, in any coding."""
    both = np.concatenate([seen, genes])
    both = ctx.genome.canonical(both) if provides(ctx.genome, Canonical) else both
    first: dict[bytes, int] = {}
    for row, coding in enumerate(both + 0.0, -len(seen)):  # Adding zero turns -0.0 into 0.0.
        first.setdefault(coding.tobytes(), row)
    return np.array([row for row in first.values() if row >= 0], np.intp)
