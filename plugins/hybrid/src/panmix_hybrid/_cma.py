"""The evolution strategy that learns the shape of its mutations."""

from __future__ import annotations

import math
from typing import ClassVar

from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population, Steps, populate
from panmix.cube import NUMBERS, UnitCube
from panmix.fields import flag, number, whole
from panmix_hybrid._covariance import SearchDistribution
from panmix_hybrid._rounds import end_if_fine, filled, widen_if_told


@frozen
class CMA:
    """CMA-ES: adapts the covariance of a normal distribution (Hansen and Ostermeier, 2001).

    Choose it for slanted, narrow valleys without derivatives, for noise, and with a large `size`
    for ripples. It begins at the best starting point, or else amid the better samples. Above 100
    variables it learns only their scales. Categories stay those of the best first individual.
    Each generation updates a matrix, so a child costs several times what a GA's does.

    Args:
        size: The children in a generation, by default 4 + 3 ln(variables).
        sigma: The first step size, as a share of the bounds' width.
        mirrored: Whether to draw children in opposite pairs, which is quicker in many variables.

    >>> from panmix import minimize
    >>> from panmix_real import Real
    >>> minimize(lambda x: abs(x - 1).max(), Real([(0, 3)] * 2), CMA(), evaluations=999).x.round(4)
    array([1., 1.])
    """

    needs: ClassVar = NUMBERS
    multiobjective: ClassVar = False
    revision: ClassVar = 1
    size: int | None = field(default=None, validator=optional(whole(4, 100_000)))
    sigma: float = field(default=0.2, validator=number(1e-15, 1))
    mirrored: bool = field(default=False, validator=flag)

    def start(self, ctx: Context) -> Steps:
        cube, started = UnitCube.of(ctx), bool(ctx.starts)
        size = self.size or 4 + int(3 * math.log(cube.size or 1))
        population = yield from populate(len(ctx.starts) or filled(size, ctx), ctx)
        leaders = population.genes[population.order()[: 1 if started else size // 2]]
        ctx.state["base"] = leaders[:1]
        if cube.size:
            mean = cube.points(leaders).mean(axis=0)
            ctx.state["normal"] = SearchDistribution.around(mean, self.sigma, size).state
        return population

    def step(self, population: Population, ctx: Context) -> Steps:
        cube, base = UnitCube.of(ctx), ctx.state["base"]
        if not cube.size:
            return (yield base)
        normal = SearchDistribution(ctx.state["normal"])
        end_if_fine(normal, ctx)
        widen_if_told(normal, ctx)
        children = yield cube.genes(
            normal.ask(ctx.rng, filled(normal.size, ctx), self.mirrored), base
        )
        normal.tell(children)
        return children

    def finished(self, ctx: Context) -> bool:
        return "normal" not in ctx.state or bool(SearchDistribution(ctx.state["normal"]).converged)
