"""What floating point does to a sum, and to σ (*Numerical analysis*).

Two things are assumed, with u the unit roundoff. Arithmetic rounds as IEEE says. And a library's
functions are accurate: a built-in σ(z) to 8u·max(|σ(z)|, |z|), and each elementary function in
a formula of your own to 8u·max(|value|, 1).
"""

from typing import Any

import numpy as np
from flint import arb

from .balls import INFINITY

FLOATS: dict[int, type[np.floating]] = {24: np.float32, 53: np.float64}  # by their bits
U = 2.0**-53  # u for float64: rounding changes a number by at most this share of itself
LIBRARY_ERROR = 8  # in units of u
SUM_ROUNDINGS = 3  # that a sum has, beyond one for each term
TINY = 2.0**-960  # more than any number of underflows can lose
UP = 1 + 2.0**-40  # times a radius, this covers the rounding of the radius itself


def roundoff(values: np.ndarray) -> float:
    """u for this array: float64, or the 64 bits of x86's long double."""
    return U if values.dtype == float else 2.0**-64


def gamma(k: Any, u: Any = U) -> Any:
    """γ_k, which bounds the relative error of k roundings. For floats, arrays or balls."""
    return k * u / (1 - k * u)


def library_error(value: Any, z: Any, u: Any = U) -> Any:
    """How far a built-in σ(z), or with z = 1 an elementary function, may be from its `value`."""
    larger = arb.max if isinstance(value, arb) else np.maximum
    return LIBRARY_ERROR * u * larger(abs(value), abs(z))


class Format:
    """A floating-point format: float32, float64, or Arb with more bits and no limits of range."""

    def __init__(self, bits: int) -> None:
        two = arb(2)
        self.bits = bits
        # Arb chops instead of rounding. The 2^-20 covers the radius of each weight's ball.
        self.u = two ** ((bits not in FLOATS) - bits) * (1 + 2**-20)
        self.tiny, self.huge = arb(0), INFINITY  # where underflow and overflow may begin
        if bits in FLOATS:
            limits = np.finfo(FLOATS[bits])
            self.tiny, self.huge = two**limits.minexp, two ** (limits.maxexp - 1)

    def sum_error(self, terms: Any, total: Any, height: Any) -> Any:
        """The rounding in a sum of size `total`, whose terms multiply values up to `height`.

        k non-zero products and a bias, in any order, err by at most γ_{k+3} times the sum of their
        sizes: k + 1 roundings for the arithmetic, one for the weight and one for the input.
        """
        underflow = 2 * (terms + 1) * self.tiny * (1 + height)
        return gamma(terms + SUM_ROUNDINGS, self.u) * total + underflow


def conversion_error(size: arb, bits: int) -> arb:
    """A network with more bits still returns float64, and that rounds once more."""
    if bits in FLOATS:
        return arb(0)
    return size * U + 2.0**-1074 if size < 2.0**1023 else INFINITY
