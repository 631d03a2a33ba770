from panmix import registry
from panmix_binary import BitFlip, Gray
from panmix_niching import FamilyBreeding, HillValley, Templated, TemplateMating
from panmix_operators import OnePoint
from panmix_real import Real
from specimens import Specimen


def numbers(n):
    return Gray([(-1, 2)] * (n // 4), bits=4)


SPECIMENS = {
    f"{entry.kind}/{entry.name}": lambda n, entry=entry: Specimen(entry.load()(), numbers(n))
    for entry in registry.entries()
    if entry.package == "panmix-niching"
} | {
    "algorithms/family-breeding": lambda n: Specimen(
        FamilyBreeding(operators=[OnePoint(), BitFlip()], mating=["inbreeding", "cloning"]),
        numbers(n),
    ),
    "algorithms/hill-valley": lambda n: Specimen(HillValley(), Real([(-1, 2)] * (n // 4))),
    "genomes/templated": lambda n: Specimen(Templated(numbers(n), tag=3)),
    "matings/template-mating": lambda n: Specimen(TemplateMating(), Templated(numbers(n), tag=3)),
}
