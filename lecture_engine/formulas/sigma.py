"""An activation's formula, and what its Taylor series prove about its derivatives and its rounding.

In the functions below the class, f is σ's `on_balls`.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from flint import arb, arb_poly, arb_series

from ..arguments.values import positive, real, whole
from ..numbers.balls import BITS, INFINITY, coefficients, float_above, precision, working_precision
from ..numbers.rounding import FLOATS, Format, library_error
from .elementary import ARITHMETIC, ON_BALLS
from .formulas import Formula, Function, translate

Cell = tuple[float, float]  # the centre and the radius of an interval
Computed = tuple[arb, arb]  # a ball that holds a true value and its computed one; their distance
GRID = [i / 8 for i in range(-32, 33)]  # where we look for base points and for zeros


@dataclass(frozen=True, eq=False)
class Sigma:
    """A named formula in one variable, with its derivatives and proved bounds on them."""

    name: str
    formula: Function = field(repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not callable(self.formula):
            raise ValueError('give a name and a function, as in Activation("atan", np.arctan)')

    def __call__(self, z: Any) -> Any:
        return self.on_arrays(z)

    @property
    def built_in(self) -> bool:
        """Whether the name is a standard one, whose accuracy the rounding model takes on trust."""
        return False

    @property
    def is_relu(self) -> bool:
        return self.name == "relu" and self.built_in

    @cached_property
    def recorded(self) -> Function:
        """The formula's steps and constants, so that no variable can change σ under a bound."""
        with suppress(TypeError):
            return Formula.read(self.formula, 1)
        return self.formula  # then nothing can be proved about it either

    @cached_property
    def on_arrays(self) -> Function:
        with suppress(TypeError):
            return self.formula if self.built_in else translate(self.recorded, None, lambda c: c)
        return self.formula

    @cached_property
    def on_balls(self) -> Function:
        """σ as a function of one ball, or of a power series."""
        if isinstance(self.formula, np.ufunc) and self.built_in:  # tanh, exp and sin
            return ON_BALLS[self.name]
        try:
            return translate(self.on_arrays, ON_BALLS, arb)
        except TypeError as error:
            raise ValueError(
                f"the activation {self.name!r} has no Taylor series that we can use ({error}). "
                f"Write a smooth one with {', '.join(ON_BALLS)}; for ReLU, see lc.relu"
            ) from None

    def derivative(self, r: int, x: Any) -> Any:
        """σ⁽ʳ⁾ at a number, or at each number of an array. At an Arb number it is one too."""
        r = whole("r", r, 0)
        if isinstance(x, arb):
            return _derivative(self.on_balls, r, x, working_precision())
        x = np.asarray(x, dtype=float)
        values = [float(_derivative(self.on_balls, r, arb(t), BITS)) for t in x.flat]
        return np.reshape(values, x.shape) if x.ndim else values[0]

    @precision()
    def sup(self, r: int, x0: float, radius: float) -> float:
        """A proved upper bound on |σ⁽ʳ⁾| within `radius` (at most 64) of `x0`."""
        r, x0, radius = whole("r", r, 0), real("x0", x0), positive("radius", radius)
        largest = taylor_sup(self.on_balls, r, x0, arb(radius), fine=True)
        return float_above(largest * math.factorial(r))

    @precision()
    def zeros(self, r: int) -> list[float]:
        """The points of [−4, 4] at which σ⁽ʳ⁾ is seen to change sign, on a grid of step 1/8."""
        f, r = self.on_balls, whole("r", r, 0)
        column = [row[r] for row in taylor_table(f, r + 1)]
        signs = pairwise((x, c > 0) for x, c in zip(GRID, column, strict=True) if c > 0 or c < 0)
        return [_zero_between(f, r, a, b, up) for (a, was), (b, up) in signs if was != up]


def taylor(
    f: Function, x: arb, count: int, bits: int = BITS, radius: float = 0, loss: int = 4
) -> list[arb]:
    """The coefficients f⁽ᵏ⁾/k! for k < count, anywhere within `radius` of x; NaN at a pole.

    They have about `bits` bits, if each term loses no more than `loss`.
    """
    with precision(bits + loss * count, count), suppress(ValueError, ZeroDivisionError):
        z = arb_series([arb(x, radius) if radius else x, 1], prec=count)
        return coefficients(f(z), count)
    return [arb("nan")] * count


_remembered = lru_cache(maxsize=4096)(taylor)


def _usual_length(count: int) -> int:
    """The next of a few lengths of series, so that one remembered series serves many requests."""
    return min(1 << (count - 1).bit_length(), -(-count // 64) * 64)


def _derivative(f: Function, r: int, x: arb, bits: int) -> arb:
    """f⁽ʳ⁾ at the midpoint of x, to all but 64 of these bits. What cannot be told from 0 is 0."""
    ball = _remembered(f, x.mid(), _usual_length(r + 1), bits)[r]
    if ball.rel_accuracy_bits() < bits - 64:  # nearly zero: look as far down as floats go
        ball = taylor(f, x.mid(), r + 1, bits + 1100)[r]
    with precision(bits):
        return arb(0) if ball.is_finite() and ball.contains(0) else ball * math.factorial(r)


def taylor_table(f: Function, count: int) -> list[list[arb]]:
    """At least `count` Taylor coefficients at each point of `GRID`."""
    return [_remembered(f, arb(x), _usual_length(count)) for x in GRID]


def taylor_sup(f: Function, k: int, x0: float, radius: arb, fine: bool = False) -> arb:
    """An upper bound on |f⁽ᵏ⁾|/k! within `radius` of `x0`.

    On each cell it is Taylor's theorem for f⁽ᵏ⁾ about the centre. A bare ball would be too wide.
    """
    proved, needed, last = _proved_on_cells(f, k), _cells(x0, radius, fine), k + 6 + k // 2
    for x, half in set(needed).difference(proved):
        at_centre = _remembered(f, arb(x), _usual_length(last + 1), loss=1)
        anywhere = _remembered(f, arb(x), _usual_length(last + 1), radius=half, loss=0)
        terms = enumerate([*at_centre[k:last], anywhere[last]], start=k)
        total = arb_poly([abs(c) * math.comb(j, k) for j, c in terms])(arb(half))
        proved[x, half] = total.upper() if total.is_finite() else INFINITY
    return max((proved[cell] for cell in needed), default=INFINITY)


@lru_cache(maxsize=256)
def _proved_on_cells(f: Function, k: int) -> dict[Cell, arb]:
    """Where `taylor_sup` keeps its bounds."""
    return {}


def _zero_between(f: Function, r: int, low: float, high: float, rising: bool) -> float:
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


def _cells(x0: float, radius: arb, fine: bool = False) -> list[Cell]:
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


def activation_error(sigma: Sigma, form: Format, x0: float, radius: arb, height: arb) -> arb:
    """The rounding in σ(z), for z within `radius` of `x0`, where |σ| is at most `height`."""
    if sigma.built_in:
        return library_error(height, abs(x0) + radius, form.u) + form.tiny
    errors = (_formula_error(sigma, cell, form.bits) for cell in _cells(x0, radius))
    return max(errors, default=INFINITY)


@lru_cache(maxsize=65536)
@precision(BITS, 2)
def _formula_error(sigma: Sigma, cell: Cell, bits: int) -> arb:
    """Follow the formula step by step: each passes on its inputs' errors, and adds its own."""
    form = Format(bits)

    def constant(c: float) -> Computed:
        stored = float(FLOATS.get(bits, float)(c))
        return (arb(c), arb(0)) if stored == c else (arb(c).union(stored), abs(arb(c) - stored))

    def step(name: str, function: Callable, *inputs: Computed) -> Computed:
        balls = [ball for ball, _ in inputs]
        value = function(*balls)
        if not abs(value) < form.huge:
            raise OverflowError
        own = form.u * abs(value) if name in ARITHMETIC else library_error(value, 1, form.u)
        own = error = own + form.tiny
        for i, (ball, brought) in enumerate(inputs):
            if not brought.is_zero():  # the mean value theorem, with the slope from a series
                line = function(*balls[:i], arb_series([ball, 1]), *balls[i + 1 :])
                error += abs(coefficients(line, 2)[1]) * brought
        return value + arb(0, own.upper()), error

    steps = {name: partial(step, name, function) for name, function in ON_BALLS.items()}
    with suppress(ArithmeticError, ValueError):
        _, error = translate(sigma.on_arrays, steps, constant)((arb(*cell), arb(0)))
        return error.upper() if error.is_finite() else INFINITY
    return INFINITY
