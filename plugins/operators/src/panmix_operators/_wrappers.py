"""What is put around every default algorithm, and around any algorithm under noise."""

from __future__ import annotations

from panmix import Algorithm, walk
from panmix.protocols import Reevaluating, provides
from panmix_operators._racing import Racing
from panmix_operators._unrepeated import Unrepeated


def around_default(algorithm: Algorithm) -> Algorithm:
    """No repeats on an exact objective, and an honest value on a noisy one."""
    if any(provides(part, Reevaluating) and part.reevaluate for part in walk(algorithm)):
        return algorithm  # It serves an objective that changes.
    return Racing(Unrepeated(algorithm))


def under_noise(algorithm: Algorithm) -> Algorithm:
    """An honest value, for any algorithm."""
    return algorithm if isinstance(algorithm, Racing) else Racing(algorithm)
