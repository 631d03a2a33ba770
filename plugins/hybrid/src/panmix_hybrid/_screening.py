"""Approximate evaluation: many children are estimated, and only the most promising evaluated."""

from __future__ import annotations

import copy
import math
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Chain, Context, Operator, Population
from panmix.arrays import Floats, Genes, Indices
from panmix.cube import NUMBERS
from panmix.draws import blocks
from panmix.fields import as_operators, component, number, positive, whole
from panmix_hybrid._features import features


@frozen
class RBF:
    """Radial basis function regression, with SciPy's multiquadrics (Hardy, 1971).

    Args:
        reach: The width of the functions, in units of the points' spread.
        smoothing: Raise it for a noisy objective. Near 0 the fit passes through every point.

    >>> x = np.linspace(-1, 1, 9)[:, None]
    >>> RBF().fit(x, x[:, 0] ** 2).predict(np.array([[0.6]])).round(2)
    array([0.36])
    """

    reach: float = field(default=4.0, validator=positive)
    smoothing: float = field(default=1e-9, validator=number(1e-12))
    _fitted: list[Any] = field(factory=list, init=False, repr=False, eq=False)

    def fit(self, x: Floats, y: Floats) -> RBF:
        """Fit it, and give it back.

        Args:
            x: A row for each point.
            y: Their values.
        """
        from scipy.interpolate import RBFInterpolator

        spread = math.sqrt(x.var(axis=0).sum()) or 1.0
        self._fitted[:] = [
            RBFInterpolator(
                x, y, None, self.smoothing, "multiquadric", 1 / (self.reach * spread), degree=0
            )
        ]
        return self

    def predict(self, x: Floats) -> Floats:
        """Estimate values.

        Args:
            x: A row for each point.
        """
        estimates: Floats = self._fitted[0](x)
        return estimates


@frozen
class _Screen:
    needs: ClassVar = (*NUMBERS, "bits")
    multiobjective: ClassVar = False
    operators: tuple[Operator, ...] = field(
        converter=as_operators, validator=component("arity", "vary")
    )
    tries: int = field(default=16, validator=whole(1, 1000))
    memory: int = field(default=150, validator=whole(2, 5000))
    _chain: Chain = field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "_chain", Chain(self.operators))

    @property
    def arity(self) -> int:
        return self._chain.arity

    def vary(self, families: Genes, ctx: Context) -> Genes:
        n, shape = families.shape[0] * families.shape[1], families.shape
        known = self._remember(ctx.state.get("known") or ctx.population, ctx)
        tried = self._chain.vary(np.concatenate([families] * self.tries), ctx.child("operators"))
        tried = tried.reshape(self.tries * n, *shape[2:])
        estimates = np.zeros(len(tried))
        if len(known) > 1:
            x = features(known.genes, ctx)
            centre, spread = x.mean(axis=0), x.std(axis=0)
            # Variables are weighed partly by their spread, which reflects how much they matter.
            scale = 1 / (spread + 0.5 * spread.mean() + 1e-150)
            y = known.fitness() / (np.abs(known.fitness()).max() or 1)
            parents, children = (
                (features(genes, ctx) - centre) * scale
                for genes in (families.reshape(n, *shape[2:]), tried)
            )
            y = (y - y.mean()) / (y.std() or 1)
            estimates = self._estimate((x - centre) * scale, y, parents, children)
        picks = ctx.state["picks"] = _pick(estimates.reshape(-1, n), tried, known.genes)
        ctx.state["tried"] = tried
        return tried[picks].reshape(shape)

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> None:
        state = ctx.state
        self._remember(children + state["known"], ctx)
        # The operators hear that the children who were screened out have failed.
        tried, picks = state.pop("tried"), state.pop("picks")
        scores, violation = np.full((len(tried), 1), -np.inf), np.full(len(tried), np.inf)
        evaluated = picks[: len(children)]
        scores[evaluated], violation[evaluated] = children.scores, children.violation
        kin = parents[np.arange(len(tried)) % len(picks) % len(parents)]
        everyone = Population(tried, scores, violation)
        self._chain.learn(population, everyone, kin, ctx.child("operators"))

    def _remember(self, latest: Population, ctx: Context) -> Population:
        """Keep the latest distinct individuals that did not fail."""
        rows: dict[bytes, int] = {}
        for row in np.flatnonzero(latest.violation < np.inf).tolist():
            rows.setdefault(latest.genes[row].tobytes(), row)
        known = ctx.state["known"] = latest.take(np.fromiter(rows.values(), np.intp)[: self.memory])
        return known

    def _estimate(self, x: Floats, y: Floats, parents: Floats, children: Floats) -> Floats:
        """The fitness of the children, who repeat the parents' order once for each try."""
        raise NotImplementedError


def _pick(estimates: Floats, tried: Genes, known: Genes) -> Indices:
    """For each column of estimates, the row of `tried` with the best one that is no repeat."""
    n, seen = estimates.shape[1], {genes.tobytes() for genes in known}
    picks = []
    for rows in (np.argsort(-estimates, axis=0, kind="stable") * n + np.arange(n)).T.tolist():
        picks.append(next((row for row in rows if tried[row].tobytes() not in seen), rows[0]))
        seen.add(tried[picks[-1]].tobytes())
    return np.array(picks)


@frozen
class Screened(_Screen):
    """Surrogate pre-selection: breeds each child many times, and keeps the likeliest (Jin, 2005).

    Choose it for objectives that cost milliseconds or more, since a fit is cubic in `memory`.
    Estimates only choose whom to evaluate, and never become scores.

    Args:
        operators: Those that breed a child, in turn.
        tries: How many times each child is bred.
        memory: How many of the latest evaluations the estimates rest on.
        regressor: Any object with `fit(x, y)` and `predict(x)`. Each generation fits a copy.

    >>> from panmix import GA, minimize
    >>> from panmix_real import Blend, Polynomial, Real
    >>> plain, box = [Blend(), Polynomial()], Real([(-5, 5)] * 6)
    >>> before, after = (
    ...     minimize(lambda x: x @ x, box, GA(size=20, operators=breeding), generations=15, seed=1)
    ...     for breeding in (plain, Screened(plain))
    ... )
    >>> after.value < before.value / 5
    True
    """

    regressor: Any = field(factory=RBF, validator=component("fit", "predict"))

    def _estimate(self, x: Floats, y: Floats, parents: Floats, children: Floats) -> Floats:
        regressor = copy.deepcopy(self.regressor)
        regressor.fit(x, y)
        return np.asarray(regressor.predict(children), float)


@frozen
class ParentScreened(_Screen):
    """Approximate evaluation from local models at a child's parents (Goldberg, 1989).

    It works like `Screened`, but needs no global model, and suits round hills. A parent's model has
    slopes and one curvature. The parents' estimates are averaged, the nearer parent weighing more.
    Its cost is far above that of a plain operator.

    Args:
        operators: Those that breed a child, in turn.
        tries: How many times each child is bred.
        memory: How many of the latest evaluations the estimates rest on.
        neighbours: To how many of those, the nearest, a parent's model is fitted.

    >>> from panmix import GA, minimize
    >>> from panmix_real import Blend, Polynomial, Real
    >>> plain, box = [Blend(), Polynomial()], Real([(-5, 5)] * 6)
    >>> before, after = (
    ...     minimize(lambda x: x @ x, box, GA(size=20, operators=breeding), generations=15, seed=1)
    ...     for breeding in (plain, ParentScreened(plain))
    ... )
    >>> after.value < before.value / 5
    True
    """

    neighbours: int = field(default=60, validator=whole(2, 1000))

    def _estimate(self, x: Floats, y: Floats, parents: Floats, children: Floats) -> Floats:
        levels, models = np.empty(len(parents)), np.empty((len(parents), x.shape[1] + 1))
        for rows in blocks(len(parents), x.nbytes, 1 << 22):
            levels[rows], models[rows] = self._models(x, y, parents[rows])
        arity = self.arity
        children = children.reshape(self.tries, -1, arity, x.shape[1])
        total, weight = np.zeros((2, *children.shape[:3]))
        for mate in range(arity):
            terms = _terms(children - parents[mate::arity, None])
            nearness = 1 / (terms[..., -1] + 1e-100)
            rises = (terms * models[mate::arity, None]).sum(axis=3)
            total += nearness * (levels[mate::arity, None] + rises)
            weight += nearness
        estimates: Floats = total / (weight + 1e-300)
        return estimates

    def _models(self, x: Floats, y: Floats, parents: Floats) -> tuple[Floats, Floats]:
        """Each parent's level and coefficients, by ridge regression in its dual form."""
        distances = (x * x).sum(axis=1) - 2 * parents @ x.T
        near = distances.argsort(axis=1, kind="stable")[:, : self.neighbours]
        nearest = near[:, :1]
        terms, rises = _terms(x[near] - x[nearest]), y[near] - y[nearest]
        gram, squares = terms @ terms.swapaxes(1, 2), terms[..., -1]
        # What the model leaves out grows with the squared distance, so far neighbours count less.
        np.einsum("nkk->nk", gram)[...] += 1e-3 * squares**2 + 1e-9 * squares + 1e-100
        models = np.einsum("nk,nkd->nd", np.linalg.solve(gram, rises[..., None])[..., 0], terms)
        return y[near[:, 0]] + (_terms(parents - x[near[:, 0]]) * models).sum(axis=1), models


def _terms(moves: Floats) -> Floats:
    """Moves with their squared length appended, so that a model sees that far ones overshoot."""
    return np.concatenate([moves, (moves * moves).sum(axis=-1, keepdims=True)], axis=-1)
