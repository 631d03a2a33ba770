import panmix_real as real
from panmix import registry
from specimens import Specimen


def space(n):
    kinds = [
        real.Float(-1, 2),
        real.Int(-3, 9),
        real.Choice(["a", "b", "c"]),
        real.Float(1, 9, True),
    ]
    return real.Space({f"x{i}": kinds[i % 4] for i in range(n)})


SPECIMENS = {
    f"{entry.kind}/{entry.name}": lambda n, entry=entry: Specimen(
        entry.load()(), real.Real([(-1, 2)] * n)
    )
    for entry in registry.entries()
    if entry.package == "panmix-real"
} | {
    "genomes/real": lambda n: Specimen(real.Real([(-1, 2)] * n)),
    "genomes/schedule": lambda n: Specimen(real.Schedule(n, (-1, 2), shape="spline")),
    "genomes/space": lambda n: Specimen(space(n)),
}
