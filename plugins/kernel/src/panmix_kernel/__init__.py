"""Sequential loops compiled by numba, which is imported only when one is first called."""

from panmix_kernel._kernel import kernel, wide

__all__ = ["kernel", "wide"]
