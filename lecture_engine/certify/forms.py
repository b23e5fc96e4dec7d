"""Linear functions with error bounds, so that what cancels in a function cancels in its bound.

A form c + g·t ± r says of a function v on a cell that |v(t) − c − g·t| ≤ r, where the t_i
run over [−1, 1] as the point runs over the cell. With no t at all, it is a plain ball.
"""

from functools import cached_property
from typing import Any, Self

import numpy as np

from ..formulas.elementary import ELEMENTARY, ROOTS
from ..numbers.rounding import TINY, UP, U, gamma, roundoff
from .intervals import Interval, Layer

SLOPE_ERROR = 2.0**-38  # far more than the relative error of any `Elementary.slope`
NEGLIGIBLE = 2.0**-190  # an argument this little below 0 counts as 0, so that cutting can stop


class Form:
    """`c` and `r` have shape (neurons, cells), and `g` has one such array for each t_i."""

    real = True

    def __init__(self, c: np.ndarray, g: np.ndarray, r: np.ndarray) -> None:
        self.c, self.g, self.r, self.shape = c, g, r, c.shape

    @classmethod
    def on_cells(cls, centre: np.ndarray, half: np.ndarray) -> Self:
        """The inputs themselves, x_i = centre_i + half_i t_i."""
        return cls(centre, np.eye(len(centre))[:, :, None] * half, np.zeros(centre.shape))

    @classmethod
    def at_points(cls, centre: np.ndarray, radius: np.ndarray) -> Self:
        return cls(centre, np.empty((0, *centre.shape)), radius)

    @cached_property
    def spread(self) -> np.ndarray:
        """How far the function may be from c."""
        return (abs(self.g).sum(axis=0) + self.r) * UP if len(self.g) else self.r

    @cached_property
    def rough(self) -> np.ndarray:
        """c in float64, which is enough for the slopes and radii."""
        return self.c.astype(float, copy=False)

    def ball(self) -> tuple[np.ndarray, np.ndarray]:
        return self.c, self.spread

    def interval(self) -> Interval:
        return Interval.around(self.rough, self._rough_spread())

    def _rough_spread(self) -> np.ndarray:
        """How far the function may be from `rough`."""
        if self.c.dtype == float:
            return self.spread
        return (self.spread + U * abs(self.rough)) * UP + TINY

    def _rounded(self, c: np.ndarray, g: np.ndarray, r: np.ndarray, error: float) -> Self:
        """A new form, whose centre was computed with this relative error."""
        return type(self)(c, g, (r + error * abs(c.astype(float, copy=False)) + TINY) * UP)

    def constant(self, c: Any) -> Self:
        """Exact numbers, of the same kind as these."""
        c = np.array(c, self.c.dtype, ndmin=2)
        return type(self)(c, np.zeros((min(len(self.g), 1), *c.shape)), np.zeros(c.shape))

    def __getitem__(self, part: Any) -> Self:
        return type(self)(self.c[part], self.g[:, *np.index_exp[part]], self.r[part])

    def __neg__(self) -> Self:
        return type(self)(-self.c, -self.g, self.r)

    def __add__(self, other: Self) -> Self:
        r = self.r + other.r + U * (self.spread + other.spread)
        return self._rounded(self.c + other.c, self.g + other.g, r, roundoff(self.c))

    def __mul__(self, other: Self) -> Self:
        a, b = self.rough, other.rough
        r = abs(a) * (other.r + 4 * U * other.spread) + abs(b) * (self.r + 4 * U * self.spread)
        r += self.spread * other.spread
        return self._rounded(self.c * other.c, a * other.g + b * self.g, r, roundoff(self.c))

    def affine(self, layer: Layer) -> Self:
        c, r = layer(self.c, self.r + gamma(len(self.c) + 4) * self.spread)
        return type(self)(c, layer.W @ self.g, r)

    def apply(self, name: str) -> Self:
        """Taylor's theorem: φ(c + δ) is within ½δ²·max|φ″| of φ(c) + φ′(c)δ."""
        phi, s = ELEMENTARY[name], self._rough_spread()
        slope, most = phi.slope(self.rough), 1 if phi.gentle and self.real else np.inf
        if name == "log":  # the same at every scale, and 1/c² may overflow
            curve = phi.bend(self.rough / s, 1)
        else:
            enough = most == 1 and np.all(s < 1e-6)  # as at a single point
            bend = most if enough else np.fmin(phi.bend(self.rough, s) + TINY, most)
            curve = (bend * s + TINY) * s
        r = abs(slope) * (self.r + SLOPE_ERROR * s) + curve * 0.501
        return self._rounded(phi.value(self.c), slope * self.g, r, phi.error(self.c))

    def __abs__(self) -> Self:
        return self.maximum(-self)

    def maximum(self, other: Self, span: Interval | None = None) -> Self:
        """max(a, b) − αa − (1 − α)b lies in [0, β], when a − b lies in `span`."""
        span = span or (self + -other).interval()
        low, high = span.low.astype(float), span.high.astype(float)
        alpha = np.where(low >= 0, 1, np.where(high <= 0, 0, high / (high - low)))
        alpha = alpha + 1 - 1  # now 1 − α is exact
        rest = 1 - alpha
        half = np.maximum(np.maximum(-alpha * low, rest * high), 0) * (UP / 2)
        half = half if self.real else np.where(half == 0, 0, np.inf)  # a kink is not analytic
        size = alpha * abs(self.rough) + rest * abs(other.rough) + half
        spread = alpha * self.spread + rest * other.spread
        r = alpha * self.r + rest * other.r + half + 4 * (roundoff(self.c) * size + U * spread)
        c = alpha * self.c + rest * other.c + half
        return self._rounded(c, alpha * self.g + rest * other.g, r, 0)

    def flat(self, centre: np.ndarray, radius: np.ndarray) -> Self:
        """A form in the same variables, with no slope."""
        return type(self)(centre, np.zeros((len(self.g), *centre.shape)), radius)

    def sign(self) -> Self:
        """±1 where the form avoids 0, and unbounded elsewhere."""
        return self.flat(np.sign(self.c), np.where(abs(self.c) > self.spread, 0, np.inf))

    def select(self, a: Self, b: Self) -> Self:
        """a where this mask is 1, and b where it is 0."""
        one, unknown = self.c > 0.5, np.where(self.spread < 0.25, 0, np.inf)
        g = np.where(one, a.g, b.g) + np.zeros(self.g.shape)
        return type(self)(np.where(one, a.c, b.c), g, np.where(one, a.r, b.r) + unknown)

    def either(self, other: Self) -> Self:
        """A form for a function that is within one or the other at each point: midway between."""
        apart = abs(self.c - other.c).astype(float) + abs(self.g - other.g).sum(axis=0)
        r = np.maximum(self.r, other.r) + apart / 2 + U * (self.spread + other.spread)
        return self._rounded((self.c + other.c) / 2, (self.g + other.g) / 2, r, roundoff(self.c))

    def with_errors_named(self, n: int, most: int) -> Self:
        """The same, with each neuron's ± r as a new variable t, so that it can cancel later.

        Beside the n inputs, it keeps no more than `most` variables: the oldest go back into r.
        """
        kept = max(n, len(self.g) - max(most - len(self.r), 0))
        r = (self.r + abs(self.g[n:kept]).sum(axis=0)) * UP
        if not most:
            return type(self)(self.c, self.g[:n], r)
        g = np.concatenate([self.g[:n], self.g[kept:], np.eye(len(r))[:, :, None] * r])
        return type(self)(self.c, g, np.zeros(r.shape))


class Disc(Form):
    """A form that holds for all complex t with |t_i| ≤ 1. If r is finite, v is analytic there."""

    real = False


class Enclosure:
    """A form and an interval, which hold one real function on each cell and correct each other.

    The form is the better on a small cell where the function is smooth. The interval is the better
    at a cusp, and on a cell so large that a neuron crosses its whole range.
    """

    def __init__(self, form: Form, interval: Interval) -> None:
        self.form, self.interval = form, interval
        self.low, self.high = interval.low, interval.high
        self.g, self.r, self.shape = form.g, form.r, form.shape

    @staticmethod
    def best_of(form: Form, interval: Interval) -> "Enclosure":
        both = interval.within(form.interval())
        centre, radius = both.ball()
        if not (keep := form.r <= radius).all():
            c, r = np.where(keep, form.c, centre), np.where(keep, form.r, radius)
            form = Form(c, np.where(keep, form.g, 0), r)
        return Enclosure(form, both)

    def constant(self, c: Any) -> "Enclosure":
        return Enclosure(self.form.constant(c), self.interval.constant(c))

    def __getitem__(self, part: Any) -> "Enclosure":
        return Enclosure(self.form[part], self.interval[part])

    def __neg__(self) -> "Enclosure":
        return Enclosure(-self.form, -self.interval)

    def __add__(self, other: "Enclosure") -> "Enclosure":
        return self.best_of(self.form + other.form, self.interval + other.interval)

    def __mul__(self, other: "Enclosure") -> "Enclosure":
        return self.best_of(self.form * other.form, self.interval * other.interval)

    def __abs__(self) -> "Enclosure":
        twice = self.interval + self.interval
        return self.best_of(self.form.maximum(-self.form, twice), abs(self.interval))

    def maximum(self, other: "Enclosure") -> "Enclosure":
        zero = not (other.low.any() or other.high.any())  # as in a ReLU
        form = self.form.maximum(other.form, (self if zero else self + -other).interval)
        return self.best_of(form, self.interval.maximum(other.interval))

    def affine(self, layer: Layer) -> "Enclosure":
        return self.best_of(self.form.affine(layer), self.interval.affine(layer))

    def apply(self, name: str) -> "Enclosure":
        """A root or a logarithm is NaN on a cell unless it exists on all of it."""
        image = self.interval.apply(name)
        if name in ROOTS:
            image.low = np.where(self.low >= -NEGLIGIBLE, image.low, np.nan)
        return self.best_of(self.form.apply(name), image)

    def sign(self) -> "Enclosure":
        signs = self.interval.sign()
        return Enclosure(self.form.flat(*signs.ball()), signs)

    def select(self, a: "Enclosure", b: "Enclosure") -> "Enclosure":
        """a where this mask is 1, b where it is 0, and both where it may be either."""
        form = self.form.select(a.form, b.form)
        if (unknown := (self.low <= 0.5) & (self.high >= 0.5)).any():
            form = form.flat(unknown, np.zeros(unknown.shape)).select(a.form.either(b.form), form)
        return self.best_of(form, self.interval.select(a.interval, b.interval))

    def with_errors_named(self, n: int, most: int) -> "Enclosure":
        return Enclosure(self.form.with_errors_named(n, most), self.interval)
