"""Named compositions: the simple GA, De Jong's plans, and the defaults."""

from panmix.defaults import operators_for
from panmix_operators import plain_ga
from panmix_recipes._classics import sga
from panmix_recipes._default import default
from panmix_recipes._dejong import r1, r2, r3, r4, r5, r6

__all__ = ["default", "operators_for", "plain_ga", "r1", "r2", "r3", "r4", "r5", "r6", "sga"]
