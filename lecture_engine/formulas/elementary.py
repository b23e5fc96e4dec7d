"""The one table of functions: on floats, on Arb's balls and series, and with bounds for proofs.

Those of `ELEMENTARY` are bounded directly, and `RULES` writes the others with them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from operator import add, methodcaller, mul, neg, sub, truediv
from typing import Any

import numpy as np
from flint import arb

from ..numbers.rounding import LIBRARY_ERROR, TINY, UP, roundoff

ROOTS = ("sqrt", "log")  # the functions that are undefined below 0
FLOAT64_ONLY = {"erf", "erfc"}  # they come from the math module, so that SciPy is not needed


@dataclass(frozen=True)
class Elementary:
    """A function φ, its derivative, and `bend(c, s)` ≥ |φ″| on the complex disc |z − c| ≤ s.

    `bend` is infinite or NaN unless φ is analytic on the disc.
    """

    value: Callable[[Any], Any]
    slope: Callable[[Any], Any]
    bend: Callable[[Any, Any], Any]
    gentle: bool = False  # whether |φ″| ≤ 1 on the whole real line
    least: float = -math.inf  # of its values
    library_calls: int = 1

    def error(self, z: np.ndarray) -> float:
        """The relative error of `value(z)`."""
        return self.library_calls * LIBRARY_ERROR * roundoff(z) * UP


def _gap(c: Any, s: Any) -> Any:
    """The distance from 0 to the disc |z − c| ≤ s."""
    return np.maximum(abs(c) - s, 0) / UP


def _right_gap(c: Any, s: Any) -> Any:
    """The distance to the disc from the negative axis, along which log and sqrt are cut."""
    return np.maximum(c - s, 0)


def _least_cosh2(c: Any, s: Any) -> Any:
    """|cosh(x + iy)|² = sinh²x + cos²y, and cos y ≥ 1 − y²/2 + y⁴/24 − y⁶/720."""
    y2 = np.minimum(s, 2) ** 2
    cos = np.maximum(1 - y2 * (1 / 2 - y2 * (1 / 24 - y2 / 720)) - 2.0**-30, 0)
    return np.sinh(np.minimum(_gap(c, s), 340)) ** 2 + cos**2


def _tanh_bend(c: Any, s: Any) -> Any:
    """tanh″ = −2 tanh/cosh², and |tanh|² ≤ 1 + 1/|cosh|²."""
    sech2 = 1 / _least_cosh2(c, s)
    return 2 * sech2 * np.sqrt(1 + sech2)


def _over_gap_to_i(k: int, scale: int, c: Any, s: Any) -> Any:
    """arctan″ and arcsinh″ are −scale·z/((z − i)(z + i))^(k/2), and c is √(1 + c²) from ±i."""
    gap = np.maximum(np.hypot(1, c) / UP - s, 0)
    return reduce(np.divide, [gap] * k, scale * (abs(c) + s))


def _erf_bend(c: Any, s: Any) -> Any:
    """erf″ = −(4/√π) z exp(−z²), and |exp(−z²)| = exp(y² − x²)."""
    gap = _gap(c, s)
    return 2.26 * (abs(c) + s) * (np.exp((s - gap) * (s + gap)) + TINY)


def _erf_slope(z: Any) -> Any:
    return 2 / math.sqrt(math.pi) * np.exp(-z * z)


def _from_math(function: Callable[[float], float]) -> Callable[[Any], Any]:
    return lambda z: np.fromiter(map(function, z.ravel().tolist()), float, z.size).reshape(z.shape)


ELEMENTARY = {
    "exp": Elementary(np.exp, np.exp, lambda c, s: np.exp(c + s), least=0),
    "log": Elementary(np.log, lambda z: 1 / z, lambda c, s: _right_gap(c, s) ** -2),
    "sqrt": Elementary(
        np.sqrt, lambda z: 0.5 / np.sqrt(z), lambda c, s: _right_gap(c, s) ** -1.5 / 4, least=0
    ),
    "reciprocal": Elementary(np.reciprocal, lambda z: -(z**-2), lambda c, s: 2 * _gap(c, s) ** -3),
    "sin": Elementary(np.sin, np.cos, lambda c, s: np.cosh(s), gentle=True),
    "cos": Elementary(np.cos, lambda z: -np.sin(z), lambda c, s: np.cosh(s), gentle=True),
    "tanh": Elementary(np.tanh, lambda z: 1 / np.cosh(z) ** 2, _tanh_bend, gentle=True),
    "arctan": Elementary(np.arctan, lambda z: 1 / (1 + z * z), partial(_over_gap_to_i, 4, 2), True),
    "arcsinh": Elementary(
        np.arcsinh, lambda z: 1 / np.hypot(1, z), partial(_over_gap_to_i, 3, 1), True
    ),
    "expm1": Elementary(np.expm1, np.exp, lambda c, s: np.exp(c + s), least=-1),
    "log1p": Elementary(
        np.log1p, lambda z: 1 / (1 + z), lambda c, s: _right_gap((1 + c) / UP, s) ** -2
    ),
    "erf": Elementary(_from_math(math.erf), _erf_slope, _erf_bend, True, library_calls=2),
    "erfc": Elementary(
        _from_math(math.erfc), lambda z: -_erf_slope(z), _erf_bend, least=0, library_calls=2
    ),
    "expit": Elementary(
        lambda z: np.exp(np.minimum(z, 0)) / (1 + np.exp(-abs(z))),
        lambda z: 0.25 / np.cosh(z / 2) ** 2,
        lambda c, s: _tanh_bend(c / 2, s / 2) / 8,
        least=0,
        library_calls=2,
    ),
    "softplus": Elementary(
        lambda z: np.maximum(z, 0) + np.log1p(np.exp(-abs(z))),
        lambda z: 1 / (1 + np.exp(-z)),
        lambda c, s: 0.25 / _least_cosh2(c / 2, s / 2),
        gentle=True,
        least=0,
        library_calls=3,
    ),
}

ARITHMETIC: dict[str, Callable[..., Any]] = {"add": add, "subtract": sub, "multiply": mul}
ARITHMETIC |= {"divide": truediv, "negative": neg, "square": lambda z: z * z}

# For a ball or a power series. Identities may cancel, so a ball uses its own method.
ON_BALLS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    **{name: methodcaller(name.replace("arc", "a")) for name in [*ELEMENTARY, "tan"]},
    "power": pow,
    "reciprocal": lambda z: 1 / z,
    "tanh": lambda z: z.tanh() if isinstance(z, arb) else 1 - 2 / (1 + (2 * z).exp()),
    "arcsinh": lambda z: z.asinh() if isinstance(z, arb) else (z + (1 + z * z).sqrt()).log(),
    "expm1": lambda z: z.expm1() if isinstance(z, arb) else z.exp() - 1,
    "log1p": lambda z: z.log1p() if isinstance(z, arb) else (1 + z).log(),
    "expit": lambda z: 1 / (1 + (-z).exp()),
    "softplus": lambda z: z.exp().log1p() if isinstance(z, arb) else (1 + z.exp()).log(),
    "logaddexp": lambda y, z: (y.exp() + z.exp()).log(),
    "sinh": lambda z: (z.exp() - (-z).exp()) / 2,
    "cosh": lambda z: (z.exp() + (-z).exp()) / 2,
    "ndtr": lambda z: (1 + (z / arb(2).sqrt()).erf()) / 2,
}
WITH_CORNERS = ON_BALLS | {"maximum": arb.max, "minimum": arb.min, "absolute": abs}  # no series


def stand_in(name: str) -> Callable[[Any], Any]:
    """Our slower version of SciPy's function of this name, for where SciPy is not installed."""

    def function(z: Any) -> Any:
        if not isinstance(z, np.ndarray) and hasattr(z, "__array_ufunc__"):
            return z.__array_ufunc__(function, "__call__", z)  # as a ufunc would
        x, dtype = np.asarray(z, float), np.result_type(np.asarray(z), np.float32)
        y = stand_in("erfc")(-x * 0.5**0.5) / 2 if name == "ndtr" else ELEMENTARY[name].value(x)
        return y.astype(dtype)[()]

    function.__name__ = name
    return function


def _power(x: Any, y: Any) -> Any:
    if (p := y.constant) == 0.5:
        return np.sqrt(x)
    if not (p.is_integer() and abs(p) <= 2**62):
        return np.exp(y * np.log(x))
    if p <= 0:
        return 1 / x**-p if p else 1
    squares: list[Any] = [x]
    while 2 ** len(squares) <= p:
        squares.append(np.square(squares[-1]))
    return reduce(mul, [square for k, square in enumerate(squares) if int(p) >> k & 1])


def _logaddexp(y: Any, z: Any) -> Any:
    y, z = (y, z) if math.isnan(z.constant) else (z, y)  # z + softplus(−z) would cancel
    return y + y.tape.apply("softplus", z - y)


def _cbrt(z: Any) -> Any:
    third = 1 / z.tape.of(3)
    return np.maximum(z, 0) ** third - np.maximum(-z, 0) ** third


# For recordings. `tape.of` makes a constant a step, so that NumPy does not round a function of it.
RULES: dict[str, Callable[..., Any]] = {
    "positive": lambda z: z,
    "conjugate": lambda z: z,
    "greater": lambda y, z: np.maximum(np.sign(y - z), 0),
    "less": lambda y, z: z > y,
    "greater_equal": lambda y, z: 1 - np.maximum(-np.sign(y - z), 0),
    "less_equal": lambda y, z: z >= y,
    "not_equal": lambda y, z: abs(np.sign(y - z)),
    "equal": lambda y, z: 1 - abs(np.sign(y - z)),
    "heaviside": lambda z, at_zero: np.where(z == 0, at_zero, z > 0),
    "subtract": lambda y, z: y + -z,
    "square": lambda z: z * z,
    "divide": lambda y, z: z.tape.apply("reciprocal", z) if y.constant == 1 else y * (1 / z),
    "power": _power,
    "float_power": _power,
    "cbrt": _cbrt,
    "hypot": lambda y, z: np.sqrt(y * y + z * z),
    "fabs": abs,
    "minimum": lambda y, z: -np.maximum(-y, -z),
    "fmax": np.maximum,
    "fmin": np.minimum,
    "exp2": lambda z: 2**z,
    "log2": lambda z: np.log(z) / np.log(z.tape.of(2)),
    "log10": lambda z: np.log(z) / np.log(z.tape.of(10)),
    "logaddexp": _logaddexp,
    "tan": lambda z: np.sin(z) / np.cos(z),
    "sinh": lambda z: (np.expm1(z) - np.expm1(-z)) * 0.5,
    "cosh": lambda z: (np.exp(z) + np.exp(-z)) * 0.5,
    "arcsin": lambda z: 2 * np.arctan(z / (1 + np.sqrt((1 - z) * (1 + z)))),
    "arccos": lambda z: 2 * np.arctan(z.tape.of(1)) - np.arcsin(z),
    "arccosh": lambda z: np.log(z + np.sqrt(z - 1) * np.sqrt(z + 1)),
    "arctanh": lambda z: (np.log1p(z) - np.log1p(-z)) * 0.5,
    "ndtr": lambda z: z.tape.apply("erfc", z * -np.sqrt(z.tape.of(0.5))) * 0.5,
}
