"""Finding the equalities among a run's constraints, however they were written."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from panmix import Asking, Context, Population
from panmix.arrays import Floats, Indices, Mask
from panmix.cube import UnitCube
from panmix_multiobjective._kinks import Line

LARGEST = 1e100  # Values beyond this would overflow in a model.
_NARROW = 0.05  # A tolerance below this share of a constraint's deviation makes it an equality.
_SPACING = 0.01
_CLEARANCE = 0.7  # At this many deviations from 0, a small step does not change a sign.
_ATTEMPTS = 2


class Equalities(NamedTuple):
    """Equalities h = 0, each read from a column that holds h - tolerance, or |h| - tolerance."""

    columns: Indices
    tolerances: Floats
    unsigned: Mask

    def read(self, constraints: Floats) -> Floats:
        """The values of h, or of |h| where the sign is hidden."""
        return constraints[:, self.columns] + self.tolerances

    def hold(self, values: Floats) -> Mask:
        """Which rows of values meet them all."""
        return np.asarray((np.abs(values) <= self.tolerances).all(axis=1))

    def excess(self, values: Floats) -> Floats:
        """How far values must fall to be safely within the tolerance."""
        safe = values.clip(-self.tolerances / 2, self.tolerances / 2)
        return np.where(np.abs(values) <= 0.9 * self.tolerances, 0, values - safe)


def find_equalities(
    sample: Population, cube: UnitCube, ctx: Context
) -> Asking[tuple[Equalities, Population]]:
    """The equalities, and individuals at which `read` gives them with their true signs."""
    assert sample.constraints is not None
    values = sample.constraints.clip(-LARGEST, LARGEST)
    declared = len(ctx.layout.constraints or ()) if ctx.layout.equalities else values.shape[1]
    found = _opposite_pairs(values[:, :declared])
    for column in range(declared, values.shape[1], 2):
        nearest = np.abs(values[:, column]).argmin()  # Here the least is lost in rounding.
        found[column] = -values[nearest, column : column + 2].mean()
    paired, depths = len(found), _NARROW * values.std(axis=0)
    low, high = values.min(axis=0), values.max(axis=0)
    suspects = np.flatnonzero((low > -depths) & (high > depths) & (low < high) & (depths > 0))
    suspects = suspects[(suspects < declared) & ~np.isin(suspects, list(found))][: cube.size]
    if len(suspects) and (ctx.budget is None or 30 * (cube.size + 5) < ctx.budget):
        unsigned, probes = yield from _absolute_values(
            sample, suspects, depths[suspects], cube, ctx
        )
        found, sample = found | unsigned, probes if unsigned else sample
    if paired == len(found) > 0 and len(sample) <= 1.5 * cube.size:  # Too few to show each slope.
        sample = (yield from _axis_probes(sample.take([0]), cube))[0] + sample
    columns, tolerances = np.array(list(found), np.intp), np.array(list(found.values())).clip(0)
    return Equalities(columns, tolerances, np.arange(len(found)) >= paired), sample


def _absolute_values(
    sample: Population, suspects: Indices, depths: Floats, cube: UnitCube, ctx: Context
) -> Asking[tuple[dict[int, float], Population]]:
    """The tolerance of each suspect that is |h| - tolerance, and close points at which h is > 0."""
    assert sample.constraints is not None
    clearances = (sample.constraints[:, suspects] / depths).min(axis=1) * _NARROW
    # From the nearest of those that are clear, a line is most likely to meet the equality.
    bases = np.lexsort((np.abs(clearances - _CLEARANCE), clearances < _CLEARANCE))
    found, undecided = {}, dict(zip(suspects.tolist(), depths.tolist(), strict=True))
    for row in bases[:_ATTEMPTS]:
        probes, slopes = yield from _axis_probes(base := sample.take([row]), cube)
        for column, depth in list(undecided.items()):
            line = Line(base, column, slopes[:, column], cube, ctx)
            if (tolerance := (yield from line.kink(depth))) is not None:
                found[column] = tolerance
            if tolerance is not None or line.least <= 0:
                del undecided[column]
        if not undecided:
            break
    return found, probes


def _opposite_pairs(values: Floats) -> dict[int, float]:
    """The first of each two columns that bound one quantity narrowly, with half of their gap."""
    means, deviations = values.mean(axis=0), values.std(axis=0)
    varying = np.flatnonzero(deviations)
    centres = means[varying] / deviations[varying]
    shapes = values[:, varying] / deviations[varying] - centres
    # Opposite columns have opposite sums under any weights, and these are as good as random.
    keys = np.einsum("i,ij->j", np.sin(np.arange(len(values)) ** 2.0), shapes).round(6).tolist()
    waiting: dict[float, int] = {}
    found = {}
    for place, key in enumerate(keys):
        if (other := waiting.pop(-key, None)) is None:
            waiting[key] = place
        elif -1e-9 < (gap := -(centres[place] + centres[other]) / 2) < _NARROW:
            found[int(varying[other])] = gap * deviations[varying[other]]
    return found


def _axis_probes(base: Population, cube: UnitCube) -> Asking[tuple[Population, Floats]]:
    """The base with two steps along each axis, and the slopes (coordinates, constraints)."""
    centre = cube.points(base.genes)[0]
    steps = np.maximum(_SPACING, cube.steps) * np.where(centre < 0.5, 1, -1)
    second = np.diag(2 * steps)[cube.steps < _SPACING]
    probes = base + (yield cube.genes(centre + np.vstack([np.diag(steps), second]), base.genes))
    assert probes.constraints is not None
    rises = probes.constraints[1 : cube.size + 1] - probes.constraints[0]
    moves = (cube.points(probes.genes[1 : cube.size + 1]) - centre).diagonal()[:, None]
    with np.errstate(all="ignore"):
        slopes = np.nan_to_num(rises / moves, posinf=0, neginf=0)
    return probes.take(np.flatnonzero(probes.violation < np.inf)), slopes
