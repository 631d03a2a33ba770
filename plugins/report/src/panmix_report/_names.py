"""The names that a user gave to a run's scores."""

from __future__ import annotations

from panmix import Layout


def objective_names(layout: Layout) -> list[str]:
    """Those of the objectives, or none if they have only positions."""
    return [label for label in layout.objectives if isinstance(label, str)]
