"""`certify` and `certified`: their arguments, and what they return."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, Context
from functools import cached_property, partial
from typing import Any

import numpy as np
from flint import arb

from ...network import Network
from ...support.arguments import positive
from ...support.balls import float_above, precision, rounded_up
from ...support.boxes import Box, read_box
from ...support.formulas import Formula, NotAFormula
from ...support.progress import progress
from ...support.sampling import count_inputs, describe
from ..rounding import conversion_error
from .allowance import evaluation_error
from .bracket import Singularity
from .candidates import Chebyshev, NetworkCandidate
from .difference import Difference
from .reading import read_target
from .search import Search

MAX_NEURONS = {1: 20_000, 2: 5_000, 3: 1_000}  # for each number of inputs
MAX_WEIGHTS = 4_000_000
MAX_STEPS = 5_000  # of f
ONLY_MEASURES = "net.error(f) measures any error, but proves nothing"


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
    net: Network | Chebyshev,
    f: Any,
    *,
    R: float | None = None,
    box: Any = None,
    eps: float | None = None,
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
    if not isinstance(net, Network | Chebyshev):
        raise ValueError(
            f"certify takes an lc.Network first and then f, not {net!r:.60}; "
            "lc.from_torch makes one from a PyTorch model"
        )
    if isinstance(f, Network):
        raise NotAFormula("f is a network: for the distance between two, use certify(a - b, 0)")
    sides = _box(net, R, box)
    eps = None if eps is None else positive("eps", eps)
    _check_size(net)
    written, formula = _read_target(f, net, sides)
    with np.errstate(all="ignore"), progress("certify") as show:
        candidate = NetworkCandidate(net, sides) if isinstance(net, Network) else net
        search = Search(Difference(candidate, formula), sides, eps, show)
        try:
            search.run()
        except Singularity as error:
            _check_powers(written, error.where)
            raise
    rounding = partial(rounding_allowance, net, sides) if isinstance(net, Network) else float
    where = tuple(search.where.tolist())
    return Certificate(search.lower, search.upper, where, _note(search), rounding)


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
    return net.rounded(net.bits, box=_box(net, R, box), bound=bound)


def rounding_allowance(net: Network, box: Box) -> float:
    """A proved bound on |net(x) − N(x)| over the box, where N is the exact network."""
    error = evaluation_error(net, box)
    if net.bits <= 53:
        return error
    size = certify(net, lambda *x: [0] * net.outputs, box=box).upper
    with precision():
        return float_above(error + conversion_error(arb(size) + error, net.bits))


def _box(net: Network | Chebyshev, R: float | None, box: Any) -> Box:
    if R is None and box is None and (box := net.box) is None:
        raise ValueError("this network has no box: say which with R= or box=")
    return read_box(R, box, net.n)


def _check_size(net: Network | Chebyshev) -> None:
    weights = sum(W.size for W, _ in net.layers) if isinstance(net, Network) else 0
    if net.n not in MAX_NEURONS:
        limit = f"{max(MAX_NEURONS)} inputs, and this network has {net.n}"
    elif weights > MAX_WEIGHTS or net.neurons > MAX_NEURONS[net.n]:
        limit = (
            f"{MAX_NEURONS[net.n]:,} neurons and {MAX_WEIGHTS:,} weights with {net.n} input(s), "
            f"and this network has {net.neurons:,} and {weights:,}"
        )
    else:
        return
    raise ValueError(f"certify takes at most {limit}; {ONLY_MEASURES}")


def _read_target(f: Any, net: Network | Chebyshev, box: Box) -> tuple[Formula, Formula]:
    try:
        written, formula = read_target(f, box)
    except NotAFormula as error:
        if count_inputs(f) not in (0, net.n):
            raise NotAFormula(
                f"the network has {net.n} input(s), and f does not: {error}"
            ) from None
        raise NotAFormula(
            f"f cannot run on balls, as a formula of {net.n} input(s): {error}. Write it with "
            "NumPy's elementary functions, abs, maximum and minimum, or as a SymPy expression; "
            + ONLY_MEASURES
        ) from None
    if formula.outputs != net.outputs:
        raise ValueError(f"f has {formula.outputs} output(s), but the network has {net.outputs}")
    if len(formula.steps) > MAX_STEPS:
        raise NotAFormula(f"f takes {len(formula.steps):,} steps, past the limit of {MAX_STEPS:,}")
    return written, formula


def _check_powers(f: Formula, point: tuple[float, ...]) -> None:
    """0⁰ is no pole, as in x**x, but balls cannot find its limit."""
    for step in f.steps:
        power = isinstance(step, tuple) and step[0] in ("power", "float_power") and step[1]
        if power and np.abs(Formula(f.n, f.steps, power)(*np.array(point))).max() < 1e-12:
            raise NotAFormula(
                f"f cannot run on balls at {describe(point)}, where it is 0**0. "
                "Choose a box without that point"
            ) from None


def _note(search: Search) -> str:
    if search.upper <= 1.5 * search.lower:
        return ""
    if search.beyond_floats:
        return "the layers cancel by more than float64's rounding lets a proof follow"
    if search.out_of_work:
        return "the work limit came before a closer bracket"
    if search.eps and not search.lower < search.eps <= search.upper:
        return "stopped as soon as eps was decided"
    return "float64's rounding prevents a closer bracket"
