"""From the ways to write a space of hyperparameters to a genome, and back to parameters."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from panmix import individuals
from panmix_real import Branch, Choice, Space

_ALTERNATIVE = "<alternative>"
_SAMPLES = 500


class SearchSpace:
    """The genome for a `SearchCV`'s space. A name that the estimator lacks is refused at once."""

    def __init__(self, space: Any, estimator: Any) -> None:
        if isinstance(space, list | tuple):
            space = Branch({str(i): _as_space(own) if own else None for i, own in enumerate(space)})
        self.genome = _as_space({_ALTERNATIVE: space} if isinstance(space, Branch) else space)
        known = estimator.get_params()
        self._labels = {n for n in _branches(self.genome) if n.partition("__")[0] not in known}
        points = self.genome.decode(self.genome.sample(_SAMPLES, np.random.default_rng(0)))
        for point in {tuple(point): point for point in individuals(points)}.values():
            clone(estimator).set_params(**clone(self.parameters(point), safe=False))

    def parameters(self, point: Mapping[str, Any]) -> dict[str, Any]:
        """An individual as `set_params` takes it."""
        chooses = any(hasattr(value, "get_params") for value in point.values())
        labels = self._labels if chooses else {_ALTERNATIVE}
        return {name: value for name, value in point.items() if name not in labels}


def _as_space(space: Any) -> Space:
    if not isinstance(space, Mapping):
        return space if isinstance(space, Space) else Space(space)
    lists = list, tuple, range, np.ndarray
    return Space({k: _choice(v) if isinstance(v, lists) else v for k, v in space.items()})


def _choice(options: Any) -> Choice:
    return Choice(options, copy=False)  # scikit-learn clones each before it is fitted.


def _branches(space: Space) -> Iterator[str]:
    """The name of each `Branch`, at any depth."""
    for name, variable in space.variables.items():
        if isinstance(variable, Branch):
            yield name
            for key, option in variable.options.items():
                if option is not None:
                    yield from _branches(
                        option if isinstance(option, Space) else Space({key: option})
                    )
