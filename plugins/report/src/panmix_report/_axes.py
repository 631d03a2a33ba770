"""Where plots are drawn. matplotlib is optional, and loaded by the first plot."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from panmix.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise ImportError("plots need matplotlib: pip install matplotlib")


def axes(given: Axes | None, projection: str | None = None) -> Axes:
    """The user's axes, or those of a new pyplot figure."""
    if given is not None:
        return given
    require_matplotlib()
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").add_subplot(projection=projection)


def literal(text: object) -> str:
    """A label that matplotlib shows as it is, not as a formula."""
    return printable(str(text)).replace("$", r"\$")


def legend(ax: Axes, artists: dict[Any, Any], **place: Any) -> None:
    """Name the artists, other than one that is under None."""
    named = {name: artist for name, artist in artists.items() if name is not None}
    if named:
        # Labels are set afterwards, since a legend leaves out those that begin with "_".
        box = ax.legend(list(named.values()), ["-"] * len(named), **place)
        for text, name in zip(box.get_texts(), named, strict=True):
            text.set_text(literal(name))
