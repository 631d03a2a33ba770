from panmix import registry
from panmix_binary import BitFlip, Bits, LetterGrid
from panmix_operators import (
    Adaptive,
    Annealer,
    BlockCrossover,
    Creep,
    DiscontinuousPenalty,
    Exchange,
    IfNoisy,
    Reassign,
    Uniform,
)
from panmix_real import Real
from specimens import Specimen
from specimens.core import ga

SPECIMENS = {
    f"{entry.kind}/{entry.name}": lambda n, entry=entry: Specimen(entry.load()(), Bits(n))
    for entry in registry.entries()
    if entry.package == "panmix-operators"
} | {
    "algorithms/annealer": lambda n: Specimen(
        Annealer([Reassign(), Exchange()], combine=True), Bits(n)
    ),
    "algorithms/if-noisy": lambda n: Specimen(IfNoisy(ga(), Annealer([Reassign()])), Bits(n)),
    "operators/block-crossover": lambda n: Specimen(BlockCrossover(), LetterGrid(n // 4, 4)),
    "operators/creep": lambda n: Specimen(Creep(), Real([(-1, 2)] * n)),
    "fitnesses/discontinuous-penalty": lambda n: Specimen(DiscontinuousPenalty(5), Bits(n)),
    "operators/adaptive": lambda n: Specimen(Adaptive([Uniform(), BitFlip()]), Bits(n)),
}
