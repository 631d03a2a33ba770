"""A genome, an operator and an observer for panmix."""

from panmix_template._genome import Mixture
from panmix_template._observer import Milestones
from panmix_template._operator import Pour

__all__ = ["Milestones", "Mixture", "Pour"]
