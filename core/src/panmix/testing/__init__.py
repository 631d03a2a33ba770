"""The conformance kit: run `check_component` on every component that you write."""

from panmix.testing._kit import check_component

__all__ = ["check_component"]
