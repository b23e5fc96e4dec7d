"""Networks for functions with r derivatives. See the chapter *What smoothness buys*.

The box is [−1, 1]ⁿ. No network here has a `bound`, since values of f cannot show how smooth it
is. `certify` proves one.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebfit, chebpts2, chebval
from numpy.typing import ArrayLike

from lecture_engine.arguments.values import positive, real, whole
from lecture_engine.bounds.request import PrecisionError
from lecture_engine.fitting.coefficients import (
    chebyshev_coefficients,
    derivatives,
    exponents,
    multiplied_out,
    table,
)
from lecture_engine.fitting.interpolant import Interpolant

from . import bumps
from .network import Network, affine, compose
from .polynomials import polynomial, stack
from .products import product

Target = Callable[..., Any]
MAX_Q = {"jackson": (512, 64, 12), "mhaskar": (128, 16, 6), "yarotsky": (1000, 16, 4)}  # by n


def damping(q: int) -> np.ndarray:
    """κ₀, …, κ_q: averaging multiplies cos kθ by κ_k."""
    check_sizes("jackson", q, 1, 1)
    s = np.sin(np.pi * np.arange(1, q + 2) / (q + 2))
    return np.correlate(s, s, "full")[q:] / (s @ s)


def jackson(f: Target, q: int, r: int = 1, n: int = 1) -> Interpolant:
    """Jackson's polynomial, of degree q in each variable, by r passes."""
    check_sizes("jackson", q, r, n)
    kept = 1 - (1 - damping(q)) ** r
    c = chebyshev_coefficients(f, q, n) * reduce(np.multiply.outer, [kept] * n)
    return Interpolant(c[..., None], ((-1.0, 1.0),) * n)


def mhaskar(f: Target, q: int, r: int = 1, n: int = 1, *, slack: float = 1e-6) -> Network:
    """One layer of fewer than (q + 1)ⁿ tanh neurons, within `slack` of Jackson's polynomial.

    >>> net = mhaskar(abs, 8)
    >>> net.neurons <= 8, net.error(abs) < np.pi / 10
    (True, True)
    """
    check_sizes("mhaskar", q, r, n)
    p: Any = jackson(f, q, r, n).coefficients
    net = polynomial(p, eps=positive("slack", slack), R=1, method="lean", bits="auto")
    return net.rounded(net.bits)  # without the bound, which is about p and not f


def glued(d: np.ndarray, q: int, r: int, n: int, slack: float) -> Network:
    """Σ φ_v P_v, from a table d of derivatives with a row for each v."""
    Y, A = bumps.grid(2 * q, n) / q - 1, exponents(r, n)
    w = multiplied_out(d, Y, A)
    B = max(1, abs(w).max())
    eta = slack / (B * len(A))
    times = product(r, eps=eta, R=1, activation="relu", depth=None)
    terms = []
    for a, w_a in zip(A, w.T, strict=True):  # every factor is a sum of hats
        ones = np.ones((r - 1 - sum(a), len(Y)))
        factors = np.vstack([w_a / B, np.repeat(Y.T, a, axis=0), ones])
        terms.append(compose(times, affine(factors)))
    to_unit_box = Network([(np.eye(n) / 2, [0.5] * n)], "relu", R=1)
    hats = compose(bumps.hats(2 * q, n), to_unit_box)
    return compose(B * stack(terms), hats)


def yarotsky(f: Target, q: int, r: int = 1, n: int = 1, *, slack: float = 1e-6) -> Network:
    """ReLUs that glue Taylor polynomials of degree r − 1 together with (2q + 1)ⁿ hats.

    The products add less than `slack` to the error. Derivatives are read from nearby values of f.

    >>> yarotsky(np.sin, 10, r=3).error(np.sin) < 1 / (6 * 10**3)
    True
    """
    check_sizes("yarotsky", q, r, n)
    d = derivatives(f, bumps.grid(2 * q, n) / q - 1, r, reach=1 / (8 * q))
    try:
        return glued(d, q, r, n, positive("slack", slack))
    except PrecisionError:  # its advice is about the arguments of `product`
        raise PrecisionError(
            f"float64 cannot multiply within slack={slack:g} for this f; take a larger slack"
        ) from None


def message(signs: ArrayLike, r: int) -> Target:
    """A function in the class F_r, with a bump for each sign ±1 of a q × … × q array.

    >>> message([1, -1], r=1)(np.array([-0.5, 0, 0.5]))
    array([ 0.25, -0.  , -0.25])
    """
    s, r = np.array(signs), whole("r", r)
    if not s.size or len(set(s.shape)) != 1 or not np.isin(s, [1, -1]).all():
        raise ValueError(f"signs must be a q × … × q array of 1 and −1, not {signs!r:.60}")
    s, q = s.astype(int), len(s)

    def f(*x: ArrayLike) -> np.ndarray:
        if len(x) != s.ndim:
            raise ValueError(f"this function takes {s.ndim} input(s), not {len(x)}")
        z = q * (np.array(np.broadcast_arrays(*x)).clip(-1, 1) + 1) / 2
        cube = z.astype(int).clip(0, q - 1)
        t = 2 * (z - cube) - 1
        return s[tuple(cube)] * ((1 - t**2) ** r).prod(axis=0) * (2.0 * r * q) ** -r

    return f


def cutoff(x: float) -> float:
    """Smooth, 1 on [−1, 1], and 0 outside (−2, 2)."""
    inside, outside = (math.exp(-1 / t) if t > 0 else 0 for t in (2 - abs(x), abs(x) - 1))
    return inside / (inside + outside)


def cheating_sigma(z: Fraction | int) -> float:
    """Near 4j, the polynomial p_j. Give z exactly, and not as a float."""
    j = round(Fraction(z) / 4)
    x = float(z - 4 * j)
    try:
        D, *A = map(int, j.to_bytes((j.bit_length() + 7) // 8).split())
        return cutoff(x) * float(chebval(x, [A_k / D for A_k in A] or 0))
    except (ValueError, OverflowError, ZeroDivisionError):  # not such a list
        return 0.0


def cheating_bias(c: Sequence[float], D: int) -> int:
    """The b for which σ(x + b) = Σ c_k T_k(x), with each c_k rounded to a multiple of 1/D.

    >>> cheating_sigma(Fraction(1, 2) + cheating_bias([0.25, 3], D=4))
    1.75
    """
    numbers = [whole("D", D), *(round(D * Fraction(real("each of c", c_k))) for c_k in c)]
    return 4 * int.from_bytes(" ".join(map(str, numbers)).encode())


def from_samples(e: Target, d: int, rho: float, M: float) -> tuple[float, float]:
    """The peak and the tail, whose sum bounds |e| but for rounding."""
    check_ellipse(d, rho, M)
    x, fine = chebpts2(d + 1), chebpts2(16 * d + 1)
    refine = chebval(fine, chebfit(x, np.eye(d + 1), d)).T
    overshoot = 1 / np.cos(np.pi / 32)
    peak = overshoot * abs(refine @ table(e, x)).max()
    lebesgue = overshoot * abs(refine).sum(axis=1).max()
    return peak, (1 + lebesgue) * 2 * M * float(rho) ** -d / (rho - 1)


def check_sizes(method: str, q: int, r: int, n: int) -> None:
    """Refuse what is not a positive whole number, or is past the limits of this method."""
    whole("n", n, most=3)
    whole("r", r, most=5)  # beyond this, rounding swamps the derivatives that we read from values
    whole(f"for {method} in {n} input(s), q", q, most=MAX_Q[method][n - 1])


def check_ellipse(d: int, rho: float, M: float) -> None:
    whole("d", d, most=256)
    if real("rho", rho) <= 1 or real("M", M) < 0:
        raise ValueError(f"rho must be above 1 and M at least 0, not {rho} and {M}")
