"""A small GA and objectives that the tests share."""

import numpy as np

from panmix import GA, Population, describe
from panmix_binary import BitFlip
from panmix_operators import Generational, OnePoint, Tournament


def ga(**changes):
    parts = {
        "size": 20,
        "selection": Tournament(),
        "operators": [OnePoint(), BitFlip()],
        "replacement": Generational(elites=0),
    }
    return GA(**parts | changes)


def weighted(x):
    return float(x @ np.arange(1, len(x) + 1))


def scored(values, genes=None):
    values = np.array(values, float)
    genes = np.arange(len(values))[:, None] if genes is None else genes
    return Population(genes, values[:, None], np.zeros(len(values)))


class Counted:
    """An objective that remembers its calls."""

    def __init__(self, function=weighted):
        self.function, self.x, self.values = function, [], []

    def __call__(self, x):
        value = self.function(x)
        self.x.append(x)
        self.values.append(value)
        return value

    def __len__(self):
        return len(self.values)


def outcome(result):
    """All that two equal runs share, in a form that == compares."""
    history = result.history
    columns = [history.evaluations, history.best, history.mean, history.online, history.offline]
    arrays = [describe(result.x), result.value, result.population.genes, *columns]
    return [np.asarray(a).tobytes() for a in arrays], result.evaluations, result.generations
