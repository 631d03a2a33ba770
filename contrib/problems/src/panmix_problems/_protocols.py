"""What `panmix run` reads from a problem. `Problem` provides the first two."""

from __future__ import annotations

import os
from typing import Any, Protocol

from numpy.typing import ArrayLike

from panmix import Genome, Result
from panmix_problems._problem import Objectives


class Solvable(Protocol):
    """What every entry of `panmix.problems` gives when it is called."""

    def solve(self, algorithm: Any, /, *, seed: int, **options: Any) -> Any:
        """Run it, and give whatever `answer` takes.

        Args:
            algorithm: The user's choice, or None.
            seed: Makes the run repeatable.
            **options: The limits that were given, and any `plugins`.
        """

    def answer(self, result: Any, /) -> dict[str, Any]:
        """The facts to print, by name.

        Args:
            result: What `solve` gave.
        """


class Searchable(Solvable, Protocol):
    """A problem that is solved by a run, and so takes any algorithm, workers and a store."""

    @property
    def objective(self) -> Any:
        """As for `panmix.minimize`."""

    @property
    def genome(self) -> Genome:
        """The search space."""

    @property
    def objectives(self) -> Objectives:
        """As for `panmix.minimize`."""

    @property
    def evaluations(self) -> int:
        """The budget, when no limit is given."""


class HasCoordinates(Protocol):
    """A problem whose solutions are tours through points, which `--plot` draws."""

    @property
    def coordinates(self) -> ArrayLike | None:
        """The points, if they are known."""


class Plotting(Protocol):
    """A problem that draws a picture of its own for `--plot`."""

    def plot(self, result: Result, path: str | os.PathLike[str], /) -> None:
        """Save the picture.

        Args:
            result: What `solve` gave.
            path: A file that `panmix_report.check_plot` has passed.
        """
