import panmix_real as real
from panmix import registry
from panmix_binary import BitFlip, Bits
from specimens import Specimen


def space(n):
    kinds = [
        real.Float(-1, 2),
        real.Int(-3, 9),
        real.Choice(["a", "b", "c"]),
        real.Float(1, 9, True),
    ]
    return real.Space({f"x{i}": kinds[i % 4] for i in range(n)})


def branch(n):
    return real.Branch(one=space(max(n // 2, 1)), two=real.Real([(0, 1)] * n), none=None)


def repeated(n):
    return real.Repeated(space(3), length=(0, n))


def composite(n):
    return real.Space(on=Bits(n), x=real.Float(0, 1), kind=branch(3), items=repeated(3))


ON_PARTS = [real.OnPart("on", BitFlip()), real.OnPart("kind.two", real.Differential())]

SPECIMENS = {
    f"{entry.kind}/{entry.name}": lambda n, entry=entry: Specimen(
        entry.load()(), real.Real([(-1, 2)] * n)
    )
    for entry in registry.entries()
    if entry.package == "panmix-real"
} | {
    "genomes/branch": lambda n: Specimen(branch(n)),
    "genomes/integers": lambda n: Specimen(real.Integers([(-3, 9)] * n)),
    "genomes/repeated": lambda n: Specimen(repeated(n)),
    "genomes/simplex": lambda n: Specimen(real.Simplex(n)),
    "operators/list-crossover": lambda n: Specimen(real.ListCrossover(), repeated(n)),
    "operators/list-mutation": lambda n: Specimen(real.ListMutation(), repeated(n)),
    "operators/on-items": lambda n: Specimen(real.OnItems(real.Differential()), repeated(n)),
    "operators/on-part": lambda n: Specimen(ON_PARTS[0], composite(n)),
    "operators/part-crossover": lambda n: Specimen(real.PartCrossover(), composite(n)),
    "operators/some-parts": lambda n: Specimen(real.SomeParts(ON_PARTS), composite(n)),
    "genomes/real": lambda n: Specimen(real.Real([(-1, 2)] * n)),
    "genomes/schedule": lambda n: Specimen(real.Schedule(n, (-1, 2), shape="spline")),
    "genomes/space": lambda n: Specimen(space(n)),
}
