"""The sizes past which we refuse at once, instead of running out of time or memory."""

import math
from collections.abc import Sequence
from operator import mul

MAX_NEURONS = 100_000
MAX_WEIGHTS = 50_000_000  # entries of all the matrices W, zeros included
MAX_DEGREE = 256  # of one gate; depth reaches far higher powers
MAX_EXPONENT = 2**30
MAX_FACTORS = 10_000  # of a plan, and inputs of a polynomial
MAX_TERMS = 20_000
MAX_POWER_OF_SUM = 1024
MAX_FOLDS = 50  # of a float64 ReLU network: each uses up one of the 53 bits
MAX_BITS = 65_536
R_RANGE = (1e-30, 1e30)


def amount(count: int) -> str:
    """A count for a message: in full, unless it would fill the line."""
    return f"{count:,}" if count < 10**20 else f"about 10^{math.log10(count):.0f}"


def broken_limit(n: int, widths: Sequence[int], degree: int = 1, outputs: int = 1) -> str:
    """Which limit of size a network breaks, if any, given the highest degree of its gates."""
    if (neurons := sum(widths)) > MAX_NEURONS:
        return f"this takes {amount(neurons)} neurons, and the limit is {MAX_NEURONS:,}"
    if degree > MAX_DEGREE:
        return f"this takes a gate of degree {degree:,}, and the limit is {MAX_DEGREE}"
    if (weights := sum(map(mul, [n, *widths], [*widths, outputs]))) > MAX_WEIGHTS:
        return f"this takes {weights:,} weights, and the limit is {MAX_WEIGHTS:,}"
    return ""


def check_widths(what: str, n: int, widths: Sequence[int], outputs: int = 1) -> None:
    """Refuse a network of n inputs and these hidden layers, if it would be too large."""
    if fault := broken_limit(n, widths, outputs=outputs):
        raise ValueError(f"{what} is past the limit: {fault}")
