"""An additive model of a score, and the changes to single variables that it suggests."""

from __future__ import annotations

import numpy as np

from panmix import Context
from panmix.arrays import Floats

# The parameters are the logarithms of the ripples' length, and of the variances of the ripples,
# the interactions and the noise, over that of the trend.
_PRIOR, _PRIOR_SPREAD = np.log([0.15, 0.3, 0.3, 1e-3]), np.array([1, 2.5, 2.5, 3])
_TUNING_STEPS = np.diag([0.5, 1, 1, 1.5])
_JITTER = 1e-5  # Covers the rounding of the ripples' correlations to single precision.
_LEAST_NOISE = 1e-9  # Covers that of the trend, which is all that an exact parabola leaves.
_MOST_POINTS = 200
_FAR, _NEAR = 40, 16  # The values that are considered for each variable.


class AdditiveProcess:
    """Gaussian process whose terms each depend on one variable (Duvenaud et al., 2011).

    Each term is a parabola with ripples. One more covers the interactions, and another the noise.
    Every point tells about every term, so it resolves ripples that a model of distances cannot.

    Args:
        points: In the unit cube.
        scores: One for each, not all alike.
        parameters: As in `_PRIOR`.
    """

    def __init__(self, points: Floats, scores: Floats, parameters: Floats) -> None:
        self._points, self._scores = points, (scores - scores.mean()) / scores.std()
        columns, centred = points.T.astype(np.float32), 2 * points - 1
        self._gaps = np.abs(columns[:, :, None] - columns[:, None])
        self._trend = 1 + (centred @ centred.T + centred**2 @ centred.T**2) / len(columns)
        distances = np.sqrt(27 * np.square(self._gaps).mean(axis=0, dtype=float))
        self._interactions = (1 + distances) * np.exp(-distances)
        self._ripples: dict[float, Floats] = {}
        self.parameters = parameters
        self._cost, self._root, self._whitened = self._fit(parameters)

    def tune(self, rng: np.random.Generator) -> None:
        """Try a step in each parameter, and keep those that make the model more probable."""
        for step in _TUNING_STEPS * rng.standard_normal(len(_PRIOR)):
            for parameters in self.parameters + step, self.parameters - step:
                if (fitted := self._fit(parameters))[0] < self._cost:
                    self.parameters = parameters
                    self._cost, self._root, self._whitened = fitted
                    break

    def gains(self, origin: Floats, values: Floats) -> tuple[Floats, Floats]:
        """The mean and deviation of what each term gains, from the origin to each of its values.

        Args:
            origin: A point.
            values: A row for each variable.
        """
        here, known = origin[:, None], self._points.T[:, None]
        cross = self._term(values[..., None], known) - self._term(here[..., None], known)
        factors = self._whiten(self._root, cross.reshape(-1, len(self._points)).T)
        prior = self._term(values, values) + self._term(here, here) - 2 * self._term(values, here)
        left = np.maximum(prior - np.square(factors).sum(axis=0).reshape(values.shape), 1e-12)
        means = (self._whitened @ factors).reshape(values.shape)
        return means, np.sqrt(left * np.square(self._whitened).mean())

    def _term(self, these: Floats, those: Floats) -> Floats:
        """The prior covariance of one variable's term."""
        length, ripples = np.exp(self.parameters[:2])
        products = (2 * these - 1) * (2 * those - 1)
        covariance = products * (1 + products) + ripples * _wendland(abs(these - those) / length)
        term: Floats = covariance / len(self._gaps)
        return term

    def _fit(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        """The negative log posterior, the covariance's root, and the whitened scores."""
        length, ripples, interactions, noise = np.exp(parameters).tolist()
        if length not in self._ripples:
            self._ripples[length] = _wendland(self._gaps / length).mean(axis=0, dtype=float)
        covariance = self._trend + ripples * self._ripples[length]
        covariance += interactions * self._interactions
        nugget = noise + _LEAST_NOISE + _JITTER * (ripples + interactions)
        covariance.flat[:: len(covariance) + 1] += nugget
        whitened = self._whiten(root := np.linalg.cholesky(covariance), self._scores)
        misfit = len(root) * np.log(whitened @ whitened) / 2 + np.log(root.diagonal()).sum()
        return misfit + np.square((parameters - _PRIOR) / _PRIOR_SPREAD).sum() / 2, root, whitened

    @staticmethod
    def _whiten(root: Floats, values: Floats) -> Floats:
        from scipy.linalg import solve_triangular

        whitened: Floats = solve_triangular(root, values, lower=True, check_finite=False)
        return whitened


def _wendland(distances: Floats) -> Floats:
    """A smooth correlation that ends at a distance of 1 (Wendland, 1995).

    >>> _wendland(np.array([0, 0.5, 2])).tolist()
    [1.0, 0.3125, 0.0]
    """
    near = np.maximum(1 - distances, 0)
    correlations: Floats = near * near * near * (1 + 3 * distances)
    return correlations


def coordinate_moves(
    points: Floats, scores: Floats, steps: Floats, count: int, ctx: Context
) -> Floats:
    """Up to `count` variants of the best point, as an additive model suggests them.

    All have the changes that are likely gains. Each also tries another variable at its value of
    the greatest expected improvement (Jones et al., 1998). `steps` are those of the unit cube.
    """
    from scipy.special import ndtr

    rows = np.argsort(-scores, kind="stable")[:_MOST_POINTS]
    if not len(steps) or not scores[rows].std() > 1e-12:
        return points[:0]
    model = AdditiveProcess(points[rows], scores[rows], ctx.state.get("parameters", _PRIOR))
    model.tune(ctx.rng)
    ctx.state["parameters"] = model.parameters
    best, axes, steps = points[rows[0]], np.arange(len(steps)), steps[:, None]
    far = (np.arange(_FAR) + ctx.rng.random((len(axes), _FAR))) / _FAR
    near = ctx.rng.normal(best[:, None], np.exp(model.parameters[0]) / 8, (len(axes), _NEAR))
    values = np.hstack([far, near]).clip(0, 1)
    values = np.where(steps > 0, np.rint(values / (steps + (steps == 0))) * steps, values)
    means, deviations = model.gains(best, values)
    likely, z = means - deviations, means / deviations
    improved = np.where(likely.max(axis=1) > 0, values[axes, likely.argmax(axis=1)], best)
    expected = means * ndtr(z) + deviations * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    tried = np.argsort(-expected.max(axis=1), kind="stable")[:count]
    moved = np.tile(improved, (len(tried), 1))
    moved[np.arange(len(tried)), tried] = values[tried, expected[tried].argmax(axis=1)]
    return moved
