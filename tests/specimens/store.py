import atexit
from pathlib import Path
from tempfile import TemporaryDirectory

from panmix_binary import Bits
from panmix_store import Cache, Store
from specimens import Specimen


def store(n):
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    return Specimen(Store(Path(folder.name, "run.db")), Bits(n))


SPECIMENS = {
    "observers/cache": lambda n: Specimen(Cache(), Bits(n)),
    "observers/store": store,
}
