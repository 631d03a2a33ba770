"""Repairing children so that they meet the equality constraints."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Nested, Population, Steps, check_fit, intercept
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.cube import NUMBERS, UnitCube
from panmix.draws import blocks
from panmix.fields import component, whole
from panmix_multiobjective._equalities import LARGEST, Equalities, find_equalities
from panmix_multiobjective._interpolant import Interpolant
from panmix_multiobjective._part_cube import cube_of_numbers
from panmix_multiobjective._projection import change, project

MOST_VARIABLES = 1000
_LEAST_SAMPLE = 8
_MEMORY = 250  # Points in the model, beyond one for each variable.
_NEWTON_STEPS = 6


@frozen
class EqualityRepair:
    """Gradient-based repair: moves children onto the equalities (Chootinan and Chen, 2006).

    Choose it when a problem has equality constraints, which random variation all but never meets.
    It learns a model of them from the constraint values, and projects each child onto it before
    the child is evaluated. Linear equalities then cost no further evaluations.

    It finds them after the first generation: those of `Score(equalities=)`, narrow pairs of
    opposite inequalities, and `abs(h) - tolerance`. To tell the last from an inequality that nobody
    meets, it makes up to two attempts, each with two evaluations for each variable and 3 to 30 for
    each such constraint. It makes none in a budget below 150 plus 30 for each variable.

    Args:
        algorithm: The search, on up to 1,000 numbers, which may be parts of a composite `Space`.
            It gets its children back as repaired.
        corrections: The most further evaluations of a child that misses an equality, if no feasible
            individual dominates it.

    >>> import panmix
    >>> from panmix_real import Real
    >>> f = lambda x: panmix.Score([x[0], x[1]], equalities=[x @ x - 1])
    >>> repaired = EqualityRepair(panmix.GA(size=20))
    >>> cube = Real([(0, 1)] * 4)
    >>> result = panmix.maximize(f, cube, repaired, objectives=2, evaluations=900, seed=1)
    >>> result.feasible, len(result.front) >= 10
    (True, True)
    """

    needs = (*NUMBERS, "composite")
    algorithm: Algorithm = field(validator=component("start", "step"))
    corrections: int = field(default=5, validator=whole(0, 100))

    def check(self, ctx: Context) -> None:
        if (size := _cube(ctx).size) > MOST_VARIABLES:
            raise ValueError(
                f"EqualityRepair takes up to {MOST_VARIABLES:,} variables, got {size:,}"
            )
        check_fit(self.algorithm, ctx)

    def start(self, ctx: Context) -> Steps:
        return Nested(self.algorithm, ctx.child("algorithm")).start()

    def step(self, population: Population, ctx: Context) -> Steps:
        steps = Nested(self.algorithm, ctx.child("algorithm")).step(population)
        if "equalities" not in ctx.state and ctx.layout.width and _cube(ctx).size:
            return _survey(steps, population, ctx)
        if "points" not in ctx.state:
            return steps
        return intercept(steps, _Repair(population, self.corrections, ctx).ask)


def _cube(ctx: Context) -> UnitCube:
    if cube_of_numbers not in ctx.scratch:
        ctx.scratch[cube_of_numbers] = cube_of_numbers(ctx.genome)
    cube: UnitCube | None = ctx.scratch[cube_of_numbers]
    if cube is None:
        raise ValueError(f"EqualityRepair needs numbers, and {type(ctx.genome).__name__} has none")
    return cube


def _survey(steps: Steps, population: Population, ctx: Context) -> Steps:
    """Take a step as it is, and find the equalities from what it shows."""
    seen, cube = [population], _cube(ctx)

    def note(genes: Genes) -> Steps:
        seen.append((yield genes))
        return seen[-1]

    population = yield from intercept(steps, note)
    sample = Population.join(*seen, *ctx.state.pop("sample", ()))
    sample = sample.take(np.flatnonzero(sample.violation < np.inf)[: cube.size + _MEMORY])
    if len(sample) < _LEAST_SAMPLE:
        ctx.state["sample"] = [sample]
        return population
    equalities, known = yield from find_equalities(sample, cube, ctx)
    ctx.state["equalities"] = tuple(equalities)
    if len(equalities.columns) and known.constraints is not None:
        # These stay in the model for good. Points on the equalities alone would show no slope.
        ctx.state["anchors"] = min(len(known), cube.size + _MEMORY // 5)
        ctx.state["points"] = cube.points(known.genes)
        ctx.state["values"] = equalities.read(known.constraints).clip(-LARGEST, LARGEST)
    return population


def _with_better(children: Population, rows: Indices, tried: Population) -> Population:
    keep, better = np.arange(len(children)), tried.violation < children.violation[rows]
    keep[rows[better]] = len(children) + np.flatnonzero(better)
    return children.take_with(tried, keep)


class _Repair:
    """The repairs of one generation."""

    def __init__(self, population: Population, corrections: int, ctx: Context) -> None:
        self._rivals = population.scores[population.violation == 0]
        self._corrections, self._ctx, self._cube = corrections, ctx, _cube(ctx)
        self._equalities = Equalities(*ctx.state["equalities"])

    def ask(self, genes: Genes) -> Steps:
        """Evaluate a batch, as repaired."""
        model, points = self._model(), self._cube.points(genes)
        for part in blocks(len(points), self._ctx.state["points"].nbytes, 1 << 26):
            for _ in range(_NEWTON_STEPS):
                if self._equalities.hold(values := model.values(points[part])).all():
                    break
                points[part] = self._project(points[part], values, model.slopes(points[part]))
        children = yield self._cube.genes(points, genes)
        values, sound = self._read(children)
        rows = np.flatnonzero(sound & self._misses(children, values))
        if not self._equalities.unsigned.any():
            self._remember(self._cube.points(children.genes[rows]), values[rows])
        rows = rows[~self._dominated(children.scores[rows])]
        return (yield from self._correct(children, rows, values[rows], model))

    def _correct(
        self, children: Population, rows: Indices, values: Floats, model: Interpolant
    ) -> Steps:
        """Broyden's method on the true values, from the model's slopes."""
        points, unsigned = self._cube.points(children.genes[rows]), self._equalities.unsigned
        slopes, going = model.slopes(points), np.arange(len(rows))
        for _ in range(self._corrections):
            if not len(going):
                break
            aims = self._project(points[going], values[going], slopes[going])
            genes = self._cube.genes(aims, children.genes[rows[going]])
            moves = self._cube.points(genes) - points[going]
            if not (moving := np.abs(moves).max(axis=1) > 1e-100).any():
                break
            tried = yield genes[moving]
            children = _with_better(children, rows[going[moving]], tried)
            after, sound = self._read(tried)
            misses = self._misses(tried, after)[sound]
            going, moves, after = going[moving][sound], moves[moving][sound], after[sound]
            # A step that raises |h| went the wrong way, so the sign was the other one.
            before = values[going] * np.where(unsigned & (after > np.abs(values[going])), -1, 1)
            after = np.where(unsigned, np.copysign(after, before), after)
            if unsigned.any():  # The last sign is still a guess.
                self._remember(points[going], before)
            else:
                self._remember(points[going] + moves, after)
            surprises = after - before - change(slopes[going], moves)
            directions = moves / np.square(moves).sum(axis=1, keepdims=True)
            slopes[going] += surprises[:, :, None] * directions[:, None]
            points[going], values[going] = points[going] + moves, after
            going = going[misses]
        return children

    def _project(self, points: Floats, values: Floats, slopes: Floats) -> Floats:
        return project(points, self._equalities.excess(values), slopes, self._cube, self._ctx.rng)

    def _read(self, scored: Population) -> tuple[Floats, Mask]:
        """The values of the equalities, and which rows have them."""
        columns, tolerances, unsigned = self._equalities
        if scored.constraints is None:
            return np.zeros((len(scored), len(columns))), np.zeros(len(scored), bool)
        # A hidden tolerance is at least as large as any margin by which it was kept.
        margins = -scored.constraints[:, columns].min(axis=0, initial=0)
        tolerances = np.where(unsigned, np.maximum(tolerances, margins), tolerances)
        self._equalities = Equalities(columns, tolerances, unsigned)
        self._ctx.state["equalities"] = tuple(self._equalities)
        values = self._equalities.read(scored.constraints)
        return values, (np.abs(values) < LARGEST).all(axis=1) & (scored.violation < np.inf)

    def _misses(self, scored: Population, values: Floats) -> Mask:
        return (scored.violation > 0) & ~self._equalities.hold(values)

    def _dominated(self, scores: Floats) -> Mask:
        beaten = np.zeros(len(scores), bool)
        for part in blocks(len(scores), self._rivals.nbytes + 1):
            beaten[part] = (self._rivals >= scores[part, None]).all(axis=2).any(axis=1)
        return beaten

    def _remember(self, points: Floats, values: Floats) -> None:
        state, room = self._ctx.state, self._cube.size + _MEMORY
        if len(points):
            for name, new in (("points", points), ("values", values)):
                anchors, later = np.split(np.vstack([state[name], new]), [state["anchors"]])
                state[name] = np.vstack([anchors, later[len(anchors) - room :]])
            self._ctx.scratch.pop(Interpolant, None)

    def _model(self) -> Interpolant:
        scratch, state = self._ctx.scratch, self._ctx.state
        if Interpolant not in scratch:
            scratch[Interpolant] = Interpolant(state["points"], state["values"])
        model: Interpolant = scratch[Interpolant]
        return model
