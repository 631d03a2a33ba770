import panmix_schemata as schemata
from panmix_binary import Bits
from specimens import Specimen

SPECIMENS = {
    "observers/allele-census": lambda n: Specimen(schemata.AlleleCensus(), Bits(n)),
    "observers/schema-census": lambda n: Specimen(
        schemata.SchemaCensus("1".ljust(n, "*")), Bits(n)
    ),
}
