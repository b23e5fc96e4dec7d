"""The sizes and shapes that the constructions of Part II accept, so that they fit in memory."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .limits import MAX_NEURONS, MAX_WEIGHTS, amount, broken_limit
from .values import real, whole

MAX_HAT_INPUTS = 1000
MAX_R = 5  # beyond this, rounding swamps the derivatives that we read from values
MAX_D = 256  # the degree of an interpolant
# The largest q for each number of inputs.
MAX_Q = {
    "jackson": {1: 512, 2: 64, 3: 12},
    "mhaskar": {1: 128, 2: 16, 3: 6},
    "yarotsky": {1: 1000, 2: 16, 3: 4},
}


def checked_parts(q: int, least: int = 1) -> int:
    return whole("q", q, least, MAX_NEURONS)


def check_widths(what: str, n: int, widths: Sequence[int], outputs: int = 1) -> None:
    """Refuse a network of n inputs and these hidden layers, if it would be too large."""
    if fault := broken_limit(n, widths, outputs=outputs):
        raise ValueError(f"{what} is past the limit: {fault}")


def check_hats(q: int, n: int) -> None:
    """Refuse too many hats. Each has two tournaments of n players, and a last neuron."""
    n = whole("n", n, most=MAX_HAT_INPUTS)
    rounds = [2 * math.ceil(n / 2**k) for k in range((n - 1).bit_length())]
    count, widths = (q + 1) ** n, [2 * n, *rounds, 1]
    what = f"with q = {q:,} and n = {n}, the network of {amount(count)} hats"
    check_widths(what, n, [count * width for width in widths], outputs=count)


def check_sizes(method: str, q: int, r: int, n: int) -> None:
    """Refuse what is not a positive whole number, or is past the limits of this method."""
    limits = MAX_Q[method]
    for name, value, most in [("n", n, max(limits)), ("r", r, MAX_R)]:
        if whole(name, value) > most:
            raise ValueError(f"{method} takes {name} up to {most}, not {value}")
    if whole("q", q) > limits[n]:
        raise ValueError(f"with {n} input(s), {method} takes q up to {limits[n]:,}, not {q}")


def check_ellipse(d: int, rho: float, M: float) -> None:
    if whole("d", d) > MAX_D:
        raise ValueError(f"from_samples takes d up to {MAX_D}, not {d}")
    if real("rho", rho) <= 1 or real("M", M) < 0:
        raise ValueError(f"rho must be above 1 and M at least 0, not {rho} and {M}")


def checked_signs(signs: Any) -> np.ndarray:
    s = np.array(signs)
    if not s.size or len(set(s.shape)) != 1 or not np.isin(s, [1, -1]).all():
        raise ValueError(f"signs must be a q × … × q array of 1 and −1, not {signs!r:.60}")
    return s.astype(int)


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(whole("seed", seed, least=0))


def check_size(n: int, most: int = MAX_WEIGHTS, **rows: int) -> None:
    """Refuse more than `most` inputs, or a matrix of n columns with too many rows."""
    n = whole("n", n, most=most)
    for name, value in rows.items():
        whole(f"for n = {n:,}, {name}", value, most=min(MAX_NEURONS, MAX_WEIGHTS // n))
