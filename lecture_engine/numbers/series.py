"""The Taylor series of a function on balls, and what they prove about its derivatives."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import Any

from flint import arb, arb_poly, arb_series

from .balls import BITS, INFINITY, coefficients, precision

OnBalls = Callable[[Any], Any]  # runs on one ball, or on a power series
Cell = tuple[float, float]  # the centre and the radius of an interval
GRID = [i / 8 for i in range(-32, 33)]  # where we look for base points and for zeros


def taylor(
    f: OnBalls, x: arb, count: int, bits: int = BITS, radius: float = 0, loss: int = 4
) -> list[arb]:
    """The coefficients f⁽ᵏ⁾/k! for k < count, anywhere within `radius` of x; NaN at a pole.

    They have about `bits` bits, if each term loses no more than `loss`.
    """
    with precision(bits + loss * count, count):
        try:
            z = arb_series([arb(x, radius) if radius else x, 1], prec=count)
            return coefficients(f(z), count)
        except (ValueError, ZeroDivisionError):
            return [arb("nan")] * count


_remembered = lru_cache(maxsize=4096)(taylor)


def _usual_length(count: int) -> int:
    """The next of a few lengths of series, so that one remembered series serves many requests."""
    return min(1 << (count - 1).bit_length(), -(-count // 64) * 64)


def derivative(f: OnBalls, r: int, x: arb, bits: int) -> arb:
    """f⁽ʳ⁾ at the midpoint of x, to all but 64 of these bits. What cannot be told from 0 is 0."""
    ball = _remembered(f, x.mid(), _usual_length(r + 1), bits)[r]
    if ball.rel_accuracy_bits() < bits - 64:  # nearly zero: look as far down as floats go
        ball = taylor(f, x.mid(), r + 1, bits + 1100)[r]
    with precision(bits):
        return arb(0) if ball.is_finite() and ball.contains(0) else ball * math.factorial(r)


def taylor_table(f: OnBalls, count: int) -> list[list[arb]]:
    """At least `count` Taylor coefficients at each point of `GRID`."""
    return [_remembered(f, arb(x), _usual_length(count)) for x in GRID]


def taylor_sup(f: OnBalls, k: int, x0: float, radius: arb, fine: bool = False) -> arb:
    """An upper bound on |f⁽ᵏ⁾|/k! within `radius` of `x0`.

    On each cell it is Taylor's theorem for f⁽ᵏ⁾ about the centre. A bare ball would be too wide.
    """
    proved, needed, last = _proved_on_cells(f, k), cells(x0, radius, fine), k + 6 + k // 2
    for x, half in set(needed).difference(proved):
        at_centre = _remembered(f, arb(x), _usual_length(last + 1), loss=1)
        anywhere = _remembered(f, arb(x), _usual_length(last + 1), radius=half, loss=0)
        terms = enumerate([*at_centre[k:last], anywhere[last]], start=k)
        total = arb_poly([abs(c) * math.comb(j, k) for j, c in terms])(arb(half))
        proved[x, half] = total.upper() if total.is_finite() else INFINITY
    return max((proved[cell] for cell in needed), default=INFINITY)


@lru_cache(maxsize=256)
def _proved_on_cells(f: OnBalls, k: int) -> dict[Cell, arb]:
    """Where `taylor_sup` keeps its bounds."""
    return {}


@precision()
def zeros(f: OnBalls, r: int) -> list[float]:
    """The zeros of f⁽ʳ⁾ that show as a change of sign on `GRID`."""
    column = [row[r] for row in taylor_table(f, r + 1)]
    signed = [(x, c > 0) for x, c in zip(GRID, column, strict=True) if c > 0 or c < 0]
    return [_zero_between(f, r, a, b, up) for (a, was), (b, up) in pairwise(signed) if was != up]


def _zero_between(f: OnBalls, r: int, low: float, high: float, rising: bool) -> float:
    """Newton's method, with bisection whenever it leaves the bracket."""
    x = (low + high) / 2
    for _ in range(60):
        value, slope = taylor(f, arb(x), r + 2)[r:]
        newton = x - float(value / (slope * (r + 1)))
        if value.contains(0) or newton == x:
            break
        low, high = (low, x) if (value > 0) == rising else (x, high)
        x = newton if low < newton < high else (low + high) / 2
    return x


def cells(x0: float, radius: arb, fine: bool = False) -> list[Cell]:
    """Short intervals that cover all within `radius` of `x0`; none if that is too wide.

    They come from fixed grids, so that what is proved on one can be used again.
    """
    if not (radius <= 64 and abs(x0) < 2**40):
        return []
    reach = float(radius.upper()) * (1 + 2**-40) + (1 + abs(x0)) * 2**-40
    if fine:
        width = min(2.0 ** math.floor(math.log2(reach) - 4), 1 / 16)
    else:
        width = next((w for w in (2**-16, 2**-12, 2**-8) if reach <= w), 1 / 16)
    numbers = range(math.floor((x0 - reach) / width), math.floor((x0 + reach) / width) + 1)
    return [((i + 0.5) * width, width / 2) for i in numbers]
