from panmix_binary import Bits
from panmix_store import Cache
from specimens import Specimen

SPECIMENS = {
    "observers/cache": lambda n: Specimen(Cache(), Bits(n)),
}
