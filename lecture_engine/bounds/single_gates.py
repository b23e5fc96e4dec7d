"""The bound for one gate whose settings the reader has chosen."""

from collections.abc import Iterable
from typing import Any

from flint import arb

from ..arguments.boxes import read_box
from ..arguments.limits import MAX_DEGREE, MAX_NEURONS, amount
from ..arguments.values import checked_bits, checked_folds, one_of, positive, real, whole
from ..formulas.sigma import Sigma
from ..numbers.balls import INFINITY, float_above, precision
from ..numbers.rounding import Format
from .base_points import STEPS, BasePoint, Exponents, best_base_point, neuron_count, no_base_point
from .circuits import ONE, Circuit, Gate, in_pairs
from .errors import GateInputs, expand, held_inputs, output_error, smooth, smooth_truncation
from .plans import Rule
from .polynomial import Polynomial
from .proof import Proof, Setting
from .search import FoldSearch


@precision()
def prove_folds(r: Exponents, k: Any, R: float, relu: Sigma) -> Proof:
    """One ReLU gate for xʳ in float64, with k folds."""
    p = Polynomial.monomial(r, read_box(R, None, len(r)))
    circuit = in_pairs(p, Rule(relu, "classic"))
    return FoldSearch(circuit, p.size()).at(checked_folds(k), 53)


@precision()
def prove_gate(
    exponents: Iterable[int],
    lam: float,
    x0: float | None,
    R: float | None,
    sigma: Sigma,
    kind: str,
    bits: int,
) -> tuple[Proof, tuple[float, float]]:
    """A smooth gate's proof, and its bound as truncation and rounding. Without `R` it has none."""
    r = checked_exponents(exponents, kind)
    lam, bits, n, d = arb(positive("lam", lam)), checked_bits(bits), len(r), sum(r)
    gate = Gate(kind, ((r, ONE),), tuple(((ONE, i),) for i in range(n)), neuron_count(kind, r))
    base = best_base_point(sigma, kind, (d,)) if x0 is None else BasePoint(sigma, real("x0", x0))
    if not base:
        raise no_base_point(sigma, kind, (d,))
    if not (series := expand(base, kind, (d,))).sizes[d] > 0:
        raise ValueError(
            f"the gate divides by the derivative of order {d} of {sigma.name}, "
            f"which is zero or undefined at x0 = {x0}; choose another x0, or leave it out"
        )
    p = Polynomial.monomial(r, () if R is None else read_box(R, None, n))
    circuit, bound, truncation = Circuit(p, sigma, [{gate: 0}]), INFINITY, INFINITY
    if p.box:
        given, h = GateInputs(gate, held_inputs(p), Format(bits)), lam * p.reach[0]
        truncation, (value, _) = smooth_truncation(given, series, h), smooth(given, series, h)
        bound = output_error(circuit, [value], p.size(), given.form)
    setting = Setting(kind, gate.terms, [arb(1)] * n, bits, base, lam)
    parts = float_above(truncation), float_above(bound - truncation)
    return Proof(circuit, [[setting]], bits, bound), parts


def checked_exponents(exponents: Iterable[int], kind: str) -> Exponents:
    """The exponents as a tuple, if a stencil of this kind and of a sensible size has them."""
    one_of("kind", kind, STEPS)
    if not isinstance(exponents, Iterable):
        raise ValueError(f"exponents must be a tuple, such as (1, 1) for uv, not {exponents!r}")
    r = tuple(whole("each exponent", power, 0) for power in exponents)
    if not 1 <= sum(r) <= MAX_DEGREE:
        raise ValueError(f"a stencil's degree must be from 1 to {MAX_DEGREE}, not {sum(r)}")
    if kind == "half" and (r[0] != 1 or sum(r) < 2):
        raise ValueError("the half stencil needs a first exponent of 1, and a second factor")
    if (count := neuron_count(kind, r)) > MAX_NEURONS:
        raise ValueError(f"this stencil has {amount(count)} neurons; the limit is {MAX_NEURONS:,}")
    return r
