"""Sequential loops compiled by numba, which is imported only when one is first called."""

from panmix_kernel._kernel import in_place_kernel, kernel, wide
from panmix_kernel._random import Stream, new_stream, random_bits, uniform

__all__ = ["Stream", "in_place_kernel", "kernel", "new_stream", "random_bits", "uniform", "wide"]
