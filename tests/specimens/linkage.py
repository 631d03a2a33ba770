import panmix_linkage as linkage
from panmix_binary import BitFlip, Bits
from specimens import Specimen


def on_tagged(operator):
    return lambda n: Specimen(operator, linkage.Tagged(Bits(n), chromosomes=2, shuffled=True))


def on_redundant(operator):
    return lambda n: Specimen(operator, linkage.Redundant(Bits(n)))


SPECIMENS = {
    "algorithms/pyramid": lambda n: Specimen(linkage.Pyramid(), Bits(n)),
    "genomes/redundant": lambda n: Specimen(linkage.Redundant(Bits(n))),
    "genomes/tagged": lambda n: Specimen(linkage.Tagged(Bits(n), shuffled=True)),
    "observers/linkage": lambda n: Specimen(linkage.Linkage(), Bits(n)),
    "operators/adaptive-cut": on_tagged(linkage.AdaptiveCut()),
    "operators/deletion": on_redundant(linkage.Deletion()),
    "operators/duplication": on_redundant(linkage.Duplication()),
    "operators/inversion": on_tagged(linkage.Inversion(ends=0.25)),
    "operators/mark-mutation": on_tagged(linkage.MarkMutation()),
    "operators/on-alleles": on_tagged(linkage.OnAlleles(BitFlip())),
    "operators/tagged-crossover": on_tagged(linkage.TaggedCrossover(rule="best-pattern")),
    "operators/tagged-pmx": on_tagged(linkage.TaggedPMX()),
    "operators/translocation": on_tagged(linkage.Translocation()),
}
