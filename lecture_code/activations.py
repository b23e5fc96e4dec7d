"""Activation functions, with all their derivatives and proved bounds on those."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb

from .support import series
from .support.arguments import one_of, positive, real, whole
from .support.balls import BITS, float_above, precision, working_precision
from .support.formulas import ON_BALLS, Formula, translate, ufunc_named

Function = Callable[[Any], Any]


@dataclass(frozen=True, eq=False)
class Activation:
    """An activation σ, given by one formula in NumPy's elementary functions.

    The formula is read once, when it is first used. Proved bounds count the rounding of each of
    its steps, so a formula that cancels badly gives a larger bound, never a false one.

    >>> steep = Activation("e3t", lambda t: np.exp(3 * t))
    >>> steep.derivative(2, 0.0)
    9.0
    """

    name: str
    formula: Function = field(repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not callable(self.formula):
            raise ValueError(
                'an activation is a name and a function: Activation("atan", np.arctan)'
            )

    def __call__(self, z: Any) -> Any:
        return self.on_arrays(z)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.built_in:
            return activation, (self.name,)
        return Activation, (self.name, self.recorded)

    @property
    def built_in(self) -> bool:
        """Whether this is one of the activations that `activation` knows by name."""
        return ACTIVATIONS.get(self.name) is self

    @property
    def is_relu(self) -> bool:
        return self is ACTIVATIONS["relu"]

    @cached_property
    def recorded(self) -> Function:
        """The formula's steps and constants, so that no variable can change σ under a bound."""
        try:
            return Formula.read(self.formula, 1)
        except TypeError:  # then nothing can be proved about it either
            return self.formula

    @cached_property
    def on_arrays(self) -> Function:
        try:
            return self.formula if self.built_in else translate(self.recorded, None, lambda c: c)
        except TypeError:
            return self.formula

    @cached_property
    def on_balls(self) -> Function:
        """σ as a function of one ball, or of a power series."""
        try:
            return translate(self.on_arrays, ON_BALLS, arb)
        except TypeError as error:
            raise ValueError(
                f"the activation {self.name!r} has no Taylor series that we can use ({error}). "
                f"Write a smooth one with NumPy's {', '.join(ON_BALLS)}; for ReLU, see lc.relu"
            ) from None

    def taylor(self, x: arb, count: int, bits: int = BITS) -> list[arb]:
        """The coefficients σ⁽ᵏ⁾(x)/k! for k < count, to about `bits` bits; NaN at a pole."""
        return series.taylor(self.on_balls, x, count, bits)

    def derivative(self, r: int, x: Any) -> Any:
        """σ⁽ʳ⁾ at a number, or at each number of an array. At an Arb number it is one too."""
        r = whole("r", r, 0)
        if isinstance(x, arb):
            return series.derivative(self.on_balls, r, x, working_precision())
        x = np.asarray(x, dtype=float)
        values = [float(series.derivative(self.on_balls, r, arb(t), BITS)) for t in x.flat]
        return np.reshape(values, x.shape) if x.ndim else values[0]

    @precision()
    def sup(self, r: int, x0: float, radius: float) -> float:
        """A proved upper bound on |σ⁽ʳ⁾| within `radius` (at most 64) of `x0`."""
        r, x0, radius = whole("r", r, 0), real("x0", x0), positive("radius", radius)
        largest = series.taylor_sup(self.on_balls, r, x0, arb(radius), fine=True)
        return float_above(largest * math.factorial(r))

    def zeros(self, r: int) -> list[float]:
        """The points of [−4, 4] at which σ⁽ʳ⁾ is seen to change sign, on a grid of step 1/8.

        >>> [round(x, 7) for x in activation("tanh").zeros(4)]
        [-1.1462158, 0.0, 1.1462158]
        """
        return series.zeros(self.on_balls, whole("r", r, 0))


def _sigmoid(z: Any) -> Any:
    with np.errstate(over="ignore"):  # far to the left, 1/inf = 0 is the right answer
        return 1 / (1 + np.exp(-z))


def _gelu(z: Any) -> Any:
    return z * ufunc_named("ndtr")(z)  # the normal distribution function


ACTIVATIONS = {
    name: Activation(name, formula)
    for name, formula in dict[str, Function](
        tanh=np.tanh,
        sigmoid=_sigmoid,
        softplus=lambda z: np.logaddexp(0, z),
        gelu=_gelu,
        silu=lambda z: z * _sigmoid(z),
        exp=np.exp,
        sin=np.sin,
        relu=lambda z: np.maximum(z, 0),
    ).items()
}


def activation(name: str | Activation) -> Activation:
    """The activation with this name: tanh, sigmoid, softplus, gelu, silu, exp, sin or relu."""
    if isinstance(name, Activation):
        return name
    return ACTIVATIONS[one_of("activation (unless an lc.Activation)", name, ACTIVATIONS)]
