"""Arrays of intervals, in floats or as Arb's balls, and the affine maps that act on them.

Floats are rounded outwards. An end may be infinite.
NaN means that nothing is known, not even that the value exists.
"""

import math
from functools import cache, cached_property
from typing import Any

import numpy as np
from flint import arb, arb_mat

from ..formulas.elementary import ELEMENTARY, FLOAT64_ONLY, ON_BALLS, ROOTS
from ..numbers.balls import as_balls, precision
from ..numbers.rounding import TINY, UP, U, gamma, roundoff

FLOAT_TYPES = {53: np.float64, 64: np.longdouble}  # by their bits
HUGE = 2.0**1000


class Layer:
    """h ↦ Wh + b. Its float copy is divided by 2^`shift`, for weights beyond float64's range."""

    def __init__(self, W: np.ndarray, b: np.ndarray, shift: int = 0) -> None:
        self.exact = W, b
        many_bits = W.dtype == object
        self.W = (W * arb(2) ** -shift if shift else W).astype(float)
        self.b = (b * arb(2) ** -shift if shift else b).astype(float)[:, None]
        used = np.not_equal(W, 0)
        self.sizes = np.maximum(abs(self.W), TINY * used)  # a weight may have underflowed

        # k terms, added in √k blocks, meet 2√k roundings each instead of k.
        rows, columns = W.shape
        terms = int(used.sum(axis=1).max())
        self.block = math.isqrt(columns) if rows <= 8 and terms > 16 else 0
        self.roundings = (2 * self.block + 4 if self.block else terms + 1) + 4 * many_bits
        self.up = (1 + gamma(columns + 8)) * UP  # covers the rounding of a sum of radii

    def __call__(self, centre: np.ndarray, radius: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A ball that holds the image of a ball. Both have a column for each point."""
        error = gamma(self.roundings, roundoff(centre))
        reach = radius + error * (abs(centre.astype(float, copy=False)) + TINY)
        image = self._times(centre) + self.b
        radius = (self.sizes @ reach + (error * abs(self.b) + TINY)) * self.up
        radius[np.isinf(image)] = np.inf
        return image, radius

    def _times(self, H: np.ndarray) -> np.ndarray:
        if not self.block:
            return self.W * H if len(H) == 1 else self.W @ H
        whole = len(H) - len(H) % self.block
        blocks = self.W[:, :whole].reshape(len(self.W), -1, self.block).transpose(1, 0, 2)
        sums = blocks @ H[:whole].reshape(len(blocks), self.block, -1)
        return sums.sum(axis=0) + self.W[:, whole:] @ H[whole:]

    @cached_property
    def in_arb(self) -> arb_mat:
        """[W | b], exactly."""
        return arb_mat(np.column_stack(self.exact).tolist())


class Interval:
    """The numbers from `low` to `high`: a row for each neuron, a column for each point or cell."""

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        self.low, self.high, self.shape = low, high, low.shape

    @staticmethod
    def outwards(low: Any, high: Any, error: float = 0, tiny: float = TINY) -> "Interval":
        """Widen two ends to cover one rounding of each, and a relative `error` before it."""
        share = error + 3 * roundoff(low)
        low, high = np.minimum(low, HUGE), np.maximum(high, -HUGE)  # they may have overflowed
        return Interval(low - (share * abs(low) + tiny), high + (share * abs(high) + tiny))

    @staticmethod
    def around(centre: np.ndarray, radius: Any) -> "Interval":
        return Interval.outwards(centre - radius, centre + radius, tiny=0)

    def ball(self) -> tuple[np.ndarray, np.ndarray]:
        """A centre, and a radius in float64."""
        centre = (self.low + self.high) / 2
        radius = np.maximum(self.high - centre, centre - self.low)
        return centre, radius.astype(float, copy=False) * UP + TINY

    def within(self, other: "Interval") -> "Interval":
        """The intersection. A NaN in `self` is kept, and one in `other` is ignored."""
        low = np.maximum(self.low, np.fmax(other.low, -np.inf))
        return Interval(low, np.minimum(self.high, np.fmin(other.high, np.inf)))

    def size(self) -> np.ndarray:
        """The largest absolute value, in float64."""
        size = np.maximum(-self.low, self.high)
        return size if size.dtype == float else size.astype(float) * (1 + 4 * U) + TINY

    def constant(self, c: Any) -> "Interval":
        point = np.array(c, self.low.dtype, ndmin=2)
        return Interval(point, point)

    def __getitem__(self, part: Any) -> "Interval":
        return Interval(self.low[part], self.high[part])

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __add__(self, other: "Interval") -> "Interval":
        return Interval.outwards(self.low + other.low, self.high + other.high, tiny=0)

    def __mul__(self, other: "Interval") -> "Interval":
        if other is self:  # a square, which is never negative
            size = abs(self)
            return Interval.outwards(size.low * size.low, size.high * size.high).at_least(0)
        a, b = self.low * other.low, self.low * other.high
        c, d = self.high * other.low, self.high * other.high
        low = np.minimum(np.minimum(a, b), np.minimum(c, d))
        return Interval.outwards(low, np.maximum(np.maximum(a, b), np.maximum(c, d)))

    def __abs__(self) -> "Interval":
        nearest = np.maximum(np.maximum(self.low, -self.high), 0)
        return Interval(nearest, np.maximum(-self.low, self.high))

    def maximum(self, other: "Interval") -> "Interval":
        return Interval(np.maximum(self.low, other.low), np.maximum(self.high, other.high))

    def affine(self, layer: Layer) -> "Interval":
        return Interval.around(*layer(*self.ball()))

    def apply(self, name: str) -> "Interval":
        if name == "reciprocal":
            return self._reciprocal()
        if name in ("sin", "cos"):
            return self._wave(name)
        phi = ELEMENTARY[name]  # of the rest, erfc decreases and all the others increase
        low = np.maximum(self.low, 0) if name in ROOTS else self.low  # `Enclosure` is stricter
        a, b = (self.high, low) if name == "erfc" else (low, self.high)
        return Interval.outwards(phi.value(a), phi.value(b), phi.error(low)).at_least(phi.least)

    def at_least(self, least: Any) -> "Interval":
        return Interval(np.maximum(self.low, least), np.maximum(self.high, least))

    def sign(self) -> "Interval":
        return Interval(np.sign(self.low), np.sign(self.high))

    def select(self, a: "Interval", b: "Interval") -> "Interval":
        """a where this mask is 1, b where it is 0, and both where it may be either."""
        one, zero = self.low > 0.5, self.high < 0.5
        low = np.where(one, a.low, np.where(zero, b.low, np.minimum(a.low, b.low)))
        high = np.where(one, a.high, np.where(zero, b.high, np.maximum(a.high, b.high)))
        unknown = 0 * (self.low + self.high)  # NaN stays NaN
        return Interval(low + unknown, high + unknown)

    def _reciprocal(self) -> "Interval":
        """1/z. With 0 at one end it is a half-line, so that exp(−1/x²) stays bounded."""
        across = (self.low < 0) & (self.high > 0)
        low = np.where(across | (self.high == 0), -np.inf, 1 / self.high)
        return Interval.outwards(low, np.where(across | (self.low == 0), np.inf, 1 / self.low))

    def _wave(self, name: str) -> "Interval":
        """sin or cos, by Taylor's theorem about the centre, cut down to [−1, 1]."""
        phi, (c, r) = ELEMENTARY[name], self.ball()
        value = phi.value(c)
        near = Interval.around(
            value, (r * (abs(phi.slope(c)) + r) + phi.error(c) * abs(value)) * UP
        )
        unknown = 0 * self.low + 0 * self.high  # NaN, as sin ∞ is
        return Interval(np.fmax(near.low, -1) + unknown, np.fmin(near.high, 1) + unknown)


class Balls(np.ndarray):
    """An array of Arb's balls, at the precision of the moment."""

    @staticmethod
    def constant(c: Any) -> "Balls":
        return as_balls(np.array(c, float, ndmin=2)).view(Balls)

    def ball(self) -> tuple[np.ndarray, np.ndarray]:
        """The exact centres, and the radii in float64."""
        radius = np.array(np.frompyfunc(arb.rad, 1, 1)(self), float)
        return np.asarray(np.frompyfunc(arb.mid, 1, 1)(self)), radius * UP + TINY

    def maximum(self, other: "Balls") -> "Balls":
        return np.frompyfunc(arb.max, 2, 1)(self, other)

    def sign(self) -> "Balls":
        return np.frompyfunc(lambda z: z.sgn() if z > 0 or z < 0 else arb.nan(), 1, 1)(self)

    def select(self, a: "Balls", b: "Balls") -> "Balls":
        def pick(mask: arb, a: arb, b: arb) -> arb:
            return a if mask > 0.5 else b if mask < 0.5 else arb.nan()

        return np.frompyfunc(pick, 3, 1)(self, a, b)

    def affine(self, layer: Layer) -> "Balls":
        image = layer.in_arb * arb_mat([*self.tolist(), [1] * self.shape[1]])
        return np.fromiter(image.entries(), object).reshape(-1, self.shape[1]).view(Balls)

    def apply(self, name: str) -> "Balls":
        return np.frompyfunc(ON_BALLS[name], 1, 1)(self)


def exactly(X: np.ndarray, bits: int) -> Any:
    """Floats as intervals in a type with this many bits, or else as Arb's balls."""
    if bits not in FLOAT_TYPES:
        return Balls.constant(X)
    return Interval(*[X.astype(FLOAT_TYPES[bits])] * 2)


@cache
@precision()
def long_double_works() -> bool:
    """Whether NumPy's long double has 64 bits, and its functions too. Some only claim more."""
    if np.finfo(np.longdouble).nmant != 63:
        return False

    def in_arb(z: Any) -> arb:
        return arb(float(z)) + float(z - float(z))

    z = np.array([1, 5, 11], np.longdouble) / 7
    return all(
        abs(in_arb(value) / ON_BALLS[name](in_arb(x)) - 1) < phi.error(z)
        for name, phi in ELEMENTARY.items()
        if name not in FLOAT64_ONLY
        for x, value in zip(z, phi.value(z), strict=True)
    )
