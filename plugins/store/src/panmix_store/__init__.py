"""A journal of evaluations from which runs resume, and a cache."""

from panmix_store._cache import Cache
from panmix_store._reading import StoredRun, read_store
from panmix_store._store import Store

__all__ = ["Cache", "Store", "StoredRun", "read_store"]
