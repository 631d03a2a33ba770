from panmix import registry
from panmix_binary import Gray
from specimens import Specimen


def numbers(n):
    return Gray([(-1, 2)] * (n // 4), bits=4)


SPECIMENS = {
    f"{entry.kind}/{entry.name}": lambda n, entry=entry: Specimen(entry.load()(), numbers(n))
    for entry in registry.entries()
    if entry.package == "panmix-niching"
}
