"""Drawing for several generations at once, since small arrays cost mostly the call."""

from __future__ import annotations

from collections.abc import Callable

from panmix import Context
from panmix.arrays import Indices

_MOST_BYTES = 1 << 16
_MOST_DRAWS = 64


def drawn_ahead(
    ctx: Context, draw: Callable[..., Indices], settings: tuple[object, ...]
) -> Indices:
    """The next row of `draw(rng, rows, *settings)`, which must depend on nothing else."""
    made_for, stock, used = ctx.state.get("ahead", (None, None, 0))
    if made_for != settings:
        stock, used = draw(ctx.rng, 1, *settings), 0
    elif used == len(stock):
        rows = min(_MOST_BYTES // max(stock[0].nbytes, 1) + 1, _MOST_DRAWS)
        stock, used = draw(ctx.rng, rows, *settings), 0
    ctx.state["ahead"] = settings, stock, used + 1
    drawn: Indices = stock[used]
    return drawn
