"""A journal of evaluations from which runs resume, and a cache."""

from panmix_store._cache import Cache

__all__ = ["Cache"]
