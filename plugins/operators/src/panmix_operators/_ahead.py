"""Drawing for several generations at once, since small arrays cost mostly the call."""

from __future__ import annotations

import math
from collections.abc import Callable

from panmix import Context
from panmix.arrays import Indices

_MOST_BYTES = 1 << 16
_MOST_DRAWS = 64


def drawn_ahead(ctx: Context, draw: Callable[..., Indices], *settings: object) -> Indices:
    """The next row of `draw(rng, rows, *settings)`, which must depend on nothing else."""
    made_for, stock = ctx.state.get("ahead", (None, None))
    if made_for != (wanted := (draw.__name__, *settings)):
        stock = draw(ctx.rng, 1, *settings)
    elif not len(stock):
        row_bytes = max(stock.itemsize * math.prod(stock.shape[1:]), 1)
        stock = draw(ctx.rng, min(_MOST_BYTES // row_bytes + 1, _MOST_DRAWS), *settings)
    ctx.state["ahead"] = wanted, stock[1:]
    drawn: Indices = stock[0]
    return drawn
