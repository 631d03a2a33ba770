"""Random composition functions with several global minima of 0, on which `HillValley` is tuned.

They are blended as in Liang et al. (2005), from their own components, centres and rotations.
"""

import math

import numba
import numpy as np

from panmix import Batch
from panmix_real import Real

# For each kind of component, the least and the most by which it is stretched.
STRETCHES = np.array(
    [(0.7, 5), (0.02, 0.5), (0.3, 3), (0.5, 5), (0.1, 1), (1, 1), (1, 1), (0.2, 2)]
)


@numba.njit(cache=True, fastmath=True)
def component(kind, z):
    d, total, other = len(z), 0.0, 0.0
    if kind == 0:  # Rastrigin
        for v in z:
            total += v * v + 20 * math.sin(math.pi * v) ** 2
    elif kind == 1:  # Griewank
        other = 1.0
        for i in range(d):
            total += z[i] ** 2 / 4000
            other *= math.cos(z[i] / math.sqrt(i + 1))
        total += 1 - other
    elif kind == 2:  # Weierstrass, by the sine of a triple angle
        for v in z:
            sine, weight = math.sin(math.pi * v), 2.0
            for _ in range(18):
                total += weight * sine * sine
                sine, weight = sine * (3 - 4 * sine * sine), weight / 2
    elif kind == 3:  # Griewank of Rosenbrock
        for i in range(d):
            r = 100 * ((z[i] + 1) ** 2 - z[(i + 1) % d] - 1) ** 2 + z[i] ** 2
            total += r * r / 4000 + 1 - math.cos(r)
    elif kind == 4:  # Ackley
        for v in z:
            total += v * v / d
            other += math.cos(2 * math.pi * v) / d
        total = 20 - 20 * math.exp(-0.2 * math.sqrt(total)) + math.e - math.exp(other)
    elif kind == 5:  # Ellipsoid
        weight, factor = 1.0, 1e4 ** (1 / (d - 1))
        for v in z:
            total, weight = total + weight * v * v, weight * factor
    elif kind == 6:  # Pyramid
        for v in z:
            total += abs(v)
    else:  # Schaffer's F7
        for i in range(d - 1):
            s = math.sqrt(z[i] ** 2 + z[i + 1] ** 2)
            total += math.sqrt(s) * (1 + math.sin(50 * s**0.2) ** 2) / d
        total *= total
    return total


@numba.njit(cache=True, fastmath=True)
def blend(x, kinds, centres, matrices, widths, heights):
    (count, d), values = centres.shape, np.empty(len(x))
    weights, z = np.empty(count), np.empty(d)
    for row in range(len(x)):
        for k in range(count):
            square = 0.0
            for i in range(d):
                square += (x[row, i] - centres[k, i]) ** 2
            weights[k] = math.exp(-square / (2 * d * widths[k] ** 2))
        top, total, mass = weights.max(), 0.0, 0.0
        for k in range(count):
            weight = weights[k] * (1 if weights[k] == top else 1 - top**10)
            for i in range(d):
                z[i] = 0.0
                for j in range(d):
                    z[i] += matrices[k, i, j] * (x[row, j] - centres[k, j])
            total, mass = total + weight * heights[k] * component(kinds[k], z), mass + weight
        values[row] = total / mass
    return values


def composition(d, seed):
    """The objective, the genome, and the places and kinds of the global minima."""
    rng = np.random.default_rng([d, seed])
    kinds = rng.choice([0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7], rng.integers(5, 10), replace=False)
    centres = rng.uniform(-4.5, 4.5, (len(kinds), d))
    stretches = np.exp(rng.uniform(*np.log(STRETCHES[kinds]).T))
    matrices = np.linalg.qr(rng.normal(size=(len(kinds), d, d)))[0] / stretches[:, None, None]
    heights = [
        1500 / component(k, m @ np.full(d, 5.0)) for k, m in zip(kinds, matrices, strict=True)
    ]
    parts = kinds, centres, matrices, rng.uniform(1, 2, len(kinds)), np.array(heights)
    return Batch(lambda x: blend(x, *parts)), Real([(-5, 5)] * d), centres, kinds
