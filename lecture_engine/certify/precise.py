"""More bits than float64 has: arrays of Arb's balls, and long doubles where they can be trusted."""

from functools import cache
from typing import Any

import numpy as np
from flint import arb, arb_mat

from ..formulas.elementary import ELEMENTARY, FLOAT64_ONLY, ON_BALLS
from ..numbers.balls import as_balls, precision
from ..numbers.rounding import TINY, UP
from .intervals import Interval, Layer

FLOAT_TYPES = {53: np.float64, 64: np.longdouble}  # by their bits


def exactly(X: np.ndarray, bits: int) -> Any:
    """Floats as intervals in a type with this many bits, or else as Arb's balls."""
    if bits not in FLOAT_TYPES:
        return Balls.constant(X)
    return Interval(*[X.astype(FLOAT_TYPES[bits])] * 2)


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
