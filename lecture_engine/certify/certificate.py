"""A `Certificate` and its two parts: the exact network's error, and the rounding of its values."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from flint import arb

from ..arguments.boxes import Box
from ..formulas.sampling import describe
from ..formulas.sigma import Sigma, activation_error
from ..layers.weights import Weights
from ..numbers.balls import float_above, precision, rounded_up
from ..numbers.rounding import SUM_ROUNDINGS, TINY, UP, Format, conversion_error, library_error
from .candidates import NetworkCandidate
from .cells import Cells
from .intervals import Interval
from .reading import MAX_INPUTS, Reading
from .search import BranchAndBound
from .steps import run

MAX_NEURONS = {1: 20_000, 2: 5_000, 3: 1_000}  # for each number of inputs
MAX_WEIGHTS = 4_000_000
LIPSCHITZ = {"sigmoid": 0.25, "gelu": 1.13, "silu": 1.1}  # sup |σ′|, where it is not 1


@dataclass(frozen=True, repr=False)
class Certificate:
    """lower ≤ |N − f| at the point `where`, and |N − f| ≤ upper on the whole box.

    N is the network in exact arithmetic. Its value in floating point is within `rounding` of that.
    If the two ends are more than a factor 1.5 apart, `note` says why.
    """

    lower: float
    upper: float
    where: tuple[float, ...]
    note: str
    _rounding: Callable[[], float] = field(compare=False)

    @property
    def tight(self) -> bool:
        """Whether the two ends are within a factor 1.5."""
        return self.upper <= 1.5 * self.lower

    @cached_property
    def rounding(self) -> float:
        """A proved bound on the rounding of `net(x)`, in any order of summation."""
        return self._rounding()

    def widened(self, lost: float) -> "Certificate":
        """The bracket for a − b, if forming that network has changed its values by `lost`."""
        if not lost:
            return self
        lower = max(math.nextafter(self.lower - lost, 0), 0)
        wider = replace(self, lower=lower, upper=math.nextafter(self.upper + lost, math.inf))
        note = "" if wider.tight else f"subtracting the networks rounded by {lost:.1e}"
        return replace(wider, note=self.note or note)

    def __repr__(self) -> str:
        bracket = f"{abs(rounded_up(-self.lower)):.1e} ≤ error ≤ {rounded_up(self.upper):.1e}"
        note = f"; {self.note}" if self.note else ""
        return f"<Certificate {bracket}, worst found at {describe(self.where)}{note}>"


def bracket_error(net: Weights, f: Any, box: Box, eps: float | None = None) -> Certificate:
    """Bracket sup |N − f| on the box. With `eps`, stop once it is known to be above or below."""
    for what, count, most in [
        ("inputs", net.n, MAX_INPUTS),
        (f"neurons with {net.n} input(s)", net.neurons, MAX_NEURONS.get(net.n, 0)),
        ("weights", sum(W.size for W, _ in net.layers), MAX_WEIGHTS),
    ]:
        if count > most:
            limit = f"{most:,} {what}, not {count:,}"
            raise ValueError(f"certify takes at most {limit}; net.error(f) measures any network")
    f = Reading(f, box)
    if f.simple.outputs != net.outputs:
        raise ValueError(f"f has {f.simple.outputs} output(s), but the network has {net.outputs}")
    found = BranchAndBound(NetworkCandidate(net, box), f, box, eps).run()
    where, rounding = tuple(found.where.tolist()), partial(rounding_allowance, net, box)
    return Certificate(found.lower, found.upper, where, found.note, rounding)


def rounding_allowance(net: Weights, box: Box) -> float:
    """A proved bound on |net(x) − N(x)| over the box, where N is the exact network."""
    error = _forward_error(net, box)
    if net.bits <= 53:
        return error
    size = bracket_error(net, lambda *x: [0] * net.outputs, box).upper
    with precision():
        return float_above(error + conversion_error(arb(size) + error, net.bits))


@precision()
@np.errstate(all="ignore")
def _forward_error(net: Weights, box: Box) -> float:
    """A bound on the rounding of a forward pass over the box; infinite if it may overflow.

    Each layer passes on the errors of its inputs, and adds its own.
    With more than 64 bits we bound the error for 64 and scale it down, for it is convex in u.
    """
    model, form = NetworkCandidate(net, box), Format(min(net.bits, 64))
    form.u, form.tiny = float_above(form.u), float_above(form.tiny) + TINY  # to act on arrays
    cells = Cells.whole(box)
    if net.depth > 1:  # on one large cell, the ranges of deep neurons would be far too wide
        cells = cells.split(np.ones((net.n, 1), bool), round(64 ** (1 / net.n)))
    h = cells.inputs()
    height = h.interval.size()
    error = np.full(height.shape, form.tiny)  # an input may underflow
    for layer in model.layers:
        terms = np.count_nonzero(layer.sizes, axis=1)[:, None]
        total = (layer.sizes @ height + abs(layer.b)) * layer.up
        in_range = 2 * max(total.max(), height.max()) < float(form.huge)
        if not (in_range and (terms.max() + SUM_ROUNDINGS) * form.u < 0.5):
            return math.inf
        error = (layer.sizes @ error + form.sum_error(terms, total, height.max())) * layer.up
        if layer is model.layers[-1]:
            break
        z = h.affine(layer)
        (h,) = run(model.sigma, z)
        computed = z.interval + Interval(-error, error)
        height = run(model.sigma, computed)[0].size()
        slope, own = _activation(net.activation, computed, height, form)
        error, height = (slope * error + own + form.tiny) * UP, (height + own + form.tiny) * UP
    scale = arb(2) ** (model.shift + form.bits - net.bits)
    return float_above(float(error.max()) * scale)


def _activation(sigma: Sigma, z: Interval, height: np.ndarray, form: Format) -> tuple[Any, Any]:
    """Bounds on |σ′|, and on the rounding of σ, for these values of z."""
    if sigma.built_in:
        slope = height if sigma.name == "exp" else LIPSCHITZ.get(sigma.name, 1)
        return slope, library_error(height, z.size(), form.u)
    centre, radius = (float(part) for part in Interval(z.low.min(), z.high.max()).ball())
    try:
        own = activation_error(sigma, form, centre, arb(radius), arb(float(height.max())))
        return sigma.sup(1, centre, radius), float_above(own)
    except (TypeError, ValueError):  # it has a corner, or its range is too wide to follow
        return math.inf, math.inf
