"""Shipping one commodity at the least cost, by operators that keep every plan feasible.

The idea is that of Michalewicz, Vignaux and Hobbs (1991). The example's numbers are our own.
"""

from __future__ import annotations

from typing import Any, ClassVar, Protocol

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import Batch, Context, Genome, Operator
from panmix.arrays import Floats
from panmix.fields import probability
from panmix_operators import plain_ga
from panmix_problems import Problem

SUPPLY = (45, 30, 60, 25, 40)
DEMAND = (20, 35, 15, 40, 25, 30, 20)
RATES = (
    (12, 7, 19, 9, 24, 16, 11),
    (8, 21, 6, 17, 13, 25, 14),
    (18, 10, 15, 22, 9, 12, 20),
    (5, 16, 23, 11, 18, 7, 26),
    (20, 13, 9, 6, 15, 19, 8),
)
MOST_ROUTES = 2_500
_BUDGET = 100_000


class PlanGenome(Genome[Any], Protocol):
    """The trait "plans": the genes are a table of loads, and any with the same sums is as valid."""


def ship(supply: Floats, demand: Floats, rng: np.random.Generator) -> Floats:
    """For each row, a plan by the north-west corner rule, with both sides in random order.

    With the supplies laid end to end beside the demands, a route carries what its two overlap.

    Args:
        supply: (n, sources).
        demand: (n, destinations), with the same sum in each row.
        rng: Draws the orders.

    >>> ship(np.array([[3.0, 4.0]]), np.array([[7.0]]), np.random.default_rng(1)).tolist()
    [[[3.0], [4.0]]]
    """

    def ends(amounts: Floats) -> Floats:
        order = rng.random(amounts.shape).argsort(axis=1, kind="stable")
        laid = np.take_along_axis(amounts, order, 1).cumsum(axis=1)
        return np.take_along_axis(laid, order.argsort(axis=1), 1)

    sent, received = ends(supply)[:, :, None], ends(demand)[:, None]
    begins = np.maximum(sent - supply[:, :, None], received - demand[:, None])
    plans: Floats = (np.minimum(sent, received) - begins).clip(0)
    return plans


@frozen
class Reship:
    """Takes one amount off a few routes and ships it anew, which turns a cycle of the plan.

    Half the time the amount empties one of the routes, and otherwise it is smaller.
    """

    arity = 1
    needs: ClassVar = "plans"

    def vary(self, families: Floats, ctx: Context) -> Floats:
        plans, rng = families[:, 0], ctx.rng
        used = np.count_nonzero(plans, axis=(1, 2), keepdims=True)
        loads = plans * (rng.random(plans.shape) * used < 4)
        emptied = ((loads > 0) * rng.random(plans.shape)).reshape(len(plans), -1).argmax(axis=1)
        amounts = loads.reshape(len(plans), -1)[np.arange(len(plans)), emptied]
        amounts *= np.minimum(2 * rng.random(len(plans)), 1) ** 4
        taken = np.minimum(loads, amounts[:, None, None])
        plans += ship(taken.sum(axis=2), taken.sum(axis=1), rng) - taken
        plans[plans < 1e-14 * plans.max()] = 0  # Rounding errors are not loads.
        return families


@frozen
class Mix:
    """Gives each child a weighted mean of its parents' plans, which is a plan again.

    Args:
        rate: The chance for each mating.
    """

    arity = 2
    needs: ClassVar = "plans"
    rate: float = field(default=0.1, validator=probability)

    def vary(self, families: Floats, ctx: Context) -> Floats:
        crossing, weights = ctx.rng.random((2, len(families), 1, 1, 1))
        families += (crossing < self.rate) * weights * (families[:, ::-1] - families)
        return families


def _amounts(name: str, values: ArrayLike, axes: int) -> Floats:
    wanted = f"{name} must be a {('list', 'table')[axes - 1]} of numbers from 0 to 1e15"
    try:
        array = np.array(values, float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != axes or not array.size or not ((array >= 0) & (array <= 1e15)).all():
        raise ValueError(f"{wanted}, got {values!r:.200}")
    return array


@frozen(eq=False)
class Plans:
    """Tables of what each source sends to each destination. A last, hidden column stays behind.

    Args:
        supply: What each source has.
        demand: What each destination needs.
    """

    traits: ClassVar = ("plans",)
    supply: Floats
    demand: Floats

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        demand = np.append(self.demand, max(self.supply.sum() - self.demand.sum(), 0))
        return ship(np.tile(self.supply, (n, 1)), np.tile(demand, (n, 1)), rng)

    def decode(self, genes: Floats) -> Floats:
        return genes[:, :, :-1]

    def encode(self, x: Any) -> Floats:
        plans = np.array(x, float)
        if plans.shape[1:] != (shape := (len(self.supply), len(self.demand))):
            raise ValueError(f"a plan has the shape {shape}, got {plans.shape[1:]}")
        left = self.supply - plans.sum(axis=2)
        missed = np.hstack([-left, np.abs(plans.sum(axis=1) - self.demand)]).max()
        if not (plans.min() >= 0 and missed <= 1e-9 * self.supply.sum()):
            raise ValueError("a plan must meet each demand within each supply, by loads from 0 up")
        return np.dstack([plans, left.clip(0)])

    def confine(self, genes: Floats) -> Floats:
        return self.encode(self.decode(genes))

    def operators(self) -> list[Operator]:
        return [Mix(), Reship()]


def transportation(
    supply: ArrayLike = SUPPLY,
    demand: ArrayLike = DEMAND,
    rates: ArrayLike = RATES,
    power: float = 1,
) -> Problem:
    """The cheapest shipping plan, where a route costs its rate times a power of its load.

    Args:
        supply: What each source has.
        demand: What each destination needs.
        rates: A row for each source, with a rate for each destination.
        power: 1 is linear, one below 1 gives economies of scale, and one above 1 congestion.
    """
    demand = _amounts("demand", demand, 1)
    # A supply beyond the whole demand is no use, and would swamp the loads in rounding.
    genome = Plans(np.minimum(_amounts("supply", supply, 1), need := demand.sum()), demand)
    prices = _amounts("rates", rates, 2)
    if prices.shape != (shape := (len(genome.supply), len(genome.demand))):
        raise ValueError(f"rates must have the shape {shape}, got {prices.shape}")
    if prices.size > MOST_ROUTES:
        raise ValueError(f"rates must have at most {MOST_ROUTES:,} routes, got {prices.size:,}")
    if need > (stock := genome.supply.sum()) * (1 + 1e-12):
        raise ValueError(f"supply must cover the demand of {need:g}, got {stock:g} in all")
    if not isinstance(power, int | float) or not 0 < power <= 10:
        raise ValueError(f"power must be above 0 and at most 10, got {power!r}")
    objective = Batch(lambda plans: (prices * plans**power).sum(axis=(1, 2)))
    ga = plain_ga(genome, _BUDGET)
    return Problem(objective=objective, genome=genome, evaluations=_BUDGET, algorithm=ga)
