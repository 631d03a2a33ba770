"""Sharing, crowding and mating restriction, which keep a population on many optima."""

from panmix_niching._crowding import (
    Crowding,
    DeterministicCrowding,
    Preselection,
    RestrictedTournament,
)
from panmix_niching._families import FamilyBreeding, family_index
from panmix_niching._hill_valley import HillValley
from panmix_niching._mating import Assortative, Inbreeding, LineBreeding, NearMating
from panmix_niching._optima import Optima, find_optima
from panmix_niching._sharing import Clearing, Sharing
from panmix_niching._templates import HasTemplates, Templated, TemplateMating

__all__ = [
    "Assortative", "Clearing", "Crowding", "DeterministicCrowding", "FamilyBreeding",
    "HasTemplates", "HillValley", "Inbreeding", "LineBreeding", "NearMating", "Optima",
    "Preselection", "RestrictedTournament", "Sharing", "TemplateMating", "Templated",
    "family_index", "find_optima",
]  # fmt: skip
