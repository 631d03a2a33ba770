import panmix_binary as binary
from specimens import Specimen

SPECIMENS = {
    "genomes/bits": lambda n: Specimen(binary.Bits(n)),
    "genomes/fixed-point": lambda n: Specimen(binary.FixedPoint([(-1, 2)] * (n // 4), bits=4)),
    "genomes/gray": lambda n: Specimen(binary.Gray([(-1, 2)] * (n // 4), bits=4)),
    "genomes/letter-grid": lambda n: Specimen(binary.LetterGrid(n // 4, 4, "ACGT")),
    "genomes/letters": lambda n: Specimen(binary.Letters(n, "ACGT")),
    "genomes/subset": lambda n: Specimen(binary.Subset(2 * n, n)),
    "genomes/unsigned": lambda n: Specimen(binary.Unsigned([4] * (n // 4))),
    "operators/balanced-flip": lambda n: Specimen(binary.BalancedFlip(), binary.Bits(n)),
    "operators/bit-flip": lambda n: Specimen(binary.BitFlip(), binary.Bits(n)),
    "operators/letter-mutation": lambda n: Specimen(binary.LetterMutation(), binary.Letters(n, 5)),
    "operators/partial-complement": lambda n: Specimen(binary.PartialComplement(), binary.Bits(n)),
    "operators/subset-crossover": lambda n: Specimen(
        binary.SubsetCrossover(), binary.Subset(2 * n, n)
    ),
    "operators/subset-mutation": lambda n: Specimen(
        binary.SubsetMutation(), binary.Subset(2 * n, n)
    ),
}
