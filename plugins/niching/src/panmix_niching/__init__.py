"""Sharing, crowding and mating restriction, which keep a population on many optima."""

from panmix_niching._crowding import (
    Crowding,
    DeterministicCrowding,
    Preselection,
    RestrictedTournament,
)
from panmix_niching._sharing import Clearing, Sharing

__all__ = [
    "Clearing", "Crowding", "DeterministicCrowding", "Preselection", "RestrictedTournament",
    "Sharing",
]  # fmt: skip
