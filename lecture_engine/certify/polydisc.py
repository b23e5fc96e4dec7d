"""A complex bound for a deep network whose layers cancel by more than floats can follow.

With x = centre + half·t, let z be a neuron's input, analytic and within M of a constant while all
|t_i| ≤ A. By Cauchy's estimate its Taylor terms of one degree add up to at most M. So for a < A,
it is within Σ|c_α|a^|α| + M·(a/A)ᵖ/(1 − a/A) of z(0), where the sum has the degrees 1 to p − 1.
Arb finds the c_α with all their cancellation. That narrow range gives the next layer its crude M.
"""

from bisect import bisect
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from flint import arb, arb_series

from ..formulas.formulas import Formula
from ..layers.weights import Weights
from ..numbers.balls import coefficients, float_above, precision
from .candidates import Polydisc, activation_formula
from .forms import Disc
from .intervals import Interval
from .steps import run

ORDERS = {1: (24, 64, 160, 400), 2: (16, 32, 64), 3: (12, 20)}  # the values of p that are tried
MAX_COEFFICIENTS = 1e9  # times their bits, over all neurons
RADII = (1 + 2 ** np.append(np.arange(-6, 20, 0.125), np.arange(20, 900))).tolist()


@np.errstate(all="ignore")
def find_polydisc(net: Weights, box: Interval) -> Polydisc | None:
    """A polydisc on which N is bounded, or None if no affordable Taylor order finds one."""
    with suppress(ValueError, ZeroDivisionError):  # σ has no series here
        for p in ORDERS[net.n] if net.depth > 1 else ():
            if p**net.n * net.neurons * net.bits <= MAX_COEFFICIENTS:
                with precision(net.bits + 64 + 8 * p, p**net.n):
                    if found := _layer_by_layer(net, box, p):
                        return found
    return None


def _layer_by_layer(net: Weights, box: Interval, p: int) -> Polydisc | None:
    # One variable X serves for all: t_i = X^(step + offset_i), so degree k fills the k-th `step`.
    step, offsets = p ** (net.n - 1), (0, 1, p)
    centre, half = (part.ravel().tolist() for part in box.ball())
    h = [arb_series([centre[i], *[0] * (step + offsets[i] - 1), half[i]]) for i in range(net.n)]
    A, spread = 2.0**1000, [arb(x) * 2.0**1000 for x in half]

    for number, (W, b) in enumerate(net.layers[:-1], start=1):
        z = [
            sum((h[j] * row[j] for j in np.flatnonzero(row)), arb_series([bias]))
            for row, bias in zip(W, b, strict=True)
        ]
        c = np.array([coefficients(z_i, p * step) for z_i in z]).reshape(len(z), p, step)
        image = _image(activation_formula(net.activation), c, abs(W) @ spread, A)
        moderate = bisect(RADII, False, key=lambda a: not (a < A and image(a).max() < 1000))
        if not moderate:
            return None
        A = RADII[moderate - 1]
        spread = [arb(r) for r in image(A).tolist()]
        h = [net.activation.on_balls(z_i) for z_i in z] if number < net.depth else []
    return A, float_above(sum(abs(net.layers[-1][0]) @ spread, arb(1)).log())


def _image(sigma: Formula, c: np.ndarray, M: np.ndarray, A: float) -> Callable[[float], np.ndarray]:
    """a ↦ how far each σ(z) is from a constant while all |t_i| ≤ a. Not finite, at a pole."""
    p, sizes, centre = c.shape[1], abs(c[:, 1:]).sum(axis=2), c[:, 0, 0].astype(float)

    def image(a: float) -> np.ndarray:
        ratio = arb(a) / A
        reach = sizes @ [arb(a) ** k for k in range(1, p)] + M * (ratio**p / (1 - ratio))
        radius = np.array([float_above(r) for r in reach + abs(c[:, 0, 0] - centre)])
        return run(sigma, Disc.at_points(centre[None], radius[None]))[0].r.ravel()

    return image
