"""exp, log and sin of a row of numbers, as Taylor polynomials after a reduction of the range.

The compiler vectorises these loops, which it cannot do for calls of the C library. The results
are within a few units of the last place. Each kernel reads `source[a]` and writes `out[i]`.
"""

from __future__ import annotations

import math

import numpy as np

from panmix.arrays import Floats
from panmix_kernel import kernel

# Coefficients, highest power first: of exp(x) in x, and of 2 atanh(x) / x and sin(x) / x in x².
_EXP = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_LOG = tuple(2 / k for k in range(21, 0, -2))
_SIN = tuple((-1) ** (k // 2) / math.factorial(k) for k in range(21, 0, -2))
# Constants as sums of parts with so few bits that their multiples are exact (Cody and Waite).
_LN2 = 0.6931471803691238, 1.9082149292705877e-10
_PI = 3.1415926534682512, 1.2154201012607932e-10, 4.044532497591901e-21
_FARTHEST = 1e6  # Beyond this angle they are not.
_SHIFT = 1.5 * 2.0**52  # Adding this rounds a number, and leaves it in the lowest bits.
_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


@kernel
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = coefficients[0]
    for k in range(1, len(coefficients)):
        total = total * x + coefficients[k]
    return total


@kernel
def _power_of_two(k: float) -> float:
    return float(np.int64(np.float64(k + (_SHIFT + 1023)).view(np.int64) << 52).view(np.float64))


@kernel
def exp(source: Floats, a: int, out: Floats, i: int) -> None:
    for r in range(source.shape[1]):
        x = source[a, r]
        x = -746.0 if x < -746 else 710.0 if x > 710 else x
        k = np.rint(x / math.log(2))
        half = np.rint(k / 2)  # 2 to the k may be out of range where the result is not.
        rest = _polynomial(_EXP, x - k * _LN2[0] - k * _LN2[1])
        out[i, r] = rest * _power_of_two(half) * _power_of_two(k - half)


@kernel
def log(source: Floats, a: int, out: Floats, i: int) -> None:
    for r in range(source.shape[1]):
        x = source[a, r]
        tiny = x < 1e-300  # It may lack the leading bit.
        bits = np.float64(x * 2.0**64 if tiny else x).view(np.int64)
        exponent = (bits - _ROOT_HALF) >> 52
        mantissa = np.int64(bits - (exponent << 52)).view(np.float64)  # From √½ to √2.
        k, s = np.int32(exponent) - (64.0 if tiny else 0.0), (mantissa - 1) / (mantissa + 1)
        value = k * _LN2[0] + (s * _polynomial(_LOG, s * s) + k * _LN2[1])
        edge = -math.inf if x == 0 else math.nan if x < 0 else x
        out[i, r] = value if 0 < x < math.inf else edge


@kernel
def sin(source: Floats, a: int, out: Floats, i: int, cosine: bool) -> None:
    """The sine, or the cosine, which is the sine half of π further on."""
    phase, far = 0.5 * cosine, 0
    for r in range(source.shape[1]):
        x = source[a, r]
        k = np.rint(x * (1 / math.pi) + phase)
        rest = x - (k - phase) * _PI[0] - (k - phase) * _PI[1] - (k - phase) * _PI[2]
        value = rest * _polynomial(_SIN, rest * rest)
        out[i, r] = value if np.rint(k / 2) == k / 2 else -value
        far += abs(x) > _FARTHEST
    for r in range(source.shape[1] if far else 0):
        angle = source[a, r]
        if abs(angle) > _FARTHEST:
            out[i, r] = math.cos(angle) if cosine else math.sin(angle)
