"""Schema theory as tools: schemata, their theorem, partition coefficients and deception."""

from panmix_schemata._bandit import Bandit
from panmix_schemata._census import AlleleCensus, SchemaCensus, allele_losses
from panmix_schemata._deception import Deception, deception
from panmix_schemata._equations import minimal_deceptive, recessive_shares
from panmix_schemata._orderings import OrderingSchema
from panmix_schemata._schema import Schema
from panmix_schemata._walsh import (
    from_coefficients,
    partition_coefficients,
    schema_average,
    tabulate,
)

__all__ = [
    "AlleleCensus", "Bandit", "Deception", "OrderingSchema", "Schema", "SchemaCensus",
    "allele_losses", "deception", "from_coefficients", "minimal_deceptive",
    "partition_coefficients", "recessive_shares", "schema_average", "tabulate",
]  # fmt: skip
