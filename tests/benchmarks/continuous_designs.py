"""Constrained problems outside CEC 2006, with their least known values. Each takes rows."""

import numpy as np

from panmix import Score


def spring(x):
    wire, coil, turns = x.T
    shear = (4 * coil**2 - wire * coil) / (12566 * (coil * wire**3 - wire**4))
    limits = [
        1 - coil**3 * turns / (71785 * wire**4),
        shear + 1 / (5108 * wire**2) - 1,
        1 - 140.45 * wire / (coil**2 * turns),
        (wire + coil) / 1.5 - 1,
    ]
    return Score(1000 * (turns + 2) * coil * wire**2, np.column_stack(limits))


def vessel(x):
    shell, head, radius, length = x.T
    cost = shell * (0.6224 * radius * length + 3.1661 * shell * length + 19.84 * shell * radius)
    volume = np.pi * radius**2 * (length + 4 / 3 * radius)
    limits = [0.0193 * radius - shell, 0.00954 * radius - head, 1_296_000 - volume]
    return Score(cost + 1.7781 * head * radius**2, np.column_stack(limits))


def _distances(points):
    one, other = np.triu_indices(points.shape[1], 1)
    return np.linalg.norm(points[:, one] - points[:, other], axis=2)


def packing(x):
    """Points in a square, of which no two are nearer than the last variable."""
    return Score(-x[:, -1], x[:, -1:] - _distances(x[:, :-1].reshape(len(x), -1, 2)))


def charges(x):
    """Thomson's problem: charges that repel each other on a sphere."""
    points = x.reshape(len(x), -1, 3)
    energy = (1 / (_distances(points) + 1e-12)).sum(axis=1)
    return Score(energy, abs((points**2).sum(axis=2) - 1) - 1e-6)


def chain(x):
    """Six links of length 1 that hang between (0, 0) and (4, 0)."""
    joints = np.c_[np.zeros(len(x)), x[:, ::2] + 1j * x[:, 1::2], np.full(len(x), 4)]
    return Score(joints.imag.sum(axis=1), abs(abs(np.diff(joints)) ** 2 - 1) - 1e-6)


def dispatch(x):
    """Five plants meet a demand. Above 60, a plant's whole output costs 2 more for each unit."""
    cost = (np.arange(1, 6) * x + 0.05 * x**2 + 2 * x * (x > 60)).sum(axis=1)
    return Score(cost, equalities=x.sum(axis=1) - 250)


def _least_of_chain():
    from scipy.optimize import brentq

    loads = np.array([0.5, 1.5, 2.5])  # A link's slope is the load that it carries over the pull.
    pull = brentq(lambda pull: (pull / np.hypot(pull, loads)).sum() - 2, 0.1, 100)
    return -2 * (loads**2 / np.hypot(pull, loads)).sum()


DESIGNS = {  # The problem, its bounds, and its least value.
    "spring": (spring, [(0.05, 2), (0.25, 1.3), (2, 15)], 12.665233),
    "pressure vessel": (vessel, [(0, 99), (0, 99), (10, 200), (10, 200)], 5885.3328),
    "7 points in a square": (packing, [(0, 1)] * 15, -(4 - 2 * 3**0.5)),
    "8 points in a square": (packing, [(0, 1)] * 17, -(6**0.5 - 2**0.5) / 2),
    "6 charges": (charges, [(-1.5, 1.5)] * 18, 12 / 2**0.5 + 1.5),
    "hanging chain": (chain, [(-1, 5), (-3, 3)] * 5, _least_of_chain()),
    # At a marginal cost of 25/3 the outputs are 60, 60, 160/3, 130/3 and 100/3.
    "dispatch with price tiers": (dispatch, [(0, 100)] * 5, 1040 + 875 / 3),
}
