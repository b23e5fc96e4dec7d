"""`certify` and `certified`: their arguments, and what they return."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, Context
from functools import cached_property, partial
from typing import Any

from flint import arb

from ...network import Network
from ...support.arguments import positive
from ...support.balls import float_above, precision, rounded_up
from ...support.boxes import Box, read_box
from ...support.sampling import describe
from ..rounding import conversion_error
from .allowance import evaluation_error
from .candidates import NetworkCandidate
from .reading import ONLY_MEASURES, read_target
from .search import Search

MAX_NEURONS = {1: 20_000, 2: 5_000, 3: 1_000}  # for each number of inputs
MAX_WEIGHTS = 4_000_000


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

    def __repr__(self) -> str:
        lower = float(Context(prec=2, rounding=ROUND_FLOOR).create_decimal(self.lower))
        bracket = f"{lower:.1e} ≤ error ≤ {rounded_up(self.upper):.1e}"
        note = f"; {self.note}" if self.note else ""
        return f"<Certificate {bracket}, worst found at {describe(self.where)}{note}>"


def certify(
    net: Network, f: Any, *, R: float | None = None, box: Any = None, eps: float | None = None
) -> Certificate:
    """Prove a lower and an upper bound on sup |N − f| over a box: by default, the network's own.

    f is a formula: a function written with NumPy's elementary functions, or a SymPy expression.
    With `eps`, stop as soon as `upper < eps` or `lower >= eps`, which is quicker.
    Raises `NotAFormula` if f cannot run on balls, and `Singularity` at a pole.

    >>> ramp = Network([([[1]], [0]), ([[1]], [0])], "relu")
    >>> proof = certify(ramp, lambda x: x**2, box=(0, 1))
    >>> proof.lower <= 1 / 4 <= proof.upper < 0.27, proof.where
    (True, (0.5,))
    """
    sides, eps = _checked_box(net, R, box), None if eps is None else positive("eps", eps)
    f = read_target(f, sides)
    if f.simple.outputs != net.outputs:
        raise ValueError(f"f has {f.simple.outputs} output(s), but the network has {net.outputs}")
    found = Search(NetworkCandidate(net, sides), f, sides, eps).run()
    where, rounding = tuple(found.where.tolist()), partial(rounding_allowance, net, sides)
    return Certificate(found.lower, found.upper, where, found.note, rounding)


def certified(net: Network, f: Any, *, R: float | None = None, box: Any = None) -> Network:
    """The same network with a proved `bound` on its distance from f, rounding included.

    The arguments are as for `certify`.

    >>> ramp = Network([([[1]], [0]), ([[1]], [0])], "relu")
    >>> 1 / 4 < certified(ramp, lambda x: x**2, box=(0, 1)).bound < 0.27
    True
    """
    proof = certify(net, f, R=R, box=box)
    if not (bound := math.nextafter(proof.upper + proof.rounding, math.inf)) < math.inf:
        raise ValueError(
            f"no bound can be proved for this network's floating-point values: {proof!r} is for "
            "exact arithmetic. It may overflow, or have an activation of your own with a corner"
        )
    return net.rounded(net.bits, box=_checked_box(net, R, box), bound=bound)


def rounding_allowance(net: Network, box: Box) -> float:
    """A proved bound on |net(x) − N(x)| over the box, where N is the exact network."""
    error = evaluation_error(net, box)
    if net.bits <= 53:
        return error
    size = certify(net, lambda *x: [0] * net.outputs, box=box).upper
    with precision():
        return float_above(error + conversion_error(arb(size) + error, net.bits))


def _checked_box(net: Network, R: float | None, box: Any) -> Box:
    """The box of the proof, for a network that is within the limits."""
    if not isinstance(net, Network):
        raise ValueError(
            f"certify takes an lc.Network first and then f, not {net!r:.60}; "
            "lc.from_torch makes one from a PyTorch model"
        )
    if R is None and box is None and (box := net.box) is None:
        raise ValueError("this network has no box: say which with R= or box=")
    weights = sum(W.size for W, _ in net.layers)
    if net.n not in MAX_NEURONS:
        limit = f"{max(MAX_NEURONS)} inputs, and this network has {net.n}"
    elif weights > MAX_WEIGHTS or net.neurons > MAX_NEURONS[net.n]:
        limit = (
            f"{MAX_NEURONS[net.n]:,} neurons and {MAX_WEIGHTS:,} weights with {net.n} input(s), "
            f"and this network has {net.neurons:,} and {weights:,}"
        )
    else:
        return read_box(R, box, net.n)
    raise ValueError(f"certify takes at most {limit}; {ONLY_MEASURES}")
