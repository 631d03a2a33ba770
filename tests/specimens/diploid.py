import panmix_diploid as diploid
from panmix_binary import Bits, Letters
from panmix_operators import OnePoint
from specimens import Specimen


def on_triallelic(component):
    return lambda n: Specimen(component, diploid.Triallelic(Bits(n), sexes=True))


SPECIMENS = {
    "genomes/dominance-values": lambda n: Specimen(diploid.DominanceValues(Letters(n, 3))),
    "genomes/evolving-dominance": lambda n: Specimen(diploid.EvolvingDominance(Bits(n))),
    "genomes/fixed-dominance": lambda n: Specimen(diploid.FixedDominance(Bits(n))),
    "genomes/triallelic": lambda n: Specimen(diploid.Triallelic(Bits(n))),
    "genomes/two-locus": lambda n: Specimen(diploid.TwoLocus(Bits(n), sexes=True)),
    "matings/across-sexes": on_triallelic(diploid.AcrossSexes()),
    "operators/allele-mutation": on_triallelic(diploid.AlleleMutation()),
    "operators/dominance-shift": on_triallelic(diploid.DominanceShift()),
    "operators/meiosis": on_triallelic(diploid.Meiosis(OnePoint(), chromosomes=2)),
}
